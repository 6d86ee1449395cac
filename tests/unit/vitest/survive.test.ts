import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { describe, expect } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { speechLevelDbov } from '../../../src/audio/level.js';
import { replayTrial } from '../../../src/commands/replay-trial.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { createTest } from '../../../src/vitest/index.js';
import { silence } from '../../support/signals.js';
import { recogniser, TEXT } from '../verify/runs.js';
import { failureOf, fileDir, lineOf, secondOfSpeech } from './support.js';

const dir = fileDir();
const settings = { transport: 'offline', recogniser, out: join(dir, 'runs'), progress: silentProgress };
const test = createTest(settings);
const QUIET = 'gain:db=-10';
const clip = await secondOfSpeech();
const path = join(dir, 'clips', 'one.wav');
mkdirSync(dirname(path));
await writeWav(path, clip);
await writeWav(join(dir, 'clips', 'silent.wav'), silence(1));
writeFileSync(join(dir, 'clips', 'manifest.csv'), `file,text,key_terms\none.wav,${TEXT},fifteen\nsilent.wav,Yes,\n`);

test('a path, a URL and a clip survive or die', async () => {
  await expect(path).toSurvive('pstn');
  await expect(pathToFileURL(path)).not.toSurvive(QUIET);
  await expect(Promise.resolve(clip)).resolves.toSurvive('pstn', { text: TEXT });
  expect(await failureOf(() => expect(clip).not.toSurvive('pstn', { text: TEXT }))).toMatch(
    /not to survive pstn, but it survived/,
  );
});

test('a failure gives the words, the seed, the audio that was heard, the page and a command that repeats it', async () => {
  const message = await failureOf(() => expect(path).toSurvive(QUIET, { seed: 7 }));
  expect(message).toMatch(/^Expected one to survive gain:db=-10, but it died: 1 of 2 key terms lost/);
  expect(lineOf(message, 'said')).toBe(TEXT);
  expect(lineOf(message, 'heard')).toContain('fifty');
  expect(lineOf(message, 'key')).toBe('wrong value: 15 -> 50');
  expect(lineOf(message, 'seed')).toBe('7 (rung 2, offline)');
  expect(speechLevelDbov(await readAudio(lineOf(message, 'listen')))).toBeCloseTo(-36, 0);

  const [, run, id] = /^voicelane replay --from (\S+) --trial (\S+)/.exec(lineOf(message, 'again'));
  const page = new URL(lineOf(message, 'page'));
  expect([fileURLToPath(page), page.hash]).toEqual([join(run, 'report.html'), `#trial=${id}`]);
  expect(existsSync(page)).toBe(true);
  expect((await verify(run)).problems).toEqual([]);
  const again = await replayTrial(run, id, { recogniser, out: join(dir, 'again') });
  expect(again.stages.every(({ matches }) => matches)).toBe(true);
});

test('named key terms add to the values', async () => {
  const message = await failureOf(() => expect(path).toSurvive(QUIET, { keyTerms: ['transfer'] }));
  expect(message).toContain('died: 1 of 3 key terms lost');
});

test('key terms need no text, and then nothing is shown as said', async () => {
  const keyTerms = ['4155', 'fifteen'];
  await expect(clip).toSurvive('pstn', { keyTerms });
  const message = await failureOf(() => expect(clip).toSurvive(QUIET, { keyTerms }));
  expect([lineOf(message, 'clean'), lineOf(message, 'key')]).toEqual([TEXT, 'wrong value: 15 -> 50']);
  expect(message).not.toMatch(/^ +said/m);
});

test('a key term that the twin loses is set aside only where the test allows it', async () => {
  const keyTerms = ['fifteen', 'savings'];
  await expect(expect(clip).toSurvive('pstn', { keyTerms })).rejects.toThrow(/could not tell[^]*aside +savings/);
  await expect(clip).toSurvive('pstn', { keyTerms, allowSetAside: true });
  await expect(clip).not.toSurvive(QUIET, { keyTerms });
});

test('what is untested passes neither way, alone or in a folder, though a failure outranks it', async () => {
  await expect(expect(silence(1)).toSurvive('pstn')).rejects.toThrow('could not tell: the clip holds no speech');
  await expect(expect(silence(1)).not.toSurvive('pstn')).rejects.toThrow('could not tell');
  await expect(expect(dirname(path)).not.toSurvive(QUIET)).rejects.toThrow(/silent not to .* could not tell/);
  await expect(expect(dirname(path)).toSurvive(QUIET)).rejects.toThrow(/one to survive .* it died/);
});

const broken = { name: 'broken', transcribe: () => Promise.reject(new Error('out of memory')) };
createTest({ ...settings, recogniser: broken })('a void trial passes neither way', async () => {
  await expect(expect(path).toSurvive('pstn')).rejects.toThrow(/could not tell[^]*out of memory/);
  await expect(expect(path).not.toSurvive('pstn')).rejects.toThrow('could not tell');
});

test.for([
  [() => expect(15).not.toSurvive('pstn'), 'needs a path'],
  [() => expect(Promise.resolve(clip)).not.toSurvive('pstn'), 'await it first'],
  [() => expect(path).not.toSurvive(), 'needs a channel'],
  [() => expect(path).not.toSurvive('pstm'), 'Did you mean "pstn"'],
  [() => expect(path).not.toSurvive('pstn', { keyterm: [] }), 'Did you mean "keyTerms"'],
  [() => expect(join(dir, 'none.wav')).not.toSurvive('pstn'), 'none.wav'],
  [() => expect(path).toEqual(expect.not.toSurvive('pstn')), 'works only as'],
  [() => createTest({ recognizer: 'x' }), 'Did you mean "recogniser"'],
])('bad usage is refused, under .not too (%#)', async ([assertion, words]) => {
  expect(await failureOf(assertion)).toContain(words);
});

describe('mistakes in a test', () => {
  const errors = [];
  const noting = ({ onTestFailed }) => onTestFailed(({ task }) => void errors.push(task.result.errors[0].message));

  test.fails('a forgotten await', ({ onTestFailed }) => {
    noting({ onTestFailed });
    expect(path).toSurvive('pstn');
  });
  test.fails('a forgotten await of a soft assertion', ({ onTestFailed }) => {
    noting({ onTestFailed });
    expect.soft(path).toSurvive('pstn');
  });
  test.fails('too short a timeout', { timeout: 1 }, async ({ onTestFailed }) => {
    noting({ onTestFailed });
    await expect(path).toSurvive('pstn');
  });
  test('each fails with its fix', async () => {
    // Assertions take turns, so this outlasts the work that was left running in the file's folder.
    await expect(path).toSurvive('pstn');
    const forgotten = expect.stringContaining('toSurvive was not awaited');
    expect(errors).toEqual([forgotten, forgotten, expect.stringMatching(/timed out[^]*testTimeout: 120_000/)]);
  });
});
