import { type Language, languageOf } from '../text/language.js';
import { isPartOfValue } from '../text/parts.js';
import { readSpeech } from '../text/read.js';
import { findPhrase, type Span } from '../text/same.js';
import { isNumeric, showTerm, type Term } from '../text/term.js';
import { countEdits } from './align.js';
import { type AlignedTexts, alignTexts, termsAt } from './aligned-texts.js';
import { mentionsIn } from './key-terms.js';
import { type KeyTermOutcome, keyTermOutcomes } from './outcomes.js';

/** A normalised word, or a whole number, as it was said and as it was heard. */
export interface AlignedWord {
  kind: 'same' | 'changed' | 'lost' | 'added';
  said?: string;
  heard?: string;
  isKeyTerm: boolean;
}

export interface TextComparison {
  /** `errorCount` over `wordCount`, which can pass 1. Against an empty text it is 1 if anything was heard. */
  wer: number;
  /** The words said. Each digit of a number counts as one. */
  wordCount: number;
  errorCount: number;
  words: AlignedWord[];
  keyTerms: KeyTermOutcome[];
  /** So many of `keyTerms` come first, in the same places whatever was heard. The rest are opposites and additions. */
  termCount: number;
}

export interface CompareOptions {
  said: string;
  heard: string;
  /** Words or phrases that must arrive, besides every value, negation and "yes". */
  keyTerms?: readonly string[];
  /** A language tag. English by default. */
  language?: string;
}

/** Compares what was heard with what was said, by their meaning and not their spelling. */
export function compareTexts(options: CompareOptions): TextComparison {
  const language = languageOf(options.language);
  const [said, heard] = readSpeech([options.said, options.heard], language);
  // A part of a value is checked with the whole of it.
  const named = (options.keyTerms ?? []).filter(
    (term) =>
      findPhrase(readSpeech([term], language)[0]!, said!).length > 0 || !isPartOfValue(term, options.said, language),
  );
  return compareAligned(alignTexts(said!, heard!), named, language);
}

export function compareAligned(texts: AlignedTexts, named: readonly string[], language: Language): TextComparison {
  const mentions = mentionsIn(texts, named, language);
  const saidWords = texts.said.flatMap(countedWords);
  const words = alignedWords(texts, mentions.said, [
    ...mentions.heard,
    ...mentions.unsaid.flatMap(({ heard }) => heard ?? []),
  ]);
  // The same digits can make other numbers, as in March 1, 12 and March 11, 2.
  const leastErrors = words.some(({ kind }) => kind !== 'same') ? 1 : 0;
  const errorCount = Math.max(leastErrors, countEdits(saidWords, texts.heard.flatMap(countedWords)));
  return {
    wer: saidWords.length > 0 ? errorCount / saidWords.length : Math.min(1, errorCount),
    wordCount: saidWords.length,
    errorCount,
    words,
    keyTerms: keyTermOutcomes(texts, mentions, language),
    termCount: mentions.said.length + mentions.unsaid.length,
  };
}

/** The named terms that the text does not hold, as they were typed. */
export function keyTermsMissingFrom(said: string, keyTerms: readonly string[], language?: string): string[] {
  const rules = languageOf(language);
  return keyTerms.filter((keyTerm) => {
    const [phrase, terms] = readSpeech([keyTerm, said], rules);
    return findPhrase(phrase!, terms!).length === 0 && !isPartOfValue(keyTerm, said, rules);
  });
}

/** One wrong digit in ten is one error in ten. The zeros that end a round number are one word, like "million". */
function countedWords(term: Term): string[] {
  return isNumeric(term) ? term.text.match(/0{3,15}$|[-\d.]/g)! : [term.text];
}

/** The spans are those of the key terms on each side. */
export function alignedWords(texts: AlignedTexts, inSaid: Span[], inHeard: Span[]): AlignedWord[] {
  const covered = (found: Span[]): Set<number | undefined> =>
    new Set(found.flatMap(({ start, end }) => Array.from({ length: end - start }, (_, i) => start + i)));
  const [saidKeys, heardKeys] = [covered(inSaid), covered(inHeard)];
  return texts.steps.map((step) => {
    const [said, heard] = termsAt(texts, step);
    return {
      kind: !said ? 'added' : !heard ? 'lost' : said.text === heard.text ? 'same' : 'changed',
      ...(said && { said: showTerm(said) }),
      ...(heard && { heard: showTerm(heard) }),
      isKeyTerm: saidKeys.has(step.said) || heardKeys.has(step.heard),
    };
  });
}
