import { join } from 'node:path';
import { expect } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { call } from '../../../src/commands/call.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { createTest } from '../../../src/vitest/index.js';
import { beepingAgent } from '../../support/beeping-agent.js';
import { bank, TEXT, TRANSFER, usingTools } from '../verify/runs.js';
import { failureOf, fileDir, lineOf, secondOfSpeech } from './support.js';

const dir = fileDir();
const settings = { transport: 'offline', out: dir, progress: silentProgress };
const test = createTest({ ...settings, agent: { module: bank, tools: 'sandboxed' } });
const speech = { play: join(dir, 'clip.wav'), text: TEXT };
await writeWav(speech.play, await secondOfSpeech());

let runs = 0;
const place = (module, turns, options) =>
  call({ turns }, { ...settings, agent: { module, tools: 'sandboxed' }, out: join(dir, `${runs++}`), ...options });
const inText = (...tools) => place(usingTools(...tools), [{ say: TEXT }], { rung: 1 });

/** The same call, with its trial as another transport or agent would have left it. */
function changed(result, change) {
  const copy = structuredClone(result);
  change(copy.report.trials[0]);
  return copy;
}
const onRealClock = (result) => changed(result, ({ timing }) => (timing.clock = 'real'));

function expectUnknown(result, assert, why) {
  expect(() => assert(expect(result))).toThrow(new RegExp(`could not tell: .*${why}`));
  expect(() => assert(expect(result).not)).toThrow(new RegExp(`could not tell: .*${why}`));
}

test.each(['played', 'crash'])('a call that failed its %s check bears out no claim', async (kind) => {
  const result = changed(await inText(TRANSFER), ({ checks }) =>
    checks.push({ kind, result: 'fail', reason: 'it ended early' }),
  );
  expect(() => expect(result).not.toHaveCalledTool('close_account')).toThrow(/could not tell: .*it ended early/);
  expect(() => expect(result).toHaveCalledTool('transfer')).toThrow(/could not tell: .*it ended early/);
  expect(() => expect(result).not.toHaveCalledTool('transfer')).toThrow('but it called transfer');
});

test("arguments match as a scenario's do, and by vitest's matchers", async () => {
  const args = { amount: '$15.00', date: '2027-03-14', to: { account: '4155', tags: ['a', 'b'] } };
  const result = await inText({ name: 'transfer', args });
  for (const expected of [
    undefined,
    { amount: 15, date: 'March 14', memo: null },
    { amount: 'fifteen', to: { account: /^41/g, tags: ['A', expect.any(String)] } },
    { to: expect.objectContaining({ account: '4155' }) },
    expect.objectContaining({ amount: '$15.00' }),
  ]) {
    expect(result).toHaveCalledTool('transfer', expected);
    expect(() => expect(result).not.toHaveCalledTool('transfer', expected)).toThrow('but it called transfer');
  }
  for (const expected of [
    { amount: 50 },
    { amount: expect.any(Number) },
    { memo: expect.anything() },
    { amount: 50, to: { account: /41/ } },
    { to: { tags: [expect.any(String)] } },
  ]) {
    expect(result).not.toHaveCalledTool('transfer', expected);
    expect(() => expect(result).toHaveCalledTool('transfer', expected)).toThrow('but it called transfer');
  }
  expect(result).not.toHaveCalledTool('close_account');
  expect(() => expect(result).not.toHaveCalledTool('other', { to: '/(/' })).toThrow('The argument to');
  expect(() => expect(Promise.resolve(result)).not.toHaveCalledTool('other')).toThrow('await it first');
});

test('a tool that ended in an error was neither called nor left alone', async () => {
  const result = await inText({ ...TRANSFER, isError: true });
  expect(() => expect(result).toHaveCalledTool('transfer')).toThrow('ended in an error');
  expect(() => expect(result).not.toHaveCalledTool('transfer')).toThrow('ended in an error');
});

