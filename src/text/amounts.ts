import { digitAt, isOh, readGroup, times } from './cardinals.js';
import { datesOfPair } from './dates.js';
import { DETERMINERS } from './english.js';
import { readAddedFraction, readFractional } from './fractions.js';
import { rangeMark, readRun } from './runs.js';
import { digitString, isOrdinal, orElse, type Read, type Term, withReadings } from './term.js';
import { MINUS_SIGN, type Tokens } from './tokens.js';
import { currencyOf, readRate, readUnit, unitTerm, withPer } from './units.js';

const SHORT_MULTIPLIERS = new Map(
  Object.entries({ k: 3, grand: 3, m: 6, mn: 6, mm: 6, mil: 6, mio: 6, b: 9, bn: 9, mrd: 9, t: 12, tn: 12 }),
);
const isDecimal = (text: string): boolean => /^\d{1,30}(\.\d{1,30})?$/.test(text);

/** Reads the number that starts at `at`, with its sign, its multiplier and its unit. */
export function readAmount(t: Tokens, at: number): Read | undefined {
  const hasSign = t.text(at) === MINUS_SIGN || (t.language.isEnglish && t.is('minus', at) && t.follows(at + 1));
  const start = at + (hasSign ? 1 : 0);
  const amount = readAfterSymbol(t, start) ?? readWithUnit(t, start);
  if (!amount || !hasSign) return amount;
  const [first, ...rest] = amount.terms as [Term];
  const readings = first.readings?.map((it) => ({ ...it, texts: it.texts.with(0, `-${it.texts[0]}`) }));
  return {
    ...amount,
    terms: [{ ...first, text: `-${first.text}`, shown: undefined, readings, token: t.all[at]! }, ...rest],
  };
}

function readNumber(t: Tokens, at: number): Read | undefined {
  const number = (text: string, end: number): Read => ({ terms: [{ text, role: 'number', token: t.all[at]! }], end });
  if (t.language.isEnglish && isPlainWord(t, at)) return undefined;
  const fraction = readFractional(t, at);
  if (fraction && t.text(at).includes('/')) {
    return { ...fraction, terms: orElse(fraction.terms, [], datesOfPair(t.text(at), t.language)) };
  }
  if (fraction) return fraction;
  if (t.is('dozen', at)) return number('12', at + 1);
  if (t.language.isEnglish && t.is('article', at) && t.follows(at + 1)) {
    if (t.is('dozen', at + 1)) return number('12', at + 2);
    const unit = readUnit(t, at + 1);
    if (unit && (currencyOf(unit.terms[0]) || readAddedFraction(t, unit.end))) return number('1', at + 1);
  }
  const run = readRun(t, at);
  return run && (readDotted(t, at, run) ?? run);
}

/** "Wait a second", "one second", "at this point five were left". */
function isPlainWord(t: Tokens, at: number): boolean {
  if (!t.follows(at)) return false;
  if (t.text(at) === 'second') return /^(a|per|split)$/.test(t.text(at - 1));
  return t.text(at) === 'point' && DETERMINERS.has(t.text(at - 1));
}

/** "10.1.11.1", "ten dot one dot eleven dot one", "two point one point three". */
function readDotted(t: Tokens, at: number, first: Read): Read | undefined {
  const dot = t.language.word('marks') ?? '.';
  const digitsOf = ({ terms }: Read): string => terms.map(({ text }) => text).join('');
  let [written, end] = [digitsOf(first), first.end];
  while (/^[\d.]+$/.test(written.slice(-9)) && t.follows(end) && (t.text(end) === dot || t.text(end) === 'point')) {
    const zero: Read = { terms: [{ text: '0', token: t.all[end]! }], end: end + 2 };
    const next = readRun(t, end + 1) ?? (isOh(t, end + 1) ? zero : undefined);
    if (!next || !/^[\d.]+$/.test(digitsOf(next))) break;
    [written, end] = [`${written}.${digitsOf(next)}`, next.end];
  }
  const parts = written.split('.');
  if (!/^[\d.]+$/.test(written) || (parts.length < 3 && end === first.end)) return undefined;
  const digits = parts.join('');
  const isPhoneNumber = /^(\d{1,2}\.)?\d{3}\.\d{3}\.\d{4}$|^0\d/.test(written) && digits.length > 6;
  const term: Term = { text: isPhoneNumber ? digits : written, role: 'number', token: t.all[at]! };
  // A recogniser may put a stop after each digit.
  const isByDigit = parts.length > 3 && digits.length === parts.length;
  return { terms: orElse([term], [isByDigit && digits], [digitString(digits), parts.join(` ${dot} `)]), end };
}

