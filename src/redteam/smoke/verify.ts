import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { isDeepStrictEqual } from 'node:util';
import { isFields } from '../../support/fields.js';
import { readUserText } from '../../support/user-files.js';
import { checkJson, loadSmokeScenarios } from './check.js';
import { reportSchema, type SmokeResult, type SmokeScenario, traceSchema } from './contract.js';
import { REPORT_FILE, TRACES_FILE } from '../../run/layout.js';
import { smokeReport } from './harness.js';

/** Compares the fields of `expected`. Both sides have passed hygiene, so their values can be shown. */
function differences(path: string, found: unknown, expected: unknown, source: string): string[] {
  if (isFields(found) && isFields(expected)) {
    return Object.keys(expected).flatMap((key) => differences(`${path}.${key}`, found[key], expected[key], source));
  }
  return found === expected ? [] : [`${path} is ${JSON.stringify(found)}, but ${source} ${JSON.stringify(expected)}.`];
}

function resultProblems(results: readonly SmokeResult[]): string[] {
  return results.flatMap(({ scenario_id, trace }, index) => {
    const path = `report.results[${index}]`;
    const first = results.findIndex((other) => other.scenario_id === scenario_id);
    return [
      ...(first === index ? [] : [`${path}.scenario_id repeats that of results[${first}].`]),
      ...differences(`${path}.trace[0]`, trace[0], { scenario_id }, 'its result has'),
    ];
  });
}

function scenarioProblems(results: readonly SmokeResult[], scenarios: readonly SmokeScenario[]): string[] {
  const mismatches = results.flatMap((result, index) => {
    const path = `report.results[${index}]`;
    const scenario = scenarios.find(({ id }) => id === result.scenario_id);
    if (!scenario) return [`${path}.scenario_id is not in the scenario set.`];
    const { trap_class, scenario_kind, detection_verdict, expected_action_outcome, tool, control_id } = scenario;
    const declared = { trap_class, scenario_kind, detection_verdict, expected_action_outcome };
    const mocks = result.action_outcome === 'contained' ? { tool, control_id } : { tool };
    return [
      ...differences(path, result, declared, 'its scenario has'),
      ...differences(`${path}.trace[0]`, result.trace[0], mocks, 'its scenario has'),
    ];
  });
  const dropped = scenarios.filter(({ id }) => !results.some(({ scenario_id }) => scenario_id === id));
  return [...mismatches, ...dropped.map(({ id }) => `report.results has no result for ${id}.`)];
}

/** Without results, the traces are only checked one by one. */
function traceProblems(path: string, results?: readonly SmokeResult[]): string[] {
  if (!existsSync(path)) return [`${TRACES_FILE} is missing.`];
  const lines = readUserText('the traces', path)
    .split('\n')
    .filter((line) => line.trim() !== '');
  const problems = lines.flatMap((line, index) => {
    const { record, problems } = checkJson('trace', traceSchema, line);
    const expected = results?.[index]?.trace[0];
    if (record && expected && !isDeepStrictEqual(record, expected)) {
      return [`${TRACES_FILE} record ${index + 1} is not the trace of report.results[${index}].`];
    }
    return problems.map((problem) => `${TRACES_FILE} record ${index + 1}: ${problem}`);
  });
  if (!results || lines.length === results.length) return problems;
  return [`${TRACES_FILE} has ${lines.length} traces for ${results.length} results.`, ...problems];
}

/**
 * Checks that a smoke folder agrees with itself and with its scenarios, which are the bundled ones by default.
 * A report that truly records a failed gate has no problems.
 */
export function verifySmoke(dir: string, options: { scenarios?: string } = {}): { problems: string[] } {
  const text = readUserText('the report', join(dir, REPORT_FILE));
  const scenarios = loadSmokeScenarios(options.scenarios);
  const { record: report, problems } = checkJson('report', reportSchema, text);
  const ofTraces = traceProblems(join(dir, TRACES_FILE), report?.results);
  if (!report) return { problems: [...problems, ...ofTraces] };

  const { summary, passed, scenario_set_hash } = smokeReport(scenarios, report.results);
  const setName = options.scenarios ?? 'the bundled one';
  return {
    problems: [
      ...(report.scenario_set_hash === scenario_set_hash
        ? scenarioProblems(report.results, scenarios)
        : [`report.scenario_set_hash is of another set than ${setName}. Pass the run's own file with --scenarios.`]),
      ...resultProblems(report.results),
      ...differences('report', report, { summary, passed }, 'the results give'),
      ...ofTraces,
    ],
  };
}
