import type { Comparison } from '../../measure/reference.js';
import { judgeReplay } from '../../measure/survival.js';
import type { Finding } from '../../records/blame.js';

export interface Fault extends Pick<Finding, 'fault' | 'key_term'> {
  /** The same wherever the same word is wrong, however it is wrong. */
  readonly key: string;
  readonly said?: string;
  readonly heard?: string;
}

/** Too many word errors to survive, and so many that the trial dies. */
export const WORDS_PARTIAL = 'words partial';
export const WORDS_DIE = 'words die';

/** Leaves only the word errors to be judged. */
const withTermsKept = (comparison: Comparison): Comparison => ({
  ...comparison,
  keyTerms: Array.from({ length: comparison.termCount }, () => ({ outcome: 'kept' })),
});

/** All that is wrong in one hearing, key terms first. Word errors count by their rise over `clean`. */
export function faultsOf(comparison: Comparison, clean: Comparison): Fault[] {
  const terms = comparison.keyTerms.flatMap(({ outcome, said, heard }, index): Fault[] => {
    if (outcome === 'kept') return [];
    if (outcome === 'added') return [{ key: `added ${heard}`, fault: outcome, heard }];
    return [{ key: `term ${index}`, fault: outcome, key_term: index + 1, said, heard }];
  });
  const { status } = judgeReplay({ hasSpeech: true, twin: withTermsKept(clean), trial: withTermsKept(comparison) });
  const words = status === 'dies' ? [WORDS_DIE, WORDS_PARTIAL] : status === 'partial' ? [WORDS_PARTIAL] : [];
  return [...terms, ...words.map((key): Fault => ({ key, fault: 'words' }))];
}

/**
 * The faults that need explaining: those of key terms, or with none of those the worst of the word errors. Key terms
 * that are wrong in `clean` too do not hide word errors that kill.
 */
export function mainFaults(faults: readonly Fault[], clean: readonly Fault[] = []): Fault[] {
  const terms = faults.filter(({ fault }) => fault !== 'words');
  if (terms.length === 0) return faults.slice(0, 1);
  const isAllOld = terms.every(({ key }) => clean.some((fault) => fault.key === key));
  return isAllOld ? [...terms, ...faults.filter(({ key }) => key === WORDS_DIE)] : terms;
}
