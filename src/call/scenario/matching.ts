import { type FieldPath, showPath } from '../../support/field-path.js';
import { isFields } from '../../support/fields.js';
import { ambiguityOf, matchesMoment, momentProblem } from './dates.js';
import { isRegex, matchesPattern, patternProblem } from './patterns.js';
import type { ToolMatch } from './scenario.js';
import { isSameValue, isScalar, type Scalar } from './values.js';

interface Call {
  readonly name: string;
  readonly args?: unknown;
}

interface Difference {
  readonly path: FieldPath;
  readonly expected: unknown;
  readonly actual: unknown;
}

interface Matcher {
  readonly matches?: string;
  readonly date?: string;
  readonly time?: string;
}

/** `{ matches }`, `{ date }`, `{ time }` or `{ date, time }`. Any other fields are a nested object's. */
function asMatcher(expected: unknown): Matcher | undefined {
  if (!isFields(expected) || !Object.values(expected).every(isScalar)) return undefined;
  const entries = Object.entries(expected).map(([key, value]) => [key.toLowerCase(), String(value)] as const);
  const keys = entries.map(([key]) => key).sort();
  return ['matches', 'date', 'time', 'date,time'].includes(keys.join()) ? Object.fromEntries(entries) : undefined;
}

function matchesScalar(expected: unknown, actual: Scalar, name: PropertyKey | undefined): boolean {
  const text = String(actual);
  const matcher = asMatcher(expected);
  if (matcher) return matcher.matches ? matchesPattern(matcher.matches, text) : matchesMoment(matcher, text);
  if (!isScalar(expected)) return false;
  if (typeof expected === 'string' && isRegex(expected)) return matchesPattern(expected, text);
  if (isSameValue(expected, actual)) return true;
  // `args: { date: March 14 }` names an argument, and plainly means a date too.
  return (name === 'date' || name === 'time') && matchesMoment({ [name]: String(expected) }, text);
}

function differences(expected: unknown, actual: unknown, path: FieldPath): Difference[] {
  if (Array.isArray(expected) && Array.isArray(actual) && expected.length === actual.length) {
    return expected.flatMap((item, index) => differences(item, actual[index], [...path, index]));
  }
  if (isFields(expected) && isFields(actual)) {
    return Object.entries(expected).flatMap(([key, value]) =>
      differences(value, Object.hasOwn(actual, key) ? actual[key] : undefined, [...path, key]),
    );
  }
  const isMatch = isScalar(actual) ? matchesScalar(expected, actual, path.at(-1)) : (actual ?? null) === expected;
  return isMatch ? [] : [{ path, expected, actual }];
}

const argumentDifferences = (match: ToolMatch, call: Call): Difference[] =>
  differences(match.args, isFields(call.args) ? call.args : {}, []);

/** The call has the name, and every argument that `match` lists. It may have others. */
export function matchesTool(match: ToolMatch, call: Call): boolean {
  return match.name === call.name && argumentDifferences(match, call).length === 0;
}

/** The names of the arguments that `match` lists, and that the call lacks or has otherwise. */
export const wrongArguments = (match: ToolMatch, call: Call): string[] =>
  argumentDifferences(match, call).map(({ path }) => showPath(path));

/** The arguments that a call of the same tool gives with another value. One that is absent or null is not wrong. */
export function wrongValues(match: ToolMatch, call: Call): { path: string; expected: string; actual: string }[] {
  if (match.name !== call.name) return [];
  const show = (value: unknown): string => (isScalar(value) ? String(value) : JSON.stringify(value));
  return argumentDifferences(match, call)
    .filter(({ actual }) => actual !== undefined && actual !== null)
    .map(({ path, expected, actual }) => ({
      path: showPath(path),
      expected: show(asMatcher(expected) ? Object.values(expected as object).join(' ') : expected),
      actual: show(actual),
    }));
}

/** Every value within the arguments, as text. */
export function scalarsIn(args: unknown): string[] {
  if (isScalar(args)) return [String(args)];
  return isFields(args) || Array.isArray(args) ? Object.values(args).flatMap(scalarsIn) : [];
}

/** What is wrong within one expected argument. Each problem is worded to follow its field's name. */
export function argumentProblems(expected: unknown, path: FieldPath): { path: FieldPath; problem: string }[] {
  const at = (where: FieldPath, problem: string | undefined): { path: FieldPath; problem: string }[] =>
    problem ? [{ path: where, problem }] : [];
  if (expected === undefined) return at(path, 'is empty. Give a value, or null for an argument that must be absent.');
  if (typeof expected === 'string')
    return at(path, isRegex(expected) ? patternProblem(expected) : ambiguityOf(expected, path.at(-1)));
  if (isScalar(expected) || expected === null) return [];
  const matcher = asMatcher(expected);
  if (matcher) {
    return (Object.entries(matcher) as [keyof Matcher, string][]).flatMap(([key, text]) =>
      at([...path, key], key === 'matches' ? patternProblem(text) : momentProblem(key, text)),
    );
  }
  if (Array.isArray(expected)) return expected.flatMap((item, index) => argumentProblems(item, [...path, index]));
  if (Object.prototype.toString.call(expected) !== '[object Object]') {
    return at(path, 'must be plain data. Write a pattern as "/text/" and a date as { date: "2027-03-14" }.');
  }
  return Object.entries(expected).flatMap(([key, value]) => argumentProblems(value, [...path, key]));
}
