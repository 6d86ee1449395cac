import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { align, WINDOW } from '../../../src/livekit/align.js';
import { correlation, fixture, whiteNoise } from './helpers.js';

const { samples: speech } = await fixture('card-number');
const hints = { expectedLag: 800, maxLag: 8000 };
const gap = (length) => new Float32Array(length);
const delayed = (lag, ...parts) => concatSamples([gap(lag), ...parts, gap(2000)]);

describe('align', () => {
  it('finds any steady delay to the sample, in clips of any length', () => {
    const lengths = fc.integer({ min: 4800, max: 20_000 });
    const property = fc.property(fc.nat(7900), lengths, (lag, length) => {
      const sent = speech.slice(8000, 8000 + length);
      const { samples, lags } = align(sent, delayed(lag, sent), hints);
      expect(new Set(lags)).toEqual(new Set([lag]));
      expect(samples).toEqual(sent);
    });
    fc.assert(property, { seed: 1, numRuns: 12 });
  });

  it.each([
    ['speech', speech],
    ['speech under louder noise', whiteNoise(speech.length, 0.4).map((noise, i) => noise + speech[i])],
  ])('follows a delay that grows and shrinks within %s', (_, sent) => {
    const received = delayed(
      700,
      sent.subarray(0, 12_000),
      gap(1100),
      sent.subarray(12_000, 24_000),
      sent.subarray(24_333),
    );
    const { samples, lags } = align(sent, received, hints);
    expect([8000, 18_000, 30_000].map((at) => lags[Math.floor(at / WINDOW)])).toEqual([700, 1800, 1467]);
    expect(correlation(samples, sent)).toBeGreaterThan(0.97);
  });

  it('finds the delay within 10 ms when only the envelope is left', () => {
    const signs = whiteNoise(speech.length, 1);
    // Every 4 ms the waveform may turn over.
    const scrambled = speech.map((sample, i) => sample * Math.sign(signs[i >> 6]));
    const lags = align(speech, delayed(3000, scrambled), hints).lags.sort();
    expect(Math.abs(lags[lags.length >> 1] - 3000)).toBeLessThan(160);
  });

  it('is not misled by hum that the codec removed', () => {
    const sent = speech.map((sample, i) => sample + 0.3 * Math.sin((2 * Math.PI * 50 * i) / 16_000));
    expect(new Set(align(sent, delayed(1234, speech), hints).lags)).toEqual(new Set([1234]));
  });

  it('joins two delays without a click', () => {
    const burst = whiteNoise(16_000, 0.002);
    // A slow, loud wave that jumps by 1 if the recording is simply cut where the delay moves.
    const received = delayed(800, burst.subarray(0, 8000), gap(400), burst.subarray(8000)).map(
      (sample, i) => sample + 0.5 * Math.cos((Math.PI * (i - 8800)) / 400),
    );
    const { samples, lags } = align(burst, received, hints);
    expect([lags[0], lags.at(-1)]).toEqual([800, 1200]);
    expect(Math.max(...samples.slice(1).map((sample, i) => Math.abs(sample - samples[i])))).toBeLessThan(0.03);
  });

  it('never fills in from what was sent', () => {
    expect(align(speech, gap(1000), hints).samples).toEqual(gap(speech.length));
  });

  it.each([0, 1, 16_001])('gives %i samples of silence their length and the expected delay', (length) => {
    const { samples, lags } = align(gap(length), gap(length + 2000), hints);
    expect(samples).toHaveLength(length);
    expect(lags.filter((lag) => lag !== hints.expectedLag)).toHaveLength(0);
  });
});
