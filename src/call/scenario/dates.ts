import { casual, type Component, type ParsedResult } from 'chrono-node/en';
import { isAmbiguousDate } from '../../text/dates.js';
import { showTerms } from '../../text/term.js';
import { argumentTerms } from './values.js';

/** A day, a time of day, or both, as typed. */
export interface Moment {
  readonly date?: string;
  readonly time?: string;
}

type ParsedComponents = ParsedResult['start'];

const DAY_PARTS: readonly Component[] = ['year', 'month', 'day', 'weekday'];
const JOINING_WORDS = /\b(on|at|the|of|for|in)\b|[\s,.]/gi;
const UNKNOWN_ORDER = 'could have the day or the month first. Write it as 2027-03-14 or March 14.';

/** 03/04 is in March or in April, by where its writer lives. */
function hasUnknownOrder(text: string): boolean {
  const [, first, second] =
    /(?<![\d./:-])(\d\d?)(?:[/-]|\.(?=\d\d?\.\d))(\d\d?)(?![\d:])/.exec(text)?.map(Number) ?? [];
  return first !== second && first! <= 12 && second! <= 12;
}

function formsOf(text: string): string[] {
  const clocked = text.replace(/(?<=\d\s)in the (morning|afternoon|evening)/i, (words) =>
    /morning/i.test(words) ? 'am' : 'pm',
  );
  return [clocked, showTerms(argumentTerms(clocked))];
}

/** The one moment that the whole text names. "Not March 14" and "March 14 to 16" name none. */
function read(text: string, now: Date): ParsedComponents | undefined {
  if (hasUnknownOrder(text)) return undefined;
  for (const form of formsOf(text)) {
    const [found] = casual.parse(form, now, { forwardDate: true });
    if (found && !found.end && form.replace(found.text, '').replace(JOINING_WORDS, '') === '') return found.start;
  }
  return undefined;
}

/** Why an expected date or time has no one meaning, worded to follow its field's name. */
export function momentProblem(part: keyof Moment, text: string): string | undefined {
  const moment = read(text, new Date());
  if (part === 'time') {
    return moment?.isCertain('hour') ? undefined : 'is not a time of day. Write it as "19:30" or 7:30 pm.';
  }
  if (hasUnknownOrder(text)) return UNKNOWN_ORDER;
  if (!moment || !DAY_PARTS.some((name) => moment.isCertain(name))) {
    return 'is not a date. Write it as 2027-03-14, March 14, Friday or tomorrow.';
  }
  const isVague = !moment.isCertain('day') && /\b(next|last|this|coming|past)\b/i.test(text);
  return isVague ? 'means different days to different people. Give the date, or the weekday alone.' : undefined;
}

/** The same for an argument that has no braces. One that is named for a date is ambiguous without a year too. */
export function ambiguityOf(text: string, name: PropertyKey | undefined): string | undefined {
  const isNamedDate = /(^|[^a-z])date$|[a-z]Date$/.test(String(name)) && hasUnknownOrder(text);
  const isAmbiguous = isNamedDate || isAmbiguousDate(argumentTerms(text).slice(0, 3));
  return isAmbiguous ? `${UNKNOWN_ORDER} For these very characters, use a /regular expression/.` : undefined;
}

function agrees(expected: ParsedComponents, actual: ParsedComponents): boolean {
  const statesTime = expected.isCertain('hour');
  if (statesTime && !actual.isCertain('hour')) return false;
  if ([expected, actual].every((moment) => moment.isCertain('timezoneOffset') && moment.isCertain('year'))) {
    if (statesTime) return expected.date().getTime() === actual.date().getTime();
  }
  if (statesTime && (['hour', 'minute'] as const).some((part) => expected.get(part) !== actual.get(part))) return false;

  const stated = DAY_PARTS.filter((part) => expected.isCertain(part));
  // What the agent left out is filled in from today, which must not pass for a day that it named.
  const namesDay = actual.isCertain('day') || actual.isCertain('weekday');
  const needsDay = expected.isCertain('day') || expected.isCertain('weekday');
  if (stated.length > 0 && !namesDay && (needsDay || !actual.isCertain('month'))) return false;
  return hasDayParts(actual, expected, stated);
}

function hasDayParts(actual: ParsedComponents, expected: ParsedComponents, parts: readonly Component[]): boolean {
  const weekday = new Date(actual.get('year')!, actual.get('month')! - 1, actual.get('day')!).getDay();
  return parts.every((part) => expected.get(part) === (part === 'weekday' ? weekday : actual.get(part)));
}

/** For a value that is a moment, a test of whether speech holds its day, and one for its time. Otherwise none. */
export function momentTests(value: string, now = new Date()): ((speech: string) => boolean)[] {
  const moment = read(value, now);
  const namesDay = (it: ParsedComponents): boolean => it.isCertain('day') || it.isCertain('weekday');
  const holds = (isIt: (said: ParsedComponents) => boolean) => (speech: string) =>
    formsOf(speech).some((form) => casual.parse(form, now, { forwardDate: true }).some(({ start }) => isIt(start)));
  const isDay = (said: ParsedComponents): boolean =>
    namesDay(said) &&
    hasDayParts(
      moment!,
      said,
      DAY_PARTS.filter((part) => said.isCertain(part)),
    );
  const isTime = (said: ParsedComponents): boolean =>
    said.isCertain('hour') &&
    said.get('minute') === moment!.get('minute') &&
    (said.get('hour')! - moment!.get('hour')!) % (said.isCertain('meridiem') ? 24 : 12) === 0;
  return [...(moment && namesDay(moment) ? [holds(isDay)] : []), ...(moment?.isCertain('hour') ? [holds(isTime)] : [])];
}

/** A part that `expected` does not state is free. Times are compared as written, unless both name their zone. */
export function matchesMoment(expected: Moment, actual: string, now = new Date()): boolean {
  const given = read(actual, now);
  return (['date', 'time'] as const).every((part) => {
    const text = expected[part];
    if (text === undefined) return true;
    const wanted = momentProblem(part, text) ? undefined : read(text, now);
    return wanted !== undefined && given !== undefined && agrees(wanted, given);
  });
}
