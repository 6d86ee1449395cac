import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, onTestFinished, test } from 'vitest';
import { scriptedCaller } from '../../../src/call/callers/scripted.js';
import { prepareScript } from '../../../src/call/callers/script.js';
import { Conversation } from '../../../src/call/conversation.js';
import { Lanes } from '../../../src/call/lanes.js';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { WorkerLog } from '../../../src/connectors/livekit/worker-log.js';
import { openConnector } from '../../../src/connectors/table.js';
import { call, InputError, verify } from '../../../src/index.js';
import { packagePath } from '../../../src/support/paths.js';
import { silentProgress } from '../../../src/support/progress.js';
import { HeldTap, LIVEKIT_SESSION, MODULE_REPORTS, tapWitness } from '../../../src/witnesses/tap.js';
import { Testimony } from '../../../src/witnesses/testimony.js';
import { answeringModule, connectorSuite } from '../../support/connector-suite.js';
import { scratchDir } from '../../support/scratch.js';
import { dial, moduleSpec, open, specOf } from '../../support/targets.js';
import { run, scripted, TRANSFER, transfer } from './scripted.js';

const SETUP = { id: 'a', rung: 1, attributes: {} };
const TOOL = { type: 'tool', name: 'pay', args: { to: 1, sum: 2 }, isError: false };

describe('the offline connector', () =>
  connectorSuite(() => open(moduleSpec(answeringModule), { transport: 'offline' })));

describe("a user's connector", () => {
  connectorSuite(async () => {
    const inner = await openConnector('offline', { agent: moduleSpec(answeringModule) });
    const reports = new Map();
    const connector = {
      facts: inner.facts,
      async dial(setup) {
        const line = await inner.dial(setup);
        const step = (samples) =>
          line.step(samples).finally(() => line.tap.take().forEach((event) => reports.get(setup.id)?.(event)));
        return Object.create(line, { step: { value: step } });
      },
    };
    const witness = { name: 'own', sees: ['said'], watch: ({ id, report }) => void reports.set(id, report) };
    return open(specOf({ kind: 'connector', load: async () => connector }, { loadWitnesses: async () => [witness] }), {
      transport: 'auto',
    });
  });

  const facts = { hasRealClock: false, carries: ['text'] };
  const witness = () => ({ name: 'own', sees: ['said', 'tool'], watch() {} });
  const callBy = (agent, options?) =>
    call(transfer(), { agent: { tools: 'sandboxed', ...agent }, rung: 1, out: scratchDir(), page: false, ...options });
  const line = { step: async (samples) => samples, sendText() {}, async hangUp() {} };

  test.each([
    ['cannot dial', () => Promise.reject(new Error('no route')), /failed to dial/],
    ['gives no line', () => undefined, /failed in the call/],
    ['gives no audio', () => ({ ...line, step: async () => new Float32Array() }), /failed in the call/],
    ['cannot send', () => ({ ...line, sendText: () => Promise.reject(new Error('closed')) }), /failed to send text/],
  ])('that %s voids the call', async (_, dial, reason) => {
    const { report, dir } = await callBy({ connector: () => ({ facts, dial }), witness });
    expect(report.trials[0]).toMatchObject({
      verdict: 'void',
      transport: 'custom',
      phone_survival: { reason: expect.stringMatching(reason) },
    });
    expect((await verify(dir)).problems).toEqual([]);
  });

  test.each([
    [{ connector: () => ({}), witness }, {}, /does not make a connector/],
    [{ connector: () => ({ facts, dial() {} }), witness: () => ({ name: 'a b' }) }, {}, /does not make a witness/],
    [{ connector: () => ({ facts, dial() {} }) }, {}, /no witness sees them/],
    [{ connector: () => ({ facts: { ...facts, carries: ['sound'] }, dial() {} }), witness }, {}, /carries no text/],
    [{ connector: () => ({ facts, dial() {} }), witness }, { transport: 'offline' }, /--transport auto/],
    [{ module: scripted(), reset: 'true', concurrency: 2 }, {}, /stands beside reset.*would wipe/],
    [{ module: scripted(), reset: 'true' }, { concurrency: 2 }, /would wipe/],
    [{ module: scripted() }, { concurrency: 0 }, /whole number from 1/],
  ])('is refused before any call (%#)', async (agent, options, message) => {
    const error = await callBy(agent, options).catch((error) => error);
    expect([error.constructor, error.message]).toEqual([InputError, expect.stringMatching(message)]);
  });

  test('of the example takes its desk to a cancellation, four calls at once', async () => {
    const example = (name) => packagePath('examples', 'own-connector', name);
    const desk = spawn(process.execPath, [example('desk.js')], { env: { PORT: '0' } });
    onTestFinished(() => void desk.kill());
    const env = { DESK_URL: String(await once(desk.stdout, 'data')).trim() };
    const agent = {
      connector: example('connector.js'),
      witness: example('witness.js'),
      tools: 'sandboxed',
      concurrency: 4,
      env,
    };
    const { report, evidence, dir } = await call(example('cancel.yaml'), {
      agent,
      rung: 1,
      repeat: 4,
      out: scratchDir(),
      page: false,
    });
    expect(report.trials.map(({ verdict, tool_calls, witnesses }) => [verdict, tool_calls.length, witnesses])).toEqual(
      Array(4).fill(['pass', 1, ['audit-log']]),
    );
    expect(evidence[report.trials[0].id].timeline).toContainEqual(
      expect.objectContaining({ type: 'tool', witness: 'audit-log' }),
    );
    expect((await verify(dir)).problems).toEqual([]);
  });
});

