import { type Clip, durationMs, msToSamples, type Span, SPEECH_RATE_HZ } from './clip.js';
import { powerToDb, speechLevelDbov } from './level.js';
import { type Pitch, pitchTrack } from './pitch.js';
import { resample } from './resample.js';
import { native } from '../support/native.js';

const HOP_MS = 10;
const HOP_SAMPLES = msToSamples(HOP_MS, SPEECH_RATE_HZ);
const FRAME_SAMPLES = 512;
const BIN_COUNT = FRAME_SAMPLES / 2 + 1;
const BAND_EDGE_BINS = [90, 400, 750, 1150, 1650, 2250, 2950, 3800].map((hz) =>
  Math.round((hz * FRAME_SAMPLES) / SPEECH_RATE_HZ),
);
const LOW_BIN = BAND_EDGE_BINS[0]!;
const HIGH_BIN = BAND_EDGE_BINS.at(-1)!;

/** The background is measured anew in each block. Blocks overlap, so that no word is cut in both. */
const BLOCK_SAMPLES = 10 * SPEECH_RATE_HZ;
const BLOCK_STEP_SAMPLES = 9 * SPEECH_RATE_HZ;

const BACKGROUND_QUANTILE = 0.15;
const PARTIAL_OVER_BACKGROUND = 7;
/** Ring, busy and keypad tones have two partials, each this many bins wide on either side. */
const TONE_PARTIALS = 2;
const PARTIAL_BINS = 3;
/** Power this far below the strongest partial may be its leakage or a codec's distortion. */
const LEAKAGE = 3e-4;
/** Summed over the band, steady noise passes three times its mean by about 6. */
const NOISE_OVER_BACKGROUND = 3;
const MIN_EXCESS = 15;
/** The frames at each end of a run that hold the click of a tone being switched. */
const EDGE_FRAMES = 2;
const SHAPE_FRAMES = 4;
const REMEMBERED_SHAPES = 40;
const SHAPE_RANGE = 3e-3;
const MIN_SHAPE_CHANGE_DB = 3;
const AMOUNT_STEP_FRAMES = 4;

/**
 * Whether a clip holds at least a syllable, at any level. A syllable rises above the background, which steady noise
 * and hum do not; has many partials, which tones and sweeps have not; and changes its timbre, which a buzzer does not.
 * A word that is trimmed too tightly to leave any background is told by its voice.
 */
export function hasSpeech(clip: Clip): boolean {
  const { samples } = resample(clip, SPEECH_RATE_HZ);
  for (let start = 0; start + FRAME_SAMPLES <= samples.length; start += BLOCK_STEP_SAMPLES) {
    if (hasSyllable(spectraOf(samples.subarray(start, start + BLOCK_SAMPLES)))) return true;
  }
  return isTrimmedWord(samples);
}

export interface SpeechAmount {
  /** Of sound that stands above the steady background as syllables do. Speech lasts at least this long. */
  readonly syllablesMs: number;
  /** Of any sound. Speech lasts at most this long. */
  readonly soundMs: number;
}

export function speechAmount(clip: Clip): SpeechAmount {
  const { samples } = resample(clip, SPEECH_RATE_HZ);
  const spans = speechSpans(clip);
  const isSounding = (ms: number): boolean => spans.some(({ startMs, endMs }) => ms >= startMs && ms < endMs);
  let syllablesMs = 0;
  for (let start = 0; start + FRAME_SAMPLES <= samples.length; start += BLOCK_SAMPLES) {
    const frames = spectraOf(samples.subarray(start, start + BLOCK_SAMPLES));
    const background = backgroundOf(frames);
    for (let i = 0; i < frames.length; i += AMOUNT_STEP_FRAMES) {
      const atMs = (start / HOP_SAMPLES + i) * HOP_MS;
      if (isSounding(atMs) && isRich(frames[i]!, background)) syllablesMs += AMOUNT_STEP_FRAMES * HOP_MS;
    }
  }
  return { syllablesMs, soundMs: spans.reduce((sum, { startMs, endMs }) => sum + endMs - startMs, 0) };
}

function spectraOf(samples: Float32Array): Float32Array[] {
  const all = native().powerSpectra(samples, FRAME_SAMPLES, HOP_SAMPLES);
  return Array.from({ length: all.length / BIN_COUNT }, (_, i) => all.subarray(i * BIN_COUNT, (i + 1) * BIN_COUNT));
}

