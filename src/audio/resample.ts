import { native } from '../support/native.js';
import { type Clip, concatSamples } from './clip.js';

/** The same audio at another rate, lined up with the original and flat to 93% of the narrower band. */
export function resample(clip: Clip, sampleRateHz: number): Clip {
  if (clip.sampleRateHz === sampleRateHz) return clip;
  const resampler = new (native().Resampler)(clip.sampleRateHz, sampleRateHz);
  const head = resampler.process(clip.samples);
  const tail = resampler.process(new Float32Array(resampler.lookaheadSamples));
  const length = Math.round((clip.samples.length * sampleRateHz) / clip.sampleRateHz);
  return { samples: concatSamples([head, tail.subarray(0, length - head.length)]), sampleRateHz };
}
