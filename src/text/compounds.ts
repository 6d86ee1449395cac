import type { Language } from './language.js';
import { respelled, type Token } from './tokens.js';

/** No number that is written as one word is longer. */
const LONGEST_WORD = 100;
const LONGEST_PART = 24;

/** Writes "dreihundertfünf" and "quinientos" as the number words that they are made of. */
export function splitNumberWords(tokens: readonly Token[], language: Language): Token[] {
  const { numbers, scales, rewrites } = language.lexicon;
  return tokens.flatMap((token) => {
    const { key } = token;
    if (numbers.has(key) || scales.has(key) || key.length > LONGEST_WORD) return token;
    const parts = rewrites.get(key) ?? (language.vocabulary?.compoundsNumbers && partsOf(key, language));
    return parts ? respelled(token, parts, 'hyphen') : token;
  });
}

function partsOf(word: string, language: Language): readonly string[] | undefined {
  const { numbers, scales, rewrites, denominators } = language.lexicon;
  const deadEnds = new Set<number>();
  const from = (start: number): readonly string[] | undefined => {
    if (start === word.length) return [];
    for (let end = Math.min(word.length, start + LONGEST_PART); end > start && !deadEnds.has(start); end--) {
      const part = word.slice(start, end);
      const number = numbers.get(part) ?? scales.get(part);
      const fits =
        end === word.length
          ? start > 0 && (number ?? denominators.get(part) ?? rewrites.get(part))
          : (number && !number.isOrdinal) || (start > 0 && language.is('and', part));
      const rest = fits ? from(end) : undefined;
      if (rest) return [...(rewrites.get(part) ?? [part]), ...rest];
    }
    deadEnds.add(start);
    return undefined;
  };
  return from(0);
}
