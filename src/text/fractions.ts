import { multiplied, multiplierAt, readWhole, times } from './cardinals.js';
import { digitString, orElse, type Read, type Term } from './term.js';
import type { Tokens } from './tokens.js';

export interface Fraction {
  readonly numerator: bigint;
  readonly denominator: bigint;
  readonly end: number;
}

const WRITTEN = /^(\d{1,6})\/(\d{1,6})$/;

function denominatorAt(t: Tokens, at: number, isPlural: boolean): { value: bigint; end: number } | undefined {
  const { denominators, numbers, scales } = t.language.lexicon;
  const listed = denominators.get(t.key(at));
  if (!t.language.isEnglish) {
    // Most denominators are made from an ordinal: "cinquièmes", "sechstel".
    const word = numbers.get((t.language.code === 'de' ? /^(.+te)l$/ : /^(.+?)s?$/).exec(t.key(at))?.[1] ?? '');
    const value = listed ?? (word?.isOrdinal && word.value > 3 ? word.value : undefined);
    return value ? { value: BigInt(value), end: at + 1 } : undefined;
  }
  if (t.text(at).endsWith('s') !== isPlural) return undefined;
  const singular = t.key(at).replace(/s$/, '');
  const [small, scale] = [numbers.get(singular), isPlural ? scales.get(singular) : undefined];
  const value = listed ?? (small?.isOrdinal && small.value > 2 ? small.value : scale?.isOrdinal && 10 ** scale.value);
  return value ? { value: BigInt(value), end: at + 1 } : undefined;
}

/** "3/4", "three quarters", "a third", "half". */
function readFraction(t: Tokens, at: number): Fraction | undefined {
  const [, over, under] = WRITTEN.exec(t.text(at)) ?? [];
  if (over)
    return Number(under) > 0 ? { numerator: BigInt(over), denominator: BigInt(under!), end: at + 1 } : undefined;
  const count = t.is('article', at) ? { value: 1n, end: at + 1, isOrdinal: false } : readWhole(t, at);
  if (count && !count.isOrdinal && t.follows(count.end)) {
    const part = denominatorAt(t, count.end, count.value > 1n);
    const isProper =
      part &&
      (count.value < part.value ||
        (part.value > 2n && (t.language.isEnglish || t.language.lexicon.denominators.has(t.key(count.end)))));
    if (isProper) return { numerator: count.value, denominator: part.value, end: part.end };
  }
  const alone = t.language.lexicon.denominators.get(t.key(at));
  // "Quarter" is a fraction only in "quarter past", "quarter million" and "menos cuarto".
  const isAfterMinus = !t.language.isEnglish && t.is('minus', at - (t.text(at - 1) === 'le' ? 2 : 1));
  const isInPhrase =
    isAfterMinus || t.is('and', at - 1) || t.is('past', at + 1) || t.is('before', at + 1) || multiplierAt(t, at + 1);
  const isFraction = alone === 2 ? t.text(at) !== 'halves' : alone === 4 && isInPhrase;
  return isFraction ? { numerator: 1n, denominator: BigInt(alone!), end: at + 1 } : undefined;
}

/** The "and a half" of a mixed number, or the "1/2" of "2 1/2". */
export function readAddedFraction(t: Tokens, at: number): Fraction | undefined {
  const hasAnd = t.is('and', at);
  const part = t.follows(at) && (hasAnd || t.isNumeral(at)) ? readFraction(t, at + (hasAnd ? 1 : 0)) : undefined;
  return part && part.numerator < part.denominator && part.denominator <= 16n ? part : undefined;
}

/** Steps over the "of a" of "three quarters of a mile". */
function afterOfA(t: Tokens, at: number): number {
  const afterOf = at + (t.follows(at) && t.is('of', at) ? 1 : 0);
  return t.follows(afterOf) && t.is('article', afterOf) && t.follows(afterOf + 1) ? afterOf + 1 : at;
}

/** Reads a fraction or a mixed number, with its multiplier: "half a million", "two and a half". */
export function readFractional(t: Tokens, at: number): Read | undefined {
  const number = (text: string): Term => ({ text, role: 'number', token: t.all[at]! });
  const whole = readWhole(t, at);
  const added = whole && !whole.isOrdinal ? readAddedFraction(t, whole.end) : undefined;
  const part = added ?? readFraction(t, at);
  if (!part) return undefined;
  const { denominator } = part;
  // The half of "a million and a half" is half a million.
  const scale = added ? (multiplierAt(t, whole!.end - 1) ?? 1n) : 1n;
  const numerator = added ? whole!.value * denominator + part.numerator * (scale < 1000n ? 1n : scale) : part.numerator;
  const decimal = times(String(numerator), 1n, denominator);
  const end = afterOfA(t, part.end);
  const factorAt = t.follows(end) && t.is('of', end) ? end + 1 : end;
  if (decimal && t.follows(factorAt) && multiplierAt(t, factorAt)) {
    const product = multiplied(t, { digits: decimal, end: factorAt });
    return { terms: [number(product.digits)], end: product.end };
  }
  const words = t.all.slice(at, part.end).map(({ text }) => text);
  if (added) {
    // In the Romance languages, "three and a half" is also half past three.
    const isTime = !t.language.isEnglish && denominator <= 4n && whole!.value <= 24n;
    const time = isTime && `${whole!.value}:${(60n * part.numerator) / denominator}`;
    return { terms: orElse([number(decimal ?? `${numerator}/${denominator}`)], [], [time]), end };
  }
  const term = number(`${numerator}/${denominator}`);
  if (!t.isNumeral(at) || words.length > 1) {
    // "Three quarters" may be coins, and "a third" a third one.
    const literal = [whole ? String(whole.value) : words[0], whole ? words.at(-1) : `${denominator}º`].join(' ');
    return { terms: orElse([term], [], [decimal, words.length > 1 && literal]), end };
  }
  const pairs = ['', 'over ', 'slash ', 'out of '].map((word) => `${numerator} ${word}${denominator}`);
  return { terms: orElse([term], [], [decimal, ...pairs, digitString(t.text(at).replace('/', ''))]), end };
}
