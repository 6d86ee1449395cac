import { isPause, ORDINAL_MARK, type Token } from './tokens.js';

/** The part that a term plays in a value. A plain word has none. */
export type Role =
  | 'number'
  | 'unit'
  /** A word that a number counts. */
  | 'counted'
  | 'date'
  | 'time'
  | 'weekday'
  /** "Today", "tomorrow". */
  | 'day'
  /** "Evening", "next". */
  | 'period'
  | 'frequency'
  /** Of a code or a spelling. */
  | 'letters'
  | 'address'
  | 'yes'
  | 'negation';

/** Something else that a stretch of terms may mean: "fifteen fifty" is 1550, or 15.50, or 15:50. */
export interface Reading {
  /** The texts of the terms that it stands for. */
  readonly texts: readonly string[];
  /** How many terms it covers, from the one that holds it. */
  readonly length: number;
  /** Two guesses never meet: 07/04 may be April 7, and so may 04/07, yet the two differ. */
  readonly isGuess: boolean;
}

/** A word, a whole number or a unit, in the one spelling by which texts are compared. */
export interface Term {
  readonly text: string;
  readonly role?: Role;
  /** How a person would rather read it, where that differs: `3rd`, `yeah`, `milligrams`. */
  readonly shown?: string;
  readonly readings?: readonly Reading[];
  /** Written as a symbol, which recognisers add where nobody said it. */
  readonly isImplied?: boolean;
  /** Where it begins. */
  readonly token: Token;
}

/** What was read from the tokens before index `end`. */
export interface Read {
  readonly terms: readonly Term[];
  readonly end: number;
}

/** Each is the texts of some terms, with spaces between them. */
type Meanings = readonly (string | false | undefined)[];

export function withReadings(term: Term, length: number, sure: Meanings, guessed: Meanings = []): Term {
  const added = [sure, guessed].flatMap((meanings) =>
    meanings.flatMap((text) => (text ? { texts: text.split(' '), length, isGuess: meanings === guessed } : [])),
  );
  return added.length > 0 ? { ...term, readings: [...(term.readings ?? []), ...added] } : term;
}

/** The terms, with more that they may mean as a whole. */
export function orElse(terms: readonly Term[], sure: Meanings, guessed: Meanings = []): Term[] {
  return [withReadings(terms[0]!, terms.length, sure, guessed), ...terms.slice(1)];
}

/** The reading of digits that were said one after another, in whatever groups. No term has this text. */
export const digitString = (digits: string): string => `#${digits}`;

export const isNumeric = (term: Term | undefined): boolean => term !== undefined && /^-?\d/.test(term.text);
export const isOrdinal = (term: Term): boolean => term.text.endsWith(ORDINAL_MARK);
/** There is a term, and no punctuation parts it from the one before. */
export const follows = (term: Term | undefined): term is Term => !isPause(term?.token);

export const showTerm = (term: Term): string => term.shown ?? term.text;
export const showTerms = (terms: readonly Term[]): string => terms.map(showTerm).join(' ');
