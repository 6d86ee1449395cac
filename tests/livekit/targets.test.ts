import { rmSync } from 'node:fs';
import { afterAll, beforeAll, describe, expect, test, vi } from 'vitest';
import { startChild } from '../../src/support/child-process.js';
import { startServer } from '../../src/livekit/server/local-server.js';
import { envFor, noLiveKit } from '../support/livekit.js';
import { powerAtDb } from '../support/signals.js';
import { dial, loudSpans, moduleSpec, open, PHONE, specOf, workerSpec } from '../support/targets.js';
import toneAgent from '../support/tone-agent/module.js';
import { VOICE_HZ } from '../support/tone-agent/tones.js';

const skip = await noLiveKit();

/** Each opens a target, and lists what must be undone afterwards. */
const KINDS = {
  'a module offline': () => open(moduleSpec(toneAgent), { transport: 'offline' }),
  'a module on LiveKit': () => open(moduleSpec(toneAgent)),
  async 'a command'(undo) {
    const spec = await workerSpec();
    undo.push(() => rmSync(spec.dir, { recursive: true }));
    return open(spec);
  },
  async 'a name'(undo) {
    const { runs, dir, env } = await workerSpec({ LIVEKIT_AGENT_NAME: 'support' });
    const server = await startServer();
    const worker = startChild(runs.command, [], { shell: true, cwd: dir, env: { ...envFor(server), ...env } });
    undo.push(worker.stop, server.stop, () => rmSync(dir, { recursive: true }));
    await vi.waitUntil(() => server.workers.length > 0, 90_000);
    return open(specOf({ kind: 'name', name: 'support' }), { env: envFor(server) });
  },
};

describe.skipIf(skip).each(Object.keys(KINDS))('%s', (kind) => {
  const undo = [];
  let target;
  beforeAll(async () => {
    target = await KINDS[kind](undo);
  });
  afterAll(async () => {
    await target?.close();
    for (const step of undo) await step();
  });

  test('carries audio both ways, DTMF and attributes, with each transcript once', async () => {
    const call = await dial(target, 2);
    await call.untilSaid(`hello ${PHONE}`);
    await call.wait(300);
    await call.play(450, 600);
    await call.untilSaid('got tone 450');
    for (const digit of '4*A#') call.line.sendDtmf(digit);
    await call.untilSaid('pressed 4*A#');
    await call.wait(700);
    const report = await call.hangUp();

    expect(call.texts('heard')).toEqual(['tone 450']);
    expect(call.texts('said')).toEqual([`hello ${PHONE}`, 'got tone 450', 'pressed 4*A#']);
    expect(call.of('said').map(({ interrupted }) => interrupted)).toEqual([false, false, false]);
    const heard = call.heard();
    const reply = loudSpans(heard).find(({ startMs }) => startMs > call.spoken[0].startMs);
    expect(reply.startMs).toBeGreaterThan(call.spoken[0].endMs + 200);
    expect(call.of('heard')[0].atMs).toBeGreaterThan(call.spoken[0].endMs);
    const voice = { samples: heard.slice(reply.startMs * 16, reply.endMs * 16), sampleRateHz: 16_000 };
    expect(powerAtDb(voice, VOICE_HZ)).toBeGreaterThan(powerAtDb(voice, 450) + 20);
    expect(heard.length / 16).toBeLessThanOrEqual(call.nowMs);
    expect(report.showsTools).toBe(true);
    if (target.connector.name === 'livekit') {
      expect(report.callerRtc.packets_received).toBeGreaterThan(30);
      expect(report.pathDelayMs).toBeGreaterThan(40);
      expect(call.of('state').map(({ state }) => state)).toContain('listening');
    }
  });

  test('takes a second call in text, shows its tool calls once, and hangs up', async () => {
    const call = await dial(target, 1, { 'sip.phoneNumber': '+15555550101' });
    await call.untilSaid('hello +15555550101');
    call.line.sendText('naïve ☎');
    await call.untilSaid('got naïve ☎');
    call.line.sendText('pay');
    await call.untilSaid('done');
    expect(call.texts('heard')).toEqual(['naïve ☎', 'pay']);
    call.line.sendText('bye');
    await call.until(() => call.of('hang-up').length > 0);
    const before = call.heard().length;
    await call.until(() => call.heard().length > before + 3200);
    const report = await call.hangUp();

    expect(loudSpans(call.heard().subarray(before))).toEqual([]);
    expect(call.of('tool').sort((a, b) => b.name.localeCompare(a.name))).toMatchObject([
      { name: 'transfer', args: { amount: 15 }, output: '"sent"', isError: false },
      { name: 'refuse', args: {}, output: 'no funds', isError: true },
    ]);
    expect(report).toMatchObject({ showsTools: true, fault: undefined });
  });
});
