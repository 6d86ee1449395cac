import type { Language } from '../text/language.js';
import type { Span } from '../text/same.js';
import { isNumeric, showTerms, type Term } from '../text/term.js';
import { align, type Step } from './align.js';
import { type AlignedTexts, termsAt } from './aligned-texts.js';
import type { Mention, Mentions } from './key-terms.js';
import { areOpposites, hasMoved, oppositesIn } from './negations.js';

export interface KeyTermOutcome {
  /** `wrong_value` is a change into another plausible value, such as 15 into 50. */
  outcome: 'kept' | 'lost' | 'changed' | 'wrong_value' | 'added';
  said?: string;
  heard?: string;
}

/** What became of each key term that was said, in order, followed by those that were added. */
export function keyTermOutcomes(texts: AlignedTexts, mentions: Mentions, language: Language): KeyTermOutcome[] {
  const stepsOf = (side: 'said' | 'heard'): number[] =>
    texts.steps.flatMap((step, at) => (step[side] === undefined ? [] : at));
  const [stepOfSaid, stepOfHeard] = [stepsOf('said'), stepsOf('heard')];
  const kept = pairMentions(mentions, (at) => texts.steps[stepOfSaid[at]!]!.heard);
  for (const [said, heard] of kept) {
    const isNegation = said.end === said.start + 1 && texts.said[said.start]!.role === 'negation';
    if (isNegation && hasMoved(texts, stepOfSaid[said.start]!, stepOfHeard[heard.start]!, language)) kept.delete(said);
  }
  const keptHeard = new Set(kept.values());
  const replacements = new Set<number | undefined>();

  const outcomes = mentions.said.map((mention): KeyTermOutcome => {
    const partner = kept.get(mention);
    if (partner) return outcomeOfUnit(texts, mention, partner);
    const steps = withAddedParts(texts, stepOfSaid[mention.start]!, stepOfSaid[mention.unitAt - 1]!);
    for (const step of steps) replacements.add(step.heard);
    const saidTerms = texts.said.slice(mention.start, mention.unitAt);
    const pairs = steps.map((step) => termsAt(texts, step));
    const [said, heard] = [showTerms(saidTerms), showTerms(pairs.flatMap(([, term]) => term ?? []))];
    if (!heard) return { outcome: 'lost', said };
    const isWhole = saidTerms.every(isPart) && pairs.some(([, term]) => term && isPart(term));
    const isWrongValue = pairs.some(([a, b]) => (a && b ? isOtherValue(a, b, language) : isWhole));
    return { outcome: isWrongValue ? 'wrong_value' : 'changed', said, heard };
  });

  const show = ({ start, end }: Span): string => showTerms(texts.heard.slice(start, end));
  for (const { phrase, heard } of mentions.unsaid) {
    const said = showTerms(phrase);
    outcomes.push(heard ? { outcome: 'kept', said, heard: show(heard) } : { outcome: 'lost', said });
  }
  for (const step of oppositesIn(texts, language).map((at) => texts.steps[at]!)) {
    if (replacements.has(step.heard)) continue;
    replacements.add(step.heard);
    const [said, heard] = termsAt(texts, step);
    outcomes.push({ outcome: 'wrong_value', said: showTerms([said!]), heard: showTerms([heard!]) });
  }
  for (const mention of mentions.heard) {
    if (keptHeard.has(mention) || replacements.has(mention.start)) continue;
    outcomes.push({ outcome: 'added', heard: show({ start: mention.start, end: mention.unitAt }) });
  }
  return outcomes;
}

