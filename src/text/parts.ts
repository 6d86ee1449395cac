import type { Language } from './language.js';
import { readSpeech } from './read.js';
import { findPhrase } from './same.js';
import type { Term } from './term.js';
import { tokenise, withoutTags } from './tokenise.js';
import { ORDINAL_MARK, Tokens } from './tokens.js';

/**
 * Whether a phrase names a part of one of the text's values: "fourteenth" in "March 14", "dozen" in "two dozen".
 * A number word beside another is no such part: "fifteen" is not in "fifteen hundred".
 */
export function isPartOfValue(phrase: string, text: string, language: Language): boolean {
  const asCardinals = (terms: Term[]): Term[] =>
    terms.map((term) => ({ ...term, text: term.text.replace(ORDINAL_MARK, '') }));
  const [wanted, terms] = readSpeech([phrase, text], language).map(asCardinals);
  if (findPhrase(wanted!, terms!).length > 0) return true;

  const { numbers, scales } = language.lexicon;
  const words = tokenise(phrase, language);
  const t = new Tokens(tokenise(withoutTags(text), language), language);
  const isNumber = (at: number): boolean =>
    t.isNumeral(at) || numbers.has(t.key(at)) || scales.has(t.key(at)) || t.is('point', at);
  const cutsNumber = (at: number): boolean => isNumber(at - 1) && isNumber(at);
  const isAt = (start: number): boolean => words.every(({ key }, i) => t.key(start + i) === key);
  return (
    words.length > 0 && t.all.some((_, start) => isAt(start) && !cutsNumber(start) && !cutsNumber(start + words.length))
  );
}
