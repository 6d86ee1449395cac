import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { causeOf } from '../support/errors.js';
import type { Progress } from '../support/progress.js';
import type { SmokeReport } from '../redteam/smoke/contract.js';
import { checkDestinations, deliver, type ExportOptions } from '../report/ci/destination.js';
import type { RunReport } from '../records/reports.js';
import { PAGE_FILE } from '../run/layout.js';
import type { Report } from '../records/run.js';
import { StoredRun } from '../run/stored-run.js';

/** What a run writes beside its records. */
export interface OutputOptions extends ExportOptions {
  /** False leaves all audio and words out of the page. The run folder keeps them. */
  evidence?: boolean;
  /** False writes no `report.html`. `report` can build it later. */
  page?: boolean;
  progress?: Progress;
}

export interface RunOutput {
  /** The run folder. */
  dir: string;
  /** The path of `report.html`. Absent if none was wanted, or it could not be written. */
  page?: string;
}

const EXPORT_FORMATS = {
  junit: async (report: RunReport, quoted?: StoredRun) =>
    (await import('../report/ci/run-junit.js')).runJunit(report, quoted),
  markdown: async (report: RunReport, quoted?: StoredRun) =>
    (await import('../report/ci/run-markdown.js')).runMarkdown(report, quoted),
  csv: async (report: RunReport) => (await import('../report/ci/run-csv.js')).runCsv(report),
};
export const EXPORT_NAMES = Object.keys(EXPORT_FORMATS) as (keyof typeof EXPORT_FORMATS)[];

/** Writes one export of the run in `dir`, if it was asked for. */
export async function writeExport(
  name: keyof typeof EXPORT_FORMATS,
  report: RunReport,
  dir: string,
  options: ExportOptions,
): Promise<void> {
  const destination = options[name];
  if (destination)
    deliver(
      destination,
      await EXPORT_FORMATS[name](report, options.quote ? new StoredRun(dir, [], report.trials) : undefined),
    );
}

/** To be called before the first trial. */
export function checkOutputs({ junit, markdown, csv, out }: ExportOptions & { out?: string }): void {
  checkDestinations({ junit, markdown, csv }, out);
}

/** Writes the exports and the page of a finished run. A failure is only told of: the run and its outcome stand. */
export async function withOutputs<Result extends { report: Report; dir: string }>(
  result: Result,
  options: OutputOptions,
): Promise<Result & RunOutput> {
  const { evidence, progress } = options;
  const { dir } = result;
  const tell = (what: string, error: unknown): void =>
    progress?.notice(
      `${what} was not written: ${causeOf(error).replace(/\.$/, '')}. The run is whole, and "voicelane report ${dir}" tries again.`,
    );
  for (const name of EXPORT_NAMES) {
    try {
      await writeExport(name, result.report as RunReport, dir, options);
    } catch (error) {
      tell(`The file of --${name}`, error);
    }
  }
  try {
    // A campaign that went on may hold the page of its earlier trials.
    await rm(join(dir, PAGE_FILE), { force: true });
    if (options.page === false) return result;
    const { writePage } = await import('../report/page/write-page.js');
    return { ...result, page: await writePage(dir, { evidence, progress }) };
  } catch (error) {
    tell('The page', error);
    return result;
  }
}

export async function exportSmoke(report: SmokeReport, { junit, markdown }: ExportOptions): Promise<void> {
  const { smokeJunit, smokeMarkdown } = await import('../report/ci/smoke-exports.js');
  if (junit) deliver(junit, smokeJunit(report));
  if (markdown) deliver(markdown, smokeMarkdown(report));
}
