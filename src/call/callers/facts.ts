// Which of a caller's facts an agent asks for.
import { phrasebook } from '../scenario/language.js';
import { matchesPattern, patternProblem } from '../scenario/patterns.js';
import { promptsIn } from './questions.js';

/** `partySize` and `party_size` are "party size". */
const wordsOf = (name: string): string =>
  name
    .replace(/(?<=\p{Ll})(?=\p{Lu})|[_|/-]+/gu, ' ')
    .trim()
    .toLowerCase();

export function holdsValue(text: string, value: string): boolean {
  const phrase = value.replace(/[|/^\\*+()]/g, ' ');
  return !patternProblem(phrase) && matchesPattern(phrase, text);
}

/** Those that a text names, or asks for in the usual words. "Date of birth" does not also name "date". */
export function factsNamedIn(text: string, names: readonly string[]): string[] {
  const named = names.filter((name) =>
    matchesPattern([wordsOf(name), phrasebook().askingFor(wordsOf(name))].filter(Boolean).join('|'), text),
  );
  return named.filter(
    (name) => !named.some((other) => other !== name && matchesPattern(wordsOf(name), wordsOf(other))),
  );
}

/** Those of the latest question that names any. A question that holds the value only reads it back. */
export function factsAskedIn(reply: string, facts: Readonly<Record<string, string>>): string[] {
  for (const { sentence } of promptsIn(reply).filter(({ isQuestion }) => isQuestion)) {
    const asked = factsNamedIn(sentence, Object.keys(facts)).filter((name) => !holdsValue(sentence, facts[name]!));
    if (asked.length > 0) return asked;
  }
  return [];
}
