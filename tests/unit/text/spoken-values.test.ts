// Values are spoken by n2words and written by Intl, so no spelling here is our own.
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { compareTexts } from '../../../src/measure/compare.js';
import { faults } from '../../support/texts.js';

const LOCALES = {
  'en-US': 'USD',
  'en-GB': 'GBP',
  'en-IN': 'INR',
  'es-ES': 'EUR',
  'fr-FR': 'EUR',
  'fr-BE': 'EUR',
  'de-DE': 'EUR',
  'it-IT': 'EUR',
  'pt-PT': 'EUR',
  'nl-NL': 'EUR',
};

/** Rich in the zeros, ones and teens at which number words are irregular. */
const wholes = (groups) =>
  fc
    .array(fc.oneof(fc.nat(999), fc.nat(21), fc.constantFrom(0, 1, 100)), { minLength: 1, maxLength: groups })
    .map((parts) => parts.reduce((sum, part) => sum * 1000 + part));
const steps = fc.constantFrom(1, 10, 35, 100, 1000);
const check = (property) => fc.assert(property, { seed: 1, numRuns: 150 });

describe.each(Object.entries(LOCALES))('in %s', async (language, currency) => {
  const { toCardinal, toOrdinal, toCurrency } = await import(`n2words/${language}`);

  function expectValue(spoken, written, neighbours) {
    for (const [said, heard] of [
      [spoken, written],
      [written, spoken],
    ]) {
      const comparison = compareTexts({ said, heard, language });
      expect({ said, heard, wer: comparison.wer, faults: faults(comparison) }).toEqual({
        said,
        heard,
        wer: 0,
        faults: [],
      });
    }
    for (const heard of neighbours) {
      expect(faults(compareTexts({ said: spoken, heard, language })), `${spoken} / ${heard}`).not.toEqual([]);
    }
  }
  const write = (n, options?) => n.toLocaleString(language, options);

  test('a whole number is itself, and not its neighbours', () => {
    check(
      // Past these, n2words says a thousand millions in words that few use: "one arab", "mil millones un millón".
      fc.property(wholes(/-(IN|ES|PT)/.test(language) ? 3 : 4), steps, (n, step) => {
        expectValue(toCardinal(n), write(n), [write(n + step), toCardinal(n + step), write(n * 10 + 1)]);
      }),
    );
  });

  test('so is a signed decimal', () => {
    check(
      fc.property(wholes(2), fc.integer({ min: 1, max: 99 }), fc.constantFrom(1, -1), (whole, hundredths, sign) => {
        const n = (sign * (whole * 100 + hundredths)) / 100;
        expectValue(toCardinal(n), write(n), [write(-n), toCardinal(-n), write(n + 0.01), write(n * 10)]);
      }),
    );
  });

  test('so is an ordinal', () => {
    const endings = { en: { one: 'st', two: 'nd', few: 'rd', other: 'th' }, fr: { one: 'er', other: 'e' } };
    const code = language.slice(0, 2);
    const rules = new Intl.PluralRules(language, { type: 'ordinal' });
    const written = (n) => n + (endings[code]?.[rules.select(n)] ?? { de: '.', nl: 'e' }[code] ?? 'º');
    check(
      fc.property(fc.integer({ min: 1, max: 99 }), (n) => {
        // n2words drops the i of the Italian "ventiseiesimo".
        fc.pre(code !== 'it' || n % 10 !== 6);
        expectValue(toOrdinal(n), written(n), [written(n + 1), toOrdinal(n + 1)]);
      }),
    );
  });

  test('so is an amount of money', () => {
    const money = (n, code = currency) => write(n, { style: 'currency', currency: code });
    check(
      fc.property(wholes(3), fc.nat(99), steps, (whole, cents, step) => {
        const n = (whole * 100 + cents) / 100;
        expectValue(toCurrency(n.toFixed(2)), money(n), [
          money(n + step / 100),
          ...(whole > 0 ? [money(n, 'CHF')] : []),
        ]);
      }),
    );
  });

  test('so is a measure', () => {
    const units =
      'gram kilogram liter milliliter centimeter kilometer percent celsius megabyte kilometer-per-hour'.split(' ');
    const measure = (n, unit, unitDisplay) => write(n, { style: 'unit', unit, unitDisplay });
    const pairs = fc.shuffledSubarray(units, { minLength: 2, maxLength: 2 });
    check(
      fc.property(fc.integer({ min: 2, max: 999 }), pairs, (n, [unit, other]) => {
        const spoken = measure(n, unit, 'long').replace(String(n), toCardinal(n));
        expectValue(spoken, measure(n, unit, 'short'), [
          measure(n + 1, unit, 'short'),
          measure(n, other, 'short'),
          write(n),
        ]);
      }),
    );
  });

  test('so is a date', () => {
    const DAY_MS = 86_400_000;
    const date = (day, options) => new Date(day * DAY_MS).toLocaleDateString(language, { ...options, timeZone: 'UTC' });
    check(
      fc.property(fc.integer({ min: -10_000, max: 25_000 }), fc.constantFrom(1, 31, 365), (day, step) => {
        const spoken = date(day, { dateStyle: 'long' }).replace(/(\d+)\.?/g, (_, n) => toCardinal(Number(n)));
        expectValue(spoken, date(day), [date(day + step, { dateStyle: 'long' })]);
        expectValue(spoken, new Date(day * DAY_MS).toISOString().slice(0, 10), []);
      }),
    );
  });
});