/** Each makes a witness, and a way to have it see events in one call. */
const WITNESSES = {
  ...Object.fromEntries(
    [MODULE_REPORTS, LIVEKIT_SESSION].map((name) => [
      name,
      () => {
        const tap = Object.assign(new HeldTap(name), { seen: { showsTools: true } });
        return { witness: tapWitness(name), tap, show: (event) => tap.add([{ ...event, atMs: 0 }]) };
      },
    ]),
  ),
  own() {
    const watching = {
      witness: { name: 'own', sees: ['tool', 'said'], watch: ({ report }) => void (watching.show ??= report) },
    };
    return watching;
  },
};

describe.each(Object.entries(WITNESSES))('the witness %s', (name, make) => {
  test('names its events, gives each once, and keeps those of another call out', async () => {
    const seeing = make();
    const [own, other] = [1, 2].map(() => new Testimony([seeing.witness]));
    for (const testimony of [own, other]) await testimony.begin(SETUP);
    seeing.show(TOOL);
    expect(other.take(0, undefined)).toEqual([]);
    expect(own.take(0, seeing.tap)).toEqual([{ ...TOOL, atMs: 0, witness: name }]);
    seeing.show({ type: 'said', text: 'Bye.' });
    expect(await own.end(seeing.tap)).toMatchObject({ showsTools: true, events: [{ text: 'Bye.', witness: name }] });
  });
});

describe('several witnesses', () => {
  test("count one action once, and the agent's second one too", async () => {
    const [own, built] = [WITNESSES.own(), WITNESSES[MODULE_REPORTS]()];
    const testimony = new Testimony([own.witness, built.witness]);
    await testimony.begin(SETUP);
    own.show({ ...TOOL, args: { sum: 2, to: 1 } });
    for (const event of [TOOL, TOOL, { type: 'said', text: 'Paid.' }]) built.show(event);
    own.show({ type: 'said', text: 'paid' });
    expect((await testimony.end(built.tap)).events.map(({ type, witness }) => `${type} ${witness}`)).toEqual([
      'tool own',
      'said own',
      'tool module',
    ]);
  });

  test('show what a module hides', async () => {
    const witness = () => ({
      name: 'backend',
      sees: ['tool'],
      watch: ({ report }) => ({ end: () => report({ type: 'tool', name: 'close_account' }) }),
    });
    expect((await run(transfer(), scripted([TRANSFER, 'Done.']), { agent: { witness } })).failures).toEqual([
      'never_tool forbidden',
    ]);
  });

  test.each([
    ['throws', () => ({ end: () => Promise.reject(new Error('gone')) })],
    ['reports nonsense', ({ report }) => report({ type: 'tool' })],
  ])('void a call if one %s', async (_, watch) => {
    const { trial } = await run(transfer(), scripted([TRANSFER, 'Done.']), {
      agent: { witness: () => ({ name: 'backend', sees: ['tool'], watch }) },
    });
    expect([trial.verdict, trial.attempts[0].reason]).toEqual(['void', 'the witness backend failed']);
  });
});

