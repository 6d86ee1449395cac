import { readFileSync } from 'node:fs';
import { expect, test } from 'vitest';
import { fromPcm16, toPcm16 } from '../../src/audio/clip.js';
import { readAudio } from '../../src/audio/files.js';
import { speechLevelDbov } from '../../src/audio/level.js';
import { applyChannel } from '../../src/channel/apply.js';
import { stoi } from '../../src/measure/stoi.js';
import { native } from '../../src/support/native.js';
import { referencePath } from '../support/reference.js';
import { firstDifference } from '../support/signals.js';

const pcm = (name) => new Int16Array(new Uint8Array(readFileSync(referencePath('itu', name))).buffer);
const clipOf = (name, sampleRateHz) => ({ samples: fromPcm16(pcm(name)), sampleRateHz });
const speech = (name) => readAudio(referencePath('speech', `${name}.wav`));
const through = async (clip, chain) => toPcm16((await applyChannel(clip, chain)).clip.samples);

test.each([
  ['g711a', 'sweep-r.a-a'],
  ['g711u', 'sweep-r.u-u'],
])('%s equals %s for every 16-bit value', async (codec, expected) => {
  expect(firstDifference(await through(clipOf('sweep.src', 8000), codec), pcm(expected))).toBe(-1);
});

test("G.722 equals ITU's output, less the codec's delay of 22 samples", async () => {
  const output = await through(clipOf('inpsp.bin', 16_000), 'g722');
  expect(firstDifference(output.subarray(0, -22), pcm('outsp1.bin').subarray(22))).toBe(-1);
});

test("G.711 concealment equals ITU's output", () => {
  const input = pcm('f2.le');
  const trace = pcm('fe10.g192');
  // One more frame pushes out the 30 samples that are held back.
  const padded = new Int16Array(input.length + 80);
  padded.set(input);
  const lost = Uint8Array.from({ length: padded.length / 80 }, (_, frame) =>
    Number(trace[frame % trace.length] === 0x6b20),
  );
  const output = native()
    .concealFrames(padded, lost)
    .subarray(30, 30 + input.length);
  expect(firstDifference(output, pcm('f2_10.raw'))).toBe(-1);
});

test('the g711u step is the codec and then that concealment', async () => {
  const clip = clipOf('f2.le', 8000);
  const decoded = await through(clip, 'g711u');
  const lost = Uint8Array.from({ length: decoded.length / 80 }, (_, frame) => Number(frame % 10 === 9));
  const output = await through(clip, `g711u:packetMs=10:lossTrace="${referencePath('itu', 'fe10.g192')}"`);
  expect(firstDifference(output.subarray(0, -30), native().concealFrames(decoded, lost).subarray(30))).toBe(-1);
});

test.each([
  ['voice.src', -25.329],
  ['librivox-0870', -24.178],
  ['librivox-0880', -26.671],
  ['cards-005', -21.112],
])("the P.56 level of %s is within 0.05 dB of ITU's %f", async (name, expectedDbov) => {
  const levelDbov = speechLevelDbov(name === 'voice.src' ? clipOf(name, 16_000) : await speech(name));
  console.log(`P.56 ${name}: ${levelDbov.toFixed(3)} dBov`);
  expect(Math.abs(levelDbov - expectedDbov)).toBeLessThanOrEqual(0.05);
});

async function withSecondTalker(gain) {
  const [clean, other] = await Promise.all([speech('librivox-0880'), speech('librivox-0870')]);
  return [clean, { ...clean, samples: clean.samples.map((sample, i) => sample + gain * other.samples[i]) }];
}

test.each([
  ['concealed speech', 0.9489, () => [clipOf('f2.le', 8000), clipOf('f2_10.raw', 8000)]],
  ['a loud second talker', 0.6153, () => withSecondTalker(1)],
  ['a quiet second talker', 0.8936, () => withSecondTalker(0.25)],
])("STOI of %s is within 0.005 of pystoi's %f", async (name, expected, pair) => {
  const score = stoi(...(await pair()));
  console.log(`STOI ${name}: ${score.toFixed(4)}`);
  expect(Math.abs(score - expected)).toBeLessThanOrEqual(0.005);
});
