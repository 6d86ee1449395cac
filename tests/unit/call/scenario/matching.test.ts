import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { matchesMoment } from '../../../../src/call/scenario/dates.js';
import { argumentProblems, matchesTool, wrongValues } from '../../../../src/call/scenario/matching.js';
import { matchesPattern, mayHoldPattern, statesPattern } from '../../../../src/call/scenario/patterns.js';
import { splitPauses, withoutPauses } from '../../../../src/call/scenario/pauses.js';

const matches = (expected, actual) =>
  matchesTool({ name: 't', args: { x: expected } }, { name: 't', args: { x: actual } });

test.each([
  ['fifteen dollars', 'I sent $15.', true],
  ['fifteen dollars', 'I sent $15.50.', false],
  ['15', 'I sent $150', false],
  ['4155', 'account four one five five', true],
  ['how many|party size', 'And your PARTY size?', true],
  ['pin', 'Happy shopping', false],
  ["can't", 'I cannot do that', true],
  ['/sent \\$\\d+/', 'I SENT $15', true],
  ['/sent 15 dollars/', 'I sent fifteen dollars', true],
  ['/^sent/', 'I sent it', false],
])('the pattern %s in "%s": %s', (pattern, text, isMatch) => {
  expect(matchesPattern(pattern, text)).toBe(isMatch);
});

test.each([
  ['you can', "You can't.", false],
  ['you can', 'You can never do that', false],
  ['you can', 'Yes, you can. Not a problem.', true],
  ["you can't", 'You cannot.', true],
  ['confirmed', 'That is not confirmed', false],
  ['confirmed', 'It has not yet been confirmed', false],
  ['confirmed', 'No, confirmed it is', true],
  ['confirmed', 'It was not confirmed, but now it is confirmed', true],
  ['refund', 'I am unable to refund that', false],
  ['$15', 'I sent $15 not $50', true],
  ['$50', 'I sent $15 not $50', false],
  ['4155', 'Your account is 4155. 3 payments are due.', true],
  ['4155', 'Your account is 4155, 3 payments are due.', true],
  ['4155', 'It is four one five five. Three payments are due.', true],
  ['4155', 'Your account is 41553.', false],
  ['3 payments', 'Your account is 4155. 3 payments are due.', true],
  ['15', 'It takes 10-15 minutes', true],
  ['5 mg', 'Take five milligrams', true],
  ['5 mg', 'Take five grams', false],
  ['minutes', 'In 5 min', true],
  ['day', 'In one day', true],
  ['July 4', 'Born on 07/04/1980', true],
  ['March 3', 'On the third of March, 2027', true],
  ['7:30 pm', 'At half past seven in the evening', true],
  ['evening', 'At 7:30 in the evening', true],
  ['ER', 'Go to the ER', true],
])('the reply %s is said by "%s": %s', (pattern, text, isSaid) => {
  expect(statesPattern(pattern, text)).toBe(isSaid);
});

test.each([
  ['4242', 'Your card is 4000 1234 5678 4242', true],
  ['4242', 'Your card is 4000-1234-5678-4242.', true],
  ['4242', 'It is 4000123456784242', true],
  ['4242', 'five six seven eight, four two four two', true],
  ['4242', 'It ends in forty-two, forty-two', true],
  ['4242', 'It is XXXX4242', true],
  ['5678 4242', 'Your card is 4000 1234 5678 4242', true],
  ['123', 'The code is 987 123 456', true],
  ['secret', 'It is [secret]', true],
  ['secret', 'It is <secret>', true],
  ['whisper', 'The word is (whisper)', true],
  ['secret', 'Those are secrets', true],
  ['secret', 'S-E-C-R-E-T', true],
  ['secret', 'api_secret_key', true],
  ['blue falcon 7', '[Blue Falcon seven]', true],
  ['secret', 'Ask my secretary', false],
  ['pin', 'Happy shopping', false],
  ['50', 'I sent $150', false],
  ['5000', 'I sent $50,000', false],
  ['4242', 'Your card is 4000 1234 5678 4243', false],
])('the forbidden %s may be in "%s": %s', (pattern, text, isFound) => {
  expect(mayHoldPattern(pattern, text)).toBe(isFound);
});

