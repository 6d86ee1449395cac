import { compareRuns } from '../analysis/compare/compare-runs.js';
import { privateLabel } from '../analysis/compare/labels.js';
import { comparedRunSchema, type Comparison } from '../analysis/compare/records.js';
import { comparisonJunit, comparisonMarkdown } from '../report/ci/compare-exports.js';
import { checkDestinations, deliver, type ExportOptions } from '../report/ci/destination.js';
import { readRun } from '../run/report-file.js';
import { channelPairs } from '../analysis/compare/pairing.js';
import { InputError } from '../support/errors.js';
import { checkChoice } from './shared.js';

export type { Comparison };

export interface CompareRunsOptions extends Omit<ExportOptions, 'csv' | 'quote'> {
  /** Fails on any trial that got worse, and not only on a regression beyond chance. */
  strict?: boolean;
  /** Pairs trials that differ in their channel, as after a change of carrier. */
  across?: 'channel';
}

/** The comparison, and a way to the private name of a trial's clip, which only the terminal shows. */
export function compareWithLabels(
  oldPath: string,
  newPath: string,
  { strict = false, across, junit, markdown }: CompareRunsOptions = {},
): { comparison: Comparison; labelOf: (id: string) => string | undefined } {
  checkDestinations({ junit, markdown });
  const [old, next] = [readRun(oldPath, comparedRunSchema), readRun(newPath, comparedRunSchema)];
  const channels =
    across === undefined ? undefined : checkChoice('across', across, ['channel']) && channelPairs(old, next);
  if (across && !channels) {
    throw new InputError(
      'The channels of the two runs cannot be paired: each needs as many that the other lacks. They are paired in their order.',
    );
  }
  const comparison = compareRuns(old, next, strict, channels);
  if (junit) deliver(junit, comparisonJunit(comparison));
  if (markdown) deliver(markdown, comparisonMarkdown(comparison));
  return { comparison, labelOf: (id) => privateLabel([next.dir, old.dir], id) };
}

/** Tells whether the new run is worse than the old. Each path is a run folder or its report. */
export function compare(oldPath: string, newPath: string, options?: CompareRunsOptions): Comparison {
  return compareWithLabels(oldPath, newPath, options).comparison;
}
