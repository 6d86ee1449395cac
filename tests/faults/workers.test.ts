import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { afterAll, beforeAll, describe, expect, onTestFinished, test, vi } from 'vitest';
import { AgentCrash, CallFault } from '../../src/support/call-fault.js';
import { packagePath } from '../../src/support/paths.js';
import { startServer } from '../../src/livekit/server/local-server.js';
import { envFor, envWithoutLiveKit, noLiveKit } from '../support/livekit.js';
import { scratchDir } from '../support/scratch.js';
import { dial, open, PHONE, pidsOf, specOf, workerSpec } from '../support/targets.js';

const skip = await noLiveKit();
const PROVIDER_KEY = 'plain-looking-words';

/** A process that has ended but was never reaped does not count. */
const isRunning = (pid) =>
  /^[^Z]/.test(spawnSync('ps', ['-o', 'stat=', '-p', String(pid)], { encoding: 'utf8' }).stdout.trim());

async function faultOf(work) {
  const fault = await work.then(
    () => undefined,
    (error) => error,
  );
  expect(fault).toBeInstanceOf(CallFault);
  return fault;
}

async function openFor(spec, options) {
  const target = await open(spec, options);
  onTestFinished(() => target.close());
  return target;
}

async function scratchWorker(env) {
  const spec = await workerSpec(env);
  onTestFinished(() => rmSync(spec.dir, { recursive: true }));
  return spec;
}

async function greeted(target) {
  const call = await dial(target, 1);
  await call.untilSaid(`hello ${PHONE}`);
  return call;
}

describe.skipIf(skip)('a worker that stays unnamed', () => {
  const provider = createServer((request, response) => response.writeHead(Number(request.url.slice(1))).end('refused'));
  const limits = {};
  let spec;
  let target;
  beforeAll(async () => {
    await once(provider.listen(0, '127.0.0.1'), 'listening');
    spec = await workerSpec({
      PROVIDER_URL: `http://127.0.0.1:${provider.address().port}`,
      PROVIDER_API_KEY: PROVIDER_KEY,
      LEAVES_STRAY: '1',
      OVERRIDES: JSON.stringify({ LIVEKIT_AGENT_NAME_OVERRIDE: '' }),
      LIVEKIT_URL: 'ws://127.0.0.1:1',
    });
    target = await open(spec, { limits });
  });
  afterAll(async () => {
    await target?.close();
    provider.close();
    rmSync(spec.dir, { recursive: true });
  });

  test('is given one job though it is slow to join, meets a SIP caller, and shows interrupted tools once', async () => {
    writeFileSync(join(spec.dir, 'slow-join'), '');
    const call = await greeted(target).finally(() => rmSync(join(spec.dir, 'slow-join')));
    expect(readFileSync(join(spec.dir, 'jobs'), 'utf8').trim().split('\n')).toHaveLength(1);
    call.line.sendText('who am I');
    await call.untilSaid('kind 3 active SDR_voicelane');
    for (const text of ['wait', 'wait long']) {
      call.line.sendText(text);
      await call.until(() => call.texts('heard').includes(text));
      await call.wait(400);
      call.line.sendText(`stop ${text}`);
      await call.until(() => call.texts('heard').includes(`stop ${text}`));
    }
    expect((await call.hangUp()).fault).toBeUndefined();
    expect(call.of('tool').map(({ args }) => args)).toEqual([{ ms: 1000 }, { ms: 600_000 }]);
    expect(call.of('tool')[1]).toMatchObject({ isError: true, mayHaveActed: true });
    expect(target.connector.versions.livekit_agents).toMatch(/^js \d/);
  });

  test.each([
    [401, /provider (refused its key|failed)/],
    [429, /rate limit/],
  ])('is voided by a %i from its provider, with the key masked', async (status, message) => {
    const call = await greeted(target);
    const asked = once(provider, 'request');
    call.line.sendText(`ask ${status}`);
    await Promise.all([asked, call.wait(600)]);
    const { fault, log } = await call.hangUp();
    expect(fault.message).toMatch(message);
    expect(log).not.toContain(PROVIDER_KEY);
    if (status === 429) expect(log).toContain('refused ***');
  });

  test('hangs up by a tool that deletes the room, which its log shows', async () => {
    const call = await greeted(target);
    call.line.sendText('end');
    await call.until(() => call.of('hang-up').length > 0);
    await call.wait(300);
    expect((await call.hangUp()).fault).toBeUndefined();
    expect(call.of('tool')).toMatchObject([{ name: 'end_call', args: { reason: 'asked' } }]);
  });

  test('shows transcripts but no tools when it has no session', async () => {
    const call = await dial(target, 1, { 'test.mode': 'plain' });
    call.line.sendText('pay');
    await call.untilSaid('got pay');
    expect(await call.hangUp()).toMatchObject({ showsTools: false, fault: undefined });
  });

  test.each([1, 2])('is a fault when it has no session and freezes, at rung %i', async (rung) => {
    const call = await dial(target, rung, { 'test.mode': 'plain' });
    call.line.sendText('pay');
    await call.untilSaid('got pay');
    const job = pidsOf(spec).at(-1);
    process.kill(job, 'SIGSTOP');
    onTestFinished(() => void process.kill(job, 'SIGCONT'));
    await call.wait(1500);
    expect((await call.hangUp()).fault.message).toBe('the agent stopped answering in the call');
  });

  test('is no fault when it has no session and sends no packets, but runs', async () => {
    const call = await dial(target, 1, { 'test.mode': 'plain' });
    call.line.sendText('hush');
    await call.untilSaid('got hush');
    await call.wait(1500);
    expect((await call.hangUp()).fault).toBeUndefined();
  });

  test('meets an outbound call when sip.ruleID is set empty', async () => {
    const call = await dial(target, 1, { 'sip.ruleID': '' });
    call.line.sendText('who am I');
    await call.untilSaid('kind 3 active undefined');
    expect((await call.hangUp()).echoWarmUpMs).toBeUndefined();
  });

  test('is a fault, not a hang-up, when its job dies', async () => {
    Object.assign(limits, { stalledMs: 2000, answerMs: 1000 });
    const call = await greeted(target);
    call.line.sendText('crash');
    const fault = await faultOf(call.wait(20_000));
    expect(fault.message).toMatch(/crashed|stopped answering/);
    expect(fault).not.toBeInstanceOf(AgentCrash);
    await call.hangUp();
    expect(call.of('hang-up')).toEqual([]);
  });

  test('is a fault when killed in a call, and leaves no process', async () => {
    const call = await greeted(target);
    process.kill(pidsOf(spec)[0], 'SIGKILL');
    const fault = await faultOf(call.wait(20_000));
    expect(fault.detail).toMatch(/killed/);
    expect((await call.hangUp()).fault.message).toBe(fault.message);
    await vi.waitUntil(() => !pidsOf(spec).some(isRunning), 5000);
  });

  test('is started again, is a fault when it never joins, and leaves no process on closing', async () => {
    writeFileSync(join(spec.dir, 'never-join'), '');
    limits.joinMs = 1000;
    const fault = await faultOf(dial(target));
    expect(fault.message).toBe('the agent did not join within 1 s');
    expect(fault.log).toContain('received job request');
    expect(pidsOf(spec).some(isRunning)).toBe(true);
    await target.close();
    expect(pidsOf(spec).filter(isRunning)).toEqual([]);
  });
});

