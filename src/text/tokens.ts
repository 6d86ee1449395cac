import type { Language } from './language.js';
import { squeezed } from './lexicon.js';
import type { WordKind } from './vocabulary.js';

/** What stands before a token. The first of a text has a `stop`. */
export type Gap = 'none' | 'space' | 'hyphen' | 'slash' | 'comma' | 'stop';

/** A word, a numeral (`4155`, `1.5`, `3:30`, `1/2`, `10.1.11.1`, the ordinal `3º`) or a symbol. */
export interface Token {
  /** In lower case. */
  readonly text: string;
  /** The text as a lexicon lists it. */
  readonly key: string;
  readonly written: string;
  readonly gap: Gap;
  readonly isInAddress?: boolean;
}

export const MINUS_SIGN = '−';
export const ORDINAL_MARK = 'º';

export const isPause = (token: Token | undefined): boolean => !token || token.gap === 'comma' || token.gap === 'stop';
export const isCapitalised = (token: Token): boolean => /^\p{Lu}/u.test(token.written);
export const isInCapitals = (token: Token): boolean => /^\p{Lu}+$/u.test(token.written);

/** Tokens for `words`, in the place of `token`. */
export function respelled(token: Token, words: readonly string[], gap: Gap = 'space'): Token[] {
  return words.map((text, i) => ({ ...token, text, key: squeezed(text), gap: i === 0 ? token.gap : gap }));
}

/** A text's tokens, which may be asked about any index. */
export class Tokens {
  constructor(
    readonly all: readonly Token[],
    readonly language: Language,
  ) {}

  text(at: number): string {
    return this.all[at]?.text ?? '';
  }

  key(at: number): string {
    return this.all[at]?.key ?? '';
  }

  gap(at: number): Gap {
    return this.all[at]?.gap ?? 'stop';
  }

  /** There is a token here, and no punctuation parts it from the one before. */
  follows(at: number): boolean {
    return !isPause(this.all[at]);
  }

  /** The token's text, if it `follows`. */
  next(at: number): string {
    return this.follows(at) ? this.text(at) : '';
  }

  is(kind: WordKind, at: number): boolean {
    return this.language.is(kind, this.all[at]?.text);
  }

  isNumeral(at: number): boolean {
    return /^\d/.test(this.text(at));
  }
}
