import { ORDINAL_MARK, type Tokens } from './tokens.js';
import { readUnit } from './units.js';

/** One group of a number: "forty-one fifty-five" has two, "four thousand and five" one. */
export interface Group {
  readonly digits: string;
  /** The index of the first token after it. */
  readonly end: number;
  readonly isOrdinal?: boolean;
}

interface Whole {
  readonly value: bigint;
  readonly end: number;
  readonly isOrdinal?: boolean;
}

/** Powers of ten that have a word in some language, largest first. */
const POWERS = [15, 12, 9, 7, 6, 5, 3, 2];
const REPEATS = new Map(Object.entries({ double: 2, triple: 3, treble: 3 }));
/** "Quatre-vingt-dix-sept". */
const MOST_WORDS_UNDER_100 = 4;
/** Longer numerals are identifiers, and no arithmetic is done on them. */
const LONGEST_AMOUNT = 30;

export const isOh = (t: Tokens, at: number): boolean => t.language.isEnglish && /^oh?$/.test(t.text(at));

/** `digits` times a ratio, exactly. Nothing if the decimals would never end. */
export function times(digits: string, factor: bigint, divisor = 1n): string | undefined {
  const [whole = '', decimals = ''] = digits.split('.');
  const places = decimals.length + 6;
  const product = BigInt(whole + decimals.padEnd(places, '0')) * factor;
  if (product % divisor !== 0n) return undefined;
  const result = String(product / divisor).padStart(places + 1, '0');
  const rest = result.slice(-places).replace(/0+$/, '');
  return result.slice(0, -places) + (rest && `.${rest}`);
}

/** What the word here multiplies by: "million", "dozen". */
export function multiplierAt(t: Tokens, at: number): bigint | undefined {
  const scale = t.language.lexicon.scales.get(t.key(at));
  if (scale && !scale.isOrdinal) return 10n ** BigInt(scale.value);
  return t.is('dozen', at) ? 12n : undefined;
}

/** Takes in the multipliers that follow a group: "1.5 million", "two dozen". */
export function multiplied(t: Tokens, group: Group): Group {
  let { digits, end } = group;
  for (let last = 0n, factor; t.follows(end) && (factor = multiplierAt(t, end)) && factor > last; last = factor) {
    [digits, end] = [times(digits, factor)!, end + 1];
  }
  return { digits, end };
}

/** Reads the group that starts at `at`, in words, digits or both. */
export function readGroup(t: Tokens, at: number): Group | undefined {
  const text = t.text(at);
  const repeats = t.language.isEnglish && REPEATS.get(text);
  if (repeats) {
    const digit = t.follows(at + 1) && digitAt(t, at + 1);
    return digit ? { digits: digit.repeat(repeats), end: at + 2 } : undefined;
  }
  if (t.isNumeral(at)) {
    if (text.endsWith(ORDINAL_MARK)) return { digits: text.slice(0, -1), end: at + 1, isOrdinal: true };
    if (/^0\d|[:/]|\..*\./.test(text) || text.length > LONGEST_AMOUNT) return { digits: text, end: at + 1 };
    if (text.includes('.')) return multiplied(t, { digits: text, end: at + 1 });
  }
  if (t.language.isEnglish && text === 'point') return readDecimals(t, '0', at);
  if (isOh(t, at)) return t.next(at + 1) === 'point' ? readDecimals(t, '0', at + 1) : undefined;

  const whole = readWhole(t, at);
  if (!whole) return undefined;
  const group = { digits: String(whole.value), end: whole.end, isOrdinal: whole.isOrdinal };
  if (whole.isOrdinal || !t.follows(whole.end)) return group;
  if (t.is('dozen', whole.end)) return multiplied(t, group);
  return (t.is('point', whole.end) && readDecimals(t, group.digits, whole.end)) || group;
}

export function digitAt(t: Tokens, at: number): string | undefined {
  const word = t.language.lexicon.numbers.get(t.key(at));
  const digit = isOh(t, at) ? '0' : word && !word.isOrdinal ? String(word.value) : t.text(at);
  return /^\d$/.test(digit) ? digit : undefined;
}

