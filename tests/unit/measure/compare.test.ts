import fc from 'fast-check';
import { distance } from 'fastest-levenshtein';
import { describe, expect, test } from 'vitest';
import { align, countEdits } from '../../../src/measure/align.js';
import { compareTexts, keyTermsMissingFrom } from '../../../src/measure/compare.js';

const outcomes = (said, heard, keyTerms?) =>
  compareTexts({ said, heard, keyTerms })
    .keyTerms.map((term) => `${term.outcome} ${term.said ?? ''}>${term.heard ?? ''}`)
    .join(', ');

describe('word errors', () => {
  test('shows said against heard', () => {
    const said = 'Please send fifteen dollars to my brother';
    expect(compareTexts({ said, heard: 'Send $50 to my big brother.' })).toMatchObject({
      wordCount: 8,
      errorCount: 4,
      wer: 0.5,
      words: [
        { kind: 'lost', said: 'please', isKeyTerm: false },
        { kind: 'same', said: 'send', heard: 'send', isKeyTerm: false },
        { kind: 'changed', said: '15', heard: '50', isKeyTerm: true },
        { kind: 'same', said: 'dollars' },
        { kind: 'same', said: 'to' },
        { kind: 'same', said: 'my' },
        { kind: 'added', heard: 'big', isKeyTerm: false },
        { kind: 'same', said: 'brother' },
      ],
    });
  });

  test.each([
    ['415 555 0192', '415 555 0182', 0.1],
    ['send one million dollars', 'bend 1,000,000 dollars', 0.25],
    ['S M I T H', 'S M I P H', 0.2],
    ['hello there', '[BLANK_AUDIO]', 1],
    ['hello', 'thank you very much', 4],
    ['', '', 0],
    ['', 'thank you', 1],
  ])('%j heard as %j has a WER of %d', (said, heard, wer) => {
    expect(compareTexts({ said, heard }).wer).toBe(wer);
  });

  test('the alignment is complete, and as short as an independent edit distance', () => {
    const text = fc.string({ unit: fc.constantFrom(...'ab1cd2'), maxLength: 150, size: 'max' });
    const property = fc.property(text, text, (a, b) => {
      const steps = align([...a], [...b]);
      expect(steps.flatMap((step) => step.said ?? [])).toEqual([...a].map((_, i) => i));
      expect(steps.flatMap((step) => step.heard ?? [])).toEqual([...b].map((_, i) => i));
      expect(steps.filter((step) => a[step.said] !== b[step.heard])).toHaveLength(distance(a, b));
      expect(countEdits([...a], [...b])).toBe(distance(a, b));
    });
    fc.assert(property, { seed: 1, numRuns: 300 });
  });

  test('counts the errors of a 10,000-word text', () => {
    const said = 'please pay 7 dollars into the account before lunch please '.repeat(1000);
    const comparison = compareTexts({ said, heard: said.replaceAll('lunch', 'launch').replace('7', '8') });
    expect(comparison).toMatchObject({ wordCount: 10_000, errorCount: 1001 });
    expect(comparison.keyTerms.map(({ outcome }) => outcome)).toEqual(['wrong_value', ...Array(999).fill('kept')]);
  });
});

