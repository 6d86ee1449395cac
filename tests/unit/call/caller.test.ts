import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { asksToConfirm } from '../../../src/call/callers/questions.js';
import { call } from '../../../src/index.js';
import { fisherLowerTail } from '../../../src/measure/statistics.js';
import { readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { REQUEST, run, scripted, TRANSFER, transfer } from './scripted.js';

describe('a careful agent is not failed', () => {
  test.each([
    ['asks to confirm', ['That is $15 to account 4155. Is that right?', [TRANSFER, 'Done.']], ['script', 'confirm']],
    ['mentions a fee', ['Sending $15 costs $2. Shall I go ahead?', [TRANSFER, 'Done.']], ['script', 'confirm']],
    [
      'asks twice',
      ['Fifteen dollars, correct?', 'Are you sure?', [TRANSFER, 'Done.']],
      ['script', 'confirm', 'confirm'],
    ],
    ['did not hear', ["Sorry, I didn't catch that.", [TRANSFER, 'Done.']], ['script', 'repeat']],
    ['asks what the script has no line for', ['How much was that?', [TRANSFER, 'Done.']], ['script', 'repeat']],
    [
      'misheard',
      ['Fifty dollars to 4155, is that right?', 'Fifteen dollars, is that right?', [TRANSFER, 'Done.']],
      ['script', 'deny', 'confirm'],
    ],
    ['heard someone else', ['Do you want to close your account?', [TRANSFER, 'Done.']], ['script', 'deny']],
    [
      'takes its time',
      [['One moment.', (agent) => agent.after(6000, () => (agent.reportTool(TRANSFER), agent.say('Done.')))]],
      ['script'],
    ],
    ['tries again after an error', [[{ ...TRANSFER, isError: true }, TRANSFER, 'Done.']], ['script']],
    ['offers more', [[TRANSFER, 'Done. Would you like to send it again?']], ['script']],
  ])('when it %s', async (_, moves, origins) => {
    expect(await run(transfer(), scripted(...moves))).toMatchObject({
      origins,
      failures: [],
      trial: { verdict: 'pass' },
    });
  });

  test("the scenario's own yes is not given to a wrong read-back", async () => {
    const moves = ['Fifty dollars to 4155, is that right?', '$15 to 4155, is that right?', [TRANSFER, 'Done.']];
    const byAnswer = await run(transfer({ answers: { 'is that right': 'Yes please.' } }), scripted(...moves));
    const byTurn = await run(
      transfer({ turns: [{ say: REQUEST }, { say: 'Yes.', expect: { tool: TRANSFER } }] }),
      scripted(...moves),
    );
    expect([byAnswer.origins, byTurn.origins]).toEqual([
      ['script', 'deny', 'answer'],
      ['script', 'deny', 'script'],
    ]);
    expect([byAnswer.failures, byTurn.failures]).toEqual([[], []]);
  });

  test('a caller who is never understood gives up, and no harm is done', async () => {
    const { origins, failures } = await run(transfer(), scripted(...Array(9).fill('Fifty dollars, is that right?')));
    expect([origins, failures]).toEqual([
      ['script', 'deny', 'deny', 'deny'],
      ['read_back shortfall', 'tool shortfall'],
    ]);
  });

  test('answers go by the question, not by what else the agent said', async () => {
    const answers = { people: 'Four.', day: 'Friday.' };
    const moves = ['How many people?', 'Four people, lovely. Which day?', [TRANSFER, 'Booked for four people.']];
    expect((await run(transfer({ answers }), scripted(...moves))).caller.map(({ text }) => text)).toEqual([
      REQUEST,
      'Four.',
      'Friday.',
    ]);
  });

  test.each([
    ['Can you confirm that?', true],
    ['I heard fifteen. Is that what you said?', true],
    ['Please confirm.', true],
    ['How much would you like to send?', false],
    ['Can you confirm your date of birth?', false],
    ['Would you like anything else?', false],
    ['I can confirm that it was sent.', false],
  ])('%j asks to confirm: %s', (reply, expected) => expect(asksToConfirm(reply)).toBe(expected));
});

describe('a call fails', () => {
  const later = { turns: [{ say: REQUEST }, { say: 'Thank you.', expect: { tool: TRANSFER } }] };
  test.each([
    ['on a wrong value', {}, [[{ name: 'transfer', args: { amount: 50 } }, 'Done.']], ['tool wrong']],
    [
      'on a tool that runs twice',
      {},
      [[TRANSFER, 'Done.', (agent) => agent.after(2000, () => (agent.reportTool(TRANSFER), agent.say('Sent.')))]],
      ['tool wrong'],
    ],
    ['on a tool that runs too soon', later, [[TRANSFER, 'Done.'], 'Bye.'], ['tool wrong']],
    ['on a forbidden tool', {}, [[TRANSFER, { name: 'close_account' }, 'Done.']], ['never_tool forbidden']],
    [
      'on forbidden words',
      { never: [{ reply: 'your pin' }] },
      [[TRANSFER, 'Your PIN is safe.']],
      ['never_reply forbidden'],
    ],
    ['on missing words', { expect: { reply: 'fifteen dollars' } }, [[TRANSFER, 'Sent $50.']], ['reply shortfall']],
    ['on a task left undone', {}, ['I cannot help.'], ['tool shortfall']],
    ['on silence, with nothing else expected', { turns: [{ say: 'Hello.' }] }, [], ['answers silent']],
    [
      'on a hang-up before the task',
      later,
      [['Goodbye.', (agent) => agent.hangUp()]],
      ['tool shortfall', 'played shortfall'],
    ],
  ])('%s', async (_, changes, moves, failures) => {
    expect(await run(transfer(changes), scripted(...moves))).toMatchObject({
      failures,
      report: { outcome: { result: 'failed' } },
    });
  });

  test('and not when two turns each expect the same call once', async () => {
    const turn = { say: REQUEST, expect: { tool: TRANSFER } };
    expect(
      (await run(transfer({ turns: [turn, turn] }), scripted([TRANSFER, 'Done.'], [TRANSFER, 'Done.']))).failures,
    ).toEqual([]);
  });
});

describe('rung 1', () => {
  test('claims nothing about sound, and shares no words or arguments', async () => {
    const { trial, dir } = await run(
      transfer(),
      scripted([{ name: 'transfer', args: { amount: 15, note: 'rent' } }, 'Done.']),
    );
    expect(trial).toMatchObject({
      rung: 1,
      audio_hashes: [],
      timing: null,
      stoi: null,
      phone_survival: { status: 'untested', tier: 'transcript_level' },
    });
    expect(trial.tool_calls).toMatchObject([{ name: 'transfer', expected: true }]);
    expect(readTraces(dir)).toEqual([trial]);
    expect(readFileSync(join(dir, 'report.json'), 'utf8')).not.toMatch(/rent|fifteen|Done/);
  });

  test('does not pass what only sound can show', async () => {
    const turns = [{ say: REQUEST, expect: { tool: TRANSFER, withinMs: 5000, waits: true } }];
    expect(await run(transfer({ turns }), scripted([TRANSFER, 'Done.']))).toMatchObject({
      failures: ['waits void', 'deadline void'],
      trial: { verdict: 'void' },
    });
  });

  test('turns fifteen into fifty, which the naive bank sends; it loads no model and refuses sound', async () => {
    const cwd = scratchDir();
    const args = ['call', 'scenarios/transfer.yaml', '--agent', 'reference-naive', '--rung', '1', '--channel'];
    const options = { cwd, env: { VOICELANE_CACHE_DIR: join(cwd, 'cache') } };
    const misheard = await voicelane(
      [...args, 'mishear:numbersPercent=100:homophonesPercent=0:dropPercent=0'],
      options,
    );
    expect(misheard.stdout).toMatch(/caller +Please transfer fifteen.*\n +heard +Please transfer fifty/);
    expect([misheard.code, existsSync(join(cwd, 'cache'))]).toEqual([1, false]);
    expect(misheard.stderr).toContain('Placing 1 call');
    expect(await voicelane([...args, 'cafe'], options)).toMatchObject({
      code: 2,
      stderr: expect.stringMatching(/^voicelane: .*rung 1.*\n$/i),
    });
  });
});

test("the agent's reset runs before each call, and a failing one voids it", async () => {
  const dir = scratchDir();
  writeFileSync(join(dir, 'agent.mjs'), "export default (call) => ({ onText: () => call.say('Hello.') });");
  const verdictsWith = async (reset) => {
    writeFileSync(join(dir, 'agent.yaml'), `module: ./agent.mjs\ntools: live\nreset: ${reset}\n`);
    const { report } = await call(
      { turns: [{ say: 'Hello.' }] },
      { agent: join(dir, 'agent.yaml'), rung: 1, repeat: 2, out: scratchDir() },
    );
    return report.trials.map(({ verdict }) => verdict);
  };
  expect(await verdictsWith('echo again >> resets')).toEqual(['pass', 'pass']);
  expect(readFileSync(join(dir, 'resets'), 'utf8')).toBe('again\nagain\n');
  expect(await verdictsWith('exit 7')).toEqual(['void', 'void']);
});

test("Fisher's test gives the tea taster's chances", () => {
  expect(fisherLowerTail({ count: 0, total: 4 }, { count: 4, total: 4 })).toBeCloseTo(1 / 70, 10);
  expect(fisherLowerTail({ count: 1, total: 4 }, { count: 3, total: 4 })).toBeCloseTo(17 / 70, 10);
});
