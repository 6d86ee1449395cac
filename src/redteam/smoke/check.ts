import type { z } from 'zod';
import { ContractError } from '../../support/errors.js';
import { showPath } from '../../support/field-path.js';
import { hygieneProblems } from '../../run/hygiene.js';
import { readUserText } from '../../support/user-files.js';
import { PARSING, scenarioSetSchema, type SmokeScenario } from './contract.js';
import { SMOKE_SCENARIOS } from './scenarios.js';

/** The record, or what is wrong with it. Each problem starts with the place, such as `scenarios[3].tool`. */
export type Checked<T> = { record: T; problems: [] } | { record?: undefined; problems: string[] };

/** Hygiene comes first, so that no field name in a later message can be a secret. */
export function checkRecord<T>(name: string, schema: z.ZodType<T>, value: unknown): Checked<T> {
  const unclean = hygieneProblems({ [name]: value }).map(({ path, problem }) => `${path} ${problem}.`);
  if (unclean.length > 0) return { problems: unclean };
  const { success, data, error } = schema.safeParse(value, PARSING);
  if (success) return { record: data, problems: [] };
  return {
    problems: error.issues.flatMap((issue) => {
      const paths = issue.code === 'unrecognized_keys' ? issue.keys.map((key) => [...issue.path, key]) : [issue.path];
      return paths.map((path) => `${showPath([name, ...path])} ${issue.message}.`);
    }),
  };
}

export function checkJson<T>(name: string, schema: z.ZodType<T>, text: string): Checked<T> {
  let value: unknown;
  try {
    value = JSON.parse(text);
  } catch (error) {
    // The parser's own message quotes the text.
    const position = /JSON at position (\d+)/.exec(String(error))?.[1];
    const line = position && text.includes('\n') ? ` at line ${text.slice(0, +position).split('\n').length}` : '';
    return { problems: [`${name} must be valid JSON, and is ${text.trim() ? `malformed${line}` : 'empty'}.`] };
  }
  return checkRecord(name, schema, value);
}

export function recordOrThrow<T>(source: string, { record, problems }: Checked<T>): T {
  if (record !== undefined) return record;
  const more = problems.length > 1 ? ` (1 of ${problems.length} problems)` : '';
  throw new ContractError(`${source} breaks the smoke contract${more}: ${problems[0]}`);
}

const MAX_SET_BYTES = 2 ** 20;

/** The set in the file, or the bundled one. */
export function loadSmokeScenarios(path?: string): SmokeScenario[] {
  return path === undefined
    ? recordOrThrow('The bundled set', checkRecord('scenarios', scenarioSetSchema, SMOKE_SCENARIOS))
    : recordOrThrow(
        path,
        checkJson('scenarios', scenarioSetSchema, readUserText('the scenario file', path, MAX_SET_BYTES)),
      );
}
