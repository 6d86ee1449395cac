import { InputError } from '../support/errors.js';
import { type Lexicon, loadLexicon } from './lexicon.js';
import { VOCABULARIES, type Vocabulary, type WordKind } from './vocabulary.js';

/** The rules by which one language's texts are read. */
export class Language {
  readonly code: string;
  readonly isEnglish: boolean;
  readonly hasDecimalComma: boolean;
  /** Missing for a language of which only the digits are read. */
  readonly vocabulary: Vocabulary | undefined;
  readonly lexicon: Lexicon;
  readonly #words = new Map<WordKind, ReadonlySet<string>>();

  constructor(readonly locale: string) {
    this.code = new Intl.Locale(locale).language;
    this.isEnglish = this.code === 'en';
    this.hasDecimalComma = !this.isEnglish && (1.5).toLocaleString([locale, 'en']).includes(',');
    this.vocabulary = VOCABULARIES[this.code];
    this.lexicon = loadLexicon(this.code, this.vocabulary);
  }

  words(kind: WordKind): ReadonlySet<string> {
    if (!this.#words.has(kind)) this.#words.set(kind, new Set(this.vocabulary?.[kind].match(/\S+/g)));
    return this.#words.get(kind)!;
  }

  is(kind: WordKind, word: string | undefined): boolean {
    return word !== undefined && this.words(kind).has(word);
  }

  /** The word that is written for its kind. */
  word(kind: WordKind): string | undefined {
    const [first] = this.words(kind);
    return first;
  }
}

const languages = new Map<string, Language>();

/** `code` is a language tag such as `de` or `en-GB`. Without one, or with `auto`, the English rules hold. */
export function languageOf(code?: string): Language {
  const locale = !code || /^(auto|english)$/i.test(code) ? 'en' : code.replaceAll('_', '-');
  try {
    Intl.getCanonicalLocales(locale);
  } catch {
    throw new InputError(`"${code}" is not a language code. Give one such as en, de or pt-BR.`);
  }
  if (!languages.has(locale)) languages.set(locale, new Language(locale));
  return languages.get(locale)!;
}