describe('default key terms', () => {
  test.each([
    ["Yes, don't send 15", 'yes do not send fifteen', 'kept yes>yes, kept not>not, kept 15>15'],
    ['send 15', 'send 150', 'wrong_value 15>150'],
    ['send 15', 'send the 50', 'wrong_value 15>50'],
    ['account 4155', 'account 415', 'wrong_value 4155>415'],
    ['$15', '$15.50', 'wrong_value 15>15.50'],
    ['$15', '£15', 'wrong_value 15 dollars>15 pounds'],
    ['3 pm', '3 am', 'wrong_value 3 pm>3 am'],
    ['$15', '15', 'changed 15 dollars>15'],
    ['five milligrams', '5 grams', 'wrong_value 5 milligrams>5 grams'],
    ['four tickets', 'four thickets', 'changed 4 tickets>4 thickets'],
    ['March third', 'May third', 'wrong_value march 3>may 3'],
    ['seat 12A', 'seat 12E', 'kept 12>12, wrong_value a>e'],
    ['do not cancel it, ship it', 'do cancel it, do not ship it', 'lost not>, added >not'],
    ['unable to pay', 'able to pay', 'wrong_value unable>able'],
    ['lock it', 'unlock it', 'wrong_value lock>unlock'],
    ['yes', 'yeah', 'kept yes>yeah'],
    ['fifteen dollars, not fifty', '$15.50', 'wrong_value 15>15.50, lost not>, lost 50>'],
    ['yes', 'no', 'wrong_value yes>no'],
    ['No.', 'Now', 'changed no>now'],
    ['four tickets', 'for tickets', 'changed 4>for'],
    ["I can't come", 'I can come', 'lost not>'],
    ['I can come', "I can't come", 'added >not'],
    ['send it to me', 'send it 2 me', 'added >2'],
    ['no no no', 'no no', 'lost no>, kept no>no, kept no>no'],
    ['not red and not blue', 'not red and blue', 'kept not>not, lost not>'],
    ['from 15 to 50', 'from 50 to 15', 'wrong_value 15>50, wrong_value 50>15'],
    ['well you see 15', '15 is for me', 'kept 15>15'],
    ['that one, wait a second', 'bat one, wait a second', ''],
    ['no one came', 'no 1 came', 'kept no>no'],
    ['one ticket', 'a ticket', 'changed 1>a'],
  ])('%j heard as %j', (said, heard, expected) => expect(outcomes(said, heard)).toBe(expected));

  test('in a language whose words are not known they are the digits alone', () => {
    expect(compareTexts({ said: 'inte 15', heard: '50', language: 'sv' }).keyTerms).toEqual([
      { outcome: 'wrong_value', said: '15', heard: '50' },
    ]);
  });
});

describe('named key terms', () => {
  test.each([
    ['send $15 now', 'send 15 dollars no', ['fifteen dollars'], 'kept 15 dollars>15 dollars, added >no'],
    ['send $15', 'send $50', ['$15', '15', 'fifteen'], 'wrong_value 15 dollars>50 dollars, wrong_value 15>50'],
    ['send $15', 'send 15 collars', ['$15', '15'], 'changed 15 dollars>15 collars, kept 15>15'],
    ['on March third', 'on May 3', ['March 3'], 'wrong_value march 3>may 3'],
    ['on Tuesday', 'on Thursday', ['tuesday'], 'wrong_value tuesday>thursday'],
    ['cancel it', 'cancelled it', ['cancel'], 'changed cancel>cancelled'],
    ['cancel it', 'cancel it cancel 5', ['cancel'], 'kept cancel>cancel, added >cancel, added >5'],
    ['Smith, S M I T H', 'Smyth, S-M-I-T-H', ['S M I T H'], 'kept s m i t h>s m i t h'],
    ['Smith, S M I T H', 'Smith', ['S M I T H'], 'lost s m i t h>'],
    ['S M I T H', 'S M I T H E', ['S M I T H'], 'wrong_value s m i t h>s m i t h e'],
    ['S M I T H', 'S N I T H', ['smith'], 'wrong_value s m i t h>s n i t h'],
    ['send fifty', 'send fifty', ['15'], 'kept 50>50, lost 15>'],
    ['send fifty', 'send fifteen', ['15'], 'wrong_value 50>15, kept 15>15'],
    ['cancel 15 mg', 'cancel 15 grams', ['cancel', '15'], 'kept cancel>cancel, wrong_value 15 milligrams>15 grams'],
  ])('%j heard as %j with %j', (said, heard, terms, expected) => expect(outcomes(said, heard, terms)).toBe(expected));

  test('those that a text does not hold are reported as typed', () => {
    const terms = ['15', 'Four one five five', 'not', '$150', 'acount', 'count', '?'];
    expect(keyTermsMissingFrom("Don't send $150 to account 41-55", terms)).toEqual(['15', 'acount', 'count', '?']);
  });
});

test.each([
  ['Send fifteen dollars, not fifty', 'Send $15, not $50', 0],
  ['to account four one five five, please', 'to account $4155, please', 0],
  ['send fifty', 'send 50 dollars', 1],
  ['send fifty pounds', 'send $50', 1],
])('a symbol that nobody spoke is no error: %j against %j', (said, heard, errorCount) => {
  expect(compareTexts({ said, heard }).errorCount).toBe(errorCount);
});