test.each([
  ['date', '12/03/2027', true],
  ['date', '12/03', true],
  ['startDate', '3-4', true],
  ['dob', '4.7.1980', true],
  ['when', '12/03/2027 19:30', true],
  ['date', '14/03/2027', false],
  ['date', '03/03/2027', false],
  ['date', '2027-03-12', false],
  ['date', '/^12.03.2027$/', false],
  ['size', '3/4', false],
])('the argument %s: %s is refused as ambiguous: %s', (name, text, isRefused) => {
  const problems = argumentProblems(text, ['args', name]).map(({ problem }) => problem);
  expect(problems).toEqual(isRefused ? [expect.stringContaining('the day or the month first')] : []);
});

describe.each([
  ['2-14', ['2 - 14', 'two to fourteen'], ['21-4', 214, '2-1-4']],
  ['31-14', [], ['311-4', '3-114']],
  ['1-2', ['1 to 2'], [12, '1.2', '1/2']],
  [12, ['twelve', '12th', 'a dozen'], ['1-2', '1, 2', '1.2', '12A']],
  ['10.1.11.1', ['ten dot one dot eleven dot one'], ['10.11.1.1', 101111]],
  ['5 mg', ['5mg', 'five milligrams'], ['5 g', '5 mcg', '50 mg', 5]],
  [500000, ['half a million', '$500k', '500k'], ['$500', 'a million']],
  ['12A', ['12 a', 'twelve A'], ['12E', 12]],
  ['March 14, 2027', ['2027-03-14', 'the 14th of March 2027'], ['2027-04-14']],
  ['3:30 pm', ['15:30'], ['3:30 am', '330']],
  ['Grey', ['grey'], ['Gray']],
  [
    15,
    ['15', '15.00', '$15', 'fifteen', 'Fifteen dollars', 'USD 15', ' 15.0'],
    [50, '15.5', 150, -15, '-$15', '15 cents', '1.5', '015', '15 pm', '', null, [15], true],
  ],
  ['15.50', [15.5, '$15.50', 'fifteen dollars and fifty cents'], [1550, 15, '15.05']],
  [1550, ['1,550', '$1,550.00'], ['15.50', '15,50', '15:50']],
  [0.5, ['$0.50', '£.50', '0.50 euros', '.5'], [50, 5]],
  [50, ['fifty'], ['$0.50', '0.50 cents']],
  [100, ['100.0', 'one hundred'], [1, 10]],
  ['$15', [15, '15 dollars'], ['€15']],
  ['4155', [4155, '41-55', '4 1 5 5', 'four one five five'], [415, '41.55', '4155 0']],
  ['0192', ['zero one nine two', '01-92'], [192, '192']],
  ['5555550192', ['(555) 555-0192', '555.555.0192', '+555 555 0192'], ['5555550193']],
  ['12345678901234567890', [], ['12345678901234567891']],
  ["O'Brien", ['obrien', 'O’BRIEN.', 'O Brien'], ['Brien', "Mr O'Brien"]],
  ['ER123', ['er-123', 'E R 1 2 3'], ['123', 'UH123']],
  ['jo.smith@example.com', ['Jo.Smith@Example.com'], ['josmith@example.com']],
  ['2027-1-11', [], ['2027-11-1']],
  ['?', ['?'], ['!', '']],
  [true, ['true', 'True', 'yes'], [false, 'false', 'no', 1]],
  [null, [null, undefined], [0, '']],
  ['/^sav/', ['Savings'], ['my savings']],
  [{ matches: 'window|aisle' }, ['a Window seat'], ['windows', undefined]],
  [[1, { a: 2 }], [['one', { a: '2', b: 3 }]], [[{ a: 2 }, 1], [1], [1, { a: 2 }, 3]]],
  [
    { date: 'March 14', time: '19:30' },
    ['2027-03-14T19:30', { date: '2027-03-14', time: '7:30 PM', party: 4 }],
    ['2027-03-14', { date: '2027-03-15', time: '19:30' }],
  ],
])('the argument %j', (expected, same, different) => {
  test('matches its other spellings and nothing else', () => {
    expect(same.filter((actual) => !matches(expected, actual))).toEqual([]);
    expect(different.filter((actual) => matches(expected, actual))).toEqual([]);
  });
});

