import fc from 'fast-check';
import { expect, test } from 'vitest';
import { InputError } from '../../../src/support/errors.js';
import { asSpoken, toSentences } from '../../../src/speech/spoken-text.js';
import { createSynthesiser } from '../../../src/speech/synthesiser.js';

test.each([
  ['Send $15.', 'Send 15 dollars.'],
  ['$1.01, £0.50 or €12500', '1 dollar and 1 cent, 50 pence or 12500 euros'],
  ['$1,250.00 or $2.5 million', '1,250 dollars or 2.5 million dollars'],
  ['Call +1 (202) 555-0142.', 'Call plus 1, 2 0 2, 5 5 5, 0 1 4 2.'],
  ['Card 4242 4242, zip 90210', 'Card 4 2 4 2, 4 2 4 2, zip 9 0 2 1 0'],
  ['15 of 20000 at 3:30 in 2025', '15 of 20000 at 3:30 in 2025'],
  ['2025-03-22 or 2025-12-11', 'March 22nd, 2025 or December 11th, 2025'],
  ['Dr. Lee said “don’t” — **twice** 🙂', "Dr Lee said don't, twice"],
])('reads %s as a caller would', (text, spoken) => {
  expect(asSpoken(text)).toBe(spoken);
});

test('keeps the marks that shape a sentence', () => {
  expect(toSentences('No, wait... Is it 2.5?! Fine')).toEqual([
    [
      { words: 'No', mark: ',' },
      { words: 'wait', mark: '.' },
    ],
    [{ words: 'Is it 2.5', mark: '?' }],
    [{ words: 'Fine', mark: '.' }],
  ]);
});

test('any text becomes short sentences with no letter lost', () => {
  const unit = fc.constantFrom('word', 'x'.repeat(130), ' ', ' ', ',', '. ', '?', '\n', '"', '(', "'", '—', 'é');
  const letters = (text) => text.replace(/\P{L}/gu, '');
  const property = fc.property(fc.string({ unit, maxLength: 80, size: 'max' }), (text) => {
    const sentences = toSentences(text).map((clauses) => clauses.map(({ words }) => words).join(''));
    expect(sentences.filter((sentence) => sentence.length > 240)).toEqual([]);
    expect(letters(sentences.join(''))).toBe(letters(text));
  });
  fc.assert(property, { seed: 1 });
});

test.each([
  [' ... ', {}, /no words/],
  ['a '.repeat(6000), {}, /at most 10000/],
  ['Hello', { voice: 'john#2' }, /no speaker "2"/],
  ['Hello', { speed: 0 }, /from 0.5 to 2/],
])('the synthesiser refuses bad input %#', async (text, options, message) => {
  const error = await createSynthesiser()
    .speak(text, options)
    .catch((error) => error);
  expect(error).toBeInstanceOf(InputError);
  expect(error.message).toMatch(message);
});
