import { CURRENCIES, type UnitSpelling } from './lexicon.js';
import { orElse, type Read, type Term } from './term.js';
import type { Token, Tokens } from './tokens.js';

/** "Pounds per square inch", "k p h". */
const MOST_WORDS = 5;

export const currencyOf = (unit: Term | undefined): (typeof CURRENCIES)[number] | undefined =>
  unit?.role === 'unit' ? CURRENCIES.find(({ id }) => id === unit.text) : undefined;

/** What a unit measures: `mass`, `duration`, `money`. */
export const dimensionOf = (unit: Term): string => (unit.text.includes('-') ? unit.text.split('-')[0]! : 'money');

export function unitTerm(t: Tokens, id: string, token: Token): Term {
  return { text: id, role: 'unit', shown: t.language.lexicon.unitNames.get(id) ?? token.text, token };
}

/** A speed is its two units, so that "km/h" and "kilometres an hour" meet. */
function partsOf(id: string): string[] {
  const [, distance, time] = /^speed-(\w+)-per-(\w+)$/.exec(id) ?? [];
  return distance ? [`length-${distance}`, 'per', `duration-${time}`] : [id];
}

/** The units that the tokens from `at` to `end` may spell. Case tells "MB" from "Mb", where it fits one of them. */
function unitsSpelled(t: Tokens, at: number, end: number): readonly UnitSpelling[] {
  const { units } = t.language.lexicon;
  const tokens = t.all.slice(at, end);
  const key = tokens.map((token) => token.key).join('');
  const plural = (): UnitSpelling[] | undefined => units.get(key.slice(0, -1))?.filter(({ isSymbol }) => isSymbol);
  const found = units.get(key) ?? (end === at + 1 && /^[a-z]{2,}s$/.test(key) ? plural() : undefined) ?? [];
  const written = tokens.map((token) => token.written).join('');
  const exact = found.filter((unit) => unit.isSymbol && unit.written === written && /\p{Lu}/u.test(written));
  return exact.length > 0 ? exact : found;
}

/** "5 g" and "5 in" may be grams and inches, but "seat 5G" and "5 in all" are not. */
const isDoubtful = (t: Tokens, at: number): boolean =>
  /^[a-z]$/.test(t.text(at)) || t.is('grammar', at) || t.is('negation', at);

/** The units that a word may be, though it is more likely none. */
export function doubtfulUnits(t: Tokens, at: number): string[] {
  return isDoubtful(t, at) ? (t.language.lexicon.units.get(t.key(at)) ?? []).map(({ id }) => id) : [];
}

/** Reads the unit that starts at `at`, whether or not a number stands before it. */
export function readUnit(t: Tokens, at: number): Read | undefined {
  if (!t.all[at] || t.isNumeral(at)) return undefined;
  const isLetter = (i: number): boolean => /^[a-z]$/.test(t.text(i));
  let longest = at + 1;
  // The letters of "p.m." have stops between them, and the 2 of "m²" stands against its letter.
  const continues = (i: number): boolean =>
    t.isNumeral(i) ? t.gap(i) === 'none' : t.follows(i) || (isLetter(i) && isLetter(i - 1));
  while (longest < at + MOST_WORDS && continues(longest)) longest++;
  for (let end = longest; end > at; end--) {
    const units = unitsSpelled(t, at, end);
    const [unit] = units;
    const isInSpelling = isLetter(end - 1) && /^[b-hj-z]$/.test(t.text(end)) && !/^[ap]m$/.test(unit?.id ?? '');
    if (!unit || isInSpelling || (end === at + 1 && unit.id !== 'am' && isDoubtful(t, at))) continue;
    const tokens = t.all.slice(at, end);
    const written = tokens.map(({ text }) => text);
    const isNamed = !unit.isSymbol && written.length === 1;
    const terms = partsOf(unit.id).map((id): Term => {
      const term = unitTerm(t, id, tokens[0]!);
      if (id === 'per') return { ...term, shown: t.language.word('per') };
      return isNamed && id === unit.id ? { ...term, shown: written[0] } : term;
    });
    const others = units.map(({ id }) => id).filter((id) => id !== unit.id);
    return { terms: orElse(terms, [], [...others, written.join(' '), written.length > 1 && written.join('')]), end };
  }
  return undefined;
}

/** A unit with what it is counted per: "mg/kg", "dollars per hour". */
export function readRate(t: Tokens, at: number): Read | undefined {
  const unit = readUnit(t, at);
  // "Three o'clock p.m." is "3 pm".
  const half = unit?.terms[0]!.text === "o'clock" && t.follows(unit.end) ? readUnit(t, unit.end) : undefined;
  return /^[ap]m$/.test(half?.terms[0]!.text ?? '') ? half : unit && withPer(t, unit);
}

export function withPer(t: Tokens, read: Read): Read {
  const isSpoken = t.follows(read.end) && t.is('per', read.end);
  if (!isSpoken && t.gap(read.end) !== 'slash') return read;
  const at = read.end + (isSpoken ? 1 : 0);
  const letter = doubtfulUnits(t, at)[0];
  const unit =
    readUnit(t, at) ?? (!isSpoken && letter ? { terms: [unitTerm(t, letter, t.all[at]!)], end: at + 1 } : undefined);
  if (!unit) return read;
  const per: Term = { text: 'per', role: 'unit', shown: t.language.word('per'), token: t.all[read.end]! };
  return { terms: [...read.terms, per, ...unit.terms], end: unit.end };
}
