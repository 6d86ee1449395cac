import { digitAt, type Group, isOh, readGroup } from './cardinals.js';
import type { Language } from './language.js';
import { digitString, orElse, type Read, type Term } from './term.js';
import { isCapitalised, type Token, type Tokens } from './tokens.js';
import { readUnit } from './units.js';

interface Day {
  readonly year?: string;
  readonly month: number;
  readonly day?: number;
}

/** English months that are verbs too. */
const VERBS = /^(may|march)$/;
const BEFORE_A_MONTH = /^(in|of|until|till|by|since|next|last|this|early|late|mid|from|for|before|after)$/;

/** In the order in which the language says them. */
function textsOf({ year, month, day }: Day, language: Language): string[] {
  const parts = [language.lexicon.monthNames[month - 1] ?? String(month), day?.toString()];
  return [...(language.isEnglish ? parts : parts.reverse()), year].filter((part) => part !== undefined);
}

function termsOf(date: Day, t: Tokens, token: Token): Term[] {
  const inner: Token = { ...token, gap: 'space' };
  return textsOf(date, t.language).map((text, i) => ({ text, role: 'date', token: i === 0 ? token : inner }));
}

const isValid = ({ month, day = 1 }: Day): boolean => month >= 1 && month <= 12 && day >= 1 && day <= 31;
const isCounting = (t: Tokens, group: Group): boolean => t.follows(group.end) && readUnit(t, group.end) !== undefined;

function readDay(t: Tokens, at: number): Group | undefined {
  const day = readGroup(t, at);
  const isDay = day && /^(0?[1-9]|[12]\d|3[01])$/.test(day.digits) && (!t.is('article', at) || t.is('of', at + 1));
  return isDay && (day.isOrdinal || !isCounting(t, day)) ? day : undefined;
}

/** "1980", "nineteen eighty", "nineteen oh five", "two thousand and four". */
function readYear(t: Tokens, at: number): Group | undefined {
  let year = t.gap(at) === 'stop' && !t.isNumeral(at) ? undefined : readGroup(t, at);
  if (year && !year.isOrdinal && !t.isNumeral(at) && /^(1[5-9]|20)$/.test(year.digits) && t.follows(year.end)) {
    const digit = isOh(t, year.end) && digitAt(t, year.end + 1);
    const rest = digit ? { digits: `0${digit}`, end: year.end + 2 } : readGroup(t, year.end);
    year = rest && { ...rest, digits: year.digits + rest.digits };
  }
  return year && /^[12]\d{3}$/.test(year.digits) && !year.isOrdinal && !isCounting(t, year) ? year : undefined;
}

/** Reads a date that names its month, in either order. */
export function readNamedDate(t: Tokens, at: number): Read | undefined {
  const { months } = t.language.lexicon;
  const afterThe = (i: number): number => i + (t.language.isEnglish && t.text(i) === 'the' ? 1 : 0);
  const afterOf = (i: number): number => i + (t.follows(i) && t.is('of', i) ? 1 : 0);
  const read = (month: number, day: Group | undefined, end: number): Read => {
    const year = readYear(t, afterOf(end));
    const date = { month, day: day && Number(day.digits), year: year?.digits };
    return { terms: termsOf(date, t, t.all[at]!), end: year?.end ?? end };
  };

  // The Portuguese "dez" is ten before it is December.
  const month = t.language.lexicon.numbers.has(t.key(at)) ? undefined : months.get(t.key(at));
  if (!month) {
    const day = readDay(t, afterThe(at));
    const monthAt = day ? afterOf(day.end) : at;
    const named = months.get(t.key(monthAt));
    // A German ordinal ends in a stop: "3. März".
    const isJoined = t.follows(monthAt) || (t.language.code === 'de' && t.isNumeral(at));
    if (!day || !named || !isJoined) return undefined;
    if (monthAt > day.end || day.isOrdinal) return read(named.position, day, monthAt + 1);
    const hasYear = readYear(t, monthAt + 1) !== undefined;
    // In "for two March third", the day is the one that follows.
    const hasOwnDay = !hasYear && t.follows(monthAt + 1) && readDay(t, afterThe(monthAt + 1));
    const isVerb =
      t.language.isEnglish && VERBS.test(t.text(monthAt)) && /^(i|we|you|be|not|have)$/.test(t.next(monthAt + 1));
    const isName = named.isShort && !t.isNumeral(monthAt - 1);
    return hasOwnDay || isVerb || isName ? undefined : read(named.position, day, monthAt + 1);
  }

  // Jan and Mar are names too, so a short month needs a numeral.
  if (month.isShort && !t.isNumeral(at + 1)) return undefined;
  const day = t.language.isEnglish && (t.follows(at + 1) || month.isShort) ? readDay(t, afterThe(at + 1)) : undefined;
  const hasYear = readYear(t, afterOf(at + 1)) !== undefined;
  if (day && (!hasYear || readYear(t, day.end))) return read(month.position, day, day.end);
  const token = t.all[at]!;
  const isVerb =
    t.language.isEnglish &&
    VERBS.test(token.text) &&
    !BEFORE_A_MONTH.test(t.text(at - 1)) &&
    (token.gap === 'stop' ? t.follows(at + 1) : !isCapitalised(token));
  return hasYear || !(isVerb || month.isShort) ? read(month.position, undefined, at + 1) : undefined;
}

