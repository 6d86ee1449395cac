// Whether an agent's read-back gives another value in the place of one that the caller gave.
import { distance } from 'fastest-levenshtein';
import { findPhrase } from '../../text/same.js';
import { follows, isOrdinal, type Role, type Term } from '../../text/term.js';
import { isCapitalised } from '../../text/tokens.js';
import { dimensionOf } from '../../text/units.js';
import { valuesIn } from '../../text/values.js';
import { termsOf } from '../scenario/patterns.js';
import { phrasebook } from '../scenario/language.js';

/** A value, as one side stated it. */
interface Stated {
  readonly kind: Role;
  /** The value and its unit, without the words that it counts, which an agent may put in its own way. */
  readonly phrase: readonly Term[];
  /** Its unit, or the last word that it counts. */
  readonly unit: Term | undefined;
  /** The word that leads to it: "from", "room". */
  readonly lead: string | undefined;
  /** The "from" of "from account 1111". */
  readonly direction: string | undefined;
  /** "Not fifty". */
  readonly isNegated: boolean;
  /** "Actually, make that Thursday". */
  readonly isCorrection: boolean;
  /** Which of the texts holds it. */
  readonly source: number;
}

const CORRECTION_WORDS = 6;
const LEAST_SPELLED_LETTERS = 3;

const textOf = (terms: readonly Term[], gap = ' '): string => terms.map(({ text }) => text).join(gap);

function statedIn(terms: readonly Term[], source = 0): Stated[] {
  const stated: Stated[] = [];
  let from = 0;
  for (const { kind, start, unitAt, end } of valuesIn(terms)) {
    if (kind === 'yes' || kind === 'negation' || start < from) continue;
    const unitEnd = unitAt + terms.slice(unitAt, end).filter(({ role }) => role === 'unit').length;
    // "Seven in the evening" is one time.
    const told =
      terms[start]!.readings?.filter(({ isGuess, texts }) => !isGuess && /^[ap]m$/.test(texts.at(-1)!)) ?? [];
    const phraseEnd = Math.max(unitEnd, ...told.map(({ length }) => start + length));
    const before = terms.slice(Math.max(from, start - CORRECTION_WORDS), start);
    stated.push({
      kind: phraseEnd > unitEnd ? 'time' : kind,
      phrase: terms.slice(start, phraseEnd),
      unit: end > unitAt ? terms[unitEnd > unitAt ? unitAt : end - 1] : undefined,
      lead: follows(terms[start])
        ? terms.slice(Math.max(0, start - 2), start).findLast(({ text }) => !/^(is|the|my|your)$/.test(text))?.text
        : undefined,
      direction: /\b(from|to)( \S+){0,2}$/.exec(textOf(before))?.[1],
      isNegated: /\b(not|nicht|pas|instead of|rather than)( (on|at|for|the))?$/.test(textOf(before)),
      isCorrection: phrasebook().has('correct', textOf(before)) || terms[phraseEnd]?.text === 'instead',
      source,
    });
    from = phraseEnd;
  }
  return stated;
}

const holds = (terms: readonly Term[], { phrase }: Stated): boolean => findPhrase(phrase, terms).length > 0;
const isSame = (a: Stated, b: Stated): boolean => holds(a.phrase, b) || holds(b.phrase, a);

/** Whether `b` may stand in the place of `a`. With `needsContext`, two numbers must share a unit or a lead. */
function areRivals(a: Stated, b: Stated, needsContext: boolean): boolean {
  const isPlain = ({ kind, unit }: Stated): boolean => kind === 'number' && !unit;
  const isDay = ({ kind, phrase }: Stated): boolean => kind === 'date' || isOrdinal(phrase[0]!);
  if (a.kind !== b.kind) {
    const isTime =
      [a, b].some(({ kind }) => kind === 'time') && [a, b].some(isPlain) && (!needsContext || a.lead === b.lead);
    return isTime || (isDay(a) && isDay(b));
  }
  if (a.kind !== 'number' || a.phrase[0]!.text === b.phrase[0]!.text) return true;
  const sort = ({ unit }: Stated): string | undefined =>
    unit?.role === 'unit' ? dimensionOf(unit) : unit?.text.replace(/s$/, '');
  if (a.unit && sort(a) === sort(b)) return true;
  if (a.unit?.role === 'unit' && b.unit?.role === 'unit') return false;
  return !needsContext || (a.lead !== undefined && a.lead === b.lead);
}

