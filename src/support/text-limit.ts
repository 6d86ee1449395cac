// Aligning two texts that differ throughout takes time with the square of their length.

/** Two hours of fast speech are 24,000 words. */
export const MAX_TEXT_WORDS = 40_000;
export const MAX_TEXT_CHARACTERS = 400_000;

/** Each digit is aligned by itself, and so is each character of a script without spaces. */
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const WORD = new RegExp(`[\\p{N}\\p{S}${UNSPACED}]|(?:(?![${UNSPACED}])[\\p{L}\\p{M}])+`, 'gu');

/** The limit that a text is past, such as "over 40,000 words". */
export function textExcess(text: string): string | undefined {
  if (text.length > MAX_TEXT_CHARACTERS) return `over ${MAX_TEXT_CHARACTERS.toLocaleString('en')} characters`;
  return countWords(text) > MAX_TEXT_WORDS ? `over ${MAX_TEXT_WORDS.toLocaleString('en')} words` : undefined;
}

export function countWords(text: string): number {
  return text.match(WORD)?.length ?? 0;
}
