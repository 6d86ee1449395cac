// A negation can be lost with every word of it still there.
import type { Language } from '../text/language.js';
import type { Term } from '../text/term.js';
import { type AlignedTexts, isSameAt, termsAt } from './aligned-texts.js';

/** How many words on each side of a negation it may be about. */
const SCOPE = 6;
const SHORTEST_STEM = 4;

/** Whether a word that carries meaning is before the negation in one text, and after it in the other. */
export function hasMoved(texts: AlignedTexts, saidStep: number, heardStep: number, language: Language): boolean {
  const carriesMeaning = ({ text, role }: Term): boolean => role !== 'negation' && !language.is('grammar', text);
  for (let at = Math.min(saidStep, heardStep) + 1; at < Math.max(saidStep, heardStep); at++) {
    const step = texts.steps[at]!;
    if (isSameAt(texts, step) && carriesMeaning(texts.said[step.said!]!)) return true;
  }
  const sidesOf = (terms: readonly Term[], at: number): Set<string>[] =>
    [terms.slice(Math.max(0, at - SCOPE), at), terms.slice(at + 1, at + 1 + SCOPE)].map(
      (side) => new Set(side.filter(carriesMeaning).map(({ text }) => text)),
    );
  const said = sidesOf(texts.said, texts.steps[saidStep]!.said!);
  const heard = sidesOf(texts.heard, texts.steps[heardStep]!.heard!);
  return [0, 1].some((side) =>
    [...said[side]!].some(
      (word) => heard[1 - side]!.has(word) && !heard[side]!.has(word) && !said[1 - side]!.has(word),
    ),
  );
}

/** "Able" and "unable". */
export function areOpposites(a: Term, b: Term, language: Language): boolean {
  const [stem, word] = [a.text, b.text].sort((x, y) => x.length - y.length) as [string, string];
  return stem.length >= SHORTEST_STEM && word.endsWith(stem) && language.is('un', word.slice(0, -stem.length));
}

/** The steps at which a word was heard as its opposite. */
export function oppositesIn(texts: AlignedTexts, language: Language): number[] {
  return texts.steps.flatMap((step, at) => {
    const [said, heard] = termsAt(texts, step);
    return said && heard && areOpposites(said, heard, language) ? at : [];
  });
}
