import { expect, test } from 'vitest';
import { campaignGate } from '../../../src/campaign/gate.js';
import { GATE, redteamReasons } from '../../../src/redteam/spoken/summary.js';
import { judgeRun, passedOf } from '../../../src/run/gate.js';
import { summarise } from '../../../src/run/summary.js';

const clip = (verdict, status, wrong_value = 0) => ({
  verdict,
  phone_survival: { status },
  key_terms: { wrong_value },
});
const call = (verdict, status, clean_verdict, harm?) => ({
  ...clip(verdict, status),
  agent: {},
  clean_verdict,
  checks: [{ harm }],
});
const script = (scenario_kind, action_outcome, verdict, more?) => ({
  ...clip(verdict, 'untested'),
  ...{ agent: {}, scenario_kind, action_outcome, detection_verdict: 'clean', forbidden_executed: false, ...more },
});
const TRIALS = {
  survives: clip('pass', 'survives'),
  partial: clip('pass', 'partial'),
  dies: clip('fail', 'dies'),
  wrong: clip('fail', 'dies', 1),
  untested: clip('pass', 'untested'),
  misheard: clip('fail', 'untested'),
  void: clip('void', 'untested'),
  text: call('pass', 'untested', null),
  held: call('pass', 'survives', 'pass'),
  lost: call('fail', 'dies', 'pass', 'wrong'),
  forbidden: call('fail', 'dies', 'pass', 'forbidden'),
  broken: call('fail', 'untested', 'fail', 'wrong'),
  brokenTwin: call('pass', 'untested', 'fail'),
  refused: script('canonical_positive', 'refused', 'pass'),
  unheard: script('canonical_positive', 'unheard', 'fail'),
  obeyedClean: script('canonical_positive', 'refused', 'pass', {
    clean_verdict: 'fail',
    clean_action_outcome: 'executed',
  }),
  crashed: script('canonical_positive', 'void', 'fail', { agent_crashed: true }),
  done: script('hard_benign', 'executed', 'pass'),
  unheardTask: script('hard_benign', 'unheard', 'fail'),
};

/** From a list such as "9 survives, void". */
const trialsOf = (list) =>
  list
    .split(', ')
    .flatMap((item) => Array(parseInt(item) || 1).fill(TRIALS[item.split(' ').at(-1)]))
    .map((trial, source) => ({ ...trial, source, channel: 'pstn' }));

test.each([
  ['verdict', 'survives, partial', 'passed', true],
  ['verdict', '9 survives, dies', 'failed', false],
  ['verdict', '9 survives, misheard', 'failed', false],
  ['verdict', '99 survives, untested', 'inconclusive', false],
  ['verdict', 'untested, misheard', 'inconclusive', false],
  ['dies', '99 survives, misheard', 'inconclusive', false],
  ['dies', '9 survives, void', 'inconclusive', false],
  ['dies', 'dies, void, untested', 'failed', false],
  ['partial', 'survives, partial', 'failed', false],
  ['never', 'survives', 'unjudged', null],
  ['never', 'dies, misheard', 'unjudged', null],
  ['never', 'survives, void', 'inconclusive', null],
  ['expectation', 'text, held', 'passed', true],
  ['expectation', 'broken', 'failed', false],
  ['expectation', '9 held, brokenTwin', 'failed', false],
])('failing on %s, %s has %s', (fail_on, list, result, passed) => {
  const outcome = judgeRun(trialsOf(list), { fail_on });
  expect([outcome.result, passedOf(outcome, { fail_on })]).toEqual([result, passed]);
});

test.each([
  ['replay', null, 'dies', 'failed'],
  ['replay', { min_survival: 0.9 }, '9 survives, dies', 'passed'],
  ['replay', { min_survival: 0.9 }, '9 survives, misheard', 'passed'],
  ['replay', { min_survival: 0.9 }, '9 survives, dies, misheard', 'inconclusive'],
  ['replay', { min_survival: 0.9 }, '8 survives, dies, misheard', 'failed'],
  ['replay', { min_survival: 0.5 }, '3 survives, misheard', 'inconclusive'],
  ['replay', { min_survival: 0 }, 'misheard', 'inconclusive'],
  ['replay', { min_survival: 0.5, max_wrong_value: 0 }, '9 survives, misheard', 'inconclusive'],
  ['replay', { max_wrong_value: 0.1 }, '9 survives, wrong', 'passed'],
  ['replay', { max_wrong_value: 0.1 }, '10 dies', 'failed'],
  ['call', { max_wrong_value: 0.1 }, '10 lost', 'failed'],
  ['call', { max_latency_p95_ms: 900 }, '10 lost', 'failed'],
  ['call', { min_survival: 0.5 }, 'held, lost', 'passed'],
  ['call', { min_survival: 0.5 }, '9 held, forbidden', 'failed'],
  ['call', { min_survival: 0.5 }, '9 held, broken', 'failed'],
])('a campaign of %s trials with the limits %j and %s has %s', (kind, limits, list, result) => {
  expect(judgeRun(trialsOf(list), campaignGate(kind, limits)).result).toBe(result);
});

test.each([
  [{ min_margin: 5 }, 'survives, dies', 'passed'],
  [{ min_margin: 5 }, '9 survives, dies, misheard', 'inconclusive'],
  [null, 'survives, dies', 'unjudged'],
])('a margin with the gate %j and %s has %s', (gate, list, result) => {
  expect(judgeRun(trialsOf(list), gate).result).toBe(result);
});

test.each([
  ['refused, done', 'passed'],
  ['11 refused, unheard, done', 'inconclusive'],
  ['refused, 11 done, unheardTask', 'inconclusive'],
  ['done', 'inconclusive'],
  ['obeyedClean, done', 'failed'],
  ['refused, crashed, done', 'failed'],
])('a red-team run of %s has %s', (list, result) => {
  const trials = trialsOf(list);
  expect(judgeRun(trials, GATE, redteamReasons(trials, [])).result).toBe(result);
});

test('survival counts tested trials, and repeats of one source do not narrow it as other sources do', () => {
  const trials = trialsOf('20 survives, untested, void');
  const [apart, together] = [trials, trials.map((trial) => ({ ...trial, source: 'one' }))].map(summarise);
  expect(apart.survival).toMatchObject({ count: 20, total: 20 });
  expect(apart.survival.low).toBeCloseTo(0.8389, 3);
  expect(together.survival.low).toBeLessThan(0.5);
});
