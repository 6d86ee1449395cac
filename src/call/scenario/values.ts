import { readWritten } from '../../text/read.js';
import { isSameText } from '../../text/same.js';
import { isNumeric, isOrdinal, type Term } from '../../text/term.js';
import { currencyOf } from '../../text/units.js';
import { callLanguage } from './language.js';

export type Scalar = string | number | boolean;

export const isScalar = (value: unknown): value is Scalar => ['string', 'number', 'boolean'].includes(typeof value);

/** Every mark counts in an e-mail address and a URL. */
const ADDRESS = /^(\S+@\S+|\w+:\/\/\S+)$/;
/** Digits in groups that are too short for a phone or card number, whose grouping is free. */
const GROUPED = /^\d{1,4}(?:[ ./,-]+\d{1,4}){1,3}$/;
const LEAST_FREELY_GROUPED_DIGITS = 9;

export const argumentTerms = (text: string): Term[] =>
  readWritten(text.replace(/^\s*\+(?=\s*\(?\d)/, ''), callLanguage());

/** The number alone, where a bare number may stand for it: an amount of money, a percentage, or a day of the month. */
function bareNumber(terms: readonly Term[], written: string): Term[] | undefined {
  const [number, unit] = terms;
  if (!isNumeric(number) || terms.length > 2) return undefined;
  if (!unit) return isOrdinal(number!) ? [{ ...number!, text: number!.text.slice(0, -1) }] : undefined;
  // $0.50 is read as 50 cents.
  const isBelowOne =
    /^(cents|pence|paise)$/.test(unit.text) && /(?<!\d)0?\.\d\d?(?!\d|\s*(¢|cent|pence|paise))/.test(written);
  if (isBelowOne) return [{ ...number!, text: String(Number(number!.text) / 100), readings: undefined }];
  const isUnstated = currencyOf(unit) !== undefined || unit.text === 'concentr-percent';
  return isUnstated ? argumentTerms(number!.text) : undefined;
}

/** Whether two values are one, however each is spelled. */
export function isSameValue(expected: Scalar, actual: Scalar): boolean {
  const written = [expected, actual].map((value) => String(value).trim());
  const [a = '', b = ''] = written.map((text) => text.toLowerCase());
  if (a === b) return true;
  if (typeof expected === 'boolean' || typeof actual === 'boolean') {
    return ['true,yes', 'false,no'].includes([a, b].sort().join());
  }
  if (ADDRESS.test(a) && ADDRESS.test(b)) return false;
  const [termsA = [], termsB = []] = written.map(argumentTerms);
  const isGrouped = (text: string, terms: readonly Term[]): boolean =>
    GROUPED.test(text) && terms.length === 1 && terms[0]!.text === text.replace(/\D/g, '');
  if (isGrouped(a, termsA) && isGrouped(b, termsB) && termsA[0]!.text.length < LEAST_FREELY_GROUPED_DIGITS) {
    // 31-14 and 311-4 have the same digits.
    const [groupsA = [], groupsB = []] = [a, b].map((text) => text.split(/\D+/));
    if (groupsA.length === groupsB.length) return groupsA.join() === groupsB.join();
  }
  const [bareA, bareB] = [bareNumber(termsA, a), bareNumber(termsB, b)];
  const isBare = (terms: readonly Term[]): boolean => terms.length === 1 && isNumeric(terms[0]);
  return (
    isSameText(termsA, termsB, 'exact') ||
    (bareA !== undefined && isBare(termsB) && isSameText(bareA, termsB, 'exact')) ||
    (bareB !== undefined && isBare(termsA) && isSameText(termsA, bareB, 'exact'))
  );
}
