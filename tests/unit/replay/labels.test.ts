import { readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import {
  addFixtures,
  blame,
  campaign,
  checkFixtures,
  compare,
  margin,
  replay,
  replayTrial,
  speechLevelDbov,
  verify,
  writeWav,
} from '../../../src/index.js';
import { findSources } from '../../../src/replay/sources.js';
import { formatBlame } from '../../../src/report/terminal-blame.js';
import { formatReplay } from '../../../src/report/terminal-replay.js';
import { readJson, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { correlation, fixture } from '../../support/signals.js';

const speech = await fixture('transfer-fifteen');
const short = { ...speech, samples: speech.samples.slice(0, speech.sampleRateHz * 2.5) };
const ORDER = 'Could I get a 12-ounce mocha with some oat milk to go please';
const LABELS = 'oat milk|twelve ounce|mocha';
const MISHEARD = ORDER.replace('mocha', 'marker');
const RUINED = MISHEARD.replace('12', '20');
const QUIET = 'gain:db=-10';
const plain = (_, text) => text;

/** Hears `clean` at the nominal level, and `quiet` once a channel has turned the level down. */
const scripted = (clean, quiet, name = 'scripted') => ({
  name,
  transcribe: async (clip) => (speechLevelDbov(clip) < -30 ? quiet : clean),
});

async function folderWith(list = `file,key_terms\na.wav,${LABELS}\n`, name = 'manifest.csv') {
  const dir = scratchDir();
  await writeWav(join(dir, 'a.wav'), short);
  writeFileSync(join(dir, name), list);
  return dir;
}

const settings = (recogniser) => ({ recogniser, transport: 'offline', out: scratchDir(), page: false });

async function run(recogniser, options = {}, list?) {
  const result = await replay(await folderWith(list), { ...settings(recogniser), channels: [QUIET], ...options });
  expect((await verify(result.dir)).problems).toEqual([]);
  const [trial] = result.report.trials;
  return { ...result, trial, words: result.evidence[trial.id] };
}

describe('a list with no text column', () => {
  test.each([
    ['manifest.csv', `file,key_terms\na.wav,${LABELS}\n`],
    ['manifest.csv', `My orders\nKey Terms;File\n${LABELS};a.wav\n`],
    ['metadata.csv', `file_name,key_terms\na.wav,${LABELS}\n`],
    ['manifest.jsonl', JSON.stringify({ file: 'a.wav', key_terms: LABELS.split('|') })],
  ])('%s gives labels, to its folder, itself and its clip', async (name, list) => {
    const dir = await folderWith(list, name);
    for (const paths of [[dir], [join(dir, name)], [join(dir, 'a.wav')]]) {
      const [{ text, keyTerms, notices }] = findSources(paths);
      expect([text, keyTerms, notices]).toEqual([undefined, LABELS.split('|'), undefined]);
    }
  });

  test.each([
    ['a.wav,mocha|?', /line 2: the key term "\?" holds no word/],
    ['a.wav,mocha,milk', /line 2: .*Join key terms with "\|"/],
  ])('refuses the row %s', async (row, message) => {
    const dir = await folderWith(`file,key_terms\n${row}\n`);
    expect(() => findSources([dir])).toThrow(message);
  });

  test('is checked, refreshed and imported with no text and no draft', async () => {
    const dir = await folderWith();
    expect((await checkFixtures(dir)).findings.map(({ kind }) => kind)).toEqual(['no_hash']);
    await writeWav(join(dir, 'b.wav'), speech);
    expect((await voicelane(['fixture', 'refresh', dir])).code).toBe(0);
    expect(readFileSync(join(dir, 'manifest.csv'), 'utf8')).toMatch(/^file,key_terms,sha256\na.wav,oat milk\|/);

    const [into, recogniser] = [scratchDir(), scripted(MISHEARD)];
    await addFixtures(into, { import: join(dir, 'a.wav') }, { recogniser });
    await addFixtures(into, { import: join(dir, 'b.wav') }, { recogniser });
    await addFixtures(into, { import: join(dir, 'b.wav') }, { recogniser, expect: ['mocha'] });
    expect(findSources([into]).map(({ text, keyTerms }) => [text, keyTerms])).toEqual([
      [undefined, LABELS.split('|')],
      [undefined, ['mocha']],
    ]);
  });
});

test('labels need no controls, so the recogniser hears the twin and the trial alone', async () => {
  let calls = 0;
  const { trial, report } = await run({ name: 'counting', transcribe: async () => (calls++, ORDER) });
  expect(calls).toBe(2);
  expect(trial).toMatchObject({ has_labels: true, key_terms: { total: 3, kept: 3 } });
  expect([report.outcome.result, report.summary.set_aside]).toEqual(['passed', undefined]);
});

describe.each([
  ['labels', undefined],
  ['a text', `file,text,key_terms\na.wav,${ORDER},${LABELS}\n`],
])('with %s, a key term that the twin loses', (_, list) => {
  test.each([
    ['is lost here too', MISHEARD, undefined, 'survives', 'fail', 'failed'],
    ['is heard here', ORDER, undefined, 'survives', 'pass', 'inconclusive'],
    ['is lost here too', MISHEARD, 'dies', 'survives', 'fail', 'passed'],
    ['is lost with another', RUINED, 'dies', 'dies', 'fail', 'failed'],
  ])('%s (%j), under failOn %s', async (_, heard, failOn, status, verdict, result) => {
    const { trial, report, words } = await run(scripted(MISHEARD, heard), { failOn }, list);
    expect([trial.phone_survival.status, trial.verdict, report.outcome.result]).toEqual([status, verdict, result]);
    expect(trial.phone_survival.reason).toContain('1 key term set aside');
    expect(report.summary.set_aside).toEqual({ count: 1, total: 3, trials: 1 });
    expect(words.key_terms.filter((term) => term.set_aside).map(({ said }) => said)).toEqual(['mocha']);
  });

  test('passes no gate once most are set aside, and leaves the clip untested once all are', async () => {
    const most = await run(scripted(RUINED, RUINED), { failOn: 'dies' }, list);
    expect(most.report.outcome).toEqual({ result: 'inconclusive', reasons: [expect.stringMatching(/over half/)] });
    const none = RUINED.replace('oat', 'goat');
    const all = await run(scripted(none, none), { failOn: 'dies' }, list);
    expect([all.trial.phone_survival.status, all.report.outcome.result]).toEqual(['untested', 'inconclusive']);
  });
});

test("a wrong value that the twin has too is not in the channel's rate", async () => {
  const wrong = ORDER.replace('12', '20');
  const { report, trial } = await run(scripted(wrong, wrong), {}, `file,text,key_terms\na.wav,${ORDER},${LABELS}\n`);
  expect(trial.key_terms).toMatchObject({ wrong_value: 1, set_aside: { total: 1, kept: 0, wrong_value: 1 } });
  expect(report.summary.wrong_value).toMatchObject({ count: 0, total: 1 });
});

test('the terminal names a term that is set aside, and shareable files only count it', async () => {
  const out = scratchDir();
  const exports = { junit: join(out, 'a.xml'), markdown: join(out, 'a.md'), csv: join(out, 'a.csv') };
  const result = await run(scripted(MISHEARD, ORDER), exports);
  expect(formatReplay(result, plain)).toMatch(/2 of 2, 1 aside[^]*aside +"mocha"[^]*Set aside: 1 of 3 key terms/);
  for (const path of [...Object.values(exports), join(result.dir, 'report.json')]) {
    expect(readFileSync(path, 'utf8')).toContain('set aside');
    expect(readFileSync(path, 'utf8')).not.toMatch(/mocha|marker|milk/);
  }
  expect(readFileSync(exports.junit, 'utf8')).toMatch(/<error [^>]*survives: /);
});

test.each([
  ['labels', undefined, ['oat milk', '12 ounce', 'mocha']],
  ['nothing', 'file,text\na.wav,\n', []],
])("with %s and no text, the twin's guess is never what was said", async (_, list, labels) => {
  const dir = await folderWith(list);
  // Speech played backwards, and the other controls, must give no words.
  const isForwards = (clip) =>
    clip.samples.length === short.samples.length && correlation(short.samples, clip.samples) > 0.5;
  const { transcribe } = scripted(ORDER, ORDER.replace('12', '20'));
  const recogniser = { name: 'scripted', transcribe: async (clip) => (isForwards(clip) ? transcribe(clip) : '') };
  const result = await replay(dir, { ...settings(recogniser), channels: [QUIET], shrink: true });
  const [{ id, phone_survival }] = result.report.trials;
  expect(phone_survival.status).toBe('dies');

  const stored = [readJson(result.dir, 'evidence', `${id}.json`), readJson(result.dir, 'evidence', `${id}.blame.json`)];
  const said = JSON.stringify([stored, result.evidence, result.blame]).matchAll(/"said":"([^"]*)"/g);
  expect(new Set([...said].map(([, words]) => words))).toEqual(new Set(labels));
  const shown = formatReplay(result, plain) + formatBlame(result.blame, plain);
  expect(shown).toMatch(/clean +could i get a \[12\][^]*The clean twin heard: Could I/);
  expect(shown).not.toMatch(/said/i);

  const [shrunk] = findSources([result.blame.evidence[id].fixture.dir]);
  expect(labels.length > 0 ? shrunk.text === undefined : shrunk.isDraft).toBe(true);
});

test('blame, a rerun and a fixture of a trial go by the labels', async () => {
  const recogniser = scripted(MISHEARD, RUINED);
  const { dir, trial } = await run(recogniser);
  const { report } = await blame(dir, { recogniser, trials: [trial.id], shrink: true });
  expect(report.trials[0]).toMatchObject({ blamed: { stage: 'gain' }, shrunk: { key_term: 2 } });
  expect((await replayTrial(dir, trial.id, settings(recogniser))).report.trials[0].key_terms).toEqual(trial.key_terms);
  const { clips } = await addFixtures(scratchDir(), { run: dir, trial: trial.id }, { recogniser });
  expect(clips[0]).toMatchObject({ text: null, key_terms: LABELS.split('|') });
});

test('word errors that kill are blamed on the channel, though a key term is set aside', async () => {
  const list = `file,text,key_terms\na.wav,${ORDER},mocha\n`;
  const result = await run(scripted(MISHEARD, '12 ounce'), { blame: true }, list);
  expect(result.blame.report.trials[0].blamed).toMatchObject({ stage: 'gain' });
});

test('a campaign with minSurvival and a margin are judged on the rest', async () => {
  const [dir, recogniser] = [await folderWith(), scripted(MISHEARD, RUINED)];
  const grid = { fixtures: dir, channels: ['gain:db=-1'], seeds: 2, gate: { minSurvival: 0.9 } };
  const results = [
    await campaign(grid, settings(recogniser)),
    await margin(dir, { ...settings(recogniser), channel: 'gain:db=?', from: 0, to: -10, trials: 24, minMargin: -1 }),
  ];
  for (const { report, dir } of results) {
    expect(report.outcome).toEqual({ result: 'passed', reasons: [] });
    expect(report.summary.set_aside.trials).toBe(report.trials.length);
    expect((await verify(dir)).problems).toEqual([]);
  }
});

test('two recognisers are compared on the labels, and a twin that loses one is worse', async () => {
  const old = await run(scripted(ORDER, MISHEARD, 'good'));
  const next = await run(scripted(MISHEARD, MISHEARD, 'poor'));
  expect(await compare(old.dir, next.dir)).toMatchObject({ pairs_without_text: 0, broke: [{ worse: ['set_aside'] }] });
});

test.each([
  ['hides a term that was set aside', (trial) => delete trial.key_terms.set_aside],
  ['passes what it lost', (trial) => (trial.verdict = 'pass')],
  ['sets every term aside', (trial) => (trial.key_terms.set_aside = { total: 3, kept: 2, wrong_value: 0 })],
])('verify needs no evidence to find a record that %s', async (_, change) => {
  const { dir, report } = await run(scripted(MISHEARD, MISHEARD));
  change(report.trials[0]);
  writeFileSync(join(dir, 'report.json'), JSON.stringify(report));
  writeFileSync(join(dir, 'traces.jsonl'), `${JSON.stringify(report.trials[0])}\n`);
  const { problems } = await verify(dir, { metadataOnly: true });
  expect(problems).toContainEqual(expect.stringMatching(/^report\.trials\[0\] (has a verdict|sets key terms aside)/));
});
