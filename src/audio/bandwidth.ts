import { native } from '../support/native.js';
import { type Clip, SPEECH_RATE_HZ } from './clip.js';
import { powerToDb } from './level.js';
import { resample } from './resample.js';

const NARROWBAND_RATE_HZ = 8000;
const FRAME_SAMPLES = 512;
const BIN_COUNT = FRAME_SAMPLES / 2 + 1;
const JUDGED_SECONDS = 60;
/** Above the telephone band, people lie at most 25 dB under that band and 17 dB under its top. */
const UNDER_BAND_DB = 36;
const UNDER_TOP_DB = 26;
const MIRROR_CORRELATION = 0.6;

const binAt = (hz: number): number => Math.round((hz * FRAME_SAMPLES) / SPEECH_RATE_HZ);

function densityDb(spectra: Float32Array, lowHz: number, highHz: number): number {
  const [low, high] = [binAt(lowHz), binAt(highHz)];
  let sum = 0;
  for (let frame = 0; frame < spectra.length; frame += BIN_COUNT) {
    for (let bin = low; bin < high; bin++) sum += spectra[frame + bin]!;
  }
  return powerToDb(sum / (high - low));
}

/** Repeating or interpolating 8 kHz samples fills the upper band with the fine detail of the lower, turned over. */
function isMirrored(spectra: Float32Array): boolean {
  const detail = (at: number): number => Math.log(spectra[at]! ** 2 / (spectra[at - 1]! * spectra[at + 1]!));
  const [low, high] = [binAt(2000), binAt(3400)];
  let [shared, lower, upper] = [0, 0, 0];
  for (let frame = 0; frame < spectra.length; frame += BIN_COUNT) {
    for (let bin = low; bin < high; bin++) {
      const [below, above] = [detail(frame + bin), detail(frame + BIN_COUNT - 1 - bin)];
      if (!Number.isFinite(below + above)) continue;
      shared += below * above;
      lower += below ** 2;
      upper += above ** 2;
    }
  }
  return shared > MIRROR_CORRELATION * Math.sqrt(lower * upper);
}

/** Whether a clip is at 8 kHz, or has been: judged by the spectrum of its first minute. */
export function isNarrowband(clip: Clip): boolean {
  if (clip.sampleRateHz <= NARROWBAND_RATE_HZ) return true;
  const judged = { ...clip, samples: clip.samples.subarray(0, JUDGED_SECONDS * clip.sampleRateHz) };
  const spectra = native().powerSpectra(resample(judged, SPEECH_RATE_HZ).samples, FRAME_SAMPLES, FRAME_SAMPLES);
  const aboveDb = densityDb(spectra, 4600, 7000);
  const endsAtBand =
    densityDb(spectra, 300, 3400) - aboveDb > UNDER_BAND_DB && densityDb(spectra, 2400, 3400) - aboveDb > UNDER_TOP_DB;
  return endsAtBand || isMirrored(spectra);
}
