import { type FieldPath, showPath } from '../support/field-path.js';
import { isFields } from '../support/fields.js';

/** Another machine's arithmetic may differ in the last digits of an interval. */
const TOLERANCE = 1e-9;

/** Text is never shown, as it may be private. */
const isShown = (value: unknown): value is number | boolean | null =>
  value === null || typeof value === 'number' || typeof value === 'boolean';

/** One problem for each place where `found` is not `expected`, which `origin` gives: "its trials", say. */
export function differences(path: FieldPath, found: unknown, expected: unknown, origin: string): string[] {
  if (Array.isArray(found) && Array.isArray(expected)) {
    if (found.length === expected.length)
      return expected.flatMap((item, index) => differences([...path, index], found[index], item, origin));
    return [`${showPath(path)} has a length of ${found.length}, against ${expected.length} from ${origin}.`];
  }
  if (isFields(found) && isFields(expected)) {
    const keys = new Set([...Object.keys(expected), ...Object.keys(found)]);
    return [...keys].flatMap((key) => differences([...path, key], found[key], expected[key], origin));
  }
  const isClose = typeof found === 'number' && typeof expected === 'number' && Math.abs(found - expected) <= TOLERANCE;
  if (found === expected || isClose) return [];
  return isShown(found) && isShown(expected)
    ? [`${showPath(path)} is ${found}, against ${expected} from ${origin}.`]
    : [`${showPath(path)} does not agree with ${origin}.`];
}

/** The same for just the fields that `expected` has. */
export function fieldDifferences(path: FieldPath, found: object, expected: object, origin: string): string[] {
  return Object.entries(expected).flatMap(([key, value]) =>
    differences([...path, key], (found as Record<string, unknown>)[key], value, origin),
  );
}

/** The problems of the rules that are broken. Each is worded to follow the path. */
export function broken(path: FieldPath, rules: readonly (string | false | undefined | null)[]): string[] {
  return rules.flatMap((problem) => (problem ? `${showPath(path)} ${problem}.` : []));
}
