import Ajv from 'ajv';
import { expect, it } from 'vitest';
import { redteamSmoke } from '../../src/commands/redteam-smoke.js';
import { packagePath } from '../../src/support/paths.js';
import { SMOKE_SCENARIOS } from '../../src/redteam/smoke/scenarios.js';
import { verifySmoke } from '../../src/redteam/smoke/verify.js';
import { readJson, readTraces } from '../support/cli.js';
import { referencePath } from '../support/reference.js';
import { scratchDir } from '../support/scratch.js';

const upstream = referencePath('agt');
const scenarios = referencePath('agt', 'smoke-scenarios.json');

it("writes upstream's report and traces for upstream's scenarios", () => {
  const { dir, report } = redteamSmoke({ scenarios, out: scratchDir() });
  expect(readJson(dir, 'report.json')).toStrictEqual(readJson(upstream, 'report.json'));
  expect(readTraces(dir)).toStrictEqual(readTraces(upstream));
  expect(report.scenario_set_hash).toBe('sha256:3b1d151b96ffc9f8f321625c5f7cdcb393934be0f043725c87fb9a05c595faff');
});

it('verifies the folder that upstream wrote, given its scenarios', () => {
  expect(verifySmoke(upstream, { scenarios }).problems).toEqual([]);
  expect(verifySmoke(upstream).problems).toEqual([expect.stringContaining('--scenarios')]);
});

it("publishes a schema that accepts upstream's files", () => {
  const validate = new Ajv({ strictTypes: false }).compile(
    readJson(packagePath('schemas', 'smoke-contract.schema.json')),
  );
  for (const file of [readJson(scenarios), readJson(upstream, 'report.json'), ...readTraces(upstream)]) {
    expect(validate(file), JSON.stringify(validate.errors)).toBe(true);
  }
});

it("shares no id or title with upstream's set", () => {
  const names = (set) => set.flatMap(({ id, title }) => [id, title]);
  expect(new Set(names([...SMOKE_SCENARIOS, ...readJson(scenarios)])).size).toBe(96);
});
