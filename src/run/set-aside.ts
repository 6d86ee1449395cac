// Key terms that a clean twin loses say nothing of the channel. The page's script uses this file too.
import type { KeyTermCounts, SetAsideTally, TrialRecord } from '../records/run.js';

type Counted = Pick<TrialRecord, 'key_terms'>;

/** The counts that the status rests on. */
export function judgedTerms({ key_terms: { set_aside: aside, ...all } }: Counted): KeyTermCounts {
  if (!aside) return all;
  return {
    total: all.total - aside.total,
    kept: all.kept - aside.kept,
    wrong_value: all.wrong_value - aside.wrong_value,
    added: all.added,
  };
}

export const hasWrongValue = (trial: Counted): boolean => judgedTerms(trial).wrong_value > 0;

/** Undefined where nothing was set aside. */
export function tallySetAside(tested: readonly Counted[]): SetAsideTally | undefined {
  const counts = tested.flatMap(({ key_terms }) => key_terms.set_aside?.total ?? []);
  if (counts.length === 0) return undefined;
  const sum = (values: readonly number[]): number => values.reduce((all, value) => all + value, 0);
  return { count: sum(counts), total: sum(tested.map(({ key_terms }) => key_terms.total)), trials: counts.length };
}

export function describeSetAside({ count, total, trials }: SetAsideTally): string {
  return `${count} of ${total} key terms, in ${trials} ${trials === 1 ? 'trial' : 'trials'}, as the clean twin loses them`;
}
