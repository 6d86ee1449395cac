import { execFileSync } from 'node:child_process';
import { createReadStream, readFileSync, symlinkSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { parse } from 'csv-parse/sync';
import { afterAll, afterEach, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { concatSamples } from '../../src/audio/clip.js';
import { readAudio } from '../../src/audio/files.js';
import { atSpeechLevel } from '../../src/audio/level.js';
import { RigError } from '../../src/errors.js';
import { sha256Hex } from '../../src/hash.js';
import { compareTexts } from '../../src/measure/compare.js';
import { packagePath } from '../../src/paths.js';
import { weightsNamed } from '../../src/speech/models/weights.js';
import { openRecogniser } from '../../src/speech/open-recogniser.js';
import { scratchDir } from '../support/scratch.js';

const manifest = parse(readFileSync(packagePath('audio-fixtures', 'manifest.csv')), { columns: true });
const fixture = async (file) => atSpeechLevel(await readAudio(packagePath('audio-fixtures', file)));
const clipOf = (...blocks) => ({ samples: concatSamples(blocks), sampleRateHz: 16_000 });
const seconds = (count, sampleAt = () => 0) => Float32Array.from({ length: count * 16_000 }, (_, i) => sampleAt(i));

afterEach(() => vi.unstubAllGlobals());

describe.each(['parakeet', 'whisper-tiny'])('%s', (name) => {
  let listener;
  beforeAll(async () => (listener = await openRecogniser(name)));
  afterAll(() => listener?.close());

  test.concurrent.for(manifest)('$file matches its hash, and is heard word for word', async (row, { expect }) => {
    expect(sha256Hex(readFileSync(packagePath('audio-fixtures', row.file)))).toBe(row.sha256);
    const heard = await listener.transcribe(await fixture(row.file));
    const keyTerms = row.key_terms.split('|').filter(Boolean);
    const comparison = compareTexts({ said: row.text, heard, keyTerms });
    expect(comparison.wer, heard).toBe(0);
    expect(comparison.keyTerms.length).toBeGreaterThan(0);
  });

  test('hears a minute of speech whole, after 35 s of silence', async () => {
    const clips = await Promise.all(manifest.map(({ file }) => fixture(file)));
    const heard = await listener.transcribe(clipOf(seconds(35), ...clips.map(({ samples }) => samples)));
    expect(compareTexts({ said: manifest.map(({ text }) => text).join(' '), heard }).wer, heard).toBeLessThan(0.1);
  });

  test('hears a clip under a second', async () => {
    const { samples } = await fixture('yes-confirm.wav');
    expect(await listener.transcribe(clipOf(samples.subarray(0, 14_000)))).toMatch(/^yes\W*$/i);
  });

  test.each([
    ['no samples', seconds(0)],
    ['a click', Float32Array.of(0.5)],
    ['silence', seconds(3)],
    ['a tone', seconds(3, (i) => 0.07 * Math.sin((i * Math.PI) / 8))],
    ['noise', seconds(3, (i) => ((Math.sin(i) * 43_758.5453) % 1) * 0.05)],
  ])('hears no words in %s', async (_, samples) => {
    expect(await listener.transcribe(clipOf(samples))).toBe('');
  });

  test('a garbled clip gives the same words, whatever is heard before or beside it', async () => {
    const [first, second] = await Promise.all(['phone-number.wav', 'spelled-name.wav'].map(fixture));
    const garbled = clipOf(first.samples.map((sample, i) => sample + (second.samples[i] ?? 0)));
    const alone = await listener.transcribe(garbled);
    const [, inCompany] = await Promise.all([listener.transcribe(second), listener.transcribe(garbled)]);
    expect(alone).not.toBe('');
    expect(inCompany).toBe(alone);
  });

  test('refuses a part of its file', async () => {
    const path = join(scratchDir(), 'model.bin');
    await writeFile(path, createReadStream((await weightsNamed(name, {})).path, { end: 40e6 }));
    await expect(openRecogniser(path)).rejects.toThrow(/cut short/);
  });
});

test.each([
  ['whisper-tiny', 'our-customer.bin', 'base', /holds whisper-tiny, not whisper-base/],
  ['parakeet', 'our-customer.gguf', 'tiny', /holds another model, not whisper-tiny/],
  ['parakeet', 'parakeet-tdt-0.6b-v3-Q8_0.gguf', 'small', /not whisper-small/],
])('takes %s from a folder that holds %s, with no network, and closes', async (name, file, other, refusal) => {
  const modelDir = scratchDir();
  symlinkSync((await weightsNamed(name, {})).path, join(modelDir, file));
  vi.stubGlobal('fetch', () => expect.unreachable());
  await expect(openRecogniser(other, { modelDir })).rejects.toThrow(refusal);

  const recogniser = await openRecogniser(undefined, { modelDir, language: 'auto' });
  const clip = await fixture('do-not-cancel.wav');
  expect(recogniser.name).toBe(name);
  expect(await recogniser.transcribe(clip)).toMatch(/do not cancel/i);
  await recogniser.close();
  await expect(recogniser.transcribe(clip)).rejects.toBeInstanceOf(RigError);
});

test("a model's process that dies costs one clip, and none is left after closing", async () => {
  const processes = () =>
    execFileSync('sh', ['-c', `pgrep -P ${process.pid} -f 'model-mai[n]' || true`], { encoding: 'utf8' }).match(
      /\d+/g,
    ) ?? [];
  const recogniser = await openRecogniser((await weightsNamed('parakeet', {})).path);
  onTestFinished(() => recogniser.close());
  const clip = await fixture('do-not-cancel.wav');
  const [pid] = processes();
  process.kill(pid, 'SIGSTOP');
  const hearing = recogniser.transcribe(clip);
  setTimeout(() => process.kill(pid, 'SIGKILL'), 100);
  await expect(hearing).rejects.toThrow(/could not hear a clip: its process was ended by SIGKILL/);
  expect(await recogniser.transcribe(clip)).toMatch(/do not cancel/i);
  await recogniser.close();
  expect(processes()).toEqual([]);
});

test('the example module hears speech', async () => {
  const recogniser = await openRecogniser(packagePath('examples', 'recognisers', 'vocabulary.js'));
  expect(await recogniser.transcribe(await fixture('card-number.wav'))).toMatch(/card number/);
  await recogniser.close();
});
