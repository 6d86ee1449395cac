import { native } from '../support/native.js';
import { lineUp, type Operator } from './operator.js';

/** Shorter partitions hold back less of a live stream, and cost more. */
const LONGEST_PARTITION_MS = 32;

/** Convolves with `response`, whose sample at `centre` stands for no delay. */
export function convolution(response: Float32Array, centre: number, sampleRateHz: number): Operator {
  const partitionSamples = 2 ** Math.floor(Math.log2((sampleRateHz * LONGEST_PARTITION_MS) / 1000));
  const convolver = new (native().Convolver)(response, partitionSamples);
  return lineUp({
    push: (block) => convolver.process(block),
    lagSamples: centre,
    waitSamples: partitionSamples - 1,
  });
}

/** Runs `inner` at its own rate, inside a stream of another. */
export function atRate(inner: Operator, innerRateHz: number, outerRateHz: number): Operator {
  if (innerRateHz === outerRateHz) return inner;
  const toInner = new (native().Resampler)(outerRateHz, innerRateHz);
  const toOuter = new (native().Resampler)(innerRateHz, outerRateHz);
  const innerWait = inner.delaySamples + toOuter.lookaheadSamples;
  return lineUp({
    push: (block) => toOuter.process(inner.process(toInner.process(block))),
    lagSamples: 0,
    waitSamples: toInner.lookaheadSamples + Math.ceil((innerWait * outerRateHz) / innerRateHz),
  });
}
