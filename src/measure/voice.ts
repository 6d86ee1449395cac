// What is wrong with a voice that a recogniser would hear through. The clips are at 16 kHz.
import { type Clip, msToSamples } from '../audio/clip.js';
import { atSpeechLevel, energy, NOMINAL_SPEECH_DBOV, powerToDb } from '../audio/level.js';
import { pitchTrack } from '../audio/pitch.js';
import { resample } from '../audio/resample.js';

const FRAME_MS = 5;
const GAP_DBOV = NOMINAL_SPEECH_DBOV - 30;
const LOUD_DBOV = NOMINAL_SPEECH_DBOV - 10;
/** The shortest gap, and the longest edge. Speech fades into a stop's closure or out of it, or both. */
const EDGE_FRAMES = 3;

/** How often loud speech breaks off into silence, and as suddenly goes on. */
export function countDropouts(clip: Clip): number {
  const { samples, sampleRateHz } = atSpeechLevel(clip);
  const size = msToSamples(FRAME_MS, sampleRateHz);
  const levels = Array.from({ length: Math.floor(samples.length / size) }, (_, at) =>
    powerToDb(energy(samples.subarray(at * size, (at + 1) * size)) / size),
  );
  const isLoudFrom = (at: number): boolean =>
    levels.slice(Math.max(0, at), at + EDGE_FRAMES).some((level) => level > LOUD_DBOV);
  let count = 0;
  for (let start = 0, end = 0; start < levels.length; start = ++end) {
    while (end < levels.length && levels[end]! <= GAP_DBOV) end++;
    if (end - start >= EDGE_FRAMES && isLoudFrom(start - EDGE_FRAMES) && isLoudFrom(end)) count++;
  }
  return count;
}

const FORMANT_RATE_HZ = 8000;
const HOP_MS = 20;
const WINDOW_SAMPLES = 240;
const STEP_HZ = 25;
const LOWEST_FORMANT_HZ = 150;
const LEAST_CORRELATION = 0.7;
const LEAST_VOWEL_DBOV = NOMINAL_SPEECH_DBOV - 7;
const FEWEST_VOWEL_FRAMES = 10;
const LONGEST_SAMPLE_MS = 8000;
/** Stands for a formant that lies above the band. */
const PAST_BAND_HZ = 4200;
/** The medians of ten good synthetic voices. `coarse` is by a predictor of order 8, and `fine` of order 10. */
const USUAL = { syllableMs: 208, fineThirdHz: 2692, coarseSecondHz: 1726, coarseThirdHz: 2846, coarseCount: 3.25 };
/** A pace counts only so far, or a quick or slow talker would fail by that alone. */
const SYLLABLE_MS = { least: 140, most: 270 };

/** The linear predictor of a frame, by Levinson and Durbin's recursion. */
function predictor(frame: Float32Array, fullOrder: number): number[] {
  const shaped = frame.map(
    (sample, at) =>
      (sample - 0.95 * (frame[at - 1] ?? sample)) * (0.54 - 0.46 * Math.cos((2 * Math.PI * at) / frame.length)),
  );
  const lags = Array.from({ length: fullOrder + 1 }, (_, lag) =>
    shaped.reduce((sum, sample, at) => sum + sample * (shaped[at - lag] ?? 0), 0),
  );
  let [taps, error] = [[1], lags[0]! * 1.0001];
  for (let order = 1; order <= fullOrder; order++) {
    const reflection = -taps.reduce((sum, tap, at) => sum + tap * lags[order - at]!, 0) / error;
    taps = [...taps, 0].map((tap, at, all) => tap + reflection * all[order - at]!);
    error *= 1 - reflection ** 2;
  }
  return taps;
}

function formantsHz(frame: Float32Array, order: number): number[] {
  const taps = predictor(frame, order);
  const dips = Array.from({ length: FORMANT_RATE_HZ / 2 / STEP_HZ }, (_, step) => {
    const part = (wave: (angle: number) => number): number =>
      taps.reduce((sum, tap, at) => sum + tap * wave((2 * Math.PI * step * STEP_HZ * at) / FORMANT_RATE_HZ), 0);
    return Math.hypot(part(Math.cos), part(Math.sin));
  });
  return dips.flatMap((dip, step) =>
    step * STEP_HZ >= LOWEST_FORMANT_HZ && dip < dips[step - 1]! && dip <= (dips[step + 1] ?? -1) ? step * STEP_HZ : [],
  );
}

const median = (values: readonly number[]): number => values.toSorted((a, b) => a - b)[values.length >> 1]!;

function vowelsOf(clip: Clip): Float32Array[] {
  const start = { ...clip, samples: clip.samples.subarray(0, msToSamples(LONGEST_SAMPLE_MS, clip.sampleRateHz)) };
  const narrow = resample(atSpeechLevel(start), FORMANT_RATE_HZ);
  return pitchTrack(narrow, HOP_MS).flatMap((pitch, at) => {
    const frame = narrow.samples.subarray(msToSamples(at * HOP_MS + 5, FORMANT_RATE_HZ)).subarray(0, WINDOW_SAMPLES);
    return pitch && pitch.correlation > LEAST_CORRELATION && powerToDb(energy(frame) / frame.length) > LEAST_VOWEL_DBOV
      ? [frame]
      : [];
  });
}

/**
 * Audio at the wrong rate changes the pace and the formants together, and a talker's own pace leaves the formants alone.
 * The weights are logistic fits to those ten voices, played at two thirds and at three halves of their rate.
 */
export function isAtWrongRate(clip: Clip, syllableMs: number): boolean {
  const vowels = vowelsOf(clip);
  if (vowels.length < FEWEST_VOWEL_FRAMES || Number.isNaN(syllableMs)) return false;
  const coarse = vowels.map((frame) => formantsHz(frame, 8));
  const off = (frames: number[][], index: number, usualHz: number): number =>
    Math.log(median(frames.map((all) => all[index] ?? PAST_BAND_HZ)) / usualHz);
  const pace = Math.log(Math.min(SYLLABLE_MS.most, Math.max(SYLLABLE_MS.least, syllableMs)) / USUAL.syllableMs);
  if (pace < 0) return 22.6 * off(coarse, 2, USUAL.coarseThirdHz) - 11.8 * pace > 7.4;
  const fine = vowels.map((frame) => formantsHz(frame, 10));
  const count = Math.log(coarse.flat().length / coarse.length / USUAL.coarseCount);
  return (
    12.3 * pace - 15.5 * off(fine, 2, USUAL.fineThirdHz) + 5.6 * off(coarse, 1, USUAL.coarseSecondHz) - 12.6 * count >
    5.5
  );
}
