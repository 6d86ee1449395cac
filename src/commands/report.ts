import { dirname, join } from 'node:path';
import type { Outcome } from '../records/run.js';
import { checkRecord, recordOrThrow } from '../redteam/smoke/check.js';
import { reportSchema } from '../redteam/smoke/contract.js';
import { checkDestinations, type ExportOptions } from '../report/ci/destination.js';
import { type Abortable, abortable } from '../run/abort.js';
import { resultOf } from '../run/gate.js';
import { readReport, readReportFile } from '../run/report-file.js';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import type { Progress } from '../support/progress.js';
import { EXPORT_NAMES, exportSmoke, writeExport } from './outputs.js';
import { CORPUS_COMMAND, corpusReportSchema } from '../records/corpus.js';
import { PAGE_FILE } from '../run/layout.js';
import { refuseLink } from '../run/plain-files.js';
import { writeCorpusOutputs } from './redteam-corpus.js';

export interface ReportOptions extends ExportOptions, Abortable {
  /** False leaves all audio and words out of the page. The run folder keeps them. */
  evidence?: boolean;
  /** The page's file. The default is `report.html` in the run folder. */
  out?: string;
  progress?: Progress;
}

export interface ReportResult {
  /** The page's path. Absent where only exports were asked for. */
  page?: string;
  /** How the run ended. */
  result: Outcome['result'];
}

/** Writes the exports that were asked for, and gives how the run ended. */
async function exportReport(file: string, value: unknown, options: ExportOptions): Promise<Outcome['result']> {
  if (isFields(value) && 'benchmark' in value) {
    if (options.csv) throw new InputError(`${file} is a smoke report, which has no CSV. Leave out --csv.`);
    const smoke = recordOrThrow(file, checkRecord('report', reportSchema, value));
    await exportSmoke(smoke, options);
    return smoke.passed ? 'passed' : 'failed';
  }
  const run = readReport(file);
  for (const name of EXPORT_NAMES) await writeExport(name, run, dirname(file), options);
  return resultOf(run);
}

/**
 * Builds the page of a finished run again, from its folder or its `report.json`. Given exports alone, it writes those
 * and leaves the page as it is.
 */
export async function report(path: string, options: ReportOptions = {}): Promise<ReportResult> {
  return abortable(options.signal, async () => {
    const { junit, markdown, csv, out, evidence, progress } = options;
    checkDestinations({ junit, markdown, csv, out });
    const wantsPage = out !== undefined || evidence === false || !(junit ?? markdown ?? csv);
    const { file, value } = readReportFile(path);
    if (isFields(value) && value.command === CORPUS_COMMAND) {
      const corpus = recordOrThrow(file, checkRecord('report', corpusReportSchema, value));
      const page = wantsPage ? (out ?? join(dirname(file), PAGE_FILE)) : undefined;
      if (page && out === undefined) refuseLink(page);
      await writeCorpusOutputs(corpus, dirname(file), options, page);
      return { page, result: corpus.outcome.result };
    }
    const result = await exportReport(file, value, options);
    if (!wantsPage) return { result };
    const { writePage } = await import('../report/page/write-page.js');
    options.signal?.throwIfAborted();
    return { page: await writePage(path, { evidence, out, progress }), result };
  });
}
