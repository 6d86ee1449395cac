import type { Language } from '../text/language.js';
import { readSpeech } from '../text/read.js';
import { findPhrase, type Span } from '../text/same.js';
import type { Term } from '../text/term.js';
import { valuesIn } from '../text/values.js';
import type { AlignedTexts } from './aligned-texts.js';

/** Where a key term stands in a text. Mentions of the same key term share `key`, whatever their units. */
export interface Mention extends Span {
  readonly key: string;
  /** Where a number's unit begins, or the words that it counts. Otherwise it is `end`. */
  readonly unitAt: number;
}

export interface Mentions {
  readonly said: Mention[];
  readonly heard: Mention[];
  /** Named terms that the said text does not hold, with where they were heard, if they were. */
  readonly unsaid: { readonly phrase: readonly Term[]; readonly heard: Span | undefined }[];
}

const keyOf = (terms: readonly Term[]): string => terms.map((term) => term.text).join(' ');

/** Every value of the two texts, and every mention of a named term. */
export function mentionsIn(texts: AlignedTexts, keyTerms: readonly string[], language: Language): Mentions {
  const named: Mentions = { said: [], heard: [], unsaid: [] };
  const phrases = keyTerms.flatMap((keyTerm) => readSpeech([keyTerm], language)).filter((phrase) => phrase.length > 0);
  for (const [key, phrase] of new Map(phrases.map((terms) => [keyOf(terms), terms]))) {
    const [said, heard] = [findPhrase(phrase, texts.said), findPhrase(phrase, texts.heard)];
    if (said.length === 0) named.unsaid.push({ phrase, heard: heard[0] });
    // Where the text has both "Smith" and "S M I T H", the term means the one that is written like it.
    const isAlike = (terms: readonly Term[], { start, end }: Span): boolean => keyOf(terms.slice(start, end)) === key;
    const needsAlike = said.some((span) => isAlike(texts.said, span));
    for (const [side, spans] of [
      ['said', said],
      ['heard', heard],
    ] as const) {
      for (const span of said.length > 0 ? spans : []) {
        if (!needsAlike || isAlike(texts[side], span)) named[side].push({ ...span, key, unitAt: span.end });
      }
    }
  }
  return { ...named, said: withValues(named.said, texts.said), heard: withValues(named.heard, texts.heard) };
}

/** Adds the text's values to the named mentions. What both hold is counted once. */
function withValues(named: readonly Mention[], terms: readonly Term[]): Mention[] {
  const namedAt = new Map<number, Mention[]>();
  for (const mention of named) {
    for (let at = mention.start; at < mention.end; at++) namedAt.set(at, [...(namedAt.get(at) ?? []), mention]);
  }
  const mentions = new Set(named);
  for (const { start, unitAt, end } of valuesIn(terms)) {
    const around = namedAt.get(start) ?? [];
    const same = around.find((it) => it.start === start && it.end === unitAt);
    if (around.some((it) => it !== same && it.end >= end)) continue;
    if (same) mentions.delete(same);
    mentions.add({ key: keyOf(terms.slice(start, unitAt)), start, unitAt, end });
  }
  return [...mentions].sort((a, b) => a.start - b.start);
}
