import { expect, test } from 'vitest';
import { compareTexts } from '../../../src/measure/compare.js';
import { judgeReplay } from '../../../src/measure/survival.js';

const judge = (said, twin, trial, hasSpeech = true) =>
  judgeReplay({ hasSpeech, twin: compareTexts({ said, heard: twin }), trial: compareTexts({ said, heard: trial }) });

const WORDS = 'alpha bravo charlie delta echo foxtrot golf hotel india juliet'.split(' ');
const losing = (count) => WORDS.slice(count).join(' ');

test.each([
  [0, 1, 'survives', 'pass'],
  [3, 4, 'survives', 'pass'],
  [3, 0, 'survives', 'pass'],
  [0, 2, 'partial', 'pass'],
  [3, 7, 'partial', 'pass'],
  [0, 5, 'dies', 'fail'],
  [2, 7, 'dies', 'fail'],
  [4, 4, 'untested', 'pass'],
])('of ten words the twin loses %i and the trial %i: %s, %s', (twin, trial, status, verdict) => {
  expect(judge(losing(0), losing(twin), losing(trial))).toMatchObject({ status, verdict });
});

const SAID = `${losing(0)} 15 please`;
const WRONG = SAID.replace('15', '50');

test.each([
  ['a wrong value', SAID, WRONG, 'dies', 'fail'],
  ['an added negation', SAID, `not ${SAID}`, 'dies', 'fail'],
  ['a term that the twin loses too', WRONG, WRONG, 'untested', 'fail'],
  ['a term that only the twin loses', WRONG, SAID, 'untested', 'pass'],
  ['a term that the twin adds too', `not ${SAID}`, `not ${SAID}`, 'survives', 'fail'],
  ['another added term than the twin', `not ${SAID}`, `yes ${SAID}`, 'dies', 'fail'],
  ['one more added term than the twin', `not ${SAID}`, `not not ${SAID}`, 'dies', 'fail'],
])('%s', (_, twin, trial, status, verdict) => {
  const judgement = judge(SAID, twin, trial);
  expect(judgement).toMatchObject({ status, verdict });
  expect(judgement.reason).not.toMatch(/alpha|please|\b(not|yes)\b|(?<![.\d])(15|50)/);
});

const TWO = `${losing(0)} 15 please on Tuesday`;

test.each([
  ['lost in both', TWO.replace('15', '50'), 'survives', 'fail'],
  ['heard through the channel', TWO, 'survives', 'pass'],
  ['heard, while the other is lost', TWO.replace('Tuesday', 'Thursday'), 'dies', 'fail'],
])('a term that the twin loses is set aside: %s', (_, trial, status, verdict) => {
  expect(judge(TWO, TWO.replace('15', '50'), trial)).toMatchObject({ status, verdict, setAside: [{ said: '15' }] });
});

test("setting a term aside does not lift the limit on the twin's WER", () => {
  const poor = `${losing(5)} 50 please on Tuesday`;
  expect(judge(TWO, poor, poor)).toMatchObject({ status: 'untested', setAside: [] });
});

test('a word that the twin turns into its opposite is set aside', () => {
  const [said, heard] = [`${SAID} I am unable`, `${SAID} I am able`];
  expect(judge(said, heard, heard)).toMatchObject({
    status: 'survives',
    verdict: 'fail',
    setAside: [{ said: 'unable' }],
  });
});

test('the reason gives counts and figures', () => {
  expect(judge(SAID, SAID, WRONG).reason).toBe(
    '1 of 1 key term lost or changed, 1 into a wrong value; WER 0.15 against 0.00 clean',
  );
});

test('a clip without speech never survives, whatever was heard', () => {
  expect(judge('you', 'you', 'you', false)).toMatchObject({ status: 'untested', verdict: 'fail' });
});

test('an empty text is untested', () => {
  expect(judge('[BLANK_AUDIO]', '', '').status).toBe('untested');
});