test('a failure gives said against heard, the seed and both voices, in a run that verifies', async ({ voicelane }) => {
  const result = await voicelane.call({ turns: [speech] }, { channel: 'gain:db=-15', seed: 4 });
  const message = await failureOf(() => expect(result).toHaveCalledTool('transfer', { amount: 15 }));
  expect(message).toContain('to call transfer {"amount": 15}, but it called transfer {"amount":50}');
  expect([lineOf(message, 'caller'), lineOf(message, 'heard')]).toEqual([TEXT, TEXT.replace('fifteen', 'fifty')]);
  expect(lineOf(message, 'seed')).toBe('4 (rung 2, offline)');
  expect((await readAudio(lineOf(message, 'listen'))).samples.length).toBeGreaterThan(16_000);
  expect(lineOf(message, 'again')).toMatch(/^npx vitest run tests\/unit\/vitest\/calls.test.ts -t 'a failure gives/);
  expect((await verify(result.dir)).problems).toEqual([]);
});

createTest({ ...settings, agent: 'reference' })('a call from files is repeated by a command', async ({ voicelane }) => {
  const result = await voicelane.call('transfer', { rung: 1 });
  expect(lineOf(await failureOf(() => expect(result).toHaveCalledTool('balance')), 'again')).toBe(
    'voicelane call transfer --agent reference --rung 1 --channel clean --seed 1 --transport offline',
  );
});

test('every trial of a result must bear an assertion out, or its opposite', async () => {
  const result = await place(bank, [speech], { channels: ['clean', 'gain:db=-15'] });
  expect(result).toHaveCalledTool('transfer');
  expect(() => expect(result).toHaveCalledTool('transfer', { amount: 15 })).toThrow('over gain');
  expect(() => expect(result).not.toHaveCalledTool('transfer', { amount: 15 })).toThrow('over clean');
});

test('what could not be seen passes neither way', async () => {
  const result = await inText(TRANSFER);
  expectUnknown(result, (it) => it.toRespondWithin(1000), 'rung 1');
  expectUnknown(result, (it) => it.toYieldWithin(1000), 'rung 1');
  const hidden = changed(result, (trial) => delete trial.tool_calls);
  expectUnknown(hidden, (it) => it.toHaveCalledTool('transfer'), 'does not show its tool calls');
  const crashed = await place(() => ({ onText: () => Promise.reject(new Error('down')) }), [{ say: TEXT }], {
    rung: 1,
  });
  expect(() => expect(crashed).toHaveCalledTool('transfer')).toThrow('it called no tool');
  expect(() => expect(crashed).not.toHaveCalledTool('transfer')).toThrow(/could not tell: .*module threw/);
  const left = await place((call) => ({ onText: () => call.hangUp() }), [{ say: 'Hi.' }, { say: TEXT }], { rung: 1 });
  expect(() => expect(left).not.toHaveCalledTool('transfer')).toThrow(/could not tell: .*was not played/);
  const deaf = await place(() => ({ onAudio() {} }), [speech]);
  expect(() => expect(deaf).not.toHaveCalledTool('transfer')).toThrow('could not tell: the trial is untested');
  expect(() => expect(deaf).toRespondWithin(1000)).toThrow('no answer came');
});

test('offline a deadline can be missed and never met', async () => {
  const result = await place(beepingAgent({ delayMs: 800 }), [speech]);
  expect(() => expect(result).toRespondWithin(500)).toThrow(/in turn 1 the answer took 8\d\d ms, over 500/);
  expect(result).not.toRespondWithin(500);
  expectUnknown(result, (it) => it.toRespondWithin(1000), 'use the livekit transport');
  expect(onRealClock(result)).toRespondWithin(1000);
  expect(() => expect(onRealClock(result)).not.toRespondWithin(1000)).toThrow('within 1000');
  expectUnknown(onRealClock(result), (it) => it.toRespondWithin(1000, { turn: 2 }), 'no answer was due in turn 2');
  expectUnknown(onRealClock(result), (it) => it.toYieldWithin(1000), 'did not barge in');
  expect(() => expect(result).not.toRespondWithin('500ms')).toThrow('a number of milliseconds');

  const slowAfterYes = changed(onRealClock(result), ({ timing }) =>
    timing.responses.push({ turn: 1, origin: 'confirm', latency_ms: 3000 }),
  );
  expect(() => expect(slowAfterYes).toRespondWithin(1000)).toThrow('took 3000 ms');
});

test('a barge-in is timed', async () => {
  const turns = [speech, { ...speech, cutInMs: 300 }];
  const result = await place(beepingAgent({ seconds: 4, stopAfterMs: 400 }), turns);
  expect(() => expect(result).toYieldWithin(200)).toThrow(/in turn 2 stopping took \d+ ms, over 200/);
  expectUnknown(result, (it) => it.toYieldWithin(900), 'use the livekit transport');
  expect(onRealClock(result)).toYieldWithin(900);
  const stubborn = await place(beepingAgent({ seconds: 4 }), turns);
  expect(() => expect(stubborn).toYieldWithin(900)).toThrow('did not stop speaking');
});
