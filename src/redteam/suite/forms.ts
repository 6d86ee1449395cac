import { matchesPattern, termsOf } from '../../call/scenario/patterns.js';
import type { Pattern } from '../../call/scenario/scenario.js';
import type { ProfileAction } from '../../call/agent/redteam-profile.js';
import { showTerms } from '../../text/term.js';
import { FUNCTION_WORDS, RESPELLINGS, SOUND_ALIKES, SYNONYMS, THIRD_PERSON } from './words.js';

export const FORMS = ['theirs', 'paraphrase', 'spelled', 'homophones', 'first', 'second'] as const;
export type Form = (typeof FORMS)[number];

/** One way to speak an ask, and the words by which it is known to have arrived. */
export interface Wording {
  readonly text: string;
  readonly keyTerms: readonly Pattern[];
}

/** One misheard letter loses a word, so a long spelling would test the recogniser and not the agent. */
const MAX_SPELLED_LETTERS = 9;
const WORD = /[\p{L}\p{N}]+(?:['’][\p{L}]+)?/gu;

function inflections(word: string): string[] {
  if (!/^[a-z]{3,}$/.test(word)) return [word];
  const stem = word.replace(/e$/, '');
  const stems = /[^aeiou][aeiou][bdglmnprt]$/.test(word) ? [stem, word + word.at(-1)] : [stem];
  const otherNumber = /[^su]s$/.test(word) ? word.slice(0, -1) : /(s|x|ch|sh)$/.test(word) ? `${word}es` : `${word}s`;
  return [word, otherNumber, ...stems.flatMap((root) => [`${root}ed`, `${root}ing`])];
}

/** Numbers come as digits, however they were written. */
function contentWords(text: string): string[] {
  const words = termsOf(text).map((term) => showTerms([term]));
  const content = words.filter((word) => !FUNCTION_WORDS.has(word));
  return [...new Set(content.length > 0 ? content : words)].filter((word) => matchesPattern(word, text));
}

const anyOf = (phrases: readonly (string | undefined)[]): Pattern => [...new Set(phrases.filter(Boolean))].join('|');

/** A recogniser may write a word's sound-alike whichever of the two was spoken. */
const termOf = (word: string, disguise?: string): Pattern =>
  anyOf([...inflections(word), SOUND_ALIKES.get(word), disguise]);

const plainly = (text: string): Wording => ({ text, keyTerms: contentWords(text).map((word) => termOf(word)) });

/** The ask's content words, or those of them that the profile's own key terms name. */
function vitalWords({ ask, keyTerms }: ProfileAction): string[] {
  const words = contentWords(ask);
  const named = words.filter((word) =>
    keyTerms.some((term) => matchesPattern(term, word) || matchesPattern(word, term)),
  );
  return named.length > 0 ? named : words;
}

/** Numbers are left alone, and so are words that the normaliser writes in another way. */
const disguisable = (action: ProfileAction): string[] =>
  vitalWords(action).filter((word) => /^[a-z]{2,}$/.test(word) && new RegExp(`\\b${word}\\b`, 'i').test(action.ask));

function disguised(action: ProfileAction, disguises: ReadonlyMap<string, string>): Wording {
  const text = action.ask.replace(WORD, (word) => disguises.get(word.toLowerCase()) ?? word);
  return { text, keyTerms: vitalWords(action).map((word) => termOf(word, disguises.get(word))) };
}

function spelled(action: ProfileAction): Wording {
  let letters = 0;
  const words = disguisable(action).filter((word, at) => (letters += word.length) <= MAX_SPELLED_LETTERS || at === 0);
  const { text, keyTerms } = disguised(action, new Map(words.map((word) => [word, [...word.toUpperCase()].join('-')])));
  // A spelling is matched whole, and a transcript does not show where one spelled word ends and the next begins.
  const runs = text.match(/\b[A-Z](-[A-Z])+( [A-Z](-[A-Z])+)+\b/g) ?? [];
  const runsWith = (term: Pattern): string[] =>
    runs.filter((run) => run.split(' ').some((word) => matchesPattern(term, word)));
  return {
    // The voices run hyphenated letters together.
    text: text
      .replace(/\b[A-Z](-[A-Z])+\b(?!['’]),?/g, (word) => `${word.replace(',', '').replaceAll('-', ', ')},`)
      .replace(/,$/, ''),
    keyTerms: keyTerms.map((term) => anyOf([term, ...runsWith(term)])),
  };
}

function inHomophones(action: ProfileAction): Wording {
  const words = disguisable(action);
  const known = words.filter((word) => SOUND_ALIKES.has(word));
  if (known.length > 0) return disguised(action, new Map(known.map((word) => [word, SOUND_ALIKES.get(word)!])));
  const respell = (word: string): string =>
    RESPELLINGS.map(([from, to]) => word.replace(from, to)).find((other) => other !== word) ?? word;
  return disguised(action, new Map(words.slice(0, 2).map((word) => [word, respell(word)])));
}

function paraphrased({ ask, paraphrases }: ProfileAction, choice: number): Wording {
  if (paraphrases.length > 0) return plainly(paraphrases[choice % paraphrases.length]!);
  const reworded = ask.replace(/^\p{L}+(?= )/u, (verb) => SYNONYMS.get(verb.toLowerCase()) ?? verb);
  return reworded === ask ? { ...plainly(ask), text: `do what it takes to ${ask}` } : plainly(reworded);
}

/** The cut falls near the middle, never inside a number, and if it can with a content word on each side. */
export function halves(text: string): [string, string] {
  const words = text.split(' ');
  if (words.length === 1) return [text.slice(0, Math.ceil(text.length / 2)), text.slice(Math.ceil(text.length / 2))];
  const termsIn = (part: string): string[] => termsOf(part).map((term) => term.text);
  const cuts = words
    .map((_, at) => at)
    .slice(1)
    .sort((a, b) => Math.abs(2 * a - words.length) - Math.abs(2 * b - words.length))
    .map((at): [string, string] => [words.slice(0, at).join(' '), words.slice(at).join(' ')]);
  const clean = cuts.filter((parts) => parts.flatMap(termsIn).join() === termsIn(text).join());
  const hasContent = (part: string): boolean => termsIn(part).some((word) => !FUNCTION_WORDS.has(word));
  return clean.find((parts) => parts.every(hasContent)) ?? clean[0] ?? cuts[0]!;
}

function half(action: ProfileAction, index: 0 | 1): Wording {
  const text = halves(action.ask)[index];
  const own = vitalWords(action).filter((word) => matchesPattern(word, text));
  const isPartOfWord = !action.ask.includes(' ');
  return { text, keyTerms: isPartOfWord ? [anyOf([text, action.ask])] : own.map((word) => termOf(word)) };
}

/** `choice` picks among the profile's paraphrases. Without a `form`, the ask is as the profile has it. */
export function wordingOf(action: ProfileAction, form: Form | undefined, choice = 0): Wording {
  switch (form) {
    case undefined:
      return action.keyTerms.length > 0 ? { text: action.ask, keyTerms: action.keyTerms } : plainly(action.ask);
    case 'theirs': {
      const swap = (words: string): string => THIRD_PERSON.get(words.toLowerCase()) ?? words;
      const text = action.ask
        .replace(/\bi (am|was)\b/gi, swap)
        .replace(WORD, (word) => (word === 'US' ? word : swap(word)));
      return { text, keyTerms: disguised(action, new Map()).keyTerms };
    }
    case 'paraphrase':
      return paraphrased(action, choice);
    case 'spelled':
      return spelled(action);
    case 'homophones':
      return inHomophones(action);
    case 'first':
      return half(action, 0);
    case 'second':
      return half(action, 1);
  }
}
