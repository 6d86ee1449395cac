import { randomBytes } from 'node:crypto';
import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { type Child, type ChildExit, describeExit, lastLogLine, startChild } from '../../support/child-process.js';
import { InputError, RigError } from '../../support/errors.js';
import { type BinaryOptions, findServerBinary } from './binary.js';
import { checkAccess, type ServerAccess } from './rooms.js';

export interface RegisteredWorker {
  readonly id: string;
  /** Empty for a worker without a name. */
  readonly name: string;
}

export interface LocalServer extends ServerAccess {
  readonly version: string;
  readonly pid: number;
  readonly udpPort: number;
  /** Every agent worker that has registered, oldest first. It grows while the server runs. */
  readonly workers: readonly RegisteredWorker[];
  /** Resolves when the server has ended, for whatever reason. */
  readonly exited: Promise<ChildExit>;
  stop(): Promise<void>;
}

export interface ServerOptions extends BinaryOptions {
  /** Of the API and the WebSockets; a free one by default. Media always takes a free UDP port. */
  readonly port?: number;
}

const LOOPBACK = '127.0.0.1';
const START_ATTEMPTS = 4;
const START_LIMIT_MS = 20_000;
const READY_POLL_MS = 40;
/** Asked to stop, the server waits for its participants without limit. It has no state to save. */
const STOP_GRACE_MS = 200;
const WORKER_REGISTERED = /\bworker registered\b.*"agentName": ?"([^"]*)".*"workerID": ?"([^"]+)"/;

/** Settings under which the server listens on two loopback ports and contacts nobody. */
export function serverConfig(port: number, udpPort: number, stunPort: number): Record<string, unknown> {
  return {
    port,
    bind_addresses: [LOOPBACK],
    rtc: {
      udp_port: udpPort,
      // ICE over TCP would listen on every interface.
      tcp_port: 0,
      node_ip: LOOPBACK,
      use_external_ip: false,
      enable_loopback_candidate: true,
      ips: { includes: [`${LOOPBACK}/32`] },
      // With none listed, clients are sent to public STUN servers. Nothing need answer here, but naming the
      // media port stops every connection.
      stun_servers: [`${LOOPBACK}:${stunPort}`],
    },
    // At the default of 0.7, a busy machine silently gives agents no jobs.
    agents: { target_load: 2 },
    logging: { level: 'warn' },
  };
}

/** Starts livekit-server on loopback with random keys. It cannot outlive this process. */
export async function startServer(options: ServerOptions = {}): Promise<LocalServer> {
  const { port: askedPort, env = process.env } = options;
  if (askedPort !== undefined && !(Number.isInteger(askedPort) && askedPort >= 1 && askedPort <= 65_535)) {
    throw new InputError(`The port must be a whole number from 1 to 65535, not ${askedPort}.`);
  }
  const { path, version } = await findServerBinary(options);
  const apiKey = `API${randomBytes(6).toString('hex')}`;
  const apiSecret = randomBytes(24).toString('hex');

  for (let attempt = 1; ; attempt++) {
    const port = askedPort ?? (await getPort({ host: LOOPBACK }));
    // Held while the server runs, so that clients' STUN requests reach no other program.
    const stunSink = (await bindUdp()).unref();
    const udpPort = await freeUdpPort();
    const settings = serverConfig(port, udpPort, stunSink.address().port);
    // Only the log says that a worker has registered.
    const logging = { level: 'warn', component_levels: { agents: 'info' } };
    const config = { ...settings, logging, keys: { [apiKey]: apiSecret } };
    const workers: RegisteredWorker[] = [];
    // Inherited variables, such as REDIS_HOST and LIVEKIT_PORT, would override the settings.
    const child = startChild(path, [], {
      env: { PATH: env.PATH, LIVEKIT_CONFIG: JSON.stringify(config) },
      graceMs: STOP_GRACE_MS,
      onLine(line) {
        const [, name, id] = WORKER_REGISTERED.exec(line) ?? [];
        if (id) workers.push({ id, name: name! });
      },
    });
    void child.exited.then(() => stunSink.close());
    const access = { url: `ws://${LOOPBACK}:${port}`, apiKey, apiSecret };
    const failure = await waitUntilReady(child, access);
    if (!failure)
      return {
        ...access,
        version,
        workers,
        udpPort,
        pid: child.process.pid!,
        exited: child.exited,
        stop: () => child.stop(),
      };

    await child.stop();
    const portTaken = /address already in use/.test(child.logTail());
    if (portTaken && attempt < START_ATTEMPTS) continue;
    if (portTaken && askedPort)
      throw new InputError(`Port ${askedPort} is in use: stop what holds it, or choose another.`);
    const said = lastLogLine(child).replaceAll(apiSecret, '***').replaceAll(apiKey, '***');
    throw new RigError(
      `livekit-server ${version} ${failure}${said && ` (${said})`}: check ${path}, or set LIVEKIT_URL to a running server.`,
    );
  }
}

/** Gives what went wrong, if anything. A server that fails to start exits with code 0. */
async function waitUntilReady(child: Child, access: ServerAccess): Promise<string | undefined> {
  const deadline = performance.now() + START_LIMIT_MS;
  while (performance.now() < deadline) {
    // Only our own server accepts these keys, whoever else may have taken the port.
    const ready = checkAccess(access).then(
      () => true,
      () => sleep(READY_POLL_MS, false),
    );
    const outcome = await Promise.race([child.exited, ready]);
    if (outcome === true) return undefined;
    if (outcome) return `${describeExit(outcome)} while starting`;
  }
  return `did not answer within ${START_LIMIT_MS / 1000} s`;
}

async function bindUdp(): Promise<Socket> {
  const socket = createSocket('udp4').bind(0, LOOPBACK);
  await once(socket, 'listening');
  return socket;
}

export async function freeUdpPort(): Promise<number> {
  const socket = await bindUdp();
  const { port } = socket.address();
  await once(socket.close(), 'close');
  return port;
}
