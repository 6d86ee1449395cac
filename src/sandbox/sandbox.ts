// Runs an agent's command where it can read its own folder, write to memory, and reach only the rig and the hosts that it is allowed.
import { spawnSync } from 'node:child_process';
import { createSocket } from 'node:dgram';
import { EventEmitter } from 'node:events';
import { mkdtempSync, rmSync, writeFileSync } from 'node:fs';
import { connect, createServer, type Socket } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { pipeline } from 'node:stream';
import { type Child, type ChildOptions, startChild } from '../support/child-process.js';
import { InputError, RigError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import type { FromKeeper, ToKeeper } from './messages.js';
import {
  bubblewrapArgs,
  ownEtc,
  readablePaths,
  type Route,
  routesOf,
  type SandboxSettings,
  SCRATCH,
} from './policy.js';
import type { Refusal } from './refusals.js';

const LOOPBACK = '127.0.0.1';
const PROGRAMS = { bwrap: 'bubblewrap', strace: 'strace', unshare: 'util-linux', ip: 'iproute2' };

/** Of the rig, on loopback. */
export interface RigPorts {
  readonly tcp?: readonly number[];
  readonly udp?: number;
  /** The agent's own, which the rig calls. */
  readonly inbound?: number;
}

const searchPath = (): string => `${process.env.PATH}:/usr/sbin:/sbin`;

/** Gives bubblewrap's version. */
export function requireSandboxPrograms(): string {
  if (process.platform !== 'linux')
    throw new InputError(
      "The sandbox is made of Linux's namespaces, and this is not Linux. Run it in a Linux machine or container.",
    );
  const versionOf = (name: string): string | undefined =>
    spawnSync(name, [name === 'bwrap' ? '--version' : '-V'], { env: { PATH: searchPath() }, encoding: 'utf8' }).stdout;
  const missing = Object.entries(PROGRAMS).flatMap(([name, owner]) => (versionOf(name) ? [] : owner));
  if (missing.length > 0)
    throw new RigError(`The sandbox needs ${missing.join(' and ')}. Install with: apt install ${missing.join(' ')}`);
  return versionOf('bwrap')!.trim();
}

export class Sandbox extends EventEmitter<{ refusal: [Refusal] }> {
  readonly version = requireSandboxPrograms();
  readonly readable: readonly string[];
  /** All that the agent gets of our environment. */
  readonly inherited: NodeJS.ProcessEnv = {
    PATH: searchPath(),
    LANG: process.env.LANG ?? 'C.UTF-8',
    HOME: SCRATCH,
    TMPDIR: SCRATCH,
    PYTHONDONTWRITEBYTECODE: '1',
  };
  readonly #etcDir: string;

  constructor(
    readonly dir: string,
    readonly settings: SandboxSettings,
    /** Those of the rig's witnesses and stand-ins. */
    readonly rigPorts: readonly number[] = [],
  ) {
    super();
    this.readable = readablePaths(dir, settings, process.env.PATH);
    this.#etcDir = mkdtempSync(join(tmpdir(), 'voicelane-sandbox-'));
    for (const [name, text] of Object.entries(ownEtc(routesOf(settings))))
      writeFileSync(join(this.#etcDir, name), text);
  }

  /** As `startChild`, for a line of the shell. */
  start(
    command: string,
    { env = this.inherited, ...options }: ChildOptions,
    { tcp = [], udp, inbound }: RigPorts = {},
  ): Child {
    const own = [...tcp, ...this.rigPorts].map((port): Route => ({ inside: LOOPBACK, host: LOOPBACK, port }));
    const routes = [
      ...new Map(
        [...own, ...routesOf(this.settings)].map((route) => [`${route.inside}:${route.port}`, route]),
      ).values(),
    ];
    const keeper = [
      '--user',
      '--map-root-user',
      '--net',
      process.execPath,
      packagePath('dist', 'sandbox', 'keeper-main.js'),
    ];
    const child = startChild('unshare', keeper, {
      ...options,
      env: { PATH: searchPath() },
      shell: false,
      ipc: true,
      endsStrays: false,
    });
    const send = (message: ToKeeper, handle?: unknown, then = (): unknown => undefined): void =>
      void child.process.send(message, handle as Socket, () => void then());
    const door = createServer({ pauseOnConnect: true }, (socket) =>
      send({ type: 'inbound', port: inbound! }, socket),
    ).on('error', () => {});
    child.process.on('message', (message: FromKeeper, socket?: Socket) => {
      if (message.type === 'refusal') this.emit('refusal', { what: message.what, target: message.target });
      else if (message.type === 'listening' && message.port === inbound) door.listen(inbound, LOOPBACK);
      else if (message.type === 'outbound' && socket)
        pipeline(socket, connect({ ...routes[message.route]!, noDelay: true }), socket, () => {});
      else if (message.type === 'udp') {
        const outer = createSocket('udp4').on('error', () => {});
        outer.bind(0, LOOPBACK, () => send(message, outer, () => outer.close()));
      }
    });
    void child.exited.then(() => door.close());
    send({
      type: 'start',
      args: [...bubblewrapArgs(this.dir, this.readable, this.#etcDir), 'sh', '-c', command],
      env,
      listen: routes,
      udpPort: udp,
    });
    return child;
  }

  close(): void {
    rmSync(this.#etcDir, { recursive: true, force: true });
  }
}
