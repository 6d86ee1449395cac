import { existsSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { z } from 'zod';
import { claimedSchema, isRunKind, type RunReport } from '../records/reports.js';
import { REPORT_FORMAT, summarySchema } from '../records/run.js';
import { InputError } from '../support/errors.js';
import { type FieldPath, showPath } from '../support/field-path.js';
import { isFields } from '../support/fields.js';
import { readUserText } from '../support/user-files.js';
import { finishedTrials, PLAN_FILE, REPORT_FILE, TRACES_FILE } from './layout.js';
import { MAX_STORED_BYTES } from './plain-files.js';
import { refuseLaterRules } from './rules.js';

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
  const fix = existsSync(join(dir, PLAN_FILE)) ? 'Run the campaign again to go on.' : 'Run it again for a report.';
  return `Its run did not finish: ${count > 0 ? kept : 'no trial ended'}. ${fix}`;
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

function notARun(file: string): InputError {
  return new InputError(`${file} is not the report of a replay, a call, a red-team run or a campaign. Name one.`);
}

export function damaged(file: string, why: string): InputError {
  return new InputError(`${file} is damaged: ${why}. Use an untouched copy.`);
}

/** The least by which a run is known to be whole. */
interface Counted {
  trials: { id: string }[];
  summary: { trials: number };
}

const isRun = (value: unknown): value is Record<string, unknown> =>
  isFields(value) && value.format === REPORT_FORMAT && 'trials' in value;

/** `verify` is the strict reader. It also computes these again, so here only a summary's common fields are required. */
function isDerived([field, ...within]: FieldPath): boolean {
  if (field !== 'summary') return field === 'evidence_level';
  return within.length > 1 || within.some((name) => !(name in summarySchema.shape));
}

function checked<Run extends Counted>(file: string, value: unknown, schema: z.ZodType<Run>): Run {
  // A field that a later release added does no harm.
  const fault = schema
    .safeParse(value)
    .error?.issues.find(({ code, path }) => code !== 'unrecognized_keys' && !isDerived(path));
  if (fault) throw damaged(file, `${showPath(fault.path)} is missing or wrong`);
  const run = value as Run;
  if (new Set(run.trials.map(({ id }) => id)).size < run.trials.length) throw damaged(file, 'it holds a trial twice');
  if (run.summary.trials !== run.trials.length) throw damaged(file, 'its summary counts other trials than it holds');
  return run;
}

/** Reads as much of a run of any release as `part` asks for. `dir` is where its evidence would be. */
export function readRun<Run extends Counted>(path: string, part: z.ZodType<Run>): Run & { dir: string } {
  const { file, value } = readReportFile(path);
  if (!isRun(value)) throw notARun(file);
  return { ...checked(file, value, part), dir: dirname(file) };
}

/** The report of a finished run, from its folder or its `report.json`. */
export function readReport(path: string): RunReport {
  const { file, value } = readReportFile(path);
  if (isFields(value) && 'benchmark' in value) {
    throw new InputError(`${file} is a smoke report, which holds no trials. Name the folder of another run.`);
  }
  if (!isRun(value) || !isRunKind(value.command)) throw notARun(file);
  refuseLaterRules(file, value);
  return checked(file, value, claimedSchema(value.command, value).schema);
}
