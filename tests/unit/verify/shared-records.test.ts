import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { verify } from '../../../src/commands/verify.js';
import { InputError } from '../../../src/support/errors.js';
import { readJson, readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { forge, recogniser, replayRun, textRun, TRANSFER, usingTools } from './runs.js';

/** With no tool expected, the agent may call any. */
const ANY_TOOL = { turns: [{ say: 'Hello.' }], never: { tool: 'close_account' } };
const ADDRESS = 'https://builds.example/42';
const sharedText = (dir) => ['report.json', 'traces.jsonl'].map((name) => readFileSync(join(dir, name), 'utf8')).join();

test('a report records its configuration, whose hash follows the scenario and not the time', async () => {
  const agent = { module: usingTools(TRANSFER), tools: 'sandboxed', version: '1.2' };
  const run = async (scenario) => (await textRun(scratchDir(), null, { agent, seed: 5, repeat: 2 }, scenario)).report;
  const report = await run();
  expect(report.agent_version).toBe('1.2');
  expect(report.configuration).toEqual({
    sources: [{ source: 'transfer', definition_hash: expect.stringMatching(/^sha256:/) }],
    channels: [{ name: 'clean', chain: '' }],
    seeds: [5, 6],
    rung: 1,
    transport: 'offline',
    has_twins: false,
    agent: { name: 'agent', runs: 'module', tools: 'sandboxed', version: '1.2' },
    recogniser: null,
    language: null,
    gate: { fail_on: 'expectation' },
  });
  expect((await run()).configuration_hash).toBe(report.configuration_hash);
  expect((await run({ never: [{ tool: 'close_account' }] })).configuration_hash).not.toBe(report.configuration_hash);
});

test.each([
  ["a channel's name", (out) => replayRun(out, { channels: [{ name: 'certified line', steps: ['g711u'] }] })],
  ["a scenario's id", (out) => textRun(out, usingTools(), {}, { id: 'production-safe' })],
  ["a scenario's tool", (out) => textRun(out, usingTools(), {}, { never: [{ tool: 'certified' }] })],
  [
    "an agent's version",
    (out) => textRun(out, null, { agent: { module: usingTools(), tools: 'live', version: ADDRESS } }),
  ],
])('%s that may not be shared is refused before anything is written', async (_, run) => {
  const out = scratchDir();
  const error = await run(out).catch((thrown) => thrown);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(/holds (a URL|certification wording), which a shareable report may not/);
  expect(readdirSync(out)).toEqual([]);
});

test.each([
  ["a tool's name", (out) => textRun(out, usingTools(TRANSFER, { name: ADDRESS }), {}, ANY_TOOL), 'tool_calls[1].name'],
  [
    'the far end of a long name',
    (out) => textRun(out, usingTools(TRANSFER, { name: 'x'.repeat(500) + ADDRESS }), {}, ANY_TOOL),
    'tool_calls[1].name',
  ],
  [
    "a recogniser's version",
    (out) => replayRun(out, { channels: ['pstn'], failOn: undefined, recogniser: { ...recogniser, version: ADDRESS } }),
    'versions.recogniser_version',
  ],
])('%s that may not be shared is withheld: the trial stands and the run fails', async (_, run, path) => {
  const { dir, report } = await run(scratchDir());
  expect(report.trials).toMatchObject([{ verdict: 'pass', withheld: [path] }]);
  expect(report).toMatchObject({
    passed: false,
    outcome: { result: 'failed', reasons: [expect.stringContaining('withheld')] },
  });
  expect([readJson(dir, 'report.json'), readTraces(dir)]).toEqual([report, report.trials]);
  expect(sharedText(dir)).not.toContain('builds.example');
  expect((await verify(dir)).problems).toEqual([]);

  forge(dir, (forged) => [forged, ...forged.trials].forEach((record) => delete record.withheld), { fixesTotals: true });
  expect((await verify(dir)).problems.join()).toContain('withheld does not agree with its markers');
});

test("a tool's name of any length or type is bounded, and fails nothing", async () => {
  const { dir, report } = await textRun(
    scratchDir(),
    usingTools(TRANSFER, { name: 'x'.repeat(100_000) }, { name: 7, isError: 1 }),
    {},
    ANY_TOOL,
  );
  expect(report.trials[0].tool_calls.map(({ name }) => name)).toEqual(['transfer', `${'x'.repeat(199)}…`, '7']);
  expect([report.passed, (await verify(dir)).problems]).toEqual([true, []]);
});
