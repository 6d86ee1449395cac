import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { InputError, RigError } from '../../../src/support/errors.js';
import { openRecogniser } from '../../../src/speech/open-recogniser.js';
import { scratchDir } from '../../support/scratch.js';

const clip = { samples: new Float32Array(3), sampleRateHz: 16_000 };

function fileWith(name, content) {
  const path = join(scratchDir(), name);
  writeFileSync(path, content);
  return path;
}

async function refusal(spec, options) {
  const error = await openRecogniser(spec, options).catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  return error.message;
}

test.each([
  ['function.mjs', 'export default (clip, { language }) => `${clip.samples.length} ${language}`'],
  ['named.mjs', 'export const transcribe = async () => ({ text: "3 en" })'],
  ['object.mjs', 'export default { said: "3 en", transcribe() { return this.said } }'],
  ['function.cjs', 'module.exports = () => "3 en"'],
  ['compiled.cjs', 'exports.__esModule = true; exports.default = () => "3 en"'],
])('hears through the module %s', async (name, source) => {
  const recogniser = await openRecogniser(fileWith(name, source));
  expect(await recogniser.transcribe(clip)).toBe('3 en');
  expect(recogniser.name).toBe('module');
});

test('a module names itself, is closed, and cannot change the clip', async () => {
  const source = `export const name = 'acme', version = '2', concurrency = 8, close = () => 'closed';
    export default (clip) => String(clip.samples.fill(1))`;
  const recogniser = await openRecogniser(fileWith('acme.mjs', source));
  expect(recogniser).toMatchObject({ name: 'acme', version: '2', concurrency: 8 });
  expect(await recogniser.transcribe(clip)).toBe('1,1,1');
  expect([...clip.samples]).toEqual([0, 0, 0]);
  expect(await recogniser.close()).toBe('closed');
});

test.each([
  ['() => { throw new Error("no licence") }', /failed: no licence/],
  ['() => {}', /no text/],
  ['() => new Promise(() => {})', /no answer in 0.1 s/],
])('the module %s is a fault of the rig', async (source, message) => {
  const recogniser = await openRecogniser(fileWith('asr.mjs', `export default ${source}`), { timeoutMs: 100 });
  const error = await recogniser.transcribe(clip).catch((error) => error);
  expect(error).toBeInstanceOf(RigError);
  expect(error.message).toMatch(message);
});

test("an object's failure is a fault of the rig", async () => {
  const recogniser = await openRecogniser({ name: 'mine', transcribe: () => Promise.reject(new TypeError('oops')) });
  await expect(recogniser.transcribe(clip)).rejects.toBeInstanceOf(RigError);
});

test.each([
  ['whisper-tinny', {}, /Did you mean "whisper-tiny"/],
  ['deepgram', {}, /Choose from parakeet, whisper-tiny, whisper-base, whisper-small/],
  ['python my_asr.py', {}, /command:python/],
  ['command: ', {}, /names no command/],
  ['missing.bin', {}, /does not exist/],
  ['missing.js', {}, /does not exist/],
  ['http://', {}, /not valid/],
  ['http://me:secret@localhost/v1', {}, /^(?!.*secret).*name or password/],
  ['tiny', { language: 'germn' }, /Did you mean "german"/],
  [undefined, { language: 'hi' }, /parakeet does not hear Hindi. .*whisper-small/],
  ['parakeet', { language: 'japanese' }, /does not hear Japanese/],
  ['missing.gguf', {}, /does not exist/],
  ['tiny', { language: 'xx' }, /Unknown language "xx"/],
  ['command:true', { language: 'xx' }, /Unknown language "xx"/],
  ['tiny', { model: 'large' }, /only for a URL/],
  ['tiny', { modelDir: 'no-such-folder' }, /not a folder/],
])('refuses %s with %o', async (spec, options, message) => {
  expect(await refusal(spec, options)).toMatch(message);
});

test('refuses files that are no recogniser', async () => {
  expect(await refusal(fileWith('asr.mjs', 'export const x = 1'))).toMatch(/nothing to call/);
  expect(await refusal(fileWith('asr.mjs', 'throw new Error("broken")'))).toMatch(/did not load \(broken\)/);
  expect(await refusal(fileWith('ggml-tiny.bin', '<html>Not found</html>'))).toMatch(
    /neither a GGUF model nor a Whisper model/,
  );
  expect(await refusal(fileWith('model.gguf', 'GGUF and nothing more'))).toMatch(/did not load/);
  const header = Int32Array.of(0x67676d6c, 51_865, 1500, 384, 6, 4, 448, 384, 6, 4, 80, 1);
  expect(await refusal(fileWith('ggml-tiny.bin', header))).toMatch(/cut short/);
});

test('says what a model folder lacks', async () => {
  const modelDir = scratchDir();
  expect(await refusal('base', { modelDir })).toMatch(/lacks whisper-base. Add ggml-base.bin/);
  for (const name of ['ggml-tiny.bin', 'ggml-small.bin']) writeFileSync(join(modelDir, name), '');
  expect(await refusal(undefined, { modelDir })).toMatch(/lacks parakeet.*--recogniser: ggml-small.bin, ggml-tiny.bin/);
  writeFileSync(join(modelDir, 'model.safetensors'), '');
  expect(await refusal(undefined, { modelDir })).toContain('lacks config.json, vocab.json, preprocessor_config.json');
});
