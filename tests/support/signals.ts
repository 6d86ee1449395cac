import { readAudio } from '../../src/audio/files.js';
import { packagePath } from '../../src/support/paths.js';

export const fixturePath = (name) => packagePath('audio-fixtures', `${name}.wav`);
export const fixture = (name = 'transfer-fifteen') => readAudio(fixturePath(name));

export function tone(hz, { sampleRateHz = 16_000, seconds = 1, amplitude = 0.25 } = {}) {
  const length = Math.round(seconds * sampleRateHz);
  const samples = Float32Array.from({ length }, (_, i) => amplitude * Math.sin((2 * Math.PI * hz * i) / sampleRateHz));
  return { samples, sampleRateHz };
}

export const silence = (seconds, sampleRateHz = 16_000) => tone(0, { seconds, sampleRateHz });

export const rmsDb = (samples) => 10 * Math.log10(samples.reduce((sum, x) => sum + x * x, 0) / samples.length);

export const difference = (a, b) => a.map((sample, i) => sample - b[i]);

/** The normalised correlation of `a` with `b` moved `lag` samples earlier. */
export function correlation(a, b, lag = 0) {
  let [ab, aa, bb] = [0, 0, 0];
  for (let i = Math.max(0, -lag); i < Math.min(a.length, b.length - lag); i++) {
    ab += a[i] * b[i + lag];
    aa += a[i] ** 2;
    bb += b[i + lag] ** 2;
  }
  return ab / Math.sqrt(aa * bb);
}

/** By how many samples `b` trails `a`. */
export function bestLag(a, b, reach) {
  const lags = Array.from({ length: 2 * reach + 1 }, (_, i) => ({
    lag: i - reach,
    value: correlation(a, b, i - reach),
  }));
  return lags.reduce((best, next) => (next.value > best.value ? next : best)).lag;
}

/** The mean power at one frequency, by a plain Fourier sum over windowed tenths of a second. */
export function powerAtDb({ samples, sampleRateHz }, hz) {
  const frame = sampleRateHz / 10;
  const powers = [];
  for (let start = 0; start + frame <= samples.length; start += frame) {
    let [re, im] = [0, 0];
    for (let i = 0; i < frame; i++) {
      const value = samples[start + i] * Math.sin((Math.PI * i) / frame) ** 2;
      re += value * Math.cos((2 * Math.PI * hz * i) / sampleRateHz);
      im += value * Math.sin((2 * Math.PI * hz * i) / sampleRateHz);
    }
    powers.push(Math.hypot(re, im));
  }
  return rmsDb(powers);
}

/** The index of the first sample that differs, or -1. It is far quicker than `toEqual` on long arrays. */
export function firstDifference(a, b) {
  return a.length === b.length ? a.findIndex((sample, i) => sample !== b[i]) : Math.min(a.length, b.length);
}

/** The loudest stretch of a fixture, with no quiet at either end. */
export async function loudestOf(name, lengthMs) {
  const { samples, sampleRateHz } = await fixture(name);
  const [length, hop] = [(lengthMs * sampleRateHz) / 1000, sampleRateHz / 100];
  const stretches = Array.from({ length: (samples.length - length) / hop }, (_, i) =>
    samples.slice(i * hop, i * hop + length),
  );
  const levels = stretches.map(rmsDb);
  return { samples: stretches[levels.indexOf(Math.max(...levels))], sampleRateHz };
}
