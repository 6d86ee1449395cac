import { afterEach, expect, test, vi } from 'vitest';
import { concatSamples, toPcm16 } from '../../../src/audio/clip.js';
import { speechLevelDbov } from '../../../src/audio/level.js';
import { applyChannel, createOperator } from '../../../src/channel/apply.js';
import { LINE_OPERATORS } from '../../../src/channel/catalogue.js';
import { loadChannel } from '../../../src/channel/channel.js';
import { stoi } from '../../../src/measure/stoi.js';
import { native } from '../../../src/support/native.js';
import { Random } from '../../../src/support/random.js';
import { firstDifference, fixture } from '../../support/signals.js';

const whole = await fixture();
const first = (count) => ({ ...whole, samples: whole.samples.slice(0, count) });
const ROOM = 'reverb,interference,noise:kind=pink,noise,gain:db=-3,clip,bandpass,resample:rateHz=11025';

afterEach(() => {
  native().limitVectorBits(512);
  vi.restoreAllMocks();
});

test('our own loops give the same bits with vectors of every width', async () => {
  const results = [];
  for (const bits of [128, 256, 512]) {
    native().limitVectorBits(bits);
    const { clip, measured } = await applyChannel(whole, `${ROOM},g711u`);
    const room = await applyChannel(whole, `${ROOM},resample:rateHz=8000`);
    results.push({
      samples: concatSamples([room.clip.samples, clip.samples]),
      figures: [measured, stoi(whole, clip)],
    });
  }
  for (const { samples, figures } of results.slice(1)) {
    expect(firstDifference(results[0].samples, samples)).toBe(-1);
    expect(figures).toEqual(results[0].figures);
  }
});

test.each([128, 256, 512])('with vectors of %i bits, samples round to 16 bits as they do in JavaScript', (bits) => {
  native().limitVectorBits(bits);
  const steps = [0.5, -0.5, 0.49999997, 1.5, -1.5, 32_767.5, 32_768, -32_768, 32_769, -32_769, Infinity, -1e30, NaN];
  const samples = concatSamples([Float32Array.from(steps, (step) => step / 32_768), whole.samples]);
  const pcm = new Int16Array(samples.length);
  expect(native().roundToPcm16(samples, pcm)).toBe(4);
  expect(firstDifference(pcm, toPcm16(samples))).toBe(-1);
});

test('white noise is the Gaussian draws of its seed, also past the stretch that set its level', async () => {
  const noise = await createOperator('noise', { sampleRateHz: 8000, seed: 5 });
  const samples = concatSamples([100_001, 150_000, 777].map((count) => noise.process(new Float32Array(count))));
  const random = new Random(5, 'noise', 0, 'sound');
  const draws = Float64Array.from(samples, () => random.gaussian());
  const gain = samples[0] / draws[0];
  expect(gain).toBeCloseTo(10 ** (-41 / 20), 3);
  expect(samples.findIndex((sample, i) => !(Math.abs(sample / gain / draws[i] - 1) < 1e-6))).toBe(-1);
});

/** Gives a function that counts the calls into the addon while its argument runs. */
function crossingCounter() {
  const spies = Object.entries(native()).flatMap(([name, member]) =>
    /^[a-z]/.test(name)
      ? [vi.spyOn(native(), name)]
      : Object.entries(Object.getOwnPropertyDescriptors(member.prototype))
          .filter(([method, { value }]) => method !== 'constructor' && typeof value === 'function')
          .map(([method]) => vi.spyOn(member.prototype, method)),
  );
  return async (work) => {
    vi.clearAllMocks();
    await work();
    return spies.reduce((sum, spy) => sum + spy.mock.calls.length, 0);
  };
}

async function expectSameCrossings(work) {
  const count = crossingCounter();
  await work(first(8000));
  const short = await count(() => work(first(8000)));
  expect(short).toBeGreaterThan(0);
  expect(await count(() => work(first(24_000)))).toBe(short);
}

test.each([ROOM, 'noise:kind=babble', ...LINE_OPERATORS.map(({ name }) => `${name}:lossPercent=20:jitterMs=30`)])(
  '%s crosses into the addon no more often for a longer block',
  async (chain) => {
    const channel = await loadChannel(chain);
    await expectSameCrossings((clip) => applyChannel(clip, channel));
  },
);

test('STOI and the speech level cross into the addon no more often for a longer clip', () =>
  expectSameCrossings((clip) => [stoi(clip, clip), speechLevelDbov(clip)]));
