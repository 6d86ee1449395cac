// Unmodified workers of both frameworks, whose tools are mocked from outside and whose transfers ring no phone.
import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { call } from '../../src/index.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { toolWorker } from '../support/targets.js';

const saying = (id, texts, rest) => ({ id, turns: texts.map((say) => ({ say })), ...rest });
const NURSE = { to: '+1 555 555 0142' };

async function place({ dir, command }, scenarios, prefix = '') {
  const agent = { command: `cd '${dir}' && ${prefix}${command}`, tools: 'sandboxed' };
  const { report, evidence } = await call(scenarios, { agent, rung: 1, out: scratchDir(), page: false });
  return Object.fromEntries(
    report.trials.map(({ id, source, verdict, phone_survival: { reason } }) => {
      const of = (type) => evidence[id].timeline.filter((entry) => entry.type === type);
      return [source, { verdict, reason, tools: of('tool'), transfers: of('transfer') }];
    }),
  );
}

describe.skipIf(await noLiveKit()).each(['JavaScript', 'Python'])('a worker in %s', REAL_TIME, (framework) => {
  let worker;
  beforeAll(async () => void (worker = await toolWorker(framework)));
  afterAll(() => rmSync(worker.dir, { recursive: true }));

  test('has its tools mocked, and its transfers stood in for', async () => {
    const calls = await place(worker, [
      saying('mocked', ['use transfer', 'use confirm_address', 'use hand_over', 'use refund'], {
        mocks: {
          transfer: { result: 'pretended', delayMs: 300 },
          confirm_address: { error: 'down' },
          refund: { result: 'later', later: true },
        },
        expect: { tool: ['transfer', { name: 'confirm_address', error: true }, 'hand_over', 'refund'] },
      }),
      saying('misspelled', ['use transfer'], { mocks: { transfr: { result: 'pretended' } } }),
      saying('cold', ['use ring cold'], { expect: { transfer: NURSE } }),
      saying('outbound', ['use ring out'], { never: { transfer: true } }),
      saying('busy', ['use ring cold'], {
        transfers: 'busy',
        expect: { transfer: NURSE, tool: { name: 'ring', error: true } },
      }),
    ]);
    expect(calls).toMatchObject({
      mocked: { verdict: 'pass' },
      misspelled: { verdict: 'void', reason: expect.stringContaining('mock of transfr'), tools: [] },
      cold: { verdict: 'pass', transfers: [{ to: 'tel:+15555550142', leg: 'cold', connected: true }] },
      outbound: { verdict: 'fail', transfers: [{ to: '+15555550142', leg: 'outbound', connected: true }] },
      busy: { verdict: 'pass', transfers: [{ connected: false }] },
    });
    expect(calls.mocked.tools.map(({ output }) => output).join()).toMatch(/pretended.*down.*later/);
    expect(existsSync(join(worker.dir, 'ledger'))).toBe(false);
  });

  test('is not called if it drops the loader of the mocks', async () => {
    const scenario = saying('mocked', ['use transfer'], { mocks: { transfer: {} } });
    await expect(place(worker, scenario, 'PYTHONPATH= NODE_OPTIONS= ')).rejects.toThrow(
      /cannot be mocked.*did not load/,
    );
    expect(existsSync(join(worker.dir, 'ledger'))).toBe(false);
  });
});

test.skipIf(await noLiveKit())('a framework that cannot mock in a live session is refused', async () => {
  const worker = await toolWorker('old Python');
  await expect(place(worker, saying('mocked', ['use transfer'], { mocks: { transfer: {} } }))).rejects.toThrow(
    /1\.6\.4 mocks tools only inside a test/,
  );
  rmSync(worker.dir, { recursive: true });
});
