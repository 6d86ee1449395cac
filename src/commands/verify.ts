import { existsSync, statSync } from 'node:fs';
import { isRunKind } from '../records/reports.js';
import { verifySmoke } from '../redteam/smoke/verify.js';
import { type Abortable, abortable } from '../run/abort.js';
import { finishedTrials, REPORT_FILE, TRACES_FILE } from '../run/layout.js';
import { readInside } from '../run/plain-files.js';
import { reportPath } from '../run/report-file.js';
import { laterRulesProblem, rulesOf } from '../run/rules.js';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import { digestOf, parseJson } from '../verify/folder.js';
import type { Verification } from '../verify/verification.js';
import { verifyRun } from '../verify/verify-run.js';
import { CORPUS_COMMAND } from '../records/corpus.js';
import { corpusProblems } from '../verify/corpus.js';

export type { Verification };

export interface VerifyOptions extends Abortable {
  /** The scenario file of a smoke report. The default is the bundled set. */
  scenarios?: string;
  /** Checks `report.json` and `traces.jsonl` alone, as one must for a run that was shared without its evidence. */
  metadataOnly?: boolean;
}

function requireReport(dir: string): void {
  if (!existsSync(dir)) throw new InputError(`The folder ${dir} does not exist. Check the path.`);
  if (!statSync(dir).isDirectory())
    throw new InputError(`${dir} is a file. Name the folder that holds ${REPORT_FILE}.`);
  reportPath(dir);
}

function kindOf(report: Record<string, unknown>): Verification['kind'] {
  if ('benchmark' in report) return 'redteam smoke';
  return isRunKind(report.command) || report.command === CORPUS_COMMAND ? report.command : null;
}

/** Checks a run folder or a smoke report again, from its records. A damaged file is a problem, and not an error. */
export async function verify(dir: string, options: VerifyOptions = {}): Promise<Verification> {
  return abortable(options.signal, () => verifyFolder(dir, options));
}

async function verifyFolder(
  dir: string,
  { scenarios, metadataOnly = false, signal }: VerifyOptions,
): Promise<Verification> {
  requireReport(dir);
  const [report, traces] = [readInside(dir, REPORT_FILE), readInside(dir, TRACES_FILE)];
  const parsed = parseJson(report.bytes?.toString() ?? '');
  const fields = isFields(parsed) ? parsed : {};
  const kind = kindOf(fields);
  const unread = [report.problem, traces.problem].filter((problem) => problem !== undefined);

  let found = { problems: [] as string[], evidence_checked: false, not_judged_again: [] as string[] };
  const tooNew = laterRulesProblem(REPORT_FILE, fields);
  if (kind === 'redteam smoke') {
    if (unread.length === 0) found.problems = verifySmoke(dir, { scenarios }).problems;
  } else if (kind === CORPUS_COMMAND) {
    if (unread.length === 0)
      found = { ...found, problems: await corpusProblems(dir, fields, metadataOnly), evidence_checked: !metadataOnly };
  } else if (tooNew) {
    found.problems = [tooNew];
  } else if (kind) {
    if (scenarios !== undefined)
      throw new InputError(`${dir} holds a run of ${kind}. Leave out --scenarios, which is for a smoke report.`);
    found = await verifyRun(dir, kind, { report: fields, traces: traces.bytes?.toString() }, metadataOnly);
  } else if (report.bytes) {
    const why = parsed === undefined ? 'is not valid JSON' : 'is not the report of a run';
    found.problems = [`${REPORT_FILE} ${why}.`];
  }
  signal?.throwIfAborted();
  const problems = [...new Set([...unread, ...found.problems])];
  const rows = fields.trials ?? fields.results;
  return {
    ok: problems.length === 0,
    kind,
    problems,
    digest: report.bytes && traces.bytes ? digestOf(report.bytes, traces.bytes) : null,
    trials: Array.isArray(rows) ? rows.length : kind === CORPUS_COMMAND ? finishedTrials(dir) : 0,
    evidence_checked: found.evidence_checked,
    rules_version: isRunKind(kind) && Number.isInteger(rulesOf(fields)) ? rulesOf(fields) : null,
    not_judged_again: found.not_judged_again,
  };
}
