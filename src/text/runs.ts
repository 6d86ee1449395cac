// Groups of digits that follow one another may be one number ("41-55"), a range ("10-15") or a list ("15, 50").
import { digitAt, type Group, isOh, readGroup } from './cardinals.js';
import { readNamedDate } from './dates.js';
import { readAddedFraction } from './fractions.js';
import { digitString, orElse, type Read, type Term } from './term.js';
import { type Gap, ORDINAL_MARK, type Tokens } from './tokens.js';
import { readUnit } from './units.js';

interface Part extends Group {
  readonly start: number;
  readonly gap: Gap;
}

/** More than this is a recogniser stuck in a loop, and not worth reading again from each of them. */
const MAX_OPENING_OHS = 12;
/** Fewer digits than this are no phone or card number. */
const LEAST_LONG_DIGITS = 7;
const CLOCK = /^\d\d?:\d\d$/;

const isPlain = (group: Group): boolean => !group.isOrdinal && /^\d+$/.test(group.digits);
const isLetter = (t: Tokens, at: number): boolean => /^[b-hj-np-z]$/.test(t.text(at));
const digitsOf = (parts: readonly Part[]): string => parts.map(({ digits }) => digits.replace(':', '')).join('');

function readParts(t: Tokens, at: number): Part[] {
  if (t.all.slice(at, at + MAX_OPENING_OHS).every((_, i) => isOh(t, at + i))) return [];
  const parts: Part[] = [];
  for (let next = at; ;) {
    const hasDash = parts.length > 0 && /^(dash|hyphen)$/.test(t.text(next));
    const start = next + (hasDash ? 1 : 0);
    const isZero = isOh(t, start) && t.next(start + 1) !== 'point';
    // The O of "R O seven" is a letter.
    if (isZero && ((start === at && isLetter(t, start - 1)) || isLetter(t, start + 1))) break;
    const group = isZero ? { digits: '0', end: start + 1 } : readGroup(t, start);
    if (!group) break;
    if (parts.length > 0 && (readNamedDate(t, start) || readAddedFraction(t, group.end))) break;
    const part = { ...group, start, gap: hasDash ? 'hyphen' : t.gap(start) } as const;
    const endsAloud = /^\d+\.\d+$/.test(group.digits) && t.follows(start) && !t.isNumeral(start);
    if (isPlain(group) || CLOCK.test(group.digits) || endsAloud || parts.length === 0) parts.push(part);
    if (!isPlain(group) && !CLOCK.test(group.digits)) break;
    next = group.end;
  }
  return withoutArticles(t, withoutExclamations(t, parts));
}

/** Leaves out the "oh" of "oh, five dollars", "oh one moment" and "five, oh I see", but not of "four, one, oh". */
function withoutExclamations(t: Tokens, parts: Part[]): Part[] {
  const isOhPart = (part: Part): boolean => part.digits === '0' && isOh(t, part.start);
  const last = parts.at(-1);
  if (!last || parts.every(isOhPart)) return [];
  const endsClause = !t.follows(last.end);
  if (isOhPart(parts[0]!)) {
    const isLong = parts.length > 2 || last.digits.length > 2;
    if (!t.follows(parts[0]!.end) || !(isLong || endsClause)) return [];
  }
  const isListed = parts.length > 2 && !t.follows(parts.at(-2)!.start) && endsClause;
  return isOhPart(last) && !t.follows(last.start) && !isListed ? parts.slice(0, -1) : parts;
}

/** "Un" is a digit among digits, and a number before a unit or on its own. Elsewhere it is an article. */
function withoutArticles(t: Tokens, parts: Part[]): Part[] {
  const isArticle = ({ start, end }: Part, i: number): boolean => {
    if (end > start + 1 || !t.is('article', start) || !t.follows(end)) return false;
    const next = parts[i + 1];
    if (next) return i === 0 && parts.length === 2 && (next.digits.length > 1 || t.isNumeral(next.start));
    return i > 0 ? !(i > 1 && digitAt(t, start - 1)) : !readUnit(t, end) && !t.is('label', start - 1);
  };
  const at = parts.findIndex(isArticle);
  return at < 0 ? parts : parts.slice(0, at);
}

/** "Account", "account number is", "card ending in". */
function hasLabel(t: Tokens, at: number): boolean {
  return t.is('label', at - 1) || (t.is('label', at - 2) && /^(is|in|with|es|est|ist|è|é)$/.test(t.text(at - 1)));
}

/** People give ranges in small or round numbers. A recogniser that groups digits does not: "41-55". */
function isRange(t: Tokens, [low, high]: readonly Part[]): boolean {
  const [from, to] = [Number(low!.digits), Number(high!.digits)];
  if (!(from < to) || /^0\d/.test(low!.digits) || /^0/.test(high!.digits) || high!.start !== low!.end) return false;
  const isOfYears = /^(1[89]|20)\d\d(1[89]|20)\d\d$/.test(low!.digits + high!.digits);
  const isNear = high!.digits.length <= low!.digits.length + 1 && to < 1000 && (from < 25 || to - from <= 10);
  return (
    isOfYears || isNear || (from % 5 === 0 && to % 5 === 0 && (to < 1000 || to % 50 === 0)) || counts(t, high!.end)
  );
}