/** The days that "03/04" or "7/4/80" may be. Only English puts the month first. */
function daysOf([a = '', b = '', year]: readonly string[], language: Language): Day[] {
  const [first, second] = [Number(a), Number(b)];
  if (a.length === 4)
    return year && year.length <= 2 ? [{ year: a, month: second, day: Number(year) }].filter(isValid) : [];
  if (year === undefined && b.length === 4) return [{ year: b, month: first }].filter(isValid);
  const years = year?.length === 2 ? [`19${year}`, `20${year}`, year] : [year];
  if (a.length > 2 || b.length > 2 || (year && !/^(\d\d|[12]\d{3})$/.test(year))) return [];
  const monthFirst = language.isEnglish && first !== second ? [{ month: first, day: second }] : [];
  const orders = [...monthFirst, { month: second, day: first }].filter(isValid);
  return years.flatMap((it) => orders.map((order) => ({ ...order, year: it })));
}

/** The dates that a fraction such as "3/14" or "03/27" may be instead. */
export function datesOfPair(written: string, language: Language): string[] {
  const [month = '', year = ''] = written.split('/');
  const expiry = year.length === 2 ? daysOf([month, `20${year}`], language) : [];
  return [...daysOf([month, year], language), ...expiry].map((day) => textsOf(day, language).join(' '));
}

/** Reads "07/04/1980", "4.7.1980" or "1980-07-04". */
export function readNumericDate(t: Tokens, at: number): Read | undefined {
  const isHyphened = (i: number): boolean => t.gap(i) === 'hyphen' && /^\d+$/.test(t.text(i));
  const hasHyphens = isHyphened(at + 1) && isHyphened(at + 2) && !isHyphened(at + 3) && !isHyphened(at);
  const parts = hasHyphens ? [0, 1, 2].map((i) => t.text(at + i)) : t.text(at).split(/[./]/);
  const hasFullYear = parts.some((part) => part.length === 4);
  if (parts.length !== 3 || !/^\d+$/.test(parts.join('')) || !(hasFullYear || t.text(at).includes('/')))
    return undefined;
  const days = daysOf(parts, t.language);
  if (days.length === 0) return undefined;
  const token = t.all[at]!;
  const plain = parts.map((part, i) => (i < 2 ? String(Number(part)) : part));
  const terms =
    days.length === 1
      ? termsOf(days[0]!, t, token)
      : plain.map((text, i): Term => ({ text, role: 'date', token: i === 0 ? token : { ...token, gap: 'space' } }));
  const asDigits = [parts, plain].map((groups) => digitString(groups.join('')));
  const named = days.map((day) => textsOf(day, t.language).join(' '));
  return { terms: orElse(terms, [], [...named, ...asDigits]), end: at + (hasHyphens ? 3 : 1) };
}

/** Whether a text holds a date such as 12/03/2027, whose day cannot be told from its month. */
export function isAmbiguousDate(terms: readonly Term[]): boolean {
  return (
    terms.length === 3 &&
    terms.every(({ text, role }) => role === 'date' && /^\d/.test(text)) &&
    terms[0]!.text !== terms[1]!.text
  );
}
