import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { resample } from '../../../src/audio/resample.js';
import { applyChannel } from '../../../src/channel/apply.js';
import { LINE_OPERATORS } from '../../../src/channel/catalogue.js';
import { stoi } from '../../../src/measure/stoi.js';
import { scratchDir } from '../../support/scratch.js';
import { correlation, firstDifference, fixture, rmsDb, silence, tone } from '../../support/signals.js';

const speech = await fixture();
const codecs = LINE_OPERATORS.map(({ name }) => name);
const through = async (clip, chain, options) => (await applyChannel(clip, chain, options)).clip;
const packet = (clip, index, count = 1) => clip.samples.subarray(index * 320, (index + count) * 320);
const lose = (first, count) => `lossTrace=${'0'.repeat(first)}${'1'.repeat(count)}${'0'.repeat(400)}`;

describe.each(codecs)('%s', (codec) => {
  // The packet in the middle of the loudest 100 ms.
  const levels = Array.from({ length: 80 }, (_, index) => rmsDb(packet(speech, index, 5)));
  const loudest = levels.indexOf(Math.max(...levels)) + 2;

  test('keeps speech intelligible and at its level', async () => {
    const { samples } = await through(await through(speech, 'bandpass'), codec);
    expect(Math.abs(rmsDb(samples) - rmsDb((await through(speech, 'bandpass')).samples))).toBeLessThan(2);
    expect(stoi(speech, await through(speech, codec))).toBeGreaterThan(0.85);
  });

  test('fills a lost packet, leaves the speech before it alone, and fades a long gap out', async () => {
    const whole = await through(speech, codec);
    const oneLost = await through(speech, `${codec}:${lose(loudest, 1)}`);
    const changedAt = firstDifference(whole.samples, oneLost.samples) / 320;
    expect(changedAt).toBeGreaterThan(loudest - 1.1);
    expect(changedAt).toBeLessThan(loudest + 0.1);
    expect(rmsDb(packet(oneLost, loudest))).toBeGreaterThan(rmsDb(packet(whole, loudest)) - 10);
    const manyLost = await through(speech, `${codec}:${lose(loudest, 50)}`);
    expect(rmsDb(packet(manyLost, loudest + 40, 5))).toBeLessThan(rmsDb(packet(whole, loudest)) - 20);
  });

  test('gives no speech when every packet is lost', async () => {
    const { clip, measured } = await applyChannel(speech, `${codec}:lossPercent=100`);
    expect(measured.loss_percent).toBe(100);
    expect(rmsDb(clip.samples)).toBeLessThan(-60);
  });
});

test.each([
  ['amr-nb', 4.75, 12.2],
  ['amr-wb', 6.6, 23.85],
  ['g722', 48, 64],
  ['opus', 6, 64],
])('%s is closer to the original at a higher bit rate', async (codec, lowKbps, highKbps) => {
  const [low, high] = await Promise.all(
    [lowKbps, highKbps].map((kbps) => through(speech, `${codec}:bitrateKbps=${kbps}`)),
  );
  expect(stoi(speech, high)).toBeGreaterThan(stoi(speech, low));
});

test('G.711 at 8 kHz only quantises: a second pass changes nothing', async () => {
  const once = await through(resample(speech, 8000), 'g711a');
  expect(new Set(once.samples).size).toBeLessThanOrEqual(256);
  expect(firstDifference((await through(once, 'g711a')).samples, once.samples)).toBe(-1);
});

test.each(['g711u', 'g722'])('%s carries a steady pitch on through a lost 10 ms', async (codec) => {
  const input = tone(200);
  const { samples } = await through(input, `${codec}:packetMs=10:${lose(50, 1)}`);
  expect(correlation(input.samples.subarray(8000, 8140), samples.subarray(8000, 8140))).toBeGreaterThan(0.98);
});

test("Opus's error correction rebuilds single lost packets", async () => {
  const scoreOf = async (fec) => stoi(speech, await through(speech, `opus:bitrateKbps=32:fec=${fec}:lossTrace=0001`));
  expect(await scoreOf(true)).toBeGreaterThan((await scoreOf(false)) + 0.03);
});

