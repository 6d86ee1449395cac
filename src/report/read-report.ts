import { dirname } from 'node:path';
import type { CallReport, CallTrial } from '../call/records.js';
import type { MarginReport } from '../analysis/margin/records.js';
import type { CampaignReport } from '../campaign/records.js';
import { InputError } from '../support/errors.js';
import { showPath } from '../support/field-path.js';
import { isFields } from '../support/fields.js';
import type { RedteamReport, RedteamTrial } from '../redteam/spoken/records.js';
import type { ReplayReport, ReplayTrial } from '../replay/records.js';
import { damaged, isRunReport, notARun, readReportFile, requireWhole } from '../run/report-file.js';
import { refuseLaterRules } from '../run/rules.js';
import { summarise } from '../run/summary.js';
import { REPORT_SHAPES, type RunKind } from '../verify/shapes.js';

/** The report of any run of trials. Its `command` tells which. */
export type RunReport =
  | (ReplayReport & { command: 'replay' })
  | (CallReport & { command: 'call' })
  | (RedteamReport & { command: 'redteam run' })
  | (CampaignReport & { command: 'campaign' })
  | (MarginReport & { command: 'margin' });

export type RunTrial = ReplayTrial | CallTrial | RedteamTrial;

/** Reads a finished run's folder, or its report under any name. `dir` is where its evidence would be. */
export function locateReport(path: string): { report: RunReport; dir: string } {
  const { file, value } = readReportFile(path);
  if (isFields(value) && 'benchmark' in value) {
    throw new InputError(`${file} is a smoke report, which holds no trials. Name the folder of another run.`);
  }
  if (!isRunReport(value) || !Object.hasOwn(REPORT_SHAPES, String(value.command))) throw notARun(file);
  refuseLaterRules(file, value);
  // A field that a later release added does no harm here. `verify` is the strict reader.
  const fault = REPORT_SHAPES[value.command as RunKind]
    .safeParse(value)
    .error?.issues.find(({ code }) => code !== 'unrecognized_keys');
  if (fault) throw damaged(file, `${showPath(fault.path) || 'a field'} is missing or wrong`);
  const report = value as unknown as RunReport;
  requireWhole(file, report);
  // The summary has no shape. What every run's holds is known from one of no trials.
  const lacking = Object.keys(summarise([])).find((field) => !(field in report.summary));
  if (lacking) throw damaged(file, `summary.${lacking} is missing or wrong`);
  return { report, dir: dirname(file) };
}

/** The report of a finished run, from its folder or its `report.json`. */
export function readReport(path: string): RunReport {
  return locateReport(path).report;
}