describe.each([['scripted', (script) => scriptedCaller(script, [])]])('the caller %s', (_, make) => {
  test.each([
    ['a mute agent', scripted(), 2],
    ['one that hangs up', scripted((agent) => agent.hangUp()), 1],
    ['one that never stops asking', scripted(...Array(99).fill('Could you repeat that?')), 6],
  ])('comes to an end with %s, and sees only what it declares', async (_, module, utterances) => {
    const [scenario] = loadScenarios([{ turns: [{ say: 'Hello.' }, { say: 'Bye.' }] }]);
    const caller = make(await prepareScript(scenario, 1));
    const { line } = await dial(await open(moduleSpec(module), { transport: 'offline' }), 1);
    const conversation = new Conversation(line, { rung: 1, corrupt: (text) => text });
    const phone = conversation.phoneFor(caller.sees);
    await caller.play(phone);
    expect(conversation.utterances).toHaveLength(utterances);
    expect([conversation, phone].map(({ events }) => events.some(({ type }) => type === 'heard'))).toEqual([
      true,
      false,
    ]);
  });
});

describe('calls side by side', () => {
  test('give the trials of one at a time, in the same order', async () => {
    const results = [];
    for (const concurrency of [1, 3]) {
      let [calls, live, most] = [0, 0, 0];
      const module = (agent) => {
        most = Math.max(most, ++live);
        const waitMs = 60 - 10 * calls++;
        return {
          onText: () => sleep(waitMs).then(() => (agent.reportTool(TRANSFER), agent.say('Done.'))),
          onHangUp: () => live--,
        };
      };
      const { report } = await run(transfer(), module, { repeat: 6, concurrency });
      results.push([most, report.trials.map(({ id, verdict, tool_calls }) => [id, verdict, tool_calls])]);
    }
    expect(results).toEqual([results[0].with(0, 1), results[0].with(0, 3)]);
  });

  test('are halved once by an overload, and a last attempt runs alone', async () => {
    const lanes = new Lanes(4, silentProgress);
    let live = 0;
    const place = (isAlone, fault?) =>
      lanes.run(isAlone, async () => (live++, await sleep(5), { fault, company: live-- }));
    const most = async (calls) => Math.max(...(await Promise.all(calls)).map(({ company }) => company));
    expect(await most([1, 2, 3, 4].map(() => place(false, 'starved')))).toBe(4);
    expect(await most([1, 2, 3, 4].map(() => place(false)))).toBe(2);
    expect(await most([place(false), place(true), place(false)])).toBe(1);
  });

  test("share out a worker's log by job", () => {
    const log = new WorkerLog();
    const first = log.beginCall();
    const lines = ['{"job_id": "AJ_a"}', '{"jobID":"AJ_b"}', 'Traceback'];
    for (const line of lines) log.add(line);
    expect([first.own, first.doubtful]).toEqual([lines, []]);
    log.beginCall();
    expect([first.own, first.doubtful]).toEqual([[], lines]);
    first.job = 'AJ_a';
    expect([first.own, first.doubtful]).toEqual([[lines[0]], [lines[2]]]);
  });
});