function hasSyllable(frames: readonly Float32Array[]): boolean {
  const background = backgroundOf(frames);
  const shapes: number[][] = [];
  let runStart = 0;
  for (let i = 0; i < frames.length; i++) {
    if (!isRich(frames[i]!, background)) runStart = i + 1;
    const shapeStart = i + 1 - EDGE_FRAMES - SHAPE_FRAMES;
    if (shapeStart < runStart + EDGE_FRAMES) continue;
    const shape = shapeDb(frames.slice(shapeStart, shapeStart + SHAPE_FRAMES));
    const distanceDb = (other: number[]): number =>
      Math.hypot(...shape.map((level, band) => level - other[band]!)) / Math.sqrt(shape.length);
    if (shapes.slice(-REMEMBERED_SHAPES).some((other) => distanceDb(other) >= MIN_SHAPE_CHANGE_DB)) return true;
    shapes.push(shape);
  }
  return false;
}

const TRIMMED_WORD_MS = { least: 130, most: 600 };
const HIGHEST_PITCH_HZ = 400;
/** A voice repeats better than noise, and never as well as an oscillator. */
const VOICE_CORRELATION = { least: 0.5, most: 0.98 };
const MAX_PITCH_STEP_SEMITONES = 1.75;
const MIN_VOWEL_FRAMES = 5;
const MIN_VOWEL_POWER_SHARE = 0.05;
/** How far the pitch of a run moves. No voice holds one as a note does. */
const SEMITONES = { held: 0.1, wavering: 0.2, gliding: 0.6 };
const MIN_NOTE_FRAMES = 8;
/** The share of the power that is not in the two strongest partials, in any vowel. */
const MIN_BEYOND_TONES = 0.003;
/** An open vowel has formants and a roughness that most notes have not. */
const OPEN_VOWEL = { beyondTones: 0.15, aboveFirstBand: 0.2, mostCorrelation: 0.97 };
const MIN_RISE_DB = 9;

type VoicedFrame = Pitch & { readonly spectrum: Float32Array };

const semitonesOf = ({ hz }: Pitch): number => 12 * Math.log2(hz);
const bandPower = (spectrum: Float32Array, fromBin = LOW_BIN): number =>
  spectrum.subarray(fromBin, HIGH_BIN).reduce((sum, power) => sum + power, 0);

/** Whether all of a clip's sound is as short as one word, and holds a vowel and no note. */
function isTrimmedWord(padded: Float32Array): boolean {
  const samples = padded.subarray(padded.findIndex(Boolean), padded.findLastIndex(Boolean) + 1);
  const clip = { samples, sampleRateHz: SPEECH_RATE_HZ };
  if (durationMs(clip) < TRIMMED_WORD_MS.least || durationMs(clip) > TRIMMED_WORD_MS.most) return false;
  const spectra = spectraOf(samples);
  const powers = spectra.map((spectrum) => bandPower(spectrum));
  const swells = powerToDb(Math.max(...powers)) - powerToDb(Math.min(...powers)) >= MIN_RISE_DB;
  const leastPower = MIN_VOWEL_POWER_SHARE * powers.reduce((sum, power) => sum + power);
  const runs = voicedRuns(pitchTrack(clip, HOP_MS), spectra).filter(
    (run) => run.reduce((sum, { spectrum }) => sum + bandPower(spectrum), 0) >= leastPower,
  );
  const isNote = (run: VoicedFrame[]): boolean => run.length >= MIN_NOTE_FRAMES && spreadOf(run) < SEMITONES.held;
  return !runs.some(isNote) && runs.some((run) => isVowel(run, swells));
}

/** The stretches in which a pitch goes on without a jump. */
function voicedRuns(track: readonly (Pitch | undefined)[], spectra: readonly Float32Array[]): VoicedFrame[][] {
  const runs: VoicedFrame[][] = [[]];
  track.forEach((pitch, i) => {
    const isVoiced = pitch && pitch.correlation >= VOICE_CORRELATION.least && pitch.hz <= HIGHEST_PITCH_HZ;
    const last = runs.at(-1)!.at(-1);
    if (!isVoiced || (last && Math.abs(semitonesOf(pitch) - semitonesOf(last)) > MAX_PITCH_STEP_SEMITONES))
      runs.push([]);
    if (isVoiced) runs.at(-1)!.push({ ...pitch, spectrum: spectra[i]! });
  });
  return runs.filter((run) => run.length >= MIN_VOWEL_FRAMES);
}

/** In semitones, of the middle half, so that a note's attack does not count as a glide. */
function spreadOf(run: readonly Pitch[]): number {
  const pitches = Float32Array.from(run, semitonesOf).sort();
  const quarter = Math.floor(run.length / 4);
  return pitches.at(-1 - quarter)! - pitches[quarter]!;
}

