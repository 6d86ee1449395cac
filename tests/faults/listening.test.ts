import { spawnSync } from 'node:child_process';
import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { networkInterfaces } from 'node:os';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { parse } from 'yaml';
import { packagePath } from '../../src/support/paths.js';
import { openRecogniser } from '../../src/speech/open-recogniser.js';
import { noLiveKit } from '../support/livekit.js';
import { hasRedis, startRedis } from '../support/redis.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';
import { workerSpec } from '../support/targets.js';
import { socketsOf, watch } from '../support/watched.js';

const isLinux = process.platform === 'linux';
const skip = !isLinux || (await noLiveKit());
const STRACE = ['strace', '-f', '-qq', '-yy', '--seccomp-bpf', '-s0', '-e', 'trace=connect,sendto,sendmsg,sendmmsg'];
const canTrace = spawnSync(STRACE[0], [...STRACE.slice(1), 'true']).status === 0;
const UNTRACED = 'What leaves the machine was NOT tested: strace is missing or not allowed.';

const OWN_ADDRESSES = Object.values(networkInterfaces()).flatMap((list) => list.map(({ address }) => address));
const isOwn = (address) => /^(::ffff:)?127\./.test(address) || OWN_ADDRESSES.includes(address);
/** The processes that hold LiveKit's client, which gathers WebRTC's candidates on every interface. */
const CLIENT = /(relay|endpoint)-main\.js|job_proc/;

/** WebRTC finds its default interface by connecting a UDP socket to one of these, which sends nothing. */
const ROUTE_PROBE = /connect\(\d+<UDP.*"(8\.8\.8\.8|2001:4860:4860::8888)"/;
/** In a call's arguments, or as the peer of its socket. */
const DESTINATIONS = [
  /sin6?_port=htons\((?<port>\d+)\).*?"(?<address>[\da-f.:]+)"/,
  /<(?:UDP|TCP)(?:v6)?:\[\S*?->\[?(?<address>[\da-f.:]+)\]?:(?<port>\d+)\]>/,
];

/** The calls that sent data, or began a connection or a look-up, other than within this machine. */
function departures(trace) {
  const calls = trace
    .split('\n')
    .filter((line) => !ROUTE_PROBE.test(line))
    .flatMap((line) => DESTINATIONS.map((form) => ({ line, form, ...form.exec(line)?.groups })))
    .filter(({ address }) => address);
  expect(new Set(calls.map(({ form }) => form)).size).toBe(DESTINATIONS.length);
  return calls.filter(({ address, port }) => port === '53' || !isOwn(address)).map(({ line }) => line);
}

async function expectKeptIn(context, args, cwd) {
  const trace = join(cwd, 'trace');
  const wrapper = canTrace ? [...STRACE, '-o', trace] : [];
  const { code, output, sockets } = await watch([...args, '--transport', 'livekit'], { cwd, wrapper }).ended;
  // Whatever the verdict, which tracing can spoil, the sockets count.
  expect([0, 1, 3], output).toContain(code);
  const all = [...sockets.values()];
  expect(all.filter(({ protocol, command }) => protocol === 'tcp' && /livekit-server/.test(command))).not.toEqual([]);
  const open = all.filter(({ isLoopback }) => !isLoopback);
  expect(open.filter(({ command }) => !CLIENT.test(command))).toEqual([]);
  // With half of its claim unchecked, the test does not pass: it is skipped, and in CI it fails.
  context.skip(!canTrace && !process.env.CI, UNTRACED);
  expect(canTrace, UNTRACED).toBe(true);
  expect(departures(readFileSync(trace, 'utf8'))).toEqual([]);
}

describe.skipIf(skip)("only LiveKit's client binds beyond loopback, and nothing is sent off the machine", () => {
  test('in a replay', async (context) => {
    // Fills the cache.
    await (await openRecogniser()).close();
    await expectKeptIn(context, ['replay', fixturePath('transfer-fifteen'), '--channel', 'clean'], scratchDir());
  });

  test('in a call to a started worker', async (context) => {
    const { dir, runs, env } = await workerSpec();
    onTestFinished(() => rmSync(dir, { recursive: true }));
    writeFileSync(join(dir, 'agent.yaml'), JSON.stringify({ command: runs.command, tools: 'sandboxed', env }));
    writeFileSync(join(dir, 'hello.yaml'), 'turns:\n  - say: bye\n');
    await expectKeptIn(context, ['call', 'hello.yaml', '--agent', 'agent.yaml', '--rung', '1'], dir);
  });
});

test.skipIf(skip)('"voicelane server" listens on loopback alone', async () => {
  const { seen, look, stop } = watch(['server']);
  await vi.waitUntil(() => seen.output.includes('is running'), 60_000);
  look();
  const sockets = [...(await stop()).sockets.values()];
  expect(new Set(sockets.map(({ protocol }) => protocol))).toEqual(new Set(['tcp', 'udp']));
  expect(sockets.filter(({ isLoopback }) => !isLoopback)).toEqual([]);
});

test.skipIf(!isLinux || !hasRedis)("the tests' Redis listens on loopback alone", async () => {
  const [, pid] = /process_id:(\d+)/.exec(await (await startRedis()).client.info('server'));
  expect(socketsOf(pid).map(({ isLoopback }) => isLoopback)).toEqual([true]);
});

test('so do the Redis and the server of docker-compose.yml, and the Redis of the manual', () => {
  const { services } = parse(readFileSync(packagePath('docker-compose.yml'), 'utf8'));
  expect(Object.values(services).filter(({ ports }) => ports)).toEqual([]);
  expect(services.redis.command.join(' ')).toMatch(/ --bind 127\.0\.0\.1 --/);
  const { bind_addresses, rtc } = parse(services.livekit.environment.LIVEKIT_CONFIG);
  expect([bind_addresses, rtc.tcp_port, rtc.ips.includes]).toEqual([['127.0.0.1'], 0, ['127.0.0.1/32']]);
  const commands = readFileSync(packagePath('docs', 'queue.md'), 'utf8').match(/redis-server --.*/g);
  for (const command of commands) expect(command).toContain('--bind 127.0.0.1 ');
});