function readWithUnit(t: Tokens, at: number): Read | undefined {
  const number = readNumber(t, at);
  if (!number) return undefined;
  const last = number.terms.at(-1)!;
  // "Un millón de dólares".
  const unitAt = number.end + (t.is('of', number.end) && Number(last.text) >= 1e6 ? 1 : 0);
  const opensNextAmount =
    /^\p{Sc}$/u.test(t.text(unitAt)) &&
    t.gap(unitAt) !== 'none' &&
    t.gap(unitAt + 1) === 'none' &&
    t.isNumeral(unitAt + 1);
  const isInCode =
    t.gap(unitAt) === 'none' && t.gap(at) === 'none' && /^\p{L}+$/u.test(t.text(at - 1)) && t.text(at - 1) !== 't';
  const unit = t.follows(unitAt) && !isOrdinal(last) && !opensNextAmount && !isInCode ? readRate(t, unitAt) : undefined;
  if (unit) return withUnit(t, number, unit);
  const power = t.follows(number.end) && SHORT_MULTIPLIERS.get(t.text(number.end));
  if (!power || !isDecimal(last.text)) return number;
  // "60k" may be a seat, and "2m" a length.
  const product = times(last.text, 10n ** BigInt(power));
  return { ...number, terms: number.terms.with(-1, withReadings(last, 2, [product])) };
}

/** "$15", "USD 15", "$2M", "$10-15". */
function readAfterSymbol(t: Tokens, at: number): Read | undefined {
  const symbol = /^(\p{Sc}|r|us|[a-z]{3})$/u.test(t.text(at)) ? readSymbol(t, at) : undefined;
  if (!symbol) return undefined;
  const low = readPrice(t, symbol.end);
  if (!low) return undefined;
  const highAt = readSymbol(t, low.end)?.end ?? low.end;
  const high = t.gap(low.end) === 'hyphen' ? readPrice(t, highAt) : undefined;
  const terms = high ? [...low.terms, rangeMark(t, low.end), ...high.terms] : low.terms;
  const { end } = high ?? low;
  const [currency] = symbol.terms as [Term];
  const repeated = t.follows(end) && !readSymbol(t, end) ? readUnit(t, end) : undefined;
  const unit =
    currencyOf(repeated?.terms[0]) !== undefined
      ? repeated!
      : { terms: [{ ...currency, isImplied: true, token: { ...currency.token, gap: 'space' as const } }], end };
  return withUnit(t, { terms: terms.with(0, { ...terms[0]!, token: t.all[at]! }), end }, withPer(t, unit));
}

/** A currency's symbol or code, before a numeral. */
function readSymbol(t: Tokens, at: number): Read | undefined {
  const end = at + (t.gap(at + 1) === 'none' && t.text(at + 1) === '$' ? 2 : 1);
  const key = t.key(at) + (end > at + 1 ? '$' : '');
  const ids = t.language.lexicon.units.get(key)?.flatMap(({ id, isSymbol }) => (isSymbol ? id : []));
  const term = ids?.[0] && unitTerm(t, ids[0], t.all[at]!);
  return term && currencyOf(term) && t.isNumeral(end) ? { terms: orElse([term], [], ids.slice(1)), end } : undefined;
}