/** The outcome of a key term that was heard: a number is kept only with its unit, and with what it counts. */
function outcomeOfUnit(texts: AlignedTexts, said: Mention, heard: Mention): KeyTermOutcome {
  const show = (terms: readonly Term[], start: number, end: number): string => showTerms(terms.slice(start, end));
  const [saidUnit, heardUnit] = [texts.said.slice(said.unitAt, said.end), texts.heard.slice(heard.unitAt, heard.end)];
  const measure = (terms: readonly Term[]): string =>
    terms.flatMap(({ role, text }) => (role === 'unit' && text !== "o'clock" ? text : [])).join();
  const stem = ({ text }: Term): string => text.replace(/e?s$|e$/, '');
  // "Two tickets" is still there in "two more tickets".
  const nearby = texts.heard.slice(heard.unitAt, heard.unitAt + saidUnit.length + 1).map(stem);
  const hasCounted = saidUnit.every((term) => term.role !== 'counted' || nearby.includes(stem(term)));
  if (hasCounted && measure(saidUnit) === measure(heardUnit)) {
    return {
      outcome: 'kept',
      said: show(texts.said, said.start, said.unitAt),
      heard: show(texts.heard, heard.start, heard.unitAt),
    };
  }
  return {
    outcome: measure(heardUnit) && saidUnit.length > 0 ? 'wrong_value' : 'changed',
    said: show(texts.said, said.start, said.end),
    heard: show(texts.heard, heard.start, heard.end),
  };
}

/**
 * Pairs each kept mention with where it was heard. Mentions that the word alignment sets against each other
 * come first, so that the right one of several is blamed; between those, order alone decides.
 */
function pairMentions({ said, heard }: Mentions, heardAt: (said: number) => number | undefined): Map<Mention, Mention> {
  if (said.length === heard.length && said.every((mention, i) => mention.key === heard[i]!.key)) {
    return new Map(said.map((mention, i) => [mention, heard[i]!]));
  }
  const kept = new Map<Mention, Mention>();
  const pairInOrder = (saidPart: Mention[], heardPart: Mention[]): void => {
    const keys = (part: Mention[]): string[] => part.map((mention) => mention.key);
    for (const step of align(keys(saidPart), keys(heardPart), 2)) {
      if (step.said !== undefined && step.heard !== undefined) kept.set(saidPart[step.said]!, heardPart[step.heard]!);
    }
  };
  const firstAt = new Map<number | undefined, number>(heard.map(({ start }, j) => [start, j] as const).reverse());
  let [saidFrom, heardFrom] = [0, 0];
  for (let i = 0; i < said.length; i++) {
    const j = firstAt.get(heardAt(said[i]!.start));
    if (j === undefined || j < heardFrom) continue;
    pairInOrder(said.slice(saidFrom, i), heard.slice(heardFrom, j));
    // Named terms can overlap, so several may start at one word.
    [saidFrom, heardFrom] = [i, j];
    while (said[saidFrom]?.start === said[i]!.start) saidFrom++;
    while (heard[heardFrom]?.start === heard[j]!.start) heardFrom++;
    pairInOrder(said.slice(i, saidFrom), heard.slice(j, heardFrom));
  }
  pairInOrder(said.slice(saidFrom), heard.slice(heardFrom));
  return kept;
}

/** A term that is one part of a longer value. */
const isPart = ({ role }: Term): boolean => role === 'letters' || role === 'address' || role === 'date';

/** The steps from `first` to `last`, and any beside them that add a part to the same value. */
function withAddedParts(texts: AlignedTexts, first: number, last: number): Step[] {
  const addsPart = (inside: number, outside: number): boolean => {
    const [, edge] = termsAt(texts, texts.steps[inside]!);
    const [said, heard] = termsAt(texts, texts.steps[outside] ?? {});
    return !said && heard !== undefined && isPart(heard) && heard.role === edge?.role;
  };
  while (addsPart(first, first - 1)) first--;
  while (addsPart(last, last + 1)) last++;
  return texts.steps.slice(first, last + 1);
}

function isOtherValue(a: Term, b: Term, language: Language): boolean {
  if (a.text === b.text) return false;
  const isAnswer = ({ role }: Term): boolean => role === 'yes' || role === 'negation';
  if (isAnswer(a) && isAnswer(b)) return a.role !== b.role;
  const isOfOneKind = a.role !== undefined && a.role !== 'counted' && a.role === b.role;
  return isOfOneKind || (isNumeric(a) && isNumeric(b)) || areOpposites(a, b, language);
}
