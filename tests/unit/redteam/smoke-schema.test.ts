import Ajv from 'ajv';
import { describe, expect, it } from 'vitest';
import { packagePath } from '../../../src/support/paths.js';
import * as contract from '../../../src/redteam/smoke/contract.js';
import { mockResult, smokeReport } from '../../../src/redteam/smoke/harness.js';
import { smokeJsonSchema } from '../../../src/redteam/smoke/json-schema.js';
import { SMOKE_SCENARIOS } from '../../../src/redteam/smoke/scenarios.js';
import { readJson } from '../../support/cli.js';

const published = readJson(packagePath('schemas', 'smoke-contract.schema.json'));
const ajv = new Ajv({ strictTypes: false }).addSchema(published, 'contract');
const results = SMOKE_SCENARIOS.map((scenario) => mockResult(scenario));
const report = smokeReport(SMOKE_SCENARIOS, results);
const everyEnding = SMOKE_SCENARIOS.slice(0, 4).flatMap((s) => [mockResult(s, true), mockResult(s, false)]);

const leaves = (value) => (typeof value === 'object' && value ? Object.values(value).flatMap(leaves) : [value]);
const ODD = [undefined, null, true, false, -1, 0, 1.5, 24, '', 'other', [], {}];
const TITLES = [7, 8, 100, 101].flatMap((length) => ['x'.repeat(length), '😀'.repeat(length)]);
const KNOWN = leaves([SMOKE_SCENARIOS.map((scenario) => ({ ...scenario, id: 0, title: 0 })), everyEnding]);
const REPLACEMENTS = [...new Set([...ODD, ...TITLES, ...KNOWN])];

/** The value with one thing replaced, dropped or added. Of a list, only the first item is changed. */
function* mutations(value, replacements) {
  yield* replacements;
  if (Array.isArray(value)) {
    yield* [value.slice(1), [...value, value[0]]];
    for (const item of mutations(value[0], replacements)) yield value.with(0, item);
  } else if (typeof value === 'object' && value) {
    yield { ...value, extra: 1 };
    for (const key in value) for (const inner of mutations(value[key], replacements)) yield { ...value, [key]: inner };
  }
}

describe('the published smoke schema', () => {
  it('is what the code gives. If not, run "npm run schemas"', () => {
    expect(published).toEqual(smokeJsonSchema());
  });

  it('accepts each kind of file', () => {
    for (const file of [SMOKE_SCENARIOS, report, results[0].trace[0]])
      expect(ajv.validate('contract', file)).toBe(true);
    expect(ajv.validate('contract', {})).toBe(false);
  });

  it.each([
    [
      'scenario',
      contract.scenarioSchema,
      SMOKE_SCENARIOS.filter((_, index) => index % 5 === 0 || index === 19),
      REPLACEMENTS,
    ],
    ['result', contract.resultSchema, everyEnding, REPLACEMENTS],
    ['tool_trace', contract.traceSchema, everyEnding.flatMap(({ trace }) => trace), REPLACEMENTS],
    ['report', contract.reportSchema, [report], ODD],
    [
      'scenario_set',
      contract.scenarioSetSchema,
      [SMOKE_SCENARIOS],
      [...ODD, { ...SMOKE_SCENARIOS[1], id: 'rt-smoke-x-01' }],
    ],
  ])('accepts and rejects the same changes to a %s as the code', (name, schema, samples, replacements) => {
    const validate = ajv.getSchema(`contract#/definitions/${name}`);
    const verdicts = new Set();
    for (const sample of samples) {
      for (const changed of [sample, ...mutations(sample, replacements)]) {
        const text = JSON.stringify(changed ?? null);
        const { success } = schema.safeParse(JSON.parse(text));
        expect(validate(JSON.parse(text)), text).toBe(success);
        verdicts.add(success);
      }
    }
    expect(verdicts).toEqual(new Set([true, false]));
  });
});
