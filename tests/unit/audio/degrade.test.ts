import { lstatSync, mkdirSync, readdirSync, readFileSync, symlinkSync, truncateSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { readAudio } from '../../../src/audio/files.js';
import { encodeWav } from '../../../src/audio/wav.js';
import { applyChannel } from '../../../src/channel/apply.js';
import { degrade } from '../../../src/commands/degrade.js';
import { scratchDir } from '../../support/scratch.js';
import { firstDifference, fixture } from '../../support/signals.js';
import { noting, stereoWav } from '../replay/conversation.js';
import { saved } from './ffmpeg.js';

const [speech, no] = [await fixture(), await fixture('no-decline')];
const repeated = (times) => ({ ...speech, samples: concatSamples(Array(times).fill(speech.samples)) });
const beside = (path, name = 'out.wav') => join(dirname(path), name);

test.each([
  ['reverb,interference,noise:kind=pink,bandpass,g711u:lossPercent=5:jitterMs=30', {}],
  ['g722,gain:db=20,noise:snrDb=5', { speechLevelDbov: -20, seed: 7 }],
  ['resample:rateHz=8000,gsm:lossPercent=3', { side: 'right' }],
])('writes just what applyChannel gives for %s', async (channel, options) => {
  // Stereo is read in blocks of another size than a clip is cut into.
  const input = saved(stereoWav(repeated(2), no));
  const { files } = await degrade(input, beside(input), { channel, ...options });
  const { clip, measured } = await applyChannel(await readAudio(input, options), channel, options);
  expect(firstDifference(readFileSync(beside(input)), encodeWav(clip))).toBe(-1);
  expect(files[0].measured).toEqual(measured);
  expect(files[0].clipped_samples).toBe(clip.samples.filter((sample) => Math.abs(sample) > 1).length);
});

test('warns once of mixed sides and of a cut, though it makes two passes', async () => {
  const [input, progress] = [saved(stereoWav(speech, no).subarray(0, -1000)), noting()];
  await degrade(input, beside(input), { channel: 'noise', progress });
  expect(progress.notices).toEqual([expect.stringContaining('cut short'), expect.stringContaining('--side left')]);
});

test('counts through a long file, and lets other work run', async () => {
  const input = saved(encodeWav(repeated(16)));
  const [steps, turnsSeen] = [[], new Set()];
  let [total, turns] = [0, 0];
  const begin = (_, size) => {
    total = size;
    return { advance: (step) => void (steps.push(step), turnsSeen.add(turns)), end() {} };
  };
  let timer;
  const turn = () => (timer = setImmediate(() => (turns++, turn())));
  turn();
  await degrade(input, beside(input), { channel: 'noise', progress: { notice() {}, begin } });
  clearImmediate(timer);
  expect(steps.reduce((sum, step) => sum + step)).toBe(total);
  expect(turnsSeen.size).toBeGreaterThan(10);
});

test('leaves an earlier output as it was, and nothing else, when the input fails late', async () => {
  const floats = Buffer.from(encodeWav({ samples: new Float32Array(400_000), sampleRateHz: 8000 }));
  Object.entries({ 20: 3, 32: 4, 34: 32 }).forEach(([at, value]) => floats.writeUInt16LE(value, Number(at)));
  floats.writeFloatLE(NaN, floats.length - 4);
  const [input, listeners] = [saved(floats), process.listenerCount('SIGINT')];
  writeFileSync(beside(input), 'earlier');
  await expect(degrade(input, beside(input), { channel: 'clean' })).rejects.toThrow('not numbers');
  expect(readdirSync(dirname(input))).toEqual(['clip.wav', 'out.wav']);
  expect([readFileSync(beside(input), 'utf8'), process.listenerCount('SIGINT')]).toEqual(['earlier', listeners]);
});

test('writes through a link', async () => {
  const [input, real] = [saved(encodeWav(no)), saved('earlier')];
  symlinkSync(real, beside(input));
  await degrade(input, beside(input), { channel: 'clean' });
  expect([lstatSync(beside(input)).isSymbolicLink(), readFileSync(real).equals(encodeWav(no))]).toEqual([true, true]);
});

test('refuses at once what would not fit a WAV file', async () => {
  const [input, dir] = [saved('', 'days.g722'), join(scratchDir(), 'out')];
  truncateSync(input, 1.1e9);
  mkdirSync(dir);
  await expect(degrade(input, dir, { channel: 'clean' })).rejects.toThrow(/longer than 37:16:57 .* 4 GB/);
  expect(readdirSync(dir)).toEqual([]);
});
