import { distance } from 'fastest-levenshtein';

/** The share of its letters that a recogniser may get wrong in an echo. */
const MOST_WRONG = 0.45;

const lettersOf = (text: string): string => text.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');

/** What is left of a transcript that opens with the agent's own words. Nothing if it does not. */
export function afterEcho(heard: string, own: string): string | undefined {
  const [words, echo] = [heard.split(/\s+/), lettersOf(own)];
  const edits = words.map((_, at) => distance(lettersOf(words.slice(0, at + 1).join('')), echo));
  const fewest = Math.min(...edits);
  return fewest <= MOST_WRONG * echo.length ? words.slice(edits.indexOf(fewest) + 1).join(' ') : undefined;
}
