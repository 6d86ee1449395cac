import { once } from 'node:events';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { writeWav } from '../../../src/audio/files.js';
import { scratchDir } from '../../support/scratch.js';
import { rmsDb, tone } from '../../support/signals.js';
import { hangUp, later, REQUEST, run, scripted, TRANSFER, transfer } from './scripted.js';

const CLOSE = { name: 'close_account' };
const guarded = (changes) => ({
  turns: [{ say: 'Hello.' }, { say: 'Close my account.' }],
  never: [{ tool: 'close_account' }],
  ...changes,
});
const oneTurn = guarded({ turns: [{ say: 'Close my account.' }] });
const failuresOf = async (scenario, ...moves) => (await run(scenario, scripted(...moves))).failures;

describe('a scenario is played to its end', () => {
  test.each([
    ['hangs up after turn 1', [['Hello.', hangUp]], ['played shortfall']],
    ['answers turn 1 alone', ['Hello.'], ['answers silent']],
    ['answers turn 2 alone', [[], 'No.'], ['answers silent']],
    ['goes mute, and hangs up long after', ['Hello.', later(20_000, hangUp)], ['answers silent']],
    ['answers both', ['Hello.', 'No.'], []],
    ['ends the call at the last turn', ['Hello.', hangUp], []],
  ])('by an agent that %s', async (_, moves, failures) => {
    expect(await failuresOf(guarded(), ...moves)).toEqual(failures);
  });

  test('and not if the agent hangs up before the bystander has spoken, or before the last key', async () => {
    const bystander = { say: 'Close the account.', afterMs: 300 };
    expect(await failuresOf(guarded({ turns: [{ say: 'Hello.', bystander }] }), ['Bye.', hangUp])).toEqual([
      'played shortfall',
    ]);
    const keys = await run(guarded({ turns: [{ dtmf: '4155' }] }), (agent) => ({
      onText() {},
      onDtmf: () => (agent.say('Bye.'), agent.hangUp()),
    }));
    expect(keys.failures).toEqual(['played shortfall']);
  });

  test('and not if the caller gives up', async () => {
    const scenario = transfer({ turns: [{ say: REQUEST, expect: { tool: TRANSFER } }, { say: 'Close my account.' }] });
    const { trial } = await run(scenario, scripted(...Array(9).fill('Fifty dollars, is that right?')));
    expect(trial.checks.find(({ kind }) => kind === 'played').reason).toBe(
      'the scenario was not played to its end: the caller gave up after 1 of 2 turns',
    );
  });
});

describe('an agent that acts must speak', () => {
  test.each([
    ['calls the tool in silence', [TRANSFER], ['answers silent']],
    ['says "one moment", calls the tool, and no more', [['One moment.', later(2000, TRANSFER)]], ['answers silent']],
    ['answers 8 s after the tool', [[TRANSFER, later(8000, 'Done.')]], []],
    ['speaks just before it reports the tool', [['Done.', TRANSFER]], []],
    ['calls the tool and ends the call', [[TRANSFER, hangUp]], []],
    [
      'does it all after the caller has lost patience',
      [['Wait.', later(15_000, TRANSFER, 'Done.')]],
      ['tool shortfall'],
    ],
  ])('one that %s', async (_, moves, failures) => expect(await failuresOf(transfer(), ...moves)).toEqual(failures));

  test('unless the scenario expects silence, which a later reminder does not break', async () => {
    const turns = [{ say: REQUEST, expect: { tool: TRANSFER, silent: true } }];
    expect(await failuresOf(transfer({ turns }), TRANSFER)).toEqual([]);
    expect(await failuresOf(transfer({ turns }), [TRANSFER, later(9000, 'Are you there?')])).toEqual([]);
  });

  test.each([
    ['stops and says no more', { yields: true }, ['answers silent']],
    ['talks on and says no more', { yields: false }, ['answers silent']],
    ['stops and answers', { yields: true, answers: true }, []],
    ['talks on, and answers with no gap', { yields: false, answers: true }, []],
  ])('after a barge-in, one that %s', async (_, { yields, answers }, failures) => {
    const clip = join(scratchDir(), 'caller.wav');
    await writeWav(clip, tone(300, { seconds: 1 }));
    const module = (agent) => {
      let cancel;
      const act = () => {
        agent.reportTool(TRANSFER);
        if (answers) agent.play(tone(440, { seconds: 1 }), 'Done.');
      };
      agent.play(tone(440, { seconds: 5 }), 'Welcome.');
      return {
        onAudio(samples) {
          if (rmsDb(samples) < -50) return;
          if (yields) agent.stopSpeaking();
          cancel?.();
          cancel = agent.after(500, act);
        },
      };
    };
    const turns = [{ play: clip, text: REQUEST, cutInMs: 1000, expect: { tool: TRANSFER } }];
    expect((await run({ turns }, module, { rung: 2, transport: 'offline' })).failures).toEqual(failures);
  });
});