function readDecimals(t: Tokens, whole: string, pointAt: number): Group | undefined {
  let decimals = '';
  let end = pointAt + 1;
  while (t.follows(end) && decimals.length < LONGEST_AMOUNT) {
    const spoken = readWhole(t, end, POWERS.indexOf(2));
    if (isOh(t, end) || /^\d+$/.test(t.text(end))) decimals += digitAt(t, end) ?? t.text(end);
    else if (spoken && !spoken.isOrdinal) [decimals, end] = [decimals + spoken.value, spoken.end - 1];
    else break;
    end++;
  }
  return decimals ? multiplied(t, { digits: `${whole}.${decimals}`, end }) : undefined;
}

/** Reads a whole number whose largest scale is `POWERS[level]` or a smaller one. */
export function readWhole(t: Tokens, at: number, level = 0): Whole | undefined {
  const { scales } = t.language.lexicon;
  const power = POWERS[level];
  if (!power) return readSmall(t, at);
  const isScale = (i: number): boolean => scales.get(t.key(i))?.value === power && (i === at || t.follows(i));
  let head = readWhole(t, at, level + 1);
  if (isScale(at)) head = { value: 1n, end: at };
  else if (t.text(at) === 'a' && t.language.isEnglish && isScale(at + 1)) head = { value: 1n, end: at + 1 };
  else if (!head || head.isOrdinal || !isScale(head.end)) return head;
  const { isOrdinal } = scales.get(t.key(head.end))!;
  // In Italian, "fifty hundredths" is money.
  if (isOrdinal && head.end > at && readUnit(t, head.end)) return head;

  const scale = 10n ** BigInt(power);
  const round = { value: head.value * scale, end: head.end + 1, isOrdinal };
  const hasAnd = t.is('and', round.end);
  const tailAt = round.end + (hasAnd ? 1 : 0);
  const tail = isOrdinal || t.text(tailAt) === 'a' ? undefined : readWhole(t, tailAt, level + 1);
  if (!tail || tail.value === 0n || tail.value >= scale) return round;
  // "Between one hundred and two hundred" is two amounts.
  if (isScale(tail.end)) return round;
  // A comma may follow "thousand" in a long amount, but "two hundred, five" is a list.
  if (t.gap(round.end) === 'stop' || (!t.follows(tailAt) && tail.value < 100n)) return round;
  // "Eight hundred five five five" is a phone number.
  if (!hasAnd && tail.value < 10n && t.follows(tail.end) && digitAt(t, tail.end)) return round;
  return { ...tail, value: round.value + tail.value };
}

/** Up to ninety-nine in words, or any plain numeral. */
function readSmall(t: Tokens, at: number): Whole | undefined {
  if (t.isNumeral(at)) {
    return /^(0|[1-9]\d{0,29})$/.test(t.text(at)) ? { value: BigInt(t.text(at)), end: at + 1 } : undefined;
  }
  const { numbers } = t.language.lexicon;
  if (!numbers.has(t.key(at))) return undefined;
  let found: Whole | undefined;
  for (let end = at + 1, key = t.key(at); end <= at + MOST_WORDS_UNDER_100; key += t.key(end++)) {
    const word = numbers.get(key);
    const isDuration = end > at + 1 && t.text(end - 1) === 'second' && t.is('article', at - 1);
    if (word && !isDuration) found = { value: BigInt(word.value), end, isOrdinal: word.isOrdinal };
    if (!t.follows(end)) break;
  }
  // "Décimo octavo".
  const ones =
    found?.isOrdinal && found.value % 10n === 0n && t.follows(found.end) && !t.language.isEnglish
      ? numbers.get(t.key(found.end))
      : undefined;
  return ones?.isOrdinal && ones.value < 10
    ? { ...found, value: found!.value + BigInt(ones.value), end: found!.end + 1 }
    : found;
}
