import { checkClip, type Clip } from '../audio/clip.js';
import { resample } from '../audio/resample.js';
import { InputError } from '../support/errors.js';
import { native } from '../support/native.js';

const STOI_RATE_HZ = 10_000;

/** Short-time objective intelligibility, up to 1, of clips that line up. Under 0.4 s of speech has no score. */
export function stoi(clean: Clip, degraded: Clip): number | null {
  if (clean.sampleRateHz !== degraded.sampleRateHz || clean.samples.length !== degraded.samples.length) {
    throw new InputError('STOI compares clips of the same rate and length. Line them up first.');
  }
  for (const clip of [clean, degraded]) checkClip(clip);
  return native().stoi(resample(clean, STOI_RATE_HZ).samples, resample(degraded, STOI_RATE_HZ).samples);
}