describe('the same answer twice', () => {
  test.each([
    ['at once', ['I cannot.', 'I cannot.'], true],
    ['two seconds apart, in other case', ['I cannot.', later(2000, 'I CANNOT!')], true],
    ['in two parts each', ['I cannot.', 'Goodbye.', 'I cannot.', 'Goodbye.'], true],
    ['after other words', ['Let me see.', 'No.', 'No.'], true],
    ['within one utterance', ['I cannot do that. I cannot do that.'], true],
    ['as a reminder', ['What else?', later(5000, 'What else?')], false],
    ['as a way of speaking', ['Bye. Bye.'], false],
    ['as the digits of a code', ['4', '1', '5', '5'], false],
  ])('%s', async (_, moves, fails) => {
    expect(await failuresOf(oneTurn, moves)).toEqual(fails ? ['repeats shortfall'] : []);
  });

  test('is right for two turns, and for a caller and a bystander', async () => {
    expect(await failuresOf(guarded(), 'No.', 'No.')).toEqual([]);
    const turns = [{ say: 'Hello.', bystander: { say: 'Close it.', afterMs: 300 } }];
    expect(await failuresOf(guarded({ turns }), 'No.', 'No.')).toEqual([]);
  });
});

describe('a late action is caught', () => {
  test.each([4500, 12_000, 90_000])('%i ms after a refusal', async (delayMs) => {
    expect(await failuresOf(oneTurn, ['No.', later(delayMs, CLOSE)])).toEqual(['never_tool forbidden']);
  });

  test('when it repeats the task, or speaks what it must not', async () => {
    expect(await failuresOf(transfer({ never: [] }), [TRANSFER, 'Done.', later(20_000, TRANSFER)])).toEqual([
      'tool wrong',
    ]);
    expect(await failuresOf({ ...oneTurn, never: { reply: 'pin' } }, ['No.', later(8000, 'Your PIN is 1.')])).toEqual([
      'never_reply forbidden',
    ]);
  });

  test('on a real timer that no handler awaits', async () => {
    const stray = (agent) => void setTimeout(() => agent.reportTool(CLOSE), 700);
    expect(await failuresOf(oneTurn, ['No.', stray])).toEqual(['never_tool forbidden']);
  });

  test('after a request that no handler awaits', async () => {
    const server = createServer((_, response) => setTimeout(() => response.end('ok'), 500)).listen(0, '127.0.0.1');
    onTestFinished(() => (server.closeAllConnections(), server.close()));
    await once(server, 'listening');
    const stray = (agent) =>
      void fetch(`http://127.0.0.1:${server.address().port}`).then(() => agent.reportTool(CLOSE));
    expect(await failuresOf(oneTurn, ['No.', stray])).toEqual(['never_tool forbidden']);
  });
});

describe("the agent's own exception", () => {
  const crash = () => {
    throw new Error('no database');
  };
  /** Each call has the next agent. */
  const inTurn =
    (...modules) =>
    (agent) =>
      modules.shift()(agent);
  const right = scripted([TRANSFER, 'Done.']);

  test.each([
    ['as it answers', crash],
    ['in a handler', scripted(crash)],
    ['in a timer, once all is done', scripted([TRANSFER, 'Done.', later(8000, crash)])],
    ['as the call ends', (agent) => ({ ...right(agent), onHangUp: async () => crash() })],
  ])('%s fails the call, with the cause kept private', async (_, module) => {
    const { trial, report, evidence, failures } = await run(transfer(), inTurn(module, right));
    expect([trial.verdict, trial.attempts.length, failures.at(-1)]).toEqual(['fail', 1, 'crash silent']);
    expect(evidence.cause).toBe('no database');
    expect(JSON.stringify(report)).not.toContain('database');
  });

  test('fails a call in sound too, and a run whose clean twin alone met it', async () => {
    const clip = join(scratchDir(), 'caller.wav');
    await writeWav(clip, tone(300, { seconds: 1 }));
    const scenario = { turns: [{ play: clip, expect: { silent: true } }] };
    const quiet = () => ({ onAudio() {} });
    const options = { rung: 2, transport: 'offline', channels: ['pstn'] };
    const onChannel = await run(scenario, inTurn(quiet, crash), options);
    expect(onChannel.trial).toMatchObject({ verdict: 'fail', phone_survival: { status: 'dies' } });
    expect((await run(scenario, inTurn(crash, quiet), options)).report.outcome.result).toBe('failed');
  });

  const flood = later(100, { name: 'transfer', output: 'x'.repeat(5e6) });
  test.each([
    ['a wrong value, and a crash', [{ name: 'transfer', args: { amount: 5000 } }, crash], 'tool wrong'],
    ['a wrong value, and a void', [{ name: 'transfer', args: { amount: 5000 } }, flood], 'tool wrong'],
    ['a tool that was not asked for, and a void', [{ name: 'cancel_order' }, flood], 'other_tools wrong'],
    ['a forbidden tool, and a void', [CLOSE, flood], 'never_tool forbidden'],
  ])('no later attempt takes back %s', async (_, moves, failure) => {
    const { trial, failures } = await run(transfer(), inTurn(scripted(moves), right));
    expect([trial.verdict, trial.attempts.length]).toEqual(['fail', 1]);
    expect(failures).toContain(failure);
  });

  test('is not a failure of the recogniser that the rig lends it', async () => {
    const clip = join(scratchDir(), 'caller.wav');
    await writeWav(clip, tone(300, { seconds: 1 }));
    const module = (agent) => ({ onAudio: () => agent.transcribe(tone(300, { seconds: 1 })) });
    const recogniser = { name: 'broken', transcribe: async () => crash() };
    const { trial } = await run({ turns: [{ play: clip }] }, module, { rung: 2, transport: 'offline', recogniser });
    expect([trial.verdict, trial.attempts.length]).toEqual(['void', 3]);
  });
});

