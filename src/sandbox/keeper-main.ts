// Runs in a network of its own with no way out, and starts the agent there under bubblewrap. The agent cannot see it.
import { execFileSync, spawn } from 'node:child_process';
import { createSocket, type Socket as UdpSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { createInterface } from 'node:readline';
import { pipeline, type Readable } from 'node:stream';
import type { FromKeeper, Start, ToKeeper } from './messages.js';
import { refusalIn, TRACED_CALLS } from './refusals.js';

const LOOPBACK = '127.0.0.1';
const MOST_MEDIA_SOURCES = 1000;
const POLL_MS = 100;
const LISTENING = '0A';

const tell = (message: FromKeeper, socket?: Socket): void => void process.send!(message, socket, undefined, () => {});
const outerSockets = new Map<number, (socket: UdpSocket) => void>();

/** WebRTC gathers no candidates from loopback, so there is a second interface, which leads nowhere. */
function raiseNetwork(addresses: readonly string[]): void {
  const extra = [...new Set(addresses)]
    .filter((address) => !address.startsWith('127.'))
    .map((address) => `address add ${address}/32 dev lo`);
  const pair = [
    'link add in0 type veth peer name in1',
    'address add 198.18.0.1/30 dev in0',
    'link set in0 up',
    'link set in1 up',
  ];
  execFileSync('ip', ['-batch', '-'], { input: `${['link set lo up', ...pair, ...extra].join('\n')}\n` });
}

function listeningPorts(): number[] {
  const rows = ['tcp', 'tcp6']
    .map((name) => `/proc/self/net/${name}`)
    .flatMap((path) => (existsSync(path) ? readFileSync(path, 'utf8').split('\n') : []));
  return rows
    .map((row) => row.trim().split(/\s+/))
    .flatMap(([, local, , state]) => (state === LISTENING ? parseInt(local!.split(':')[1]!, 16) : []));
}

/** Each source gets a socket of the rig's network, and what it sends goes to the server alone. */
function relayMedia(port: number): void {
  const [inner, outers] = [createSocket('udp4').on('error', () => {}), new Map<string, Promise<UdpSocket>>()];
  inner.bind(port, LOOPBACK).on('message', (data, from) => {
    const key = `${from.address}:${from.port}`;
    if (!outers.has(key) && outers.size < MOST_MEDIA_SOURCES) {
      const id = outers.size;
      const arriving = new Promise<UdpSocket>((resolve) => outerSockets.set(id, resolve));
      outers.set(
        key,
        arriving.then((outer) =>
          outer.on('error', () => {}).on('message', (reply) => inner.send(reply, from.port, from.address)),
        ),
      );
      tell({ type: 'udp', id });
    }
    void outers.get(key)?.then((outer) => outer.send(data, port, LOOPBACK));
  });
}

async function start({ args, env, listen, udpPort }: Start): Promise<void> {
  raiseNetwork(listen.map(({ inside }) => inside));
  for (const [route, { inside, port }] of listen.entries()) {
    const server = createServer({ pauseOnConnect: true }, (socket) => tell({ type: 'outbound', route }, socket));
    await once(server.listen(port, inside), 'listening');
  }
  if (udpPort) relayMedia(udpPort);
  const tracing = [
    '-f',
    '--seccomp-bpf',
    '-qq',
    '-e',
    `trace=${TRACED_CALLS}`,
    '-e',
    'status=failed',
    '-e',
    'signal=none',
    '-e',
    'decode-fds=socket',
    '-o',
    '|cat >&3',
  ];
  // The agent must not hold the pipe on which its refusals are told.
  const child = spawn('strace', [...tracing, 'sh', '-c', 'exec bwrap "$@" 3>&-', 'sh', ...args], {
    env,
    stdio: ['ignore', 'inherit', 'inherit', 'pipe'],
  });
  const isServed = (address: string, port: number): boolean =>
    listen.some((it) => it.port === port && address.endsWith(it.inside)) ||
    (/^(127\.0\.0\.1|::1?|0\.0\.0\.0|::ffff:127\.0\.0\.1)$/.test(address) && listeningPorts().includes(port));
  createInterface(child.stdio[3] as Readable).on('line', (line) => {
    const refusal = refusalIn(line, isServed);
    if (refusal) tell({ type: 'refusal', ...refusal });
  });
  const told = new Set(listen.map(({ port }) => port));
  setInterval(
    () => listeningPorts().forEach((port) => told.has(port) || (told.add(port), tell({ type: 'listening', port }))),
    POLL_MS * (udpPort ? 100 : 1),
  );
  const [code] = (await once(child, 'close')) as [number | null];
  process.exitCode = code ?? 1;
  process.disconnect();
}

process.on('disconnect', () => process.exit());
process.on('message', (message: ToKeeper, handle: unknown) => {
  if (message.type === 'start') void start(message);
  else if (message.type === 'udp') outerSockets.get(message.id)!(handle as UdpSocket);
  else if (handle)
    pipeline(
      handle as Socket,
      connect({ host: LOOPBACK, port: message.port, noDelay: true }),
      handle as Socket,
      () => {},
    );
});