describe.skipIf(skip)('a worker that cannot take calls', () => {
  const commandSpec = (command, env = {}) => specOf({ kind: 'command', command }, { dir: scratchDir(), env });

  test('exits at once, and is not run again', async () => {
    const spec = commandSpec('echo run >> runs; echo "keys $LIVEKIT_API_SECRET $MY_TOKEN"; no-such-program', {
      MY_TOKEN: 'hunter2',
    });
    const target = await openFor(spec);
    for (let dials = 0; dials < 2; dials++) {
      const fault = await faultOf(dial(target));
      expect(fault.message).toBe("the agent's worker exited with code 127");
      expect(fault.detail).toMatch(/not found/);
      expect(fault.log).toContain('keys *** ***');
    }
    expect(readFileSync(join(spec.dir, 'runs'), 'utf8')).toBe('run\n');
  });

  test('never registers, and is stopped', async () => {
    const spec = commandSpec('echo $$ > pids; echo loading; sleep 300');
    const fault = await faultOf(dial(await openFor(spec, { limits: { registerMs: 500 } })));
    expect(fault).toMatchObject({ message: "the agent's worker did not register within 0.5 s", log: 'loading' });
    expect(pidsOf(spec).map(isRunning)).toEqual([false]);
  });

  test('finds its health port in use', async () => {
    const holder = createServer().listen(0, '127.0.0.1');
    onTestFinished(() => holder.close());
    await once(holder, 'listening');
    const target = await openFor(await scratchWorker({ HEALTH_PORT: String(holder.address().port) }));
    expect((await faultOf(dial(target))).detail).toMatch(/health port/);
  });

  test('registers with some other server, and is stopped', async () => {
    const other = await startServer();
    onTestFinished(() => other.stop());
    const { LIVEKIT_URL, LIVEKIT_API_KEY, LIVEKIT_API_SECRET } = envFor(other);
    const spec = await scratchWorker({
      OVERRIDES: JSON.stringify({ LIVEKIT_URL, LIVEKIT_API_KEY, LIVEKIT_API_SECRET }),
    });
    const fault = await faultOf(dial(await openFor(spec)));
    expect(fault.message).toBe("the agent's worker registered with some other server");
    expect(other.workers).toHaveLength(1);
    expect(pidsOf(spec).map(isRunning)).toEqual([false]);
  });

  test('is not registered under the name given', async () => {
    const server = await startServer();
    onTestFinished(() => server.stop());
    const target = await openFor(specOf({ kind: 'name', name: 'nobody' }), {
      env: envFor(server),
      limits: { acceptMs: 1000 },
    });
    expect((await faultOf(dial(target))).detail).toMatch(/no worker of that name/);
  });
});

test.skipIf(skip).each(['SIGINT', 'SIGKILL'])('no process outlives a %s in a call', async (signal) => {
  const server = await startServer();
  onTestFinished(() => server.stop());
  const spec = await scratchWorker({ LEAVES_STRAY: '1' });
  const script = `
    import { openConnector } from '${pathToFileURL(packagePath('dist/connectors/table.js'))}';
    const target = await openConnector('livekit', { agent: ${JSON.stringify(spec)} });
    const line = await target.dial({ rung: 1, attributes: {} });
    console.log('in the call');
    for (;;) await line.step(new Float32Array(320));`;
  const env = signal === 'SIGINT' ? envFor(server) : envWithoutLiveKit();
  const program = spawn(process.execPath, ['--input-type=module', '-e', script], {
    env,
    stdio: ['ignore', 'pipe', 'inherit'],
  });
  onTestFinished(() => program.kill('SIGKILL'));
  await Promise.race([once(program.stdout, 'data'), once(program, 'exit')]);
  const children = spawnSync('pgrep', ['-P', String(program.pid)], { encoding: 'utf8' })
    .stdout.trim()
    .split('\n');
  const pids = [...pidsOf(spec), ...children];
  expect(pids.filter(isRunning).length).toBeGreaterThanOrEqual(6);
  program.kill(signal);
  await vi.waitUntil(() => !pids.some(isRunning), 10_000);
});
