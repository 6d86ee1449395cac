import { closest, distance } from 'fastest-levenshtein';

/** The fix for a mistyped name: the nearest known one, or all of them when none is near. */
export function suggest(typed: string, known: readonly string[]): string {
  const lowered = known.map((name) => name.toLowerCase());
  const wanted = typed.toLowerCase();
  const nearest = lowered.find((name) => wanted.length > 2 && name.startsWith(wanted)) ?? closest(wanted, lowered);
  const isNear = nearest.startsWith(wanted) || distance(wanted, nearest) <= Math.max(2, wanted.length / 3);
  return isNear ? `Did you mean "${known[lowered.indexOf(nearest)]}"?` : `Choose from ${known.join(', ')}.`;
}
