import { expect, test } from 'vitest';
import { compareWith } from '../../../src/measure/reference.js';
import { judgeReplay } from '../../../src/measure/survival.js';

function judge(labels, cleanHeard, heard) {
  const reference = { keyTerms: labels.split('|'), cleanHeard };
  const [twin, trial] = [cleanHeard, heard].map((words) => compareWith(reference, words));
  return { ...judgeReplay({ hasSpeech: true, twin, trial }), trial };
}

test.each([
  ['oat milk|tea', 'A tea with oat milk.', ['kept', 'kept']],
  ['twelve ounce', 'A 12-ounce tea', ['kept']],
  ['twelve ounce', 'A 12 oz tea', ['kept']],
  ['16 ounces', 'A sixteen ounce tea', ['kept']],
  ['$15.50', 'Send fifteen dollars and fifty cents', ['kept']],
  ['4155', 'It ends in four one five five', ['kept']],
  ['fourteenth', 'On March 14', ['kept']],
  ['fourteenth', 'I need 14 chairs', ['lost']],
  ['15', 'Send 150', ['lost']],
  ['five', 'Send one hundred and five', ['lost']],
  ['15|fifteen', 'Send 15', ['kept']],
  ['green|green tea', 'A green tea in a green cup', ['kept', 'kept']],
  ['green|green tea', 'A green tea in a cream cup', ['lost', 'kept']],
])('the labels %s in %j', (labels, heard, outcomes) => {
  expect(judge(labels, heard, heard).trial.keyTerms.map(({ outcome }) => outcome)).toEqual(outcomes);
});

const CLEAN = 'Could you please send fifteen chairs to the office on Tuesday for me';
const WRONG = CLEAN.replace('fifteen', 'fifty');

test.each([
  ['all is heard', CLEAN, CLEAN, 'survives', 'pass', 0],
  ['the channel changes a label', CLEAN, WRONG, 'dies', 'fail', 0],
  ['both lose a label', WRONG, WRONG, 'survives', 'fail', 1],
  ['only the twin loses a label', WRONG, CLEAN, 'survives', 'pass', 1],
  ['the channel loses the other label', WRONG, WRONG.replace('office', 'coffee'), 'dies', 'fail', 1],
  ['the twin loses every label', 'Thank you.', 'Thank you.', 'untested', 'fail', 0],
  ['the twin hears nothing', '', CLEAN, 'untested', 'pass', 0],
  ['a value that is no label changes', CLEAN, CLEAN.replace('Tuesday', 'Thursday'), 'partial', 'pass', 0],
  ['a value that is no label is added', CLEAN, CLEAN.replace('please', 'please not'), 'partial', 'pass', 0],
  ['only the labels arrive', CLEAN, 'Fifteen office', 'partial', 'pass', 0],
  ['nothing arrives', CLEAN, '', 'dies', 'fail', 0],
])('%s', (_, twin, trial, status, verdict, asideCount) => {
  const judgement = judge('office|15', twin, trial);
  expect([judgement.status, judgement.verdict, judgement.setAside.length]).toEqual([status, verdict, asideCount]);
  expect(judgement.reason).not.toMatch(/office|fift|chairs|day|(?<![.\d])(15|50)/i);
});

test('the twin shows what a lost label became', () => {
  expect(judge('office|fifteen', CLEAN, WRONG.replace('office', 'coffee')).trial.keyTerms).toEqual([
    { outcome: 'changed', said: 'office', heard: 'coffee' },
    { outcome: 'wrong_value', said: '15', heard: '50' },
  ]);
});

test('a label that only the trial has right is no word error', () => {
  expect(judge('mocha|large', 'A large moat car', 'A large mocha')).toMatchObject({
    status: 'survives',
    trial: { wer: 0 },
  });
});
