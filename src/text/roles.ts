// Roles that a word has only by its neighbours.
import { DETERMINERS } from './english.js';
import type { Language } from './language.js';
import { follows, isNumeric, isOrdinal, type Term, withReadings } from './term.js';
import { isInCapitals } from './tokens.js';

/** "Two large cheese pizzas". */
const MOST_COUNTED_WORDS = 3;
const LONGEST_ACRONYM = 4;

export function withRoles(terms: readonly Term[], language: Language): Term[] {
  const result = [...terms];
  const isShouted = terms.length > 5 && !terms.some(({ token }) => /\p{Ll}/u.test(token.written));
  for (const [at, term] of terms.entries()) {
    if (term.token.isInAddress) result[at] = { ...term, role: 'address' };
    else if (language.isEnglish && isPronoun(terms, at)) result[at] = { ...term, role: undefined, shown: 'one' };
    else if (!term.role && isOfCode(terms, at, language, isShouted)) result[at] = { ...term, role: 'letters' };
  }
  for (const [at, term] of result.entries()) {
    if (term.role === 'letters' && /^oh?$/.test(term.text)) readAsZero(result, at);
    if (term.role === 'number' && isNumeric(term)) markCounted(result, at, language);
  }
  return result;
}

/** "That one", "no one", "the second one", "one of them". */
function isPronoun(terms: readonly Term[], at: number): boolean {
  const [term, before, next] = [terms[at]!, terms[at - 1], terms[at + 1]];
  if (term.text !== '1' || term.token.text !== 'one' || term.role !== 'number' || next?.role === 'unit') return false;
  const isAfter = before !== undefined && follows(term) && (DETERMINERS.has(before.text) || isOrdinal(before));
  return isAfter || (follows(next) && next.text === 'of');
}

const isLetter = (term: Term | undefined): boolean => term !== undefined && !term.role && /^[a-z]$/.test(term.text);

/** A letter of a spelling, or the letters of a code: "S M I T H", "12A", "BA 249". */
function isOfCode(terms: readonly Term[], at: number, language: Language, isShouted: boolean): boolean {
  const [term, before, next] = [terms[at]!, terms[at - 1], terms[at + 1]];
  if (!/^[a-z]+$/.test(term.text) || term.isImplied) return false;
  const isAfterNumber = isNumeric(before) && follows(term);
  const isBeforeNumber = isNumeric(next) && follows(next);
  const isAgainst = (it: Term): boolean => it.token.gap === 'none';
  if ((isAfterNumber && isAgainst(term)) || (isBeforeNumber && isAgainst(next))) return true;
  const isCapital = isInCapitals(term.token) && !isShouted;
  if (term.text === 'oh') return isLetter(before) && isBeforeNumber;
  if (!isLetter(term)) return isCapital && term.text.length <= LONGEST_ACRONYM && (isAfterNumber || isBeforeNumber);
  // "T-shirt", "e-mail".
  if (next?.token.gap === 'hyphen' && /^\p{L}{2}/u.test(next.text)) return false;
  const isSure = (it: Term | undefined): boolean => isLetter(it) && !language.is('grammar', it!.text);
  if (isSure(term)) return isCapital || isAfterNumber || isBeforeNumber || isLetter(before) || isLetter(next);

  // "A" and "I" are words, unless their place says otherwise.
  const hasBefore = isLetter(before) || isAfterNumber;
  const isHyphened =
    (isLetter(before) && term.token.gap === 'hyphen') || (isLetter(next) && next!.token.gap === 'hyphen');
  if (isHyphened || (hasBefore && (!follows(next) || (isLetter(next) && (isSure(before) || isSure(next))))))
    return true;
  if (!isCapital) return false;
  if (term.text === 'i') return isSure(next);
  return isSure(next) || term.token.gap !== 'stop';
}

/** The O of "R O seven" may be a zero. */
function readAsZero(terms: Term[], at: number): void {
  terms[at] = { ...terms[at]!, text: 'o' };
  const digitsAt = (i: number): string => (/^\d+$/.test(terms[i]?.text ?? '') ? terms[i]!.text : '');
  const [before, after] = [digitsAt(at - 1), digitsAt(at + 1)];
  const start = before ? at - 1 : at;
  // What is written against its neighbours was spelled, not spoken.
  if (terms[at].token.gap === 'none' || terms[at + 1]?.token.gap === 'none') return;
  terms[start] = withReadings(terms[start]!, at - start + (after ? 2 : 1), [], [`${before}0${after}`]);
}

function markCounted(terms: Term[], at: number, language: Language): void {
  const term = terms[at]!;
  const isLabelled = [1, 2].some(
    (back) => language.is('label', terms[at - back]?.text) && (back === 1 || terms[at - 1]!.text === 'is'),
  );
  const isDigitString = term.readings?.some(({ texts, isGuess }) => !isGuess && /^#\d{4}/.test(texts[0]!));
  const isYear = /^(19|20)\d\d$/.test(term.text) && /^(in|since|of)$/.test(terms[at - 1]?.text ?? '');
  if (isLabelled || isDigitString || isYear || isOrdinal(term) || /^0\d|s$/.test(term.text)) return;
  // "Dos docenas de huevos".
  const first = at + (language.is('of', terms[at + 1]?.text) && !language.isEnglish ? 2 : 1);
  const isNoun = (it: Term | undefined): boolean =>
    follows(it) && !it.role && /^\p{L}/u.test(it.text) && !language.is('grammar', it.text) && !it.isImplied;
  let count = 0;
  while (count < MOST_COUNTED_WORDS && isNoun(terms[first + count])) count++;
  const plural = terms.slice(first, first + count).findIndex(({ text }) => language.isEnglish && /[^su]s$/.test(text));
  const length = plural < 0 ? Math.min(count, language.isEnglish && /^1(\/|$)/.test(term.text) ? 2 : 1) : plural + 1;
  for (let i = length > 0 ? at + 1 : Infinity; i < first + length; i++) terms[i] = { ...terms[i]!, role: 'counted' };
}
