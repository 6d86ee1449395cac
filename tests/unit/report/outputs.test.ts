import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { campaign } from '../../../src/commands/campaign.js';
import { margin } from '../../../src/commands/margin.js';
import { merge } from '../../../src/commands/merge.js';
import { redteamRun } from '../../../src/commands/redteam-run.js';
import { redteamSmoke } from '../../../src/commands/redteam-smoke.js';
import { replayTrial } from '../../../src/commands/replay-trial.js';
import { report } from '../../../src/commands/report.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { readReport } from '../../../src/run/report-file.js';
import { scratchDir } from '../../support/scratch.js';
import { copiesOf, forge, recogniser, replayRun, shortClip, textRun, TRANSFER, usingTools } from '../verify/runs.js';

const replayed = copiesOf((out) => replayRun(out, { page: false }));
const read = (...parts) => readFileSync(join(...parts), 'utf8');
const quickCall = (options) => textRun(options.out, usingTools(TRANSFER), options);
const grid = async (options, clip) =>
  campaign(
    { fixtures: [clip ?? (await shortClip())], channels: ['pstn', 'gain:db=-10'], transport: 'offline' },
    { recogniser, ...options },
  );

const RUNS = {
  replay: (options) => replayRun(options.out, options),
  'replay --from': async (options) => {
    const dir = await replayed();
    return replayTrial(dir, readReport(dir).trials[0].id, { recogniser, ...options });
  },
  call: quickCall,
  'redteam run': (options) => redteamRun({ agent: 'reference', rung: 1, only: ['systemic'], ...options }),
  'campaign, taken up again': async (options) => {
    const clip = await shortClip();
    if (!options.isRefused) await grid({ out: options.out, page: false }, clip);
    return grid(options, clip);
  },
  'campaign --shard': (options) => grid({ ...options, shard: '2/2' }),
  merge: async (options) => {
    const out = scratchDir();
    if (!options.isRefused) await grid({ out, shard: '1/1', page: false });
    return merge([out], options);
  },
  margin: async (options) =>
    margin(await shortClip(), {
      channel: 'gain:db=?',
      from: 0,
      to: -10,
      trials: 8,
      transport: 'offline',
      recogniser,
      ...options,
    }),
};

test.each(Object.keys(RUNS))('%s writes its page and its exports, which report writes again', async (name) => {
  const [out, first, second] = [scratchDir(), scratchDir(), scratchDir()];
  const filesIn = (dir) => ({ junit: join(dir, 'new', 'a.xml'), markdown: join(dir, 'a.md'), csv: join(dir, 'a.csv') });
  const result = await RUNS[name]({ out, evidence: false, ...filesIn(first) });
  expect(result.page).toBe(join(out, 'report.html'));
  expect(read(result.page)).not.toContain('dollars');
  expect(read(first, 'a.csv').trim().split('\n')).toHaveLength(result.report.trials.length + 1);
  expect(read(first, 'a.md')).not.toMatch(/undefined|NaN|null/);
  await report(out, filesIn(second));
  for (const file of ['new/a.xml', 'a.md', 'a.csv']) expect(read(second, file)).toBe(read(first, file));
  expect((await verify(out)).problems).toEqual([]);
});

test.each(Object.keys(RUNS))('%s refuses an unwritable export before it starts', async (name) => {
  const out = scratchDir();
  await expect(RUNS[name]({ out, junit: scratchDir(), isRefused: true })).rejects.toThrow('it is a folder');
  expect(readdirSync(out)).toEqual([]);
});

test.each([
  [{ csv: 'file/a.csv' }, 'is not a folder'],
  [{ junit: 'a', csv: 'a' }, '--junit and --csv both name'],
  [{ junit: 'call.WAV' }, 'named like an input'],
  [{ csv: 'clips/manifest.csv' }, 'named like an input'],
  [{ markdown: 'run/report.json' }, "a run's record"],
  [{ markdown: 'run' }, 'a folder of the run'],
])('%j is refused', async (files, message) => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'file'), '');
  const paths = Object.entries({ ...files, out: 'run' }).map(([flag, name]) => [flag, join(dir, name)]);
  await expect(quickCall(Object.fromEntries(paths))).rejects.toThrow(message);
});

test('a page or an export that cannot be written costs neither the run nor the other exports', async () => {
  const [out, notices] = [scratchDir(), []];
  const junit = () => {
    mkdirSync(join(out, 'report.html'));
    throw new Error('closed');
  };
  const progress = { ...silentProgress, notice: (message) => notices.push(message) };
  const result = await quickCall({ out, junit, csv: join(out, 'a.csv'), progress });
  expect([result.report.passed, result.page, existsSync(join(out, 'a.csv'))]).toEqual([true, undefined, true]);
  expect(notices.join('\n')).toMatch(/--junit was not written: closed[^]*The page was not written/);
});

test("a job's summary is added to, and any other file replaced", async () => {
  const [dir, summary, other] = [await replayed(), join(scratchDir(), 'summary'), join(scratchDir(), 'a.md')];
  vi.stubEnv('GITHUB_STEP_SUMMARY', summary);
  onTestFinished(() => vi.unstubAllEnvs());
  for (const markdown of [summary, summary, other, other]) await report(dir, { markdown });
  expect([summary, other].map((file) => read(file).match(/^### /gm).length)).toEqual([2, 1]);
  expect(existsSync(join(dir, 'report.html'))).toBe(false);
});

test('report builds the page in the folder, or elsewhere', async () => {
  const dir = await replayed();
  const out = join(scratchDir(), 'new', 'shared.html');
  expect(await report(join(dir, 'report.json'), { out, evidence: false })).toEqual({ page: out, result: 'failed' });
  expect([existsSync(out), existsSync(join(dir, 'report.html'))]).toEqual([true, false]);
  expect(read((await report(dir)).page)).toMatch(/^<!doctype html>/i);
});

test('a smoke report has exports and a page, which say that it is a mock', async () => {
  const { dir } = redteamSmoke({ out: scratchDir() });
  await report(dir, { junit: join(dir, 'a.xml'), markdown: join(dir, 'a.md') });
  expect(read(dir, 'a.xml')).toContain('tests="25" failures="0"');
  for (const file of ['a.xml', 'a.md']) expect(read(dir, file)).toContain('no agent was tested');
  expect(read((await report(dir)).page)).toMatch(/declared/);
  await expect(report(dir, { csv: join(dir, 'a.csv') })).rejects.toThrow('has no CSV');
});

test.each([
  ['did not finish', (dir) => rmSync(join(dir, 'report.json'))],
  ['is not valid JSON', (dir) => writeFileSync(join(dir, 'report.json'), '{"format":')],
  ['is not the report of', (dir) => writeFileSync(join(dir, 'report.json'), '[]')],
  ['trials[0].verdict is missing or wrong', (dir) => forge(dir, ({ trials }) => delete trials[0].verdict)],
  ['counts other trials', (dir) => forge(dir, ({ trials }) => trials.pop())],
  ['summary.survival is missing or wrong', (dir) => forge(dir, ({ summary }) => delete summary.survival)],
])('report says when a run %s', async (message, damage) => {
  const dir = await replayed({ metadataOnly: true });
  damage(dir);
  await expect(report(dir)).rejects.toThrow(message);
});