/** A unit follows, or a word that may be what is counted. */
function counts(t: Tokens, at: number): boolean {
  return t.follows(at) && (readUnit(t, at) !== undefined || (/^\p{L}{3,}s$/u.test(t.text(at)) && !t.is('grammar', at)));
}

/** Cuts a run into its numbers. */
function numbersOf(t: Tokens, parts: readonly Part[]): Part[][] {
  const isDigit = ({ start, end }: Part): boolean =>
    digitAt(t, end - 1) !== undefined && !digitAt(t, start) === end > start + 1;
  const last = parts.at(-1)!;
  const isCounting = counts(t, last.end);
  const isLabelled = hasLabel(t, parts[0]!.start);
  const isListed = parts.length > 2 && parts.slice(1).every(({ start }) => !t.follows(start));
  const digitParts = parts.filter(isDigit).length;
  const joins = (part: Part, before: Part): boolean => {
    if (CLOCK.test(part.digits) || CLOCK.test(before.digits)) return false;
    const isByDigit = digitParts > 2 && isDigit(part) && isDigit(before);
    const isOwnAmount = part === last && isCounting && !(isByDigit && isListed);
    // "Two 500 mg tablets".
    if (part.gap === 'space') return !(isOwnAmount && t.isNumeral(part.start) !== t.isNumeral(before.start));
    if (part.gap === 'hyphen') {
      const isPair = parts.length === 2 && t.isNumeral(part.start) && !isLabelled;
      return !(isPair && (isRange(t, parts) || digitsOf(parts).length === 2));
    }
    return !isOwnAmount && (isByDigit || /^0/.test(part.digits) || (isLabelled && part.gap === 'comma'));
  };
  const numbers = [[parts[0]!]];
  for (const [i, part] of parts.slice(1).entries()) {
    if (joins(part, parts[i]!)) numbers.at(-1)!.push(part);
    else numbers.push([part]);
  }
  return numbers;
}

function ordinalIn(t: Tokens, digits: string): string {
  if (!t.language.isEnglish) return digits + ORDINAL_MARK;
  return digits + ((digits.at(-2) !== '1' && ['', 'st', 'nd', 'rd'][Number(digits.at(-1))]) || 'th');
}

function termOf(t: Tokens, parts: readonly Part[]): Term[] {
  const [first] = parts as [Part];
  const digits = parts.map((part) => part.digits).join('');
  const term: Term = { text: digits, role: 'number', token: t.all[first.start]! };
  if (first.isOrdinal) {
    // German writes "der 3.", and a recogniser "on the 15".
    const mayBePlain =
      t.language.code === 'de' || /^(on|by|until) the$/.test(`${t.text(first.start - 2)} ${t.text(first.start - 1)}`);
    return orElse([{ ...term, text: digits + ORDINAL_MARK, shown: ordinalIn(t, digits) }], [], [mayBePlain && digits]);
  }
  if (parts.length === 1) return orElse([term], [/\.\d*0$/.test(digits) && digits.replace(/\.?0+$/, '')]);
  const list = parts.map((part) => part.digits).join(' ');
  const hasMarks = parts.slice(1).some(({ start, gap }) => gap !== 'space' && t.isNumeral(start));
  if (hasMarks && digits.length > parts.length) {
    return orElse(
      [term],
      [],
      [list, digitString(digits), parts.length === 2 && list.replace(' ', ` ${t.language.word('to') ?? '-'} `)],
    );
  }
  // "Three thirty" and "fifteen fifty" may be a time or a price.
  const rest = digits.slice(first.digits.length);
  const isPair = /^[1-9]\d{0,2}$/.test(first.digits) && /^\d\d$/.test(rest) && (parts.length === 2 || rest < '10');
  const isTime = isPair && Number(first.digits) <= 24 && rest < '60';
  return orElse(
    [term],
    [digitString(digits), isPair && `${first.digits}.${rest}`, isTime && `${first.digits}:${rest}`],
    [list],
  );
}

/** The hyphen of a range, as it is spoken. */
export function rangeMark(t: Tokens, at: number): Term {
  return { text: t.language.word('to') ?? '-', token: t.all[at]!, isImplied: true };
}

/** Reads the groups of digits that start at `at`, as one number or as several. */
export function readRun(t: Tokens, at: number): Read | undefined {
  const parts = readParts(t, at);
  if (parts.length === 0) return undefined;
  const numbers = numbersOf(t, parts);
  const terms = numbers.flatMap((number, i) => {
    const [{ gap, start, digits }] = number as [Part];
    const isRangeEnd =
      i > 0 &&
      gap === 'hyphen' &&
      (CLOCK.test(digits) || parts.length > 2 || isRange(t, parts) || CLOCK.test(parts[0]!.digits));
    return [...(isRangeEnd ? [rangeMark(t, start)] : []), ...termOf(t, number)];
  });
  const { end } = parts.at(-1)!;
  if (numbers.length === 1) return { terms, end };
  const digits = digitsOf(parts);
  const isRound = parts.every(({ digits, gap }, i) => /[05]$/.test(digits) && (i === 0 || gap !== 'space'));
  const isLong = digits.length >= LEAST_LONG_DIGITS && !isRound && terms.length === numbers.length && !counts(t, end);
  const list = numbers.map(digitsOf).join(' ');
  return {
    terms: orElse(terms, [isLong && digits, terms.length > numbers.length && list], [digitString(digits)]),
    end,
  };
}
