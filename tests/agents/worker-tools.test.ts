// One real worker of each framework, called in text. Its model calls whatever tool the caller names.
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { AgentCrash } from '../../src/support/call-fault.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { dial, open, specOf, toolWorker } from '../support/targets.js';

const PROVIDER_KEY = 'plain-looking-words';
const GREETING = 'Hello. Job j1. Room r1.';

const outcomeOf = ({ name, args, isError, mayHaveActed }) =>
  [name, args.how, mayHaveActed ? 'unknown' : isError ? 'error' : 'done'].filter(Boolean).join(' ');

describe.skipIf(await noLiveKit()).each(['JavaScript', 'Python', 'old Python'])(
  'a worker in %s',
  REAL_TIME,
  (framework) => {
    const [isJavaScript, isOld] = [framework === 'JavaScript', framework === 'old Python'];
    let worker;
    let target;
    beforeAll(async () => {
      worker = await toolWorker(framework);
      // With no name, as an older framework that ignores ours would be.
      const command = `LIVEKIT_AGENT_NAME_OVERRIDE= ${worker.command}`;
      const fields = { dir: worker.dir, env: { PROVIDER_API_KEY: PROVIDER_KEY }, metadata: { job: 'j1', room: 'r1' } };
      target = await open(specOf({ kind: 'command', command }, { ...fields, hosted: 'livekit-cloud' }));
    });
    afterAll(async () => {
      await target?.close();
      rmSync(worker.dir, { recursive: true });
    });

    /** Says each text once the agent has answered the one before, and gives what the call showed. */
    async function converse(texts, ending = async () => {}) {
      const call = await dial(target, 1);
      await call.untilSaid(GREETING);
      for (const text of texts) {
        const answers = call.of('said').length;
        call.line.sendText(text);
        await call.until(() => call.of('said').length > answers);
        await call.wait(/ (ok|fail|quiet)$/.test(text) ? 1000 : 200);
      }
      const thrown = await ending(call).catch((error) => error);
      const report = await call.hangUp();
      return { ...report, fault: thrown ?? report.fault, tools: call.of('tool') };
    }

    const hangingUp = (text) => async (call) => {
      call.line.sendText(text);
      await call.until(() => call.of('hang-up').length > 0);
    };

    const saying = (text) => async (call) => {
      call.line.sendText(text);
      await call.wait(1500);
    };

    test('counts a tool that reports progress as done only if it then succeeds', async () => {
      const texts = ['book ok', 'book fail', 'book never', 'book ok', 'hold never', 'hold ok', 'swap never', 'swap ok'];
      const { tools, toolGap, fault } = await converse(
        texts.map((text) => `use ${text}`),
        async (call) => void expect(call.line.line.nextPlannedMs()).toBe(0),
      );
      expect(tools.map(outcomeOf).sort()).toEqual([
        'book fail error',
        'book never unknown',
        'book ok done',
        'book ok error',
        'hold never unknown',
        'hold ok error',
        'swap never unknown',
        'swap ok done',
      ]);
      expect(tools[0].output).toBe('booked');
      expect(tools.flatMap(({ args }) => Object.keys(args))).toEqual(Array(8).fill('how'));
      expect([toolGap, fault]).toEqual([undefined, undefined]);
    });

    test('shows the tool of an interrupted turn, or says that it cannot', async () => {
      const ledger = join(worker.dir, 'ledger');
      writeFileSync(ledger, '');
      const { tools, toolGap } = await converse([], async (call) => {
        call.line.sendText('stall transfer');
        await call.until(() => readFileSync(ledger, 'utf8') === 'transfer\n');
        call.line.sendText('never mind');
        await call.untilSaid('Got never mind.');
      });
      expect(tools.map(outcomeOf)).toEqual(isOld ? [] : ['transfer done']);
      expect(toolGap).toEqual(isOld ? expect.stringMatching(/1\.6\.4 does not show/) : undefined);
    });

    test("lists the tools of every agent, and tells the framework's from the agent's own", async () => {
      const task = isJavaScript ? [] : ['ask_email', 'update_email_address'];
      const names = ['confirm_address', 'lk_agents_get_running_tasks', 'learn', ...task, 'hand_over'];
      const { tools, listedTools, toolGap, unjudgeable } = await converse(names.map((name) => `use ${name}`));
      expect(tools.map(({ name }) => name).sort()).toEqual(names.toSorted());
      expect(tools.filter(({ isBuiltIn }) => isBuiltIn).map(({ name }) => name)).toEqual([names[1], ...task.slice(1)]);
      expect(listedTools).toEqual(expect.arrayContaining(['transfer', 'end_call', 'upgrade', 'refund']));
      // JavaScript tells nobody of the tools of the session itself.
      expect(listedTools.includes('opening_hours')).toBe(!isJavaScript);
      expect(listedTools).not.toContain('web_search');
      expect(toolGap).toBeUndefined();
      // Its session interrupts by voice activity, and has no turn detector.
      expect(Object.keys(unjudgeable)).toEqual(['keeps_talking']);
    });

    test.each([
      ['hang_up', undefined],
      ['end_call', true],
    ])('counts %s, which ends the call, as done', async (name, isBuiltIn) => {
      const { tools, listedTools, toolGap, fault } = await converse([], hangingUp(`use ${name}`));
      expect(tools.map((tool) => [outcomeOf(tool), tool.isBuiltIn])).toEqual([[`${name} done`, isBuiltIn]]);
      expect(listedTools).toContain('transfer');
      expect([toolGap, fault]).toEqual([undefined, undefined]);
    });

    test('has crashed when its entry function throws', async () => {
      const fault = await dial(target, 1, { 'test.mode': 'crash' }).catch((error) => error);
      expect(fault).toBeInstanceOf(AgentCrash);
      expect(fault.message).toBe(`the agent's own code threw ${isJavaScript ? 'RangeError' : 'KeyError'}`);
      expect(fault.detail).toContain('tenant ***');
    });

    test.each([
      ['break the node', /(Range|Value)Error: no such prompt/],
      isJavaScript ? ['break the job', /TypeError: .*'tenant'/] : ['break the model', /KeyError.*'tenant'/],
    ])('has crashed when told to %s', async (text, detail) => {
      const { fault } = await converse([], saying(text));
      expect(fault).toBeInstanceOf(AgentCrash);
      expect(fault.detail).toMatch(detail);
      expect(fault.message).toMatch(/^the agent's own code threw \w+Error$/);
    });

    test.each(['lose the provider', 'lose the network'])('has not crashed when told to %s', async (text) => {
      const { fault } = await converse([], saying(text));
      expect(fault.message).toMatch(/provider failed$/);
      expect(fault).not.toBeInstanceOf(AgentCrash);
    });
  },
);
