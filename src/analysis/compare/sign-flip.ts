import { Random } from '../../support/random.js';

/** Up to here every pattern of signs is tried. */
const MOST_EXACT_CLUSTERS = 14;
const DRAWS = 9999;
/** Sums that are equal may differ in their last digits. */
const ROUNDING = 1e-9;

export interface SignFlipResult {
  /** For each measure, the chance that any measure would rise as clearly if the two sides were alike. */
  pValues: number[];
  method: 'exact' | 'sampled';
}

/**
 * A one-sided, paired permutation test. `sums[cluster][measure]` is new less old. If the two sides are alike, a cluster's
 * row is as likely as its negation, whatever the correlation within it. Each measure is held against the largest of all
 * of them under each flip (Westfall and Young's max-T), so that more measures do not bring more false alarms.
 */
export function signFlipTest(sums: readonly (readonly number[])[], measureCount: number): SignFlipResult {
  const rows = sums.filter((row) => row.some((sum) => sum !== 0));
  const columns = Array.from({ length: measureCount }, (_, measure) => {
    const norm = Math.sqrt(rows.reduce((squares, row) => squares + row[measure]! ** 2, 0));
    return norm === 0 ? undefined : Float64Array.from(rows, (row) => row[measure]! / norm);
  });
  const moved = columns.filter((column) => column !== undefined);
  const signs = new Float64Array(rows.length).fill(1);
  const statistic = (column: Float64Array): number => {
    let total = 0;
    for (let index = 0; index < column.length; index++) total += signs[index]! * column[index]!;
    return total;
  };
  const observed = columns.map((column) => column && statistic(column));

  const isExact = rows.length <= MOST_EXACT_CLUSTERS;
  const random = new Random('sign flip');
  // Pattern 0 is the observed one, which also keeps a sampled p-value from being too small.
  const largest = Float64Array.from({ length: isExact ? 2 ** rows.length : DRAWS + 1 }, (_, pattern) => {
    for (let index = 0; pattern > 0 && index < signs.length; index++)
      signs[index] = (isExact ? (pattern >> index) & 1 : random.below(2)) ? -1 : 1;
    return moved.reduce((most, column) => Math.max(most, statistic(column)), -Infinity);
  });
  const shareFrom = (seen: number): number =>
    largest.reduce((count, value) => count + Number(value >= seen - ROUNDING), 0) / largest.length;
  return {
    pValues: observed.map((seen) => (seen === undefined ? 1 : shareFrom(seen))),
    method: isExact ? 'exact' : 'sampled',
  };
}