function readPrice(t: Tokens, at: number): Read | undefined {
  let price = readGroup(t, at);
  if (!price || !isDecimal(price.digits)) return undefined;
  // "€ 1 500 000".
  while (t.gap(price.end) === 'space' && /^\d{3}$/.test(t.text(price.end)) && t.language.hasDecimalComma) {
    price = { digits: price.digits + t.text(price.end), end: price.end + 1 };
  }
  const power = t.follows(price.end) && SHORT_MULTIPLIERS.get(t.text(price.end));
  const text = power ? times(price.digits, 10n ** BigInt(power))! : price.digits;
  return { terms: [{ text, role: 'number', token: t.all[at]! }], end: price.end + (power ? 1 : 0) };
}

/** An amount and its cents are one number, so that $15 is not found in $15.50. So is "an hour and a half". */
function withUnit(t: Tokens, number: Read, unit: Read): Read {
  const last = number.terms.at(-1)!;
  const amount = (text: string, end: number, units = unit.terms): Read => ({
    terms: [
      ...number.terms.slice(0, -1),
      text === last.text ? last : { text, role: 'number', token: last.token },
      ...units,
    ],
    end,
  });
  const isWhole = /^\d{1,30}$/.test(last.text);
  const part = isWhole ? readAddedFraction(t, unit.end) : undefined;
  if (part && t.is('and', unit.end) && !(t.follows(part.end) && readUnit(t, part.end))) {
    const sum = times(String(BigInt(last.text) * part.denominator + part.numerator), 1n, part.denominator);
    if (sum) return amount(sum, part.end);
  }
  const currency = currencyOf(unit.terms[0]);
  if (!currency || !isDecimal(last.text)) return amount(last.text, unit.end);
  const spoken = isWhole && unit.terms.length === 1 ? readHundredths(t, unit.end, currency.hundredth) : undefined;
  const [whole = '', written] = last.text.split('.');
  const decimals = (written ?? spoken?.digits ?? '').replace(/0+$/, '').padEnd(2, '0');
  const end = spoken?.end ?? unit.end;
  if (decimals === '00') return amount(whole, end);
  const [first, ...rest] = unit.terms as [Term];
  if (whole !== '0' || decimals.length > 2) {
    const price = amount(`${whole}.${decimals}`, end);
    const at = number.terms.length - 1;
    return {
      ...price,
      terms: price.terms.with(
        at,
        withReadings(price.terms[at]!, 1, [], [decimals.endsWith('0') && `${whole}.${decimals[0]}`]),
      ),
    };
  }
  const cents = amount(String(Number(decimals)), end, [unitTerm(t, currency.hundredth, first.token), ...rest]);
  return { ...cents, terms: orElse(cents.terms, [], [`0.${decimals}`, `0.${decimals.replace(/0$/, '')}`]) };
}

/** The "and fifty cents" of an amount, or the bare "fifty" of "fifteen pounds fifty". */
function readHundredths(t: Tokens, at: number, hundredth: string): { digits: string; end: number } | undefined {
  const hasAnd = t.is('and', at);
  const start = at + (hasAnd ? 1 : 0);
  const digit = digitAt(t, start) === '0' && digitAt(t, start + 1);
  const group = digit ? { digits: `0${digit}`, end: start + 2, isOrdinal: false } : readGroup(t, start);
  if (!group || group.isOrdinal || !/^\d\d?$/.test(group.digits)) return undefined;
  const unit = t.follows(group.end) ? readUnit(t, group.end) : undefined;
  if (unit?.terms[0]!.text === hundredth) return { digits: group.digits.padStart(2, '0'), end: unit.end };
  const isLast = !t.follows(group.end) || t.is('grammar', group.end);
  const isBare = (!hasAnd || !t.language.isEnglish) && t.follows(at) && group.digits.length === 2 && isLast;
  return isBare && !readGroup(t, group.end) ? group : undefined;
}
