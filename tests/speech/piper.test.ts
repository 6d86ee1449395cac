import { execFile } from 'node:child_process';
import { readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { promisify } from 'node:util';
import { afterEach, expect, onTestFinished, test, vi } from 'vitest';
import { durationMs } from '../../src/audio/clip.js';
import { compareTexts } from '../../src/measure/compare.js';
import { sha256Hex } from '../../src/support/hash.js';
import { cachePath, packagePath } from '../../src/support/paths.js';
import { openRecogniser } from '../../src/speech/open-recogniser.js';
import { createSynthesiser } from '../../src/speech/synthesiser.js';
import { VOICE_MODELS, voiceFile } from '../../src/speech/voices.js';
import { scratchDir } from '../support/scratch.js';

afterEach(() => vi.unstubAllEnvs());

/** Gives the test an empty cache, so that speech is really made, and the voice in a folder of models. */
async function withEmptyCache() {
  const voice = await voiceFile(VOICE_MODELS.ljspeech, {});
  const modelDir = scratchDir();
  for (const path of [voice, `${voice}.json`]) symlinkSync(path, join(modelDir, basename(path)));
  vi.stubEnv('VOICELANE_MODEL_DIR', modelDir).stubEnv('VOICELANE_CACHE_DIR', scratchDir());
  const synthesiser = createSynthesiser();
  onTestFinished(() => synthesiser.close());
  return synthesiser;
}

test('speaks written amounts and phone numbers so that they are heard', async () => {
  const listener = await openRecogniser();
  onTestFinished(() => listener.close());
  const synthesiser = await withEmptyCache();
  const clip = await synthesiser.speak('Dr. Brown owes **$42.60** 🙂. His number is 555-0142.');
  const heard = await listener.transcribe(clip);
  const said = 'Doctor Brown owes forty two dollars and sixty cents. His number is five five five zero one four two.';
  expect(clip.sampleRateHz).toBe(16_000);
  expect(compareTexts({ said, heard }).wer, heard).toBeLessThan(0.1);

  const [usual, slow] = await Promise.all([1, 0.6].map((speed) => synthesiser.speak('Good morning.', { speed })));
  expect(durationMs(slow)).toBeGreaterThan(1.25 * durationMs(usual));
});

test('the cache and another process give the same samples, and an idle worker lets Node end', async () => {
  const synthesiser = await withEmptyCache();
  const hash = async (speaker) => sha256Hex((await speaker.speak('Hello.')).samples);
  const spoken = await hash(synthesiser);
  expect(await hash(createSynthesiser({ modelDir: scratchDir() }))).toBe(spoken);

  writeFileSync(cachePath('speech', readdirSync(cachePath('speech'))[0]), 'damaged');
  const script = `
    import { createHash } from 'node:crypto';
    import { createSynthesiser } from '${pathToFileURL(packagePath('dist', 'speech', 'synthesiser.js'))}';
    const { samples } = await createSynthesiser().speak('Hello.');
    console.log(createHash('sha256').update(samples).digest('hex'));`;
  const output = await promisify(execFile)(process.execPath, ['--input-type=module', '-e', script]);
  expect(output).toEqual({ stdout: `${spoken}\n`, stderr: '' });
});

test('closing refuses speech that is under way', async () => {
  const synthesiser = await withEmptyCache();
  await synthesiser.speak('Hello.');
  const refused = expect(synthesiser.speak('This sentence is never finished.')).rejects.toThrow(/is closed/);
  await synthesiser.close();
  await refused;
});

test('names the file that a folder of models lacks', async () => {
  const synthesiser = await withEmptyCache();
  await expect(synthesiser.speak('Hello.', { voice: 'john' })).rejects.toThrow(/Add en_US-john-medium.onnx/);
});