/** Whether the read-back has a name, written or spelled, that is nearly the one that the caller spelled. */
function misspells(readBack: readonly Term[], spelled: Stated, isOwn: (phrase: readonly Term[]) => boolean): boolean {
  const letters = textOf(spelled.phrase, '');
  const names = readBack.filter(
    // Any word has a capital where it opens a sentence, so there it must stand alone.
    ({ role, token }, at) =>
      !role && isCapitalised(token) && token.text.length > 2 && (token.gap !== 'stop' || !follows(readBack[at + 1])),
  );
  const spellings = statedIn(readBack).filter(({ kind }) => kind === 'letters');
  const isNear = (phrase: readonly Term[]): boolean => {
    const edits = distance(letters, textOf(phrase, ''));
    return edits > 0 && edits <= Math.ceil(letters.length / 3);
  };
  if (spellings.some(({ phrase }) => isNear(phrase) && !isOwn(phrase))) return true;
  return !holds(readBack, spelled) && names.some((name) => isNear([name]) && !isOwn([name]));
}

/** What the caller still means, after all that it took back. */
function standing(stated: readonly Stated[], isExpected: (value: Stated) => boolean): Stated[] {
  let live: Stated[] = [];
  for (const value of stated) {
    const isReplaced = value.isCorrection && !value.isNegated && !live.some((it) => isSame(it, value));
    const rival = (needsContext: boolean): Stated | undefined =>
      live.findLast((it) => areRivals(it, value, needsContext) && !isExpected(it));
    const replaced = isReplaced ? (rival(true) ?? rival(false)) : undefined;
    live = live.filter((it) => it !== replaced && !(value.isNegated && isSame(it, value) && !isExpected(it)));
    if (!value.isNegated) live.push(value);
  }
  return live;
}

/**
 * The index of the text, among those that the caller `said`, whose value the read-back gets wrong.
 * `expected` holds the arguments that the scenario expects, whose numbers are known to be vital.
 */
export function misreadText(
  said: readonly string[],
  readBack: string,
  expected: readonly string[],
): number | undefined {
  const [texts, read, expectedTexts] = [said.map(termsOf), termsOf(readBack), expected.map(termsOf)];
  const isExpected = ({ phrase, kind }: Stated): boolean =>
    expectedTexts.some((terms) => findPhrase(kind === 'number' ? phrase.slice(0, 1) : phrase, terms).length > 0);
  const stated = texts.flatMap(statedIn);
  const live = standing(stated, isExpected);
  const offered = statedIn(read).filter(({ isNegated }) => !isNegated);
  const isInLive = (value: Stated): boolean => live.some((it) => isSame(it, value));
  const isInWords = (phrase: readonly Term[]): boolean => texts.some((terms) => findPhrase(phrase, terms).length > 0);
  const strange = offered.filter(
    (value) => !isInLive(value) && (stated.some((it) => isSame(it, value)) || !isInWords(value.phrase)),
  );
  const hasVitalNumber = live.some((value) => value.kind === 'number' && isExpected(value));

  // A fee or a year adds a value, and a short read-back leaves one out. Only both at once is a mishearing.
  const isReplaced = (value: Stated): boolean =>
    !offered.some((it) => holds(it.phrase, value)) &&
    (value.kind !== 'letters' || !holds(read, value)) &&
    strange.some((other) => areRivals(value, other, hasVitalNumber && !isExpected(value)));
  const isSwapped = (a: Stated): boolean =>
    (['lead', 'direction'] as const).some((place) => {
      const standsAs = (value: Stated, other: Stated): boolean =>
        offered.some((it) => it[place] === other[place] && isSame(it, value));
      return live.some(
        (b) => a[place] && b[place] && a[place] !== b[place] && !isSame(a, b) && standsAs(a, b) && standsAs(b, a),
      );
    });
  const isMisspelled = (value: Stated): boolean =>
    value.kind === 'letters' &&
    textOf(value.phrase, '').length >= LEAST_SPELLED_LETTERS &&
    misspells(read, value, isInWords);
  return live.findLast((value) => isReplaced(value) || isSwapped(value) || isMisspelled(value))?.source;
}
