import { existsSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import { readUserText } from '../support/user-files.js';
import { finishedTrials, PLAN_FILE, REPORT_FILE, TRACES_FILE } from './layout.js';
import { MAX_STORED_BYTES } from './plain-files.js';
import { REPORT_FORMAT } from '../records/run.js';

/** The report of a run folder, or the path itself where that is not a folder. */
export function reportPath(path: string): string {
  if (!existsSync(path) || !statSync(path).isDirectory()) return path;
  if (existsSync(join(path, REPORT_FILE))) return join(path, REPORT_FILE);
  throw new InputError(`${path} holds no ${REPORT_FILE}. ${whyNoReport(path)}`);
}

function whyNoReport(dir: string): string {
  if (!existsSync(join(dir, TRACES_FILE))) return 'Name the folder of one run.';
  const count = finishedTrials(dir);
  const kept = `${TRACES_FILE} has ${count === 1 ? 'the one trial' : `the ${count} trials`} that ended`;
  const mend = existsSync(join(dir, PLAN_FILE)) ? 'Run the campaign again to go on.' : 'Run it again for a report.';
  return `Its run did not finish: ${count > 0 ? kept : 'no trial ended'}. ${mend}`;
}

/** Reads a run folder's report, or a report under any name, and checks only that it is JSON. */
export function readReportFile(path: string): { file: string; value: unknown } {
  const file = reportPath(path);
  if ((existsSync(file) ? statSync(file).size : 0) > MAX_STORED_BYTES) {
    throw new InputError(
      `${file} is over ${MAX_STORED_BYTES / 1e6} MB, which no run writes. Name a run's ${REPORT_FILE}.`,
    );
  }
  const content = readUserText('the report', file);
  try {
    return { file, value: JSON.parse(content) };
  } catch {
    throw new InputError(`${file} is not valid JSON. Name a run folder, or a whole ${REPORT_FILE}.`);
  }
}

export function isRunReport(value: unknown): value is Record<string, unknown> {
  return isFields(value) && value.format === REPORT_FORMAT && 'trials' in value;
}

export function notARun(file: string): InputError {
  return new InputError(`${file} is not the report of a replay, a call, a red-team run or a campaign. Name one.`);
}

export function damaged(file: string, why: string): InputError {
  return new InputError(`${file} is damaged: ${why}. Use an untouched copy.`);
}

export function requireWhole(file: string, run: { trials: { id: string }[]; summary: { trials: number } }): void {
  if (new Set(run.trials.map(({ id }) => id)).size < run.trials.length) throw damaged(file, 'it holds a trial twice');
  if (run.summary.trials !== run.trials.length) throw damaged(file, 'its summary counts other trials than it holds');
}
