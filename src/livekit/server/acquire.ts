import { errorCode, InputError, RigError } from '../../support/errors.js';
import { silentProgress } from '../../support/progress.js';
import { isLoopback } from '../../support/proxy.js';
import { proxyHint, requireNetworkInterface } from '../network.js';
import { type RegisteredWorker, type ServerOptions, startServer } from './local-server.js';
import { checkAccess, type ServerAccess } from './rooms.js';

export interface AcquireOptions extends Omit<ServerOptions, 'port'> {
  /** Allows a LIVEKIT_URL that is not on loopback. */
  readonly remote?: boolean;
}

export interface AcquiredServer extends ServerAccess {
  /** Whether Voicelane started it. */
  readonly own: boolean;
  /** Known only of our own server. */
  readonly version?: string;
  readonly udpPort?: number;
  /** Every agent worker that has registered. Known only of our own server. */
  readonly workers?: readonly RegisteredWorker[];
  /** Stops our own server, and leaves the user's alone. */
  release(): Promise<void>;
}

/** The server that the environment names, once it has answered, or else one of our own. */
export async function acquireServer(options: AcquireOptions = {}): Promise<AcquiredServer> {
  const { env = process.env } = options;
  const given = givenServer(options);
  if (given) {
    await checkAccess(given).catch((error: unknown) => Promise.reject(explainRefusal(error, given.url, env)));
    try {
      requireNetworkInterface();
    } catch (error) {
      // The user asked for this server, so `auto` must not fall back.
      throw new RigError((error as Error).message);
    }
    return { ...given, own: false, release: async () => {} };
  }
  requireNetworkInterface();
  const server = await startServer(options);
  const { url, apiKey, apiSecret, version, workers, udpPort } = server;
  return { url, apiKey, apiSecret, version, workers, udpPort, own: true, release: () => server.stop() };
}

/** Gives `server` back, or another in its place if it is our own and has stopped answering. */
export async function reviveServer(server: AcquiredServer, options: AcquireOptions): Promise<AcquiredServer> {
  try {
    if (server.own) await checkAccess(server);
    return server;
  } catch {
    options.progress?.notice('The local LiveKit server stopped answering. Starting another.');
    await server.release();
    return acquireServer({ ...options, env: { ...(options.env ?? process.env), LIVEKIT_URL: undefined } });
  }
}

/** The server of LIVEKIT_URL, if it may be used. Connects to nothing. */
export function givenServer(options: AcquireOptions): ServerAccess | undefined {
  const { remote = false, env = process.env, progress = silentProgress } = options;
  const text = env.LIVEKIT_URL?.trim();
  if (!text) {
    if (remote) throw new InputError('--remote needs LIVEKIT_URL, LIVEKIT_API_KEY and LIVEKIT_API_SECRET: set them.');
    return undefined;
  }
  const parsed = URL.canParse(text) ? new URL(text) : undefined;
  if (!parsed || !/^(ws|http)s?:$/.test(parsed.protocol)) {
    throw new InputError('LIVEKIT_URL is not an address such as ws://127.0.0.1:7880: correct it, or unset it.');
  }
  // Rebuilt without any password or query, since messages quote it.
  const url = `${parsed.protocol.replace('http', 'ws')}//${parsed.host}${parsed.pathname.replace(/\/+$/, '')}`;
  if (!remote && !isLoopback(url)) {
    progress.notice(`Ignoring LIVEKIT_URL, as ${parsed.host} is not on loopback. Add --remote to use it.`);
    return undefined;
  }
  const apiKey = env.LIVEKIT_API_KEY?.trim();
  const apiSecret = env.LIVEKIT_API_SECRET?.trim();
  if (apiKey && apiSecret) return { url, apiKey, apiSecret };
  const missing = [!apiKey && 'LIVEKIT_API_KEY', !apiSecret && 'LIVEKIT_API_SECRET'].filter(Boolean).join(' and ');
  throw new InputError(`LIVEKIT_URL is set without ${missing}: give the server's keys, or unset LIVEKIT_URL.`);
}

/** The server's own words are left out, as they can quote the key or the token. */
function explainRefusal(error: unknown, url: string, env: NodeJS.ProcessEnv): RigError {
  const { status, cause, name } = error as Error & { status?: number };
  if (status === 401 || status === 403) {
    return new RigError(`The LiveKit server at ${url} refused the keys: check LIVEKIT_API_KEY and LIVEKIT_API_SECRET.`);
  }
  if (status !== undefined || name === 'SyntaxError') {
    return new RigError(`What answers at ${url} is not a working LiveKit server: check LIVEKIT_URL, or unset it.`);
  }
  const reason = errorCode(cause) ?? 'no answer';
  return new RigError(
    `Cannot reach the LiveKit server at ${url} (${reason}${proxyHint(url, env)}): start it, or unset LIVEKIT_URL and Voicelane starts its own.`,
  );
}
