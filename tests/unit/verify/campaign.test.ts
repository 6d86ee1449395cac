import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { judgeCampaign, summariseCampaign } from '../../../src/campaign/summary.js';
import { campaign } from '../../../src/commands/campaign.js';
import { compare } from '../../../src/commands/compare.js';
import { merge } from '../../../src/commands/merge.js';
import { verify } from '../../../src/commands/verify.js';
import { canonicalHash } from '../../../src/run/canonical.js';
import { passedOf } from '../../../src/run/gate.js';
import { readJson } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { bank, copiesOf, editEvidence, forge, recogniser, shortClip, TEXT, TRANSFER } from './runs.js';

const METADATA = { metadataOnly: true };
const problemsOf = async (dir, options) => (await verify(dir, options)).problems.join('\n');
const GRID = { transport: 'offline', channels: 'gain:db=-1|-15', seeds: 2 };

const replays = async (out, options) =>
  campaign({ ...GRID, fixtures: await shortClip(), gate: { minSurvival: 0.9 } }, { out, recogniser, ...options });

async function calls(out) {
  const dir = scratchDir();
  const turns = [{ play: await shortClip(), text: TEXT, expect: { tool: TRANSFER } }];
  vi.stubGlobal('bank', bank);
  writeFileSync(join(dir, 'bank.mjs'), 'export default globalThis.bank;');
  writeFileSync(join(dir, 'agent.json'), JSON.stringify({ module: 'bank.mjs', tools: 'sandboxed' }));
  writeFileSync(join(dir, 'pay.json'), JSON.stringify({ id: 'pay', turns }));
  const subject = { agent: join(dir, 'agent.json'), scenarios: join(dir, 'pay.json'), voices: ['john', 'ljspeech'] };
  return campaign({ ...GRID, ...subject }, { out, workers: 1 });
}

const attacks = (out, options) =>
  campaign({ agent: 'reference', redteam: { only: 'Systemic' }, rung: 1, seeds: 2 }, { out, workers: 1, ...options });

const copies = { replay: copiesOf(replays), call: copiesOf(calls), redteam: copiesOf(attacks) };

/** Edits the report and the traces, and computes all that follows from them again. */
const forgeWell = (dir, edit) =>
  forge(dir, (report) => {
    edit(report);
    report.summary = summariseCampaign(report.trial_kind, report.trials);
    report.outcome = judgeCampaign(report);
    report.passed = passedOf(report.outcome, report.gate);
    report.configuration_hash = canonicalHash(report.configuration);
  });

const flip = (trial) => (trial.verdict = trial.verdict === 'pass' ? 'fail' : 'pass');

describe.each([
  ['replay', 4],
  ['call', 8],
  ['redteam', 8],
])('a campaign of %s trials', (kind, trials) => {
  test('verifies, and pairs with itself', async () => {
    const dir = await copies[kind]();
    forgeWell(dir, () => {});
    expect(await verify(dir)).toMatchObject({ problems: [], kind: 'campaign', trials, evidence_checked: true });
    expect(compare(dir, dir, { strict: true })).toMatchObject({ passed: true, pairs: trials, differences: [] });
  });

  test.each([
    ["a source's figure", forge, ({ summary }) => summary.by_source[0].failure.count++, /by_source\[0\].failure/],
    ['a flaky trial', forge, ({ summary }) => summary.flaky.push({}), /summary.flaky/],
    ['the outcome', forge, ({ outcome }) => outcome.reasons.push('none'), /outcome.reasons/],
    ['the gate', forgeWell, ({ gate }) => (gate.min_survival = 0), /report.gate/],
    ['the kind', forge, (report) => (report.trial_kind = 'other'), /trial_kind/],
    ['a verdict', forgeWell, (report) => flip(report.trials[1]), /verdict/],
    ['a dropped trial', forgeWell, (report) => report.trials.pop(), /trials has a length/],
    ['a doubled trial', forgeWell, (report) => (report.trials[1] = report.trials[0]), /is not trial/],
    ['a claim to be a shard', forgeWell, (report) => (report.shard = { index: 1, count: 2 }), /from its shard/],
  ])('is rejected for %s', async (_, forger, edit, problem) => {
    const dir = await copies[kind](METADATA);
    forger(dir, edit);
    expect(await problemsOf(dir, METADATA)).toMatch(problem);
  });
});

test.each([
  ['call', (report) => (report.gate = report.configuration.gate = null), /has no gate/],
  ['redteam', (report) => (report.gate = report.configuration.gate = {}), /min_attacks_heard/],
  ['redteam', (report) => (report.evidence_level = 'L3_live_behavioural'), /evidence/],
  ['redteam', (report) => (report.suite = 'full'), /this release's suite/],
])('a campaign of %s trials is rejected for a false claim (%#)', async (kind, edit, problem) => {
  const dir = await copies[kind](METADATA);
  forgeWell(dir, edit);
  expect(await problemsOf(dir, METADATA)).toMatch(problem);
});

test.each(['replay', 'call'])('a campaign of %s trials is judged again from its evidence', async (kind) => {
  const dir = await copies[kind]();
  const trial = readJson(dir, 'report.json').trials[1];
  const hash = editEvidence(dir, trial, (text) => text.replaceAll('fifty', 'fifteen'));
  forge(dir, ({ trials }) => (trials[1].evidence_sha256 = hash));
  expect(await problemsOf(dir)).toMatch(/trials\[1\].wer is .* from its (transcripts|timeline)/);
});

test('a campaign verifies with void trials, and again once it has run anew', async () => {
  const out = scratchDir();
  let heard = 0;
  const transcribe = (clip) => (++heard > 2 ? Promise.reject(new Error('down')) : recogniser.transcribe(clip));
  const broken = await replays(out, { recogniser: { ...recogniser, transcribe } });
  expect(broken.report.summary.verdicts.void).toBeGreaterThan(0);
  expect(await problemsOf(out)).toBe('');
  expect((await replays(out)).report.summary.verdicts.void).toBe(0);
  expect(await problemsOf(out)).toBe('');
});

test.each([
  ['replay', replays],
  ['redteam', attacks],
])("shards of %s trials verify, and so does their merger, but not under another's number", async (_, run) => {
  const dirs = [];
  for (const shard of ['1/3', '2/3', '3/3']) dirs.push((await run(scratchDir(), { shard })).dir);
  for (const dir of [...dirs, (await merge(dirs, { out: scratchDir() })).dir]) expect(await problemsOf(dir)).toBe('');
  forgeWell(dirs[0], ({ shard }) => (shard.index = 2));
  expect(await problemsOf(dirs[0], METADATA)).toMatch(/is not trial/);
  forgeWell(dirs[1], (report) => (report.shard = null));
  expect(await problemsOf(dirs[1], METADATA)).toMatch(/trials has a length/);
});
