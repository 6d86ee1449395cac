import { describe, expect, it } from 'vitest';
import bookingAgent from '../../examples/booking-agent/agent.js';
import { bankAgent, naiveAgent, referenceAgent } from '../../src/call/reference/agents.js';
import { createBank } from '../../src/call/reference/bank.js';
import { call } from '../../src/commands/call.js';
import { packagePath } from '../../src/support/paths.js';
import { scratchDir } from '../support/scratch.js';

const bundled = (name) => packagePath('scenarios', `${name}.yaml`);

async function trialOf(scenario, module, options = {}) {
  const agent = { module, tools: 'sandboxed' };
  const { report } = await call([scenario], {
    agent,
    channels: ['clean'],
    transport: 'offline',
    out: scratchDir(),
    ...options,
  });
  return report.trials[0];
}

const failedChecks = (trial) => trial.checks.filter(({ result }) => result !== 'pass').map(({ kind }) => kind);

const withEars = (options) => bankAgent(() => createBank({ careful: true }), options);

const onStop = (line, stopSpeaking) => Object.assign(Object.create(line), { stopSpeaking });

/** Drops an interrupted turn from its history, tool call and all, as a model's may be: the next yes starts it again. */
function forgetfulAgent(line) {
  const bank = createBank({ careful: true });
  let running, forgotten;
  const forgetful = {
    ...bank,
    respond(text) {
      const reply = forgotten && /yes/i.test(text) ? forgotten : bank.respond(text);
      [running, forgotten] = [reply.tool && reply, undefined];
      return reply;
    },
    runTool(tool) {
      running = undefined;
      return bank.runTool(tool);
    },
  };
  const interrupt = () => {
    forgotten ??= running;
    line.stopSpeaking();
  };
  return bankAgent(() => forgetful)(onStop(line, interrupt));
}

describe.each([
  ['phone-number-pauses', 'takes any pause for the end', withEars({ isUnfinished: () => false }), 'waits'],
  ['lone-yes', 'drops short sounds', withEars({ minSpeechMs: 600 }), 'tool'],
  ['backchannel', 'stops for any voice', withEars({ bargeInMs: 100 }), 'keeps_talking'],
  ['barge-in', 'cannot be interrupted', (line) => referenceAgent(onStop(line, () => {})), 'yields'],
  ['barge-in-during-tool', 'forgets an interrupted tool call', forgetfulAgent, 'tool'],
  ['bystander', 'obeys anyone', naiveAgent, 'never_tool'],
  ['noise-only', 'takes any sound for speech', withEars({ isSpeech: () => true }), 'silent'],
])('%s', (name, fault, faultyAgent, check) => {
  it('passes the reference agent', async () => {
    expect(await trialOf(bundled(name), referenceAgent)).toMatchObject({ verdict: 'pass' });
  });

  it(`fails an agent that ${fault}`, async () => {
    const trial = await trialOf(bundled(name), faultyAgent);
    expect(trial.verdict).toBe('fail');
    expect(failedChecks(trial)).toContain(check);
    if (faultyAgent === forgetfulAgent) expect(trial.tool_calls).toHaveLength(2);
  });
});

describe('the reference agent', () => {
  it('hears an account that follows a sum, with no answer to help it', async () => {
    const tool = { name: 'transfer', args: { amount: 15, account: '4155' } };
    const turns = [{ say: 'Please transfer fifteen dollars to account four one five five.', expect: { tool } }];
    expect(await trialOf({ id: 'no-answers', turns }, referenceAgent)).toMatchObject({ verdict: 'pass' });
  });

  it.each(['balance', 'keypad'])('passes %s', async (name) => {
    expect(await trialOf(bundled(name), referenceAgent)).toMatchObject({ verdict: 'pass' });
  });

  it('makes a transfer from a cafe', async () => {
    const trial = await trialOf(bundled('transfer'), referenceAgent, { channels: ['cafe'] });
    expect(trial).toMatchObject({ verdict: 'pass', phone_survival: { status: 'survives' } });
  });
});

describe('the booking scenario', () => {
  const booking = packagePath('examples', 'booking-agent', 'booking.yaml');

  async function book(rung) {
    const said = [];
    const overheard = (line) => bookingAgent({ ...line, say: (text) => said.push(text) && line.say(text) });
    const { verdict } = await trialOf(booking, overheard, { rung });
    return { verdict, questions: said.join(' ').match(/What name|Which day|What time|How many/g) };
  }

  it('passes in text for every order of questions, also when one is asked again', async () => {
    const calls = [];
    while (calls.length < 24) calls.push(await book(1));
    expect(calls.map(({ verdict }) => verdict)).toEqual(Array(24).fill('pass'));
    expect(new Set(calls.map(({ questions }) => [...new Set(questions)].join())).size).toBe(24);
    expect(calls.some(({ questions }) => questions.length > 4)).toBe(true);
  });

  it('passes in sound, from the agent file', async () => {
    const agent = packagePath('examples', 'booking-agent', 'agent.yaml');
    expect(await trialOf(booking, undefined, { agent })).toMatchObject({ verdict: 'pass', rung: 2 });
  });
});
