// The one test of whether two stretches of text mean the same.
import { americanised } from './english.js';
import { isNumeric, type Reading, showTerm, type Term } from './term.js';

export interface Span {
  readonly start: number;
  readonly end: number;
}

/** `exact` is for what a program wrote: no reading is guessed at, and "Grey" is not "Gray". */
export type Strictness = 'speech' | 'exact';

const LONGEST_COMPOUND_LETTERS = 64;

/** Each pair of ends at which the stretches from `a[i]` and `b[j]` mean the same, the longest first. */
export function sameEnds(
  a: readonly Term[],
  i: number,
  b: readonly Term[],
  j: number,
  strictness: Strictness = 'speech',
): [number, number][] {
  const [x, y] = [a[i], b[j]];
  if (!x || !y) return [];
  const ends: [number, number][] = [];
  if (x.readings || y.readings) {
    const usable = (terms: readonly Term[], at: number): Reading[] =>
      terms[at]!.readings?.filter(
        ({ length, isGuess }) => at + length <= terms.length && !(isGuess && strictness === 'exact'),
      ) ?? [];
    const standsAt = ({ texts }: Reading, terms: readonly Term[], at: number): boolean =>
      texts.every((text, n) => terms[at + n]?.text === text);
    const [ofA, ofB] = [usable(a, i), usable(b, j)];
    for (const reading of ofA) {
      if (standsAt(reading, b, j)) ends.push([i + reading.length, j + reading.texts.length]);
      for (const other of ofB) {
        const isSame =
          !(reading.isGuess && other.isGuess) &&
          reading.texts[0] === other.texts[0] &&
          reading.texts.join() === other.texts.join();
        if (isSame) ends.push([i + reading.length, j + other.length]);
      }
    }
    for (const reading of ofB) if (standsAt(reading, a, i)) ends.push([i + reading.texts.length, j + reading.length]);
    ends.sort((p, q) => q[0] + q[1] - p[0] - p[1]);
  }
  if (x.text === y.text) ends.push([i + 1, j + 1]);
  else if (showTerm(x)[0] === showTerm(y)[0] && !isNumeric(x)) {
    const joined = sameLetters(a, i, b, j);
    if (joined) ends.push(joined);
    else if (strictness === 'speech' && americanised(x.text) === americanised(y.text)) ends.push([i + 1, j + 1]);
  }
  return ends;
}

/** Words that differ only in their spacing: "check out" and "checkout", "S M I T H" and "Smith". */
function sameLetters(a: readonly Term[], i: number, b: readonly Term[], j: number): [number, number] | undefined {
  // "Now here" is not "nowhere", and a negation must not vanish into "notable".
  const lettersOf = (term: Term | undefined): string =>
    !term || isNumeric(term) || term.role === 'negation' ? '' : showTerm(term).replaceAll("'", '');
  if (a[i]!.role === 'unit' && b[j]!.role === 'unit') return undefined;
  let [left, right] = ['', ''];
  while (left.length <= LONGEST_COMPOUND_LETTERS) {
    const isLeftBehind = left.length <= right.length;
    const letters = lettersOf(isLeftBehind ? a[i++] : b[j++]);
    if (isLeftBehind) left += letters;
    else right += letters;
    if (!letters || !(left.startsWith(right) || right.startsWith(left))) return undefined;
    if (left === right) return [i, j];
  }
  return undefined;
}

/** Each index at which the phrase ends, if it starts at `start` in the text. */
function endsOf(phrase: readonly Term[], terms: readonly Term[], start: number, strictness: Strictness): number[] {
  const reached = new Map([[0, new Set([start])]]);
  for (let i = 0; i < phrase.length && reached.size > 0; reached.delete(i++)) {
    for (const j of reached.get(i) ?? []) {
      for (const [nextI, nextJ] of sameEnds(phrase, i, terms, j, strictness)) {
        reached.set(nextI, (reached.get(nextI) ?? new Set<number>()).add(nextJ));
      }
    }
  }
  return [...(reached.get(phrase.length) ?? [])];
}

/** Whether two whole texts mean the same. */
export function isSameText(a: readonly Term[], b: readonly Term[], strictness: Strictness): boolean {
  return a.length > 0 && endsOf(a, b, 0, strictness).includes(b.length);
}

/** Where a text holds a phrase, in any spelling. A number or a spelled word is matched whole. */
export function findPhrase(phrase: readonly Term[], terms: readonly Term[]): Span[] {
  const isLetter = (at: number): boolean => /^[a-z]$/.test(terms[at]?.text ?? '');
  // "A" and "I" beside a spelling may be words.
  const spellsOn = (inside: number, outside: number): boolean =>
    isLetter(inside) && /^[b-hj-z]$/.test(terms[outside]?.text ?? '');
  const wanted = ` ${phrase.map(({ text }) => text).join(' ')} `;
  const found: Span[] = [];
  for (let start = 0; start < terms.length && phrase.length > 0; start++) {
    const opens = sameEnds(phrase, 0, terms, start).length > 0;
    // "July 4" is a part of one reading of 07/04/1980.
    const date =
      terms[start]!.role === 'date'
        ? terms[start]!.readings?.find(({ texts }) => ` ${texts.join(' ')} `.includes(wanted))
        : undefined;
    const end = (opens ? endsOf(phrase, terms, start, 'speech')[0] : undefined) ?? (date && start + date.length);
    if (end === undefined || spellsOn(start, start - 1) || spellsOn(end - 1, end)) continue;
    found.push({ start, end });
    start = end - 1;
  }
  return found;
}