/** A vowel has two of three signs: its pitch glides, it is open, and its clip swells or fades. */
function isVowel(run: readonly VoicedFrame[], swells: boolean): boolean {
  const median = (of: (frame: VoicedFrame) => number): number => quantile(Float32Array.from(run, of), 0.5);
  const semitones = spreadOf(run);
  const correlation = median((frame) => frame.correlation);
  const beyondTones = median(({ spectrum }) => bandPower(withoutTones(spectrum)) / bandPower(spectrum));
  if (semitones < SEMITONES.wavering || correlation > VOICE_CORRELATION.most || beyondTones < MIN_BEYOND_TONES)
    return false;
  const isOpen =
    correlation <= OPEN_VOWEL.mostCorrelation &&
    beyondTones >= OPEN_VOWEL.beyondTones &&
    median(({ spectrum }) => bandPower(spectrum, BAND_EDGE_BINS[1]) / bandPower(spectrum)) >= OPEN_VOWEL.aboveFirstBand;
  return [semitones >= SEMITONES.gliding, isOpen, swells].filter(Boolean).length >= 2;
}

/** The spectrum without the partials that are strongest in `foreground`. */
function withoutTones(spectrum: Float32Array, foreground = spectrum): Float32Array {
  const [rest, left] = [spectrum.slice(), foreground.slice()];
  for (let n = 0; n < TONE_PARTIALS; n++) {
    const peak = left.indexOf(Math.max(...left));
    for (const bins of [left, rest]) bins.fill(0, Math.max(0, peak - PARTIAL_BINS), peak + PARTIAL_BINS + 1);
  }
  return rest;
}

/** The mean power of the steady sound in each bin. Digital silence is padding, and would hide that sound. */
function backgroundOf(frames: readonly Float32Array[]): Float32Array {
  const sounding = frames.filter((frame) => frame[LOW_BIN]! > 0);
  return new Float32Array(BIN_COUNT).map((_, bin) => {
    const powers = new Float32Array(sounding.length).map((_, i) => sounding[i]![bin]!);
    // The power of noise in a bin is exponentially distributed, which ties its mean to any quantile.
    return quantile(powers, BACKGROUND_QUANTILE) / -Math.log(1 - BACKGROUND_QUANTILE);
  });
}

/** Whether the frame still stands above the background once its two strongest partials are set aside. */
function isRich(frame: Float32Array, background: Float32Array): boolean {
  const foreground = frame.map((power, bin) => (power > PARTIAL_OVER_BACKGROUND * background[bin]! ? power : 0));
  const strongest = Math.max(...foreground);
  if (strongest === 0) return false;
  const rest = withoutTones(frame, foreground);
  let excess = 0;
  for (let bin = LOW_BIN; bin < HIGH_BIN; bin++) {
    excess += Math.max(0, rest[bin]! / (background[bin]! + strongest * LEAKAGE) - NOISE_OVER_BACKGROUND);
  }
  return excess >= MIN_EXCESS;
}

/** The level of each band about their mean, so that loudness alone changes nothing. */
function shapeDb(frames: readonly Float32Array[]): number[] {
  const powers = BAND_EDGE_BINS.slice(1).map((end, band) => {
    let power = 0;
    for (const frame of frames) for (let bin = BAND_EDGE_BINS[band]!; bin < end; bin++) power += frame[bin]!;
    return power;
  });
  const levels = powers.map((power) => powerToDb(power + Math.max(...powers) * SHAPE_RANGE));
  const mean = levels.reduce((sum, level) => sum + level) / levels.length;
  return levels.map((level) => level - mean);
}

function quantile(values: Float32Array, share: number): number {
  return values.toSorted()[Math.floor(values.length * share)]!;
}

const LEAD_MS = 20;
const HANGOVER_MS = 100;

/** Where the talker speaks in a clean clip, by level alone, from 20 ms before each sound to 100 ms after it. */
export function speechSpans(clip: Clip): Span[] {
  const speechDb = speechLevelDbov(clip);
  if (speechDb === undefined) return [];
  const hop = msToSamples(HOP_MS, clip.sampleRateHz);
  const hopMs = (hop / clip.sampleRateHz) * 1000;
  const levelsDb = new Float32Array(Math.ceil(clip.samples.length / hop)).map((_, i) =>
    powerToDb(variance(clip.samples.subarray(i * hop, (i + 1) * hop))),
  );
  // Weak consonants lie 25 dB below the speech level, unless the recording's own hiss is louder than that.
  const thresholdDb = Math.min(speechDb - 12, Math.max(speechDb - 25, quantile(levelsDb, 0.1) + 6));

  const spans: Span[] = [];
  levelsDb.forEach((levelDb, i) => {
    if (!(levelDb > thresholdDb)) return;
    const startMs = Math.max(0, i * hopMs - LEAD_MS);
    const endMs = Math.min(durationMs(clip), (i + 1) * hopMs + HANGOVER_MS);
    const continues = startMs <= (spans.at(-1)?.endMs ?? -1);
    spans.push({ startMs: continues ? spans.pop()!.startMs : startMs, endMs });
  });
  return spans;
}

/** Power without any DC offset. */
function variance(samples: Float32Array): number {
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  return samples.reduce((sum, sample) => sum + (sample - mean) ** 2, 0) / samples.length;
}