test('Opus records whether it really sent error correction', async () => {
  const sentAt = async (kbps) => (await applyChannel(speech, `opus:bitrateKbps=${kbps}:fec=true`)).measured.fec_percent;
  expect(await sentAt(8)).toBe(0);
  expect(await sentAt(32)).toBeGreaterThan(30);
});

test.each([191_999, 44_101, 7_999])('a tone at the odd rate of %i Hz is resampled to the same tone', (sampleRateHz) => {
  const [got, wanted] = [resample(tone(1000, { sampleRateHz }), 16_000), tone(1000)];
  const error = wanted.samples.map((sample, index) => sample - got.samples[index]).subarray(1000, -1000);
  expect(rmsDb(error) - rmsDb(wanted.samples)).toBeLessThan(-70);
});

test("an error in a channel file's option names its line", async () => {
  const path = join(scratchDir(), 'line.yaml');
  writeFileSync(path, 'steps:\n  - g711u\n  - opus:\n      fec: true\n      lossPercent: 300\n');
  await expect(applyChannel(speech, path)).rejects.toThrow(/line 5\b.*lossPercent/);
});

describe('loss', () => {
  const long = silence(600, 8000);
  const measure = async (options, clip = long) => (await applyChannel(clip, `g711u:${options}`)).measured;

  test.each([
    [3, 60],
    [20, 200],
    [60, 40],
  ])('has a mean of %i% in bursts of %i ms', async (lossPercent, burstMs) => {
    const measured = await measure(`lossPercent=${lossPercent}:burstMs=${burstMs}`);
    expect(Math.abs(measured.loss_percent / lossPercent - 1)).toBeLessThan(0.15);
    expect(Math.abs(measured.burst_ms / burstMs - 1)).toBeLessThan(0.15);
  });

  test('without a burst length, losses are independent', async () => {
    expect((await measure('lossPercent=20')).burst_ms).toBeCloseTo(20 / 0.8, 0);
  });

  test('the loss reported is the loss that can be heard', async () => {
    const { clip, measured } = await applyChannel(tone(200, { seconds: 60 }), 'g711u:lossPercent=30:burstMs=2000');
    const silent = Array.from({ length: 3000 }, (_, index) => rmsDb(packet(clip, index))).filter((db) => db < -60);
    expect(Math.abs(measured.loss_percent - silent.length / 30)).toBeLessThan(2);
  });

  test('packets that miss the jitter buffer count as lost, and a longer buffer saves them', async () => {
    const short = await measure('jitterMs=10:jitterBufferMs=30');
    // An exponential delay passes three times its mean 5% of the time, and queueing adds a little.
    expect(short.late_percent).toBeGreaterThan(4.5);
    expect(short.late_percent).toBeLessThan(6.5);
    expect(short.loss_percent).toBe(short.late_percent);
    expect(await measure('jitterMs=10:jitterBufferMs=200')).toEqual({ loss_percent: 0 });
  });

  test.each([
    ['in line', undefined],
    ['as text', '\uFEFF# one packet a line\r\n0\r\n0\r\n0\r\n1\r\n'],
    ['as G.192', Buffer.from(Uint16Array.of(0x6b21, 0x6b21, 0x6b21, 0x6b20).buffer)],
  ])('a trace given %s repeats', async (_, content) => {
    const path = join(scratchDir(), 'trace');
    if (content) writeFileSync(path, content);
    expect(await measure(`lossTrace="${content ? path : '0001'}"`, silence(2))).toEqual({
      loss_percent: 25,
      burst_ms: 20,
    });
  });

  test('a trace of packet numbers is refused, not read as flags', async () => {
    const path = join(scratchDir(), 'trace');
    writeFileSync(path, '10 11 101');
    await expect(measure(`lossTrace="${path}"`, silence(1))).rejects.toThrow('only 0 (arrived) and 1 (lost)');
  });

  test('bursts too short for the loss are refused', async () => {
    await expect(measure('lossPercent=80:burstMs=40')).rejects.toThrow('burstMs must be at least 80');
  });
});