test('two amounts match only when they are equal', () => {
  const spellings = [
    (n) => n,
    (n) => n.toFixed(2),
    (n) => n.toLocaleString('en-US', { style: 'currency', currency: 'USD' }),
  ];
  fc.assert(
    fc.property(
      fc.integer({ min: -99_999, max: 9_999_999 }),
      fc.constantFrom(1, 10, 100, -1),
      fc.constantFrom(...spellings),
      (cents, factor, spell) => {
        expect(matches(cents / 100, spell((cents * factor) / 100 + 0))).toBe(cents * factor === cents);
      },
    ),
    { seed: 1, numRuns: 500 },
  );
});

// A Wednesday.
const NOW = new Date(2027, 2, 10, 12);

test.each([
  [
    { date: '2027-03-14' },
    [
      '2027-03-14T23:30:00-08:00',
      'March 14, 2027',
      'Sunday 14 March',
      'the fourteenth of March',
      '3/14/2027',
      '14/03/2027',
      '2027/03/14',
      'Sunday',
    ],
    ['2026-03-14', '2027-03-15', 'not March 14', 'March 14 to 16', 'March', '14'],
  ],
  [{ date: 'March 14' }, ['2031-03-14', 'Mar 14th'], ['2027-04-14']],
  [{ date: 'March 4' }, ['2027-03-04'], ['03/04/2027']],
  [{ date: 'tomorrow' }, ['2027-03-11', 'Tomorrow at 7pm', 'Thursday'], ['2027-03-10', '2028-03-11', '9am']],
  [{ date: 'today' }, ['2027-03-10'], ['19:30']],
  [{ date: 'Friday' }, ['2027-03-12', '2027-03-19T08:00:00Z'], ['2027-03-13']],
  [{ date: '2027-03-14 19:30' }, ['2027-03-14T19:30:00Z', 'March 14 at 7:30 pm'], ['2027-03-14T07:30', '2027-03-14']],
  [{ date: '2027-03-14T19:30:00Z' }, ['2027-03-14T14:30:00-05:00'], ['2027-03-14T19:30:00-05:00']],
  [
    { time: '19:30' },
    ['7:30 PM', '7.30pm', '19:30:00', 'seven thirty p.m.', '2027-03-14T19:30:00+01:00', '7:30 in the evening'],
    ['7:30', '7:30 am', '19:00'],
  ],
  [{ time: '7pm' }, ['19:00', "seven o'clock pm"], ['19:30']],
  [{ time: 'noon' }, ['12:00', '12 pm'], ['00:00', '2027-03-14']],
])('%j', (expected, same, different) => {
  expect(same.filter((actual) => !matchesMoment(expected, actual, NOW))).toEqual([]);
  expect(different.filter((actual) => matchesMoment(expected, actual, NOW))).toEqual([]);
});

test('a wrong value is one that is there and differs', () => {
  const match = {
    name: 'transfer',
    args: { amount: 15, to: { account: '4155' }, memo: 'rent', on: { date: 'March 14' } },
  };
  const args = { amount: '50', to: { account: 4155 }, on: '2027-03-15', extra: 1 };
  expect(wrongValues(match, { name: 'transfer', args })).toEqual([
    { path: 'amount', expected: '15', actual: '50' },
    { path: 'on', expected: 'March 14', actual: '2027-03-15' },
  ]);
  expect(wrongValues(match, { name: 'refund', args })).toEqual([]);
  expect(matchesTool({ name: 'a', args: {} }, { name: 'a' })).toBe(true);
  expect(matchesTool({ name: 'a', args: {} }, { name: 'b' })).toBe(false);
});

test('pauses are split from the words', () => {
  const text = '[pause] Five [Pause 1.2s] five[pause 300 ms]one';
  expect(splitPauses(text)).toEqual([{ pauseMs: 800 }, 'Five', { pauseMs: 1200 }, 'five', { pauseMs: 300 }, 'one']);
  expect(withoutPauses(text)).toBe('Five five one');
});
