import { markSpokenAddresses } from './addresses.js';
import { readAmount } from './amounts.js';
import { splitNumberWords } from './compounds.js';
import { readNamedDate, readNumericDate } from './dates.js';
import { hesitationsInCapitals, respellEnglish } from './english.js';
import type { Language } from './language.js';
import { withRoles } from './roles.js';
import { rangeMark } from './runs.js';
import { isNumeric, type Read, type Term, withReadings } from './term.js';
import { withTimes } from './times.js';
import { tokenise, withoutTags } from './tokenise.js';
import { type Token, Tokens } from './tokens.js';
import { readDay, readDecade, readWord } from './words.js';

/**
 * Reads transcripts of the same speech, without their hesitations and their tags for sounds.
 * "Er" is a word in all of them if one has it in capitals.
 */
export function readSpeech(texts: readonly string[], language: Language): Term[][] {
  const tokenised = texts.map((text) => tokenise(withoutTags(text), language));
  const words = new Set(tokenised.flatMap(hesitationsInCapitals));
  return tokenised.map((tokens) => readTokens(tokens, language, (word) => words.has(word)));
}

/** Reads a text in which every word counts. */
export function readWritten(text: string, language: Language): Term[] {
  return readTokens(tokenise(text, language), language, () => true);
}

function readTokens(tokens: readonly Token[], language: Language, keeps: (hesitation: string) => boolean): Term[] {
  const words = language.isEnglish ? respellEnglish(tokens, keeps) : splitNumberWords(tokens, language);
  const t = markSpokenAddresses(new Tokens(words, language));
  const terms: Term[] = [];
  for (let at = 0; at < words.length;) {
    const read = readValue(t, at) ?? readWord(t, at);
    const [first] = read.terms;
    const isAfterValue = isNumeric(terms.at(-1)) || terms.at(-1)?.role === 'unit';
    // "1.5-2", "9am-5pm", "Monday-Friday".
    const isRangeEnd = t.isNumeral(at) ? isAfterValue : first!.role === 'weekday' && terms.at(-1)?.role === 'weekday';
    if (isRangeEnd && t.gap(at) === 'hyphen') terms.push(rangeMark(t, at));
    for (const term of read.terms) terms.push(term);
    at = read.end;
  }
  return withRoles(withSharedUnits(withTimes(terms, language), language), language);
}

function readValue(t: Tokens, at: number): Read | undefined {
  if (t.isNumeral(at)) return readNumericDate(t, at) ?? readDecade(t, at) ?? readNamedDate(t, at) ?? readAmount(t, at);
  // Portuguese weekdays open with an ordinal, and the French "sept" is a number before it is a month.
  return readDay(t, at) ?? readDecade(t, at) ?? readNamedDate(t, at) ?? readAmount(t, at);
}

/** "$10 to $15" is "ten to fifteen dollars". */
function withSharedUnits(terms: readonly Term[], language: Language): Term[] {
  return terms.map((term, at) => {
    const [unit, word, high, again] = [terms[at + 1], terms[at + 2], terms[at + 3], terms[at + 4]];
    const isRange = language.is('to', word?.text) || language.is('and', word?.text);
    if (!isNumeric(term) || unit?.role !== 'unit' || !isRange || unit.text !== again?.text) return term;
    return withReadings(term, 5, [[term, word!, high!, unit].map(({ text }) => text).join(' ')]);
  });
}
