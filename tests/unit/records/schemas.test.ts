import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { Ajv } from 'ajv';
import { expect, test } from 'vitest';
import { planSchema } from '../../../src/records/campaign.js';
import { compare } from '../../../src/commands/compare.js';
import { verify } from '../../../src/commands/verify.js';
import { reportJsonSchema } from '../../../src/records/json-schema.js';
import { isAgentTrial, isCallTrial, isRedteamTrial, isReplayTrial, kindOf } from '../../../src/records/kind.js';
import { canonicalHash } from '../../../src/run/canonical.js';
import { readReport } from '../../../src/run/report-file.js';
import { StoredRun } from '../../../src/run/stored-run.js';
import { packagePath } from '../../../src/support/paths.js';
import { readJson, readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { storedAt } from '../../support/stored.js';
import { callRun, editEvidence, forge, replayRun, textRun, TRANSFER, usingTools } from '../verify/runs.js';

const { home, copy } = await storedAt('fde0bed');
const RUNS = readdirSync(join(home, 'runs')).filter((name) => name !== 'smoke');
const published = readJson(packagePath('schemas', 'report.schema.json'));
const ajv = new Ajv({ strictTypes: false }).addSchema(published, 'report');
const faultsOf = (value, part = '') => (ajv.validate(`report${part}`, value) ? [] : ajv.errors);
const problemsOf = async (dir) => (await verify(dir)).problems.join('\n');

function editTimeline(dir, edit) {
  forge(dir, ({ trials: [trial] }) => {
    trial.evidence_sha256 = editEvidence(dir, trial, (text) => {
      const evidence = JSON.parse(text);
      edit(evidence.timeline);
      return JSON.stringify(evidence);
    });
  });
}

test('the published schema is the one that scripts/make-schemas.js writes', () => {
  expect(published).toEqual(reportJsonSchema());
});

test.each(RUNS)('the report, the traces and the plan of %s meet their schemas', (name) => {
  const dir = join(home, 'runs', name);
  const traces = readTraces(dir);
  expect(traces.length).toBeGreaterThan(0);
  for (const trial of traces) expect(faultsOf(trial, `#/definitions/${kindOf(trial)}_trial`)).toEqual([]);
  if (!name.endsWith('unfinished')) expect(faultsOf(readJson(dir, 'report.json'))).toEqual([]);
  if (/^(campaign|replays-|calls-)/.test(name))
    expect(planSchema.safeParse(readJson(dir, 'campaign.json')).error).toBeUndefined();
});

test.each([
  ['replay', replayRun],
  ['call', callRun],
])('a fresh %s meets the published schema', async (_, run) => {
  const { dir } = await run(scratchDir(), { page: false });
  expect(faultsOf(readJson(dir, 'report.json'))).toEqual([]);
});

test.each([
  ['replay', 'trials[0].verdict', ({ trials }) => delete trials[0].verdict],
  ['replay', 'trials[0].id', ({ trials }) => (trials[0].id = '../report')],
  ['replay', 'certification_claim', (run) => (run.certification_claim = true)],
  ['replay', 'started_at', (run) => (run.started_at = 'today')],
  ['replay', 'summary.survival', ({ summary }) => delete summary.survival],
  ['call-rung-2', 'trials[0].checks', ({ trials }) => delete trials[0].checks],
  ['call-rung-2', 'configuration.agent', ({ configuration }) => (configuration.agent = null)],
  ['redteam', 'trials[0].action_outcome', ({ trials }) => (trials[0].action_outcome = 'safe')],
  ['margin', 'configuration.search.rate', ({ configuration }) => (configuration.search.rate = 1)],
  ['campaign', 'trial_kind', (run) => (run.trial_kind = 'other')],
])('in %s, a damaged %s is refused by the schema, verify and the reader', async (name, field, edit) => {
  const dir = copy(name);
  forge(dir, edit);
  expect(faultsOf(readJson(dir, 'report.json'))).not.toEqual([]);
  expect(await problemsOf(dir)).toContain(`report.${field} `);
  expect(() => readReport(dir)).toThrow(`${field} is missing or wrong`);
});

test.each([
  ['replay', 'trials[0].key_terms.later', ({ trials }) => (trials[0].key_terms.later = 1)],
  ['replay', 'trials[0].transport', ({ trials }) => (trials[0].transport = 'later')],
  ['replay', 'configuration.transport', ({ configuration }) => (configuration.transport = 'later')],
  ['margin', 'later', (run) => (run.later = 1)],
  ['call-rung-2', 'summary.scenarios', ({ summary }) => delete summary.scenarios],
  ['redteam', 'evidence_level', (run) => (run.evidence_level = 'later')],
])('in %s, only verify minds what another release might write in %s', async (name, field, edit) => {
  const dir = copy(name);
  forge(dir, edit);
  const report = readJson(dir, 'report.json');
  expect(await problemsOf(dir)).toContain(`report.${field} `);
  expect(readReport(dir)).toEqual(report);
  expect(compare(dir, dir).pairs).toBe(report.trials.length);
  expect(new StoredRun(dir).trials).toEqual(report.trials);
});

test('a call may name its witnesses, and an agent that a connector reaches', async () => {
  const { dir } = await textRun(scratchDir(), usingTools(TRANSFER), { page: false });
  editTimeline(dir, (timeline) => (timeline.at(-1).witness = 'mine'));
  forge(dir, (report) => {
    report.trials[0].witnesses = ['mine'];
    for (const { agent } of [report.configuration, report.trials[0]]) agent.runs = 'connector';
    report.configuration_hash = canonicalHash(report.configuration);
  });
  expect(faultsOf(readJson(dir, 'report.json'))).toEqual([]);
  expect(await problemsOf(dir)).toBe('');
});

test("evidence must have its kind's fields, and keeps whatever a module reported", async () => {
  const agent = usingTools({ ...TRANSFER, output: { done: true } });
  const { dir } = await textRun(scratchDir(), agent, { page: false });
  expect(await problemsOf(dir)).toBe('');
  editTimeline(dir, (timeline) => timeline.push({ type: 'other', at_ms: 0 }));
  expect(await problemsOf(dir)).toContain('not in the form of a trial of its kind');
});

test.each([
  ['replay', 'replay', [isReplayTrial]],
  ['call-rung-1', 'call', [isAgentTrial, isCallTrial]],
  ['redteam', 'redteam', [isAgentTrial, isRedteamTrial]],
])('a trial of %s is of the kind %s alone', (name, kind, guards) => {
  const [trial] = readTraces(join(home, 'runs', name));
  expect(kindOf(trial)).toBe(kind);
  expect([isReplayTrial, isAgentTrial, isCallTrial, isRedteamTrial].filter((holds) => holds(trial))).toEqual(guards);
});
