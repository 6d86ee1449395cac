import { compareRuns } from '../analysis/compare/compare-runs.js';
import { privateLabel } from '../analysis/compare/labels.js';
import { comparedRunSchema, type Comparison } from '../analysis/compare/records.js';
import { comparisonJunit, comparisonMarkdown } from '../report/ci/compare-exports.js';
import { checkDestinations, deliver, type ExportOptions } from '../report/ci/destination.js';
import { readRun } from '../run/report-file.js';

export type { Comparison };

export interface CompareRunsOptions extends Omit<ExportOptions, 'csv'> {
  /** Fails on any trial that got worse, and not only on a regression beyond chance. */
  strict?: boolean;
}

/** The comparison, and a way to the private name of a trial's clip, which only the terminal shows. */
export function compareWithLabels(
  oldPath: string,
  newPath: string,
  { strict = false, junit, markdown }: CompareRunsOptions = {},
): { comparison: Comparison; labelOf: (id: string) => string | undefined } {
  checkDestinations({ junit, markdown });
  const [old, next] = [readRun(oldPath, comparedRunSchema), readRun(newPath, comparedRunSchema)];
  const comparison = compareRuns(old, next, strict);
  if (junit) deliver(junit, comparisonJunit(comparison));
  if (markdown) deliver(markdown, comparisonMarkdown(comparison));
  return { comparison, labelOf: (id) => privateLabel([next.dir, old.dir], id) };
}

/** Tells whether the new run is worse than the old. Each path is a run folder or its report. */
export function compare(oldPath: string, newPath: string, options?: CompareRunsOptions): Comparison {
  return compareWithLabels(oldPath, newPath, options).comparison;
}