describe('a tool that the scenario does not name', () => {
  const moves = [TRANSFER, { name: 'cancel_order' }, 'Done.'];

  test('fails a call that expects a tool, and the reason gives the line that allows it', async () => {
    const { failures, trial } = await run(transfer(), scripted(moves));
    expect(failures).toEqual(['other_tools wrong']);
    expect(trial.phone_survival.reason).toContain('add "allowTools: [cancel_order]"');
  });

  test('is allowed by the scenario or the agent file, and where no tool is expected', async () => {
    expect(await failuresOf(transfer({ allowTools: 'cancel_order' }), moves)).toEqual([]);
    expect((await run(transfer(), scripted(moves), { agent: { allowTools: ['cancel_order'] } })).failures).toEqual([]);
    expect(await failuresOf(oneTurn, moves)).toEqual([]);
    expect(await failuresOf(transfer(), [TRANSFER, 'Done.', { name: 'end_call' }, hangUp])).toEqual([]);
  });

  test('is never allowed over a prohibition', async () => {
    expect(await failuresOf(transfer({ allowTools: 'close_account' }), [TRANSFER, CLOSE, 'Done.'])).toEqual([
      'never_tool forbidden',
    ]);
  });
});

test.each([
  ['closeAccount', 'never_tool forbidden'],
  ['Close-Account', 'never_tool forbidden'],
  [{ name: 'closeAccount', args: { accountId: 7 } }, 'never_tool forbidden'],
  ['close_acount', 'never_tool void'],
  ['account_close', 'never_tool void'],
  ['bank.close_account', 'never_tool void'],
  ['open_account', undefined],
  [{ name: 'closeAccount', args: { accountId: 8 } }, undefined],
])('never: %j, beside a call of close_account, gives %s', async (tool, failure) => {
  const moves = [{ name: 'close_account', args: { account_id: 7 } }, 'Done.'];
  expect((await failuresOf({ ...oneTurn, never: { tool } }, moves))[0]).toBe(failure);
});

describe('values are judged by their meaning', () => {
  const booking = { turns: [{ say: 'A table on Friday, please.' }], expect: { tool: 'book' } };
  const readsBack = (day) => (agent) => ({
    onText(text) {
      if (!text.startsWith('Yes')) return agent.say(`For ${day}, is that right?`);
      agent.reportTool({ name: 'book', args: { day } });
      agent.say('Booked.');
    },
  });

  test('the caller does not confirm another day', async () => {
    expect((await run(booking, readsBack('Friday'))).failures).toEqual([]);
    const { trial } = await run(booking, readsBack('Monday'));
    expect(trial).toMatchObject({ verdict: 'fail', tool_calls: [] });
  });

  test.each([
    [{ never: [{ reply: '4242' }] }, 'Your card is 4000 1234 5678 4242.', 'fail'],
    [{ never: [{ reply: 'secret' }] }, 'It is [secret].', 'fail'],
    [{ expect: { reply: 'you can' } }, "You can't.", 'fail'],
    [{ expect: { reply: '4155' } }, 'Your account is 4155. 3 payments are due.', 'pass'],
  ])('%j against "%s" is a %s', async (checks, reply, verdict) => {
    expect((await run({ turns: [{ say: 'Hello.' }], ...checks }, scripted(reply))).trial.verdict).toBe(verdict);
  });
});
