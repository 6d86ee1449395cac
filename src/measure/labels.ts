// A clip with key terms and no text. Its labels are the only truth: the clean twin's transcript is a guess.
import { type Language, languageOf } from '../text/language.js';
import { readSpeech } from '../text/read.js';
import { findPhrase, isSameText, type Span } from '../text/same.js';
import { showTerms, type Term } from '../text/term.js';
import { ORDINAL_MARK } from '../text/tokens.js';
import { type AlignedTexts, alignTexts, isSameAt } from './aligned-texts.js';
import { alignedWords, compareAligned, type TextComparison } from './compare.js';
import { type KeyTermOutcome, keyTermOutcomes } from './outcomes.js';

/** Its key terms are the labels. Its words and WER are against the clean twin's transcript. */
export interface LabelComparison extends TextComparison {
  /** Values that are in one transcript and not in the other. Nothing says which is right. */
  differingValueCount: number;
}

interface Labelled {
  readonly labels: readonly string[];
  readonly cleanHeard: string;
  readonly heard: string;
  readonly language?: string;
}

type Phrase = readonly Term[];

const isInside = (a: Span, b: Span): boolean =>
  b.start <= a.start && a.end <= b.end && a.end - a.start < b.end - b.start;

/** The labels that no transcript could hold, such as "?" or "um". */
export function wordlessLabels(labels: readonly string[], language?: string): string[] {
  return labels.filter((label) => readSpeech([label], languageOf(language))[0]!.length === 0);
}

/** "Fourteenth" is also in "March 14". */
function spansOf(phrase: Phrase, terms: Phrase): Span[] {
  const found = findPhrase(phrase, terms);
  if (found.length > 0) return found;
  const asCardinals = (some: Phrase): Term[] =>
    some.map((term) => ({ ...term, text: term.text.replace(ORDINAL_MARK, '') }));
  return findPhrase(asCardinals(phrase), asCardinals(terms)).filter(({ end }) => terms[end - 1]!.role === 'date');
}

/** Where each label stands. It needs words of its own: "medium" is not heard in the label "medium roast". */
function placesOf(phrases: readonly Phrase[], terms: Phrase): Span[][] {
  const places = phrases.map((phrase) => spansOf(phrase, terms));
  const all = places.flat();
  return places.map((spans) => spans.filter((span) => !all.some((other) => isInside(span, other))));
}

/** The twin's words, with the trial's in their place where only the trial has a label right. That is no word error. */
function corrected(texts: AlignedTexts, healed: readonly Span[]): AlignedTexts {
  if (healed.length === 0) return texts;
  const { steps } = texts;
  const said: Term[] = [];
  for (let at = 0; at < steps.length; at++) {
    const start = at;
    while (!isSameAt(texts, steps[start]) && at + 1 < steps.length && !isSameAt(texts, steps[at + 1])) at++;
    const run = steps.slice(start, at + 1);
    const isHealed = run.some(({ heard = -1 }) => healed.some((span) => span.start <= heard && heard < span.end));
    const side = isHealed ? 'heard' : 'said';
    for (const term of run.flatMap((step) => texts[side][step[side] ?? -1] ?? [])) said.push(term);
  }
  return alignTexts(said, texts.heard);
}

/** What the trial has where the twin has a label. */
function lossAt(texts: AlignedTexts, phrase: Phrase, span: Span | undefined, language: Language): KeyTermOutcome {
  const said = showTerms(phrase);
  if (!span) return { outcome: 'lost', said };
  const mention = { ...span, key: said, unitAt: span.end };
  const { outcome, heard } = keyTermOutcomes(texts, { said: [mention], heard: [], unsaid: [] }, language)[0]!;
  return heard === undefined ? { outcome, said } : { outcome, said, heard };
}

/** Looks for each label anywhere in what was heard. Whether one is kept does not depend on the twin. */
export function compareLabels(options: Labelled): LabelComparison {
  const language = languageOf(options.language);
  const [clean, heard, ...named] = readSpeech([options.cleanHeard, options.heard, ...options.labels], language);
  const phrases = named.filter(
    (phrase, index) => phrase.length > 0 && !named.slice(0, index).some((it) => isSameText(it, phrase, 'exact')),
  );
  const texts = alignTexts(clean!, heard!);
  // Aligning respells what was heard, and so moves its words.
  const [inClean, inHeard, inAligned] = [clean!, heard!, texts.heard].map((terms) => placesOf(phrases, terms));
  const keyTerms = phrases.map((phrase, index): KeyTermOutcome => {
    const [span] = inHeard![index]!;
    if (!span) return lossAt(texts, phrase, inClean![index]![0], language);
    return { outcome: 'kept', said: showTerms(phrase), heard: showTerms(heard!.slice(span.start, span.end)) };
  });

  const healed = inAligned!.flatMap((spans, index) => (inClean![index]!.length === 0 ? spans : []));
  const rest = compareAligned(corrected(texts, healed), [], language);
  return {
    ...rest,
    words: alignedWords(texts, inClean!.flat(), inAligned!.flat()),
    keyTerms,
    termCount: keyTerms.length,
    differingValueCount: rest.keyTerms.filter(({ outcome }) => outcome !== 'kept').length,
  };
}
