import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { InputError } from '../../../src/support/errors.js';
import { compareTexts } from '../../../src/measure/compare.js';
import { languageOf } from '../../../src/text/language.js';
import { readSpeech } from '../../../src/text/read.js';
import { expectSame, faults } from '../../support/texts.js';

const read = (text, language?) =>
  readSpeech([text], languageOf(language))[0]
    .map((term) => term.text)
    .join(' ');

describe('spellings of the same speech', () => {
  test.each([
    'Four one five five|4155|41-55|4,155|forty-one fifty-five|4 1 5 5|415-5|4, 1, 5, 5.|4.1.5.5|four one double five|four thousand, one hundred and fifty-five|４１５５|41–55',
    'four one five five, oh one nine two|4155 0192|415-5, 0192|4155. 0192.|four one five five zero one nine two|4155-O192',
    '(415) 555-0100|415.555.0100|four one five, triple five, oh one double oh|415 -555 - 0100',
    'one eight hundred five five five|1-800-555',
    '+44 20|plus four four two oh',
    'oh one two one|0121|zero one two one',
    'double oh seven|007',
    'four, one, oh.|four one oh|410',
    'Oh, five of them|oh 5 of them',
    'Oh one moment|Oh, one moment',
    'five, oh I see|5. Oh, I see',
    '$15|fifteen dollars|15 dollars|$15.00|$15 dollars|15$|15 USD',
    '$15.50|fifteen dollars and fifty cents|fifteen dollars fifty|15 dollars, 50 cents|$15 and 50 cents|$15.5',
    '$15.05|fifteen dollars and five cents',
    '$0.50|fifty cents|50¢|$.50',
    '$1|a dollar|one dollar',
    '£3.20|three pounds twenty|three pounds and twenty pence',
    '€1,250.75|one thousand two hundred and fifty euros and seventy-five cents',
    'account 4155, $15|account four one five five, fifteen dollars',
    'fifteen dollars, not fifty|$15, not 50',
    '-5|minus five|negative 5|−5',
    '-$5|$-5|minus five dollars',
    '12.5%|twelve point five percent|twelve and a half per cent|12½%',
    '0.05|.05|point oh five|zero point zero five|oh point oh five|nought point oh five',
    '3.25|three point two five|three point twenty-five',
    'a hundred and five|105|one hundred five|one oh five|hundred and five',
    'twelve hundred|1200|1,200|one thousand two hundred|12 hundred',
    'between one hundred and two hundred|between 100 and 200',
    'two hundred and five thousand|205,000',
    '15 thousand|15,000|fifteen thousand',
    '1.5 million|1,500,000|one and a half million|one point five million|one million five hundred thousand',
    '$1.5 million|one point five million dollars',
    'March third|March 3rd|March 3|March the third|Mar. 3|March 03',
    'the third of March|3 March|3rd of March|the 3rd March',
    'March third, twenty twenty-four|March 3, 2024|March 3rd 2024|March three two thousand and twenty four',
    'March twentieth twenty twenty|March 20, 2020',
    'March twenty twenty-four|March 2024',
    'June twenty-second at ten|June 22nd at 10',
    'nineteen oh five|1905',
    'the one hundred and first|the 101st',
    'a thirty second delay|a 30-second delay',
    'one second|1 second',
    'three thirty p.m.|3:30pm|3.30 PM|330 p.m.|3:30 P. M.|03:30 pm',
    "three p.m.|3pm|3:00 PM|three o'clock p.m.",
    "three o'clock|3:00|3 o’clock|three o clock",
    'nine oh five a.m.|9:05 AM',
    'at three thirty|at 3:30|at 3.30',
    "I don't know|i do not know|I DON’T KNOW!|I dont know",
    "can't|cannot|can not",
    "It's been sent, I'm sure they'll say we'd won't|It has been sent I am sure they will say we would will not",
    "Mr. O'Brien|mister OBrien",
    'OK|okay|O.K.',
    'café|cafe|cafe\u0301',
    'S M I T H|S-M-I-T-H|S. M. I. T. H.|s, m, i, t, h|SMITH',
    'B R O O K S|B-R-O-O-K-S',
    'H A double L|H-A-L-L',
    'my ID is AB12|my I.D. is A B one two',
    'check-out e-mail|checkout email',
    'jo@example.com|jo at example dot com',
    'yes please|[BLANK_AUDIO] Yes, (upbeat music) um, please. *coughs* ♪',
    'fifteen not fifty|15 (not fifty)',
  ])('%s', (row) => expectSame(row.split('|')));

  test.each([
    ['de', 'Überweise 1.500,50 € bitte|überweise €1500,50, bitte!'],
    ['fr', "C’est 1 500,50|c'est 1500,50"],
    ['ar', 'رقم ٤١٥٥|رقم 41-55'],
    ['tr', 'IŞIK|ışık'],
    ['zh', '请转账15元。|请 转账 １５ 元'],
  ])('%s: %s', (language, row) => expectSame(row.split('|'), language));
});

