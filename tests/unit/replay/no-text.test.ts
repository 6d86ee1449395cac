import { copyFileSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { concatSamples } from '../../../src/audio/clip.js';
import { addFixtures, campaign, margin, replay, replayTrial, verify, writeWav } from '../../../src/index.js';
import { wordlessSounds } from '../../../src/measure/controls.js';
import { TestRig } from '../../../src/vitest/rig.js';
import { scratchDir } from '../../support/scratch.js';
import { correlation, fixture, fixturePath } from '../../support/signals.js';

const speech = await fixture('transfer-fifteen');
const WORDS = 'Please transfer fifteen dollars to my account';
const isSpeech = ({ samples }) =>
  samples.length === speech.samples.length && correlation(speech.samples, samples) > 0.5;
const isWordless = ({ samples }) => samples.length === wordlessSounds()[0].samples.length;
const hearing = (words) => ({ name: 'scripted', transcribe: async (clip) => words(clip) });

function prepared(recogniser) {
  const dir = scratchDir();
  copyFileSync(fixturePath('transfer-fifteen'), join(dir, 'clip.wav'));
  const options = { recogniser, transport: 'offline', out: join(dir, 'run'), page: false };
  return { dir, path: join(dir, 'clip.wav'), options };
}

async function survivalOf({ report, dir }) {
  expect((await verify(dir)).problems).toEqual([]);
  return report.trials.map(({ phone_survival }) => `${phone_survival.status}: ${phone_survival.reason}`);
}

test.each([
  ['"Thank you." to everything', () => 'Thank you.', /^untested: .*words for music, noise or tones/],
  ['any other phrase to everything', () => WORDS, /^untested: .*words for music, noise or tones/],
  ['other words for music', (clip) => (isSpeech(clip) ? WORDS : 'La la'), /^untested: .*words for music/],
  ['one phrase to all that is like speech', (clip) => (isWordless(clip) ? '' : WORDS), /^untested: .*backwards/],
  [
    'more words than fit',
    (clip) => (isSpeech(clip) ? 'and so on '.repeat(40) : ''),
    /^untested: 120 words are too many/,
  ],
  ['the words of speech alone', (clip) => (isSpeech(clip) ? WORDS : ''), /^survives/],
  ['captions for the rest', (clip) => (isSpeech(clip) ? WORDS : '[Music]'), /^survives/],
])('with no text, a recogniser that gives %s', async (_, words, expected) => {
  const { path, options } = prepared(hearing(words));
  const result = await replay(path, { ...options, channels: ['noise:snrDb=30'] });
  expect(await survivalOf(result)).toEqual([expect.stringMatching(expected)]);
});

test('two words cannot be all that a long recording holds', async () => {
  const long = concatSamples(Array(4).fill(speech.samples));
  const isLong = ({ samples }) => samples.length === long.length && correlation(long, samples) > 0.5;
  const { path, options } = prepared(hearing((clip) => (isLong(clip) ? 'Thank you.' : '')));
  await writeWav(path, { ...speech, samples: long });
  const result = await replay(path, { ...options, channels: ['clean'] });
  expect(await survivalOf(result)).toEqual([expect.stringMatching(/^untested: 2 words are too few/)]);
});

test('a draft is no better than no text, also when its trial is run again, and a checked text needs no control', async () => {
  const { dir, path, options } = prepared(hearing(() => 'Thank you.'));
  writeFileSync(join(dir, 'manifest.csv'), 'file,text,text_origin\nclip.wav,Thank you.,machine-made draft\n');
  const draft = await replay(path, options);
  const again = await replayTrial(draft.dir, draft.report.trials[0].id, { ...options, out: join(dir, 'again') });
  for (const result of [draft, again]) expect(await survivalOf(result)).toEqual([expect.stringMatching(/^untested/)]);

  await addFixtures(join(dir, 'kept'), { run: draft.dir, trial: draft.report.trials[0].id });
  expect(readFileSync(join(dir, 'kept', 'manifest.csv'), 'utf8')).toContain('machine-made draft');

  const checked = await replay(path, { ...options, text: 'Thank you.', out: join(dir, 'checked') });
  expect(Object.values(checked.evidence)[0].clean_attempts[0].controls).toBeUndefined();
});

test('every trial of a campaign shares the controls of its twin', async () => {
  for (const [words, status] of [
    [() => 'Thank you.', /^untested/],
    [(clip) => (isSpeech(clip) ? WORDS : ''), /^survives/],
  ]) {
    const { path, options } = prepared(hearing(words));
    const result = await campaign({ fixtures: path, channels: ['noise:snrDb=30'], seeds: 3 }, options);
    expect(await survivalOf(result)).toEqual(Array(3).fill(expect.stringMatching(status)));
  }
});

test('a margin and toSurvive find nothing tested', async () => {
  const { path, options } = prepared(hearing(() => 'Thank you.'));
  const results = [
    await margin(path, { ...options, channel: 'noise:snrDb=?', trials: 16 }),
    await new TestRig(options).replay(path, 'pstn', {}),
  ];
  for (const result of results)
    expect(await survivalOf(result)).not.toContainEqual(expect.not.stringMatching(/^untested/));
});

test('a recogniser that fails on a control makes the trial void', async () => {
  const { path, options } = prepared(hearing((clip) => (isWordless(clip) ? Promise.reject(new Error('no')) : WORDS)));
  expect((await replay(path, options)).report.trials[0].verdict).toBe('void');
});
