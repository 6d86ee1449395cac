import { compareTexts, type TextComparison } from './compare.js';
import { compareLabels, type LabelComparison } from './labels.js';

/** What a hearing is held against. */
export interface Reference {
  /** Absent where nobody gave the clip's words. */
  readonly text?: string;
  readonly keyTerms?: readonly string[];
  /** The clean twin's transcript, which serves where there is no text. */
  readonly cleanHeard?: string;
  readonly language?: string;
}

export type Comparison = TextComparison & Partial<LabelComparison>;

/** Words that were held against are `said` where a person gave them, and `clean` where only the clean twin heard them. */
export type Attributed<Words> = Words & { clean?: string };

/** Key terms with no text are labels. */
export const hasLabels = ({ text, keyTerms }: Reference): boolean => text === undefined && Boolean(keyTerms?.length);

export function compareWith(reference: Reference, heard: string): Comparison {
  const { text, keyTerms, cleanHeard = '', language } = reference;
  if (hasLabels(reference)) return compareLabels({ labels: keyTerms!, cleanHeard, heard, language });
  return compareTexts({ said: text ?? cleanHeard, heard, keyTerms, language });
}

export function attributedWord<Word extends { said?: string }>({ text }: Reference, word: Word): Attributed<Word> {
  if (text !== undefined || word.said === undefined) return word;
  const { said, ...rest } = word;
  return { ...rest, clean: said } as Attributed<Word>;
}

export function attributedTerm<Term extends { said?: string }>(reference: Reference, term: Term): Attributed<Term> {
  return hasLabels(reference) ? term : attributedWord(reference, term);
}
