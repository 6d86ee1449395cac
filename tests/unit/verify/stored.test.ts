import { cpSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { blame, call, campaign, compare, merge, readReport, replayTrial, report, verify } from '../../../src/index.js';
import { silentProgress } from '../../../src/support/progress.js';
import { RULES_VERSION } from '../../../src/run/rules.js';
import { readJson, readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { storedAt } from '../../support/stored.js';
import { forge, replayRun } from './runs.js';

const { home, copy } = await storedAt('fde0bed');
const TRIALS = {
  replay: 4,
  'replay-gated': 4,
  'call-rung-1': 4,
  'call-rung-2': 1,
  redteam: 24,
  margin: 8,
  campaign: 4,
  'replays-shard-1': 2,
  'calls-shard-1': 4,
};
const RUNS = Object.keys(TRIALS);

/** Takes the name of the recogniser that made the runs, which a plan holds, so that no model is needed. */
const listener = (transcribe) => ({
  ...readJson(home, 'runs', 'campaign', 'campaign.json').configuration.recogniser,
  transcribe: async (clip) => transcribe(clip),
});

test.each(RUNS)('%s verifies, with its evidence', async (name) => {
  expect(await verify(copy(name))).toMatchObject({
    problems: [],
    trials: TRIALS[name],
    evidence_checked: true,
    rules_version: 1,
    not_judged_again: expect.arrayContaining(['verdicts', 'the outcome']),
  });
});

test('the smoke report verifies, and gets a page', async () => {
  const dir = copy('smoke');
  expect(await verify(dir)).toMatchObject({ problems: [], kind: 'redteam smoke' });
  expect(await report(dir)).toEqual({ page: join(dir, 'report.html'), result: 'passed' });
});

test.each(RUNS)('%s gives a page and exports with every trial', async (name) => {
  const [dir, texts] = [copy(name), []];
  const keep = (text) => texts.push(text);
  const { page } = await report(dir, { junit: keep, csv: keep, out: join(dir, 'report.html') });
  expect(readReport(dir)).toEqual(readJson(dir, 'report.json'));
  for (const { id } of readTraces(dir)) expect(texts.map((text) => text.includes(id))).toEqual([true, true]);
  expect(readFileSync(page, 'utf8')).toMatch(/^<!doctype html>/i);
});

test.each(RUNS)('every trial of %s pairs with itself', (name) => {
  const dir = copy(name);
  expect(compare(dir, dir)).toMatchObject({ pairs: TRIALS[name], broke: [], differences: [] });
});

test.each(['replay', 'replay-gated', 'campaign', 'margin', 'call-rung-2'])('blame reads %s', async (name) => {
  const dir = copy(name);
  const failed = readTraces(dir).filter(({ verdict }) => verdict === 'fail');
  const { report: found } = await blame(dir, { recogniser: listener(() => '') });
  expect(failed.length).toBeGreaterThan(0);
  expect(found.trials.map(({ id }) => id)).toEqual(failed.map(({ id }) => id));
  expect(await verify(dir)).toMatchObject({ problems: [] });
});

test('a stored trial runs again with the same audio, and becomes a fixture', async () => {
  const dir = copy('replay');
  const { id } = readTraces(dir).find(({ verdict }) => verdict === 'fail');
  const { stages } = await replayTrial(dir, id, { recogniser: listener(() => ''), out: scratchDir(), page: false });
  expect(stages.filter(({ matches }) => !matches)).toEqual([]);
  const fixtures = scratchDir();
  expect(await voicelane(['fixture', 'trial', dir, id, '--out', fixtures])).toMatchObject({ code: 0 });
  expect(readFileSync(join(fixtures, 'manifest.csv'), 'utf8')).toMatch(/cancel|correct/);
});

const firstFailed = ({ trials }) => trials.find(({ verdict }) => verdict === 'fail');
const turnGreen = (run) => Object.assign(run, { passed: true, outcome: { result: 'passed', reasons: [] } });

test.each([
  ['replay', 'a count', ({ summary }) => summary.statuses.survives++, /summary.statuses/],
  ['replay', 'a dropped trial', ({ trials }) => trials.pop(), /trials has a length/],
  ['replay', 'a verdict', (run) => (firstFailed(run).verdict = 'pass'), /died, and passed/],
  ['replay', 'a key term', (run) => firstFailed(run).key_terms.kept++, /key_terms.kept/],
  ['replay', 'STOI', ({ trials }) => (trials[0].stoi = 0.1), /stoi/],
  ['replay', 'the transport', ({ trials }) => (trials[0].transport = 'livekit'), /claims LiveKit/],
  ['replay-gated', 'the outcome', turnGreen, /break its gate/],
  ['call-rung-1', 'the outcome', turnGreen, /break its gate/],
  ['call-rung-1', 'a verdict', (run) => (firstFailed(run).verdict = 'pass'), /its checks/],
  ['redteam', 'the outcome', turnGreen, /break its gate/],
  ['redteam', 'the matrix', ({ summary }) => summary.attack_matrix.unmeasured_executed--, /attack_matrix/],
  ['margin', 'the margin', ({ summary }) => (summary.margin.low = -19), /margin.low/],
  ['campaign', 'a rate', ({ summary }) => (summary.by_channel[1].survival.rate = 1), /by_channel/],
])('in %s, a change to %s is still caught', async (name, _, edit, problem) => {
  const dir = copy(name);
  forge(dir, edit);
  expect((await verify(dir)).problems.join('\n')).toMatch(problem);
});

test('an old run with no gate is not shown as a pass', async () => {
  let markdown;
  const { result } = await report(copy('replay'), { markdown: (text) => (markdown = text) });
  expect([result, markdown]).toEqual(['unjudged', expect.stringMatching(/^### ℹ️[^]*version 1 of the rules/)]);
});

test('a report that loses its version says what was not judged, and one of later rules is refused', async () => {
  const { dir } = await replayRun(scratchDir(), { page: false });
  expect(await verify(dir)).toMatchObject({ ok: true, rules_version: RULES_VERSION, not_judged_again: [] });
  forge(dir, (run) => delete run.rules_version);
  expect((await voicelane(['verify', dir])).stdout).toMatch(/Not judged again: WER.*verdicts/);
  forge(dir, (run) => (run.rules_version = RULES_VERSION + 1));
  expect((await verify(dir)).problems).toEqual([expect.stringContaining('Upgrade Voicelane')]);
  await expect(report(dir)).rejects.toThrow('Upgrade Voicelane');
});

test('compare says that the rules differ, in every form', async () => {
  const { dir } = await call(join(home, 'scenarios'), {
    agent: join(home, 'agent.yaml'),
    rung: 1,
    out: scratchDir(),
    page: false,
  });
  const [old, texts] = [copy('call-rung-1'), []];
  const keep = (text) => texts.push(text);
  expect(compare(old, dir, { junit: keep, markdown: keep }).differences).toContainEqual({
    what: 'rules',
    old: ['version 1'],
    new: [`version ${RULES_VERSION}`],
  });
  keep((await voicelane(['compare', old, dir])).stdout);
  expect(texts).toEqual(Array(3).fill(expect.stringContaining('The judging rules differ')));
});

describe('a campaign of earlier rules', () => {
  const isWhole = (trials) => ({ problems: [], trials, rules_version: RULES_VERSION, not_judged_again: [] });
  const filesOf = (dir) =>
    ['campaign.json', 'traces.jsonl', ...readdirSync(join(dir, 'evidence')).map((name) => `evidence/${name}`)].map(
      (name) => [name, readFileSync(join(dir, name), 'base64')],
    );

  test.each([
    [
      'replays',
      4,
      'Of its 2 trials, 2 were judged again',
      { recogniser: listener(() => 'Please do not cancel my order.') },
    ],
    ['calls', 8, '0 were judged again from their transcripts, and 5 will run again', { workers: 1 }],
  ])('of %s goes on to one whole report, and loses nothing', async (name, trials, told, options) => {
    const [out, notices] = [copy(`${name}-unfinished`), []];
    const before = filesOf(out);
    const progress = { ...silentProgress, notice: (message) => notices.push(message) };
    await campaign(join(home, `${name}.yaml`), { out, page: false, progress, ...options });
    expect(await verify(out)).toMatchObject(isWhole(trials));
    expect(notices.join('\n')).toContain(told);
    expect(filesOf(join(out, 'earlier', readdirSync(join(out, 'earlier'))[0]))).toEqual(before);
  });

  test('runs a clip again whose text is only a draft', async () => {
    const [out, dir, notices] = [copy('replays-unfinished'), scratchDir(), []];
    for (const name of ['clips', 'replays.yaml']) cpSync(join(home, name), join(dir, name), { recursive: true });
    const manifest = join(dir, 'clips', 'manifest.csv');
    const [head, first, second] = readFileSync(manifest, 'utf8').split('\n');
    writeFileSync(manifest, `${head},text_origin\n${first},machine-made\n${second},\n`);
    const progress = { ...silentProgress, notice: (message) => notices.push(message) };
    await campaign(join(dir, 'replays.yaml'), { out, page: false, progress, recogniser: listener(() => 'Yes.') });
    expect(notices.join('\n')).toContain('1 were judged again from their transcripts, and 1 will run again');
  });

  test('has its shards of replays judged again by a merge, with the default gate of today', async () => {
    const { report: whole, dir } = await merge([copy('replays-shard-1'), copy('replays-shard-2')], {
      out: scratchDir(),
      page: false,
    });
    expect([whole.outcome.result, await verify(dir)]).toMatchObject(['failed', isWhole(4)]);
  });

  test('has its shards of calls run again, and never mixed with new ones', async () => {
    const shards = [copy('calls-shard-1'), copy('calls-shard-2')];
    const merged = () => merge(shards, { out: scratchDir(), page: false });
    for (const [index, out] of shards.entries()) {
      await expect(merged()).rejects.toThrow(`${out} was judged by version 1`);
      await campaign(join(home, 'calls.yaml'), { out, shard: `${index + 1}/2`, workers: 1, page: false });
    }
    expect(await verify((await merged()).dir)).toMatchObject(isWhole(8));
  });
});

test('an unfinished campaign of later rules is left alone', async () => {
  const out = copy('calls-unfinished');
  writeFileSync(
    join(out, 'campaign.json'),
    JSON.stringify({ ...readJson(out, 'campaign.json'), rules_version: RULES_VERSION + 1 }),
  );
  await expect(campaign(join(home, 'calls.yaml'), { out })).rejects.toThrow('Upgrade Voicelane');
  expect(readTraces(out)).toHaveLength(5);
});
