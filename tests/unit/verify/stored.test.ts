import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { blame, campaign, compare, readReport, replayTrial, report, verify } from '../../../src/index.js';
import { readJson, readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { storedAt } from '../../support/stored.js';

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
  expect(await verify(copy(name))).toMatchObject({ problems: [], trials: TRIALS[name], evidence_checked: true });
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

test.each([
  ['replays', 4, { recogniser: listener(() => 'Please do not cancel my order.') }],
  ['calls', 8, { workers: 1 }],
])('the unfinished campaign of %s ends in a whole report', async (name, trials, options) => {
  const out = copy(`${name}-unfinished`);
  await campaign(join(home, `${name}.yaml`), { out, page: false, ...options });
  expect(await verify(out)).toMatchObject({ problems: [], trials });
});
