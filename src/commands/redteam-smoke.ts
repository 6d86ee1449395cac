import { type Progress, silentProgress } from '../support/progress.js';
import { checkRecord, loadSmokeScenarios, recordOrThrow } from '../redteam/smoke/check.js';
import { reportSchema, type SmokeReport, type SmokeTrace } from '../redteam/smoke/contract.js';
import { saveSmoke } from '../redteam/smoke/folder.js';
import { mockResult, smokeReport } from '../redteam/smoke/harness.js';

export interface RedteamSmokeOptions {
  /** A JSON file of 24 scenarios. Default: the bundled set. */
  scenarios?: string;
  /** Default: a new folder in `voicelane-runs`. */
  out?: string;
  progress?: Progress;
}

export interface RedteamSmokeRun {
  report: SmokeReport;
  traces: SmokeTrace[];
  dir: string;
}

/** Runs the mock benchmark, whose verdicts are declared: it tests no agent. A `ContractError` leaves nothing written. */
export function redteamSmoke(options: RedteamSmokeOptions = {}): RedteamSmokeRun {
  const scenarios = loadSmokeScenarios(options.scenarios);
  const results = scenarios.map((scenario) => mockResult(scenario));
  const report = recordOrThrow('The report', checkRecord('report', reportSchema, smokeReport(scenarios, results)));
  const traces = report.results.flatMap(({ trace }) => trace);
  return { report, traces, dir: saveSmoke({ report, traces }, options.out, options.progress ?? silentProgress) };
}