describe('different values', () => {
  test.each([
    'fifteen|fifty|150|1.5|-15|0.15|015|one fifth',
    '$15.50|fifteen dollars, not fifty|$1550|$15|$15.05|£15.50|50 cents',
    '$15|15 cents|15%|15 euros',
    'twenty, five|25',
    '1/12/2024|11/2/2024',
    'March 1, 2024|March 12, 024',
    '3:30 am|3:30 pm|3:13 pm|3 pm',
    '1.5 million|15 million|1.5 billion',
    '12345678901234567890|12345678901234567891',
    'four|for',
    'two|to|too',
    'no|know|now',
    'now here|nowhere',
  ])('%s', (row) => {
    const texts = row.split('|');
    for (const said of texts) {
      for (const heard of texts.filter((text) => text !== said)) {
        expect(compareTexts({ said, heard }).wer, `${said} / ${heard}`).toBeGreaterThan(0);
      }
    }
  });

  test('other languages keep their accents, their decimal comma and their own words', () => {
    expect(read('Schön: 1,5 oder 1.500, ten', 'de')).toBe('schön 1.5 oder 1500 ten');
    expect(read('Um dia, dois', 'pt-BR')).toBe('1 duration-day 2');
    expect(read('我们明天见', 'zh')).toBe('我们 明天 见');
  });
});

test('digits that were spoken one by one are kept however a recogniser groups them', () => {
  const names = 'zero one two three four five six seven eight nine'.split(' ');
  const digit = fc.tuple(fc.nat(9), fc.constantFrom('', '', ' ', '-', ', ', '. '), fc.constantFrom(' ', ' ', ', '));
  const property = fc.property(fc.array(digit, { minLength: 3, maxLength: 20 }), (digits) => {
    const said = digits.map(([n, , gap]) => names[n] + gap).join('');
    const heard = digits.map(([n, gap]) => n + gap).join('');
    const comparison = compareTexts({ said, heard });
    expect({ said, heard, wer: comparison.wer, faults: faults(comparison) }).toEqual({
      said,
      heard,
      wer: 0,
      faults: [],
    });
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test('any text equals itself', () => {
  const pieces =
    "$ £ - . , : / % 0 15 3rd 1.5 oh point double a and half hundred million minus March of the p m dollars cents o'clock second k mg dozen quarter past to dot @ com A no. un heures halb constructor __proto__";
  const soup = fc.array(fc.tuple(fc.constantFrom(...pieces.split(' ')), fc.constantFrom('', ' ', ' ')));
  const texts = fc.oneof(
    fc.string({ unit: 'binary' }),
    soup.map((parts) => parts.flat().join('')),
  );
  const property = fc.property(texts, fc.constantFrom('en', 'de', 'fr', 'sv'), (text, language) => {
    const comparison = compareTexts({ said: text, heard: text, language });
    expect([comparison.wer, faults(comparison)]).toEqual([0, []]);
  });
  fc.assert(property, { seed: 1, numRuns: 3000 });
});

test('a malformed language code is refused', () => {
  expect(() => languageOf('not a code')).toThrow(InputError);
});
