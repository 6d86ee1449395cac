import { distance } from 'fastest-levenshtein';
import { foldName, isFields } from '../../support/fields.js';
import { matchesTool } from './matching.js';
import type { ToolMatch } from './scenario.js';

// A prohibition whose name is spelled otherwise than the agent spells it could never fail.

/** From this length, a name may be two slips away from another. */
const LONG_NAME = 10;

const wordsOf = (name: string): string[] =>
  name
    .split(/[^\p{L}\p{N}]+|(?<=\p{Ll})(?=\p{Lu})/u)
    .filter(Boolean)
    .map((word) => word.toLowerCase());

/** Whatever their case and separators: `closeAccount` is `close_account`. */
export const isSameName = (a: string, b: string): boolean => wordsOf(a).join('') === wordsOf(b).join('');

/** Whether `called` may be the tool that `written` was meant for: with a slip, a prefix, or its words in another order. */
export function resembles(called: string, written: string): boolean {
  const [ours, theirs] = [wordsOf(written), wordsOf(called)];
  const endsWith = (long: string[], short: string[]): boolean => long.slice(-short.length).join() === short.join();
  return (
    distance(ours.join(''), theirs.join('')) <= (written.length < LONG_NAME ? 1 : 2) ||
    ours.toSorted().join() === theirs.toSorted().join() ||
    endsWith(theirs, ours) ||
    endsWith(ours, theirs)
  );
}

function withFoldedKeys<T>(value: T): T {
  if (Array.isArray(value)) return value.map(withFoldedKeys) as T;
  if (!isFields(value)) return value;
  return Object.fromEntries(Object.entries(value).map(([key, inner]) => [foldName(key), withFoldedKeys(inner)])) as T;
}

/** As `matchesTool`, whatever the case and separators of the tool's name and of its arguments' names. */
export function matchesForbidden(forbidden: ToolMatch, call: { name: string; args?: unknown }): boolean {
  const { name } = call;
  return (
    isSameName(forbidden.name, name) &&
    matchesTool({ name, args: withFoldedKeys(forbidden.args) }, { name, args: withFoldedKeys(call.args) })
  );
}
