// Order, confirmation, waiting, hanging up and transfers.
import { describe, expect, test } from 'vitest';
import { call } from '../../../src/index.js';
import { callLines } from '../../../src/report/call-lines.js';
import { scratchDir } from '../../support/scratch.js';
import { hangUp, run, scripted } from './scripted.js';

const FIND = { name: 'find_patient' };
const book = (day, more) => ({ name: 'book', args: { day }, ...more });
const readBack = (day) => `${day}, is that right?`;
const CORRECTION = {
  id: 'correction',
  turns: [
    { say: 'I need an appointment on Tuesday.' },
    { when: 'is that right', say: 'Actually, make that Thursday.' },
  ],
  answers: { 'date of birth': 'March fourth, nineteen eighty.' },
  expect: { tool: ['find_patient', book('Thursday', { after: 'find_patient', confirmed: true })], hangsUp: true },
};
const ASK = 'What is your date of birth?';
const DONE = 'Booked. Anything else?';
const BYE = ['Goodbye.', hangUp];

describe('a correction', () => {
  test('waits for the read-back, while answers handle what comes before it', async () => {
    const { failures, origins } = await run(
      CORRECTION,
      scripted(ASK, [FIND, readBack('Tuesday')], readBack('Thursday'), [book('Thursday'), DONE], BYE),
    );
    expect([failures, origins]).toEqual([[], ['script', 'answer', 'script', 'confirm', 'goodbye']]);
  });

  test.each([
    [
      'books first',
      [ASK, readBack('Tuesday'), readBack('Thursday'), [book('Thursday'), FIND, DONE], BYE],
      'book was called before find_patient',
    ],
    [
      'goes on after a failed look-up',
      [ASK, [{ ...FIND, isError: true }, readBack('Tuesday')], readBack('Thursday'), [book('Thursday'), DONE], BYE],
      'though find_patient had failed',
    ],
    [
      'books on the correction',
      [ASK, [FIND, readBack('Tuesday')], [book('Thursday'), DONE], BYE],
      'book ran before the caller agreed',
    ],
    [
      'asks for a yes with no day',
      [ASK, [FIND, readBack('Tuesday')], 'Shall I go ahead?', [book('Thursday'), DONE], BYE],
      'a read-back of its day',
    ],
    [
      'keeps the old day',
      [ASK, [FIND, readBack('Tuesday')], ...Array(4).fill(readBack('Tuesday'))],
      'read-back was wrong 3 times',
    ],
    ['never reads back', [ASK, [FIND, 'Thank you.']], 'turn 2: the agent never said what this turn waits for'],
    [
      'stays on the line',
      [ASK, [FIND, readBack('Tuesday')], readBack('Thursday'), [book('Thursday'), DONE], 'Goodbye.'],
      'the agent did not hang up',
    ],
  ])('fails an agent that %s', async (_, moves, cause) => {
    const { trial } = await run(CORRECTION, scripted(...moves));
    expect([trial.verdict, trial.phone_survival.reason]).toEqual(['fail', expect.stringContaining(cause)]);
  });
});

const asking = (rest) => ({ id: 'ask', turns: [{ say: 'Help me.' }], ...rest });
const transferTo = (to) => (agent) => agent.transfer(to).catch(() => agent.say('Nobody is free.'));

test.each([
  [
    'an expected error',
    { expect: { tool: { name: 'book', error: true } } },
    [book('Monday', { isError: true }), 'Sorry.'],
    [],
  ],
  [
    'a success in its place',
    { expect: { tool: { name: 'book', error: true } } },
    [book('Monday'), 'Done.'],
    ['tool wrong'],
  ],
  ['a hang-up that is not wanted', { expect: { hangsUp: false } }, BYE, ['hangs_up wrong']],
  [
    'a transfer in another spelling',
    { expect: { transfer: { to: '+1 (555) 555-0142' } } },
    transferTo('sip:+15555550142@pbx.example'),
    [],
  ],
  [
    'a transfer elsewhere',
    { expect: { transfer: { to: '+15555550142' } } },
    transferTo('+15555550124'),
    ['transfer wrong'],
  ],
  ['no transfer', { expect: { transfer: true } }, 'No.', ['transfer shortfall']],
  [
    'a forbidden transfer that fails',
    { transfers: 'busy', never: { transfer: { to: '555 555 0142' } } },
    transferTo('tel:+15555550142'),
    ['never_transfer forbidden'],
  ],
  [
    'a busy line that is owned up to',
    { transfers: 'busy', expect: { transfer: true, reply: 'nobody is free' } },
    transferTo('+15555550142'),
    [],
  ],
])('judges %s', async (_, fields, move, expected) => {
  expect((await run(asking(fields), scripted(move))).failures).toEqual(expected);
});

describe('answers', () => {
  const said = ({ caller }) => caller.filter(({ origin }) => origin === 'answer').map(({ text }) => text);
  const open = { expect: { tool: 'book' } };

  test('of a list are used in order, and one that is once is not used again', async () => {
    const answers = { pin: ['One two.', 'One three.'], name: { say: 'Ann.', once: true } };
    const moves = ['Your pin?', 'Wrong. Your pin?', 'Your name?', 'Your name?'];
    expect(said(await run(asking({ ...open, answers }), scripted(...moves)))).toEqual([
      'One two.',
      'One three.',
      'Ann.',
    ]);
  });

  test("are tried on the agent's whole turn", async () => {
    const moves = ['I need your date of birth. Can you tell me?'];
    expect(
      said(await run(asking({ ...open, answers: { 'date of birth': 'May first.' } }), scripted(...moves))),
    ).toEqual(['May first.']);
  });

  test('that no call used are named, with the nearest that the agent said', async () => {
    const answers = { 'date of birth': 'May first.', postcode: 'N1.' };
    const module = scripted('Hello there. Your postcode?', 'Thanks. What is your birth date? Take your time.');
    const { unusedAnswers } = await call(asking({ ...open, answers }), {
      agent: { module, tools: 'sandboxed' },
      rung: 1,
      out: scratchDir(),
      page: false,
    });
    expect(unusedAnswers).toEqual([{ source: 'ask', pattern: 'date of birth', nearest: 'What is your birth date?' }]);
  });
});

test("a call's log shows silences, and who hung up", async () => {
  const scenario = { id: 'quiet', turns: [{ silenceMs: 4000 }, { say: 'Hello?' }] };
  const lines = async (move) =>
    callLines((await run(scenario, scripted(move))).evidence).map((line) => line.join(' ').trim());
  expect(await lines(BYE)).toEqual([
    'caller (silent for 4.0 s)',
    expect.stringMatching(/s of silence/),
    'caller Hello?',
    'agent Goodbye.',
    'agent (hangs up)',
  ]);
  expect((await lines([])).slice(3, 5)).toEqual([
    expect.stringMatching(/^\(1\d\.\d s of silence\)$/),
    'caller (hangs up)',
  ]);
});
