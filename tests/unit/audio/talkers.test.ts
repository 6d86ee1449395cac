import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { listAudioFiles, readAudio, readOneTalker } from '../../../src/audio/files.js';
import { applyChannel } from '../../../src/channel/apply.js';
import { packagePath } from '../../../src/support/paths.js';
import { Random } from '../../../src/support/random.js';
import { scratchDir } from '../../support/scratch.js';
import { tone } from '../../support/signals.js';
import { stereoWav } from '../replay/conversation.js';

const paths = listAudioFiles(packagePath('audio-fixtures'));
const clips = await Promise.all(paths.map((path) => readAudio(path)));

const of = (samples) => ({ samples, sampleRateHz: 16_000 });
const times = (clip, gain) => of(clip.samples.map((sample) => sample * gain));
const after = (samples, clip) => of(concatSamples([new Float32Array(samples), clip.samples]));
const plus = (a, b) => {
  const length = Math.max(a.samples.length, b.samples.length);
  return of(Float32Array.from({ length }, (_, i) => (a.samples[i] ?? 0) + (b.samples[i] ?? 0)));
};
const hiss = (like, level, seed) => {
  const random = new Random(seed);
  return of(like.samples.map(() => level * random.gaussian()));
};
const room = async (clip, rt60Ms, seed) => (await applyChannel(clip, `reverb:rt60Ms=${rt60Ms}`, { seed })).clip;

/** How many of the bundled clips are refused in this arrangement, each with the next as the other talker. */
async function refusals(arrange) {
  const path = join(scratchDir(), 'call.wav');
  let count = 0;
  for (const [index, clip] of clips.entries()) {
    const [left, right] = await arrange(clip, clips[(index + 1) % clips.length]);
    writeFileSync(path, stereoWav(left, right));
    await readOneTalker(path, 'Pick one.').catch((error) => {
      expect(error.message).toMatch(/has a talker on each side.* Pick one\.$/);
      count++;
    });
  }
  return count;
}

const inTurn = (a, b) => [a, after(a.samples.length, b)];
const leaking = ([a, b], share) => [plus(a, times(b, share)), plus(b, times(a, share))];

test.each([
  ['in turn', inTurn],
  ['at once', (a, b) => [a, b]],
  ['one of them 25 dB down', (a, b) => inTurn(a, times(b, 0.056))],
  ['each leaking into the other side at -8 dB', (a, b) => leaking(inTurn(a, b), 0.4)],
  ['over hiss', (a, b) => inTurn(a, b).map((side, seed) => plus(side, hiss(after(a.samples.length, b), 0.01, seed)))],
])('two talkers %s are refused', async (_, arrange) => {
  expect(await refusals(arrange)).toBe(clips.length);
});

test.each([
  ['dual mono', (a) => [a, a]],
  ['panned', (a) => [a, times(a, 0.1)]],
  ['one silent side', (a) => [times(a, 0), a]],
  ['one side of hiss', (a) => [a, hiss(a, 0.01, 1)]],
  ['a faint copy in hiss', (a) => [a, plus(times(a, 0.1), hiss(a, 0.003, 1))]],
  ['one side of hum', (a) => [a, tone(50, { seconds: a.samples.length / 16_000, amplitude: 0.05 })]],
  ['microphones a metre apart', (a) => [a, after(48, times(a, 0.7))]],
  ['one side 30 ms late', (a) => [a, after(480, a)]],
  ['a near and a far microphone', async (a) => [a, await room(a, 600, 1)]],
  ['two microphones in a room', async (a) => [await room(a, 400, 1), await room(a, 400, 2)]],
])('one talker in stereo is read: %s', async (_, arrange) => {
  expect(await refusals(arrange)).toBe(0);
});
