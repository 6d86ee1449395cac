import { isIP } from 'node:net';
import { Redis, type RedisOptions } from 'ioredis';
import { causeOf, errorCode, InputError, RigError } from '../../support/errors.js';
import type { Progress } from '../../support/progress.js';
import { withDeadline } from '../../support/deadline.js';

const REDIS_PORT = 6379;
const CONNECT_MS = 10_000;
const LONGEST_RETRY_MS = 2000;

export interface Connection {
  /** Reconnects without end, and holds commands meanwhile. */
  readonly redis: Redis;
  /** "Redis at host:port", for messages. */
  readonly label: string;
  /** One line about a failed command, with no password in it. */
  explain(error: unknown): InputError | RigError;
}

type Address = Pick<RedisOptions, 'host' | 'port' | 'db' | 'username' | 'password' | 'tls'>;

function parseAddress(text: string): Address | undefined {
  try {
    const url = new URL(text.trim());
    if (/^rediss?:$/.test(url.protocol) && url.hostname && /^\/?\d*$/.test(url.pathname) && !url.search && !url.hash) {
      const host = url.hostname.replace(/^\[|\]$/g, '');
      // A hosted Redis is found by this name, which Node does not send unasked. TLS allows no address and no final dot.
      const servername = isIP(host) ? undefined : host.replace(/\.$/, '');
      return {
        host,
        port: Number(url.port || REDIS_PORT),
        db: Number(url.pathname.slice(1)),
        username: decodeURIComponent(url.username) || undefined,
        password: decodeURIComponent(url.password) || undefined,
        tls: url.protocol === 'rediss:' ? { servername } : undefined,
      };
    }
  } catch {
    // It is no URL, or has a stray %.
  }
  return undefined;
}

/** A URL with no password takes that of `VOICELANE_QUEUE_URL`, if both name the same server. */
function addressOf(url: string): Address {
  const address = parseAddress(url);
  if (!address) {
    // It is not quoted, as a URL that does not parse may hold a password anywhere.
    throw new InputError(
      'The queue is not an address like redis://[user:password@]host[:port][/db]. Percent-encode any / ? # or % in the password.',
    );
  }
  const known = parseAddress(process.env.VOICELANE_QUEUE_URL ?? '');
  const isSame = known && known.host === address.host && known.port === address.port && !known.tls === !address.tls;
  return isSame && !address.password ? { ...address, username: known.username, password: known.password } : address;
}

/** The first connection must succeed. Later outages are waited out, with one notice each. */
export async function connect(url: string, progress: Progress): Promise<Connection> {
  const address = addressOf(url);
  const label = `Redis at ${address.host}:${address.port}`;
  if (parseAddress(url)?.password && process.argv.some((arg) => arg.includes(url))) {
    progress.notice("Other users of this machine can read the queue's password in --queue. Use VOICELANE_QUEUE_URL.");
  }
  const explain = (error: unknown): InputError | RigError => {
    // The error is not kept as a cause, as the client hangs the failed command on it, password and all.
    const cause = address.password ? causeOf(error).replaceAll(address.password, '***') : causeOf(error);
    if (/^(WRONGPASS|NOAUTH)/.test(causeOf(error))) {
      const problem = address.password ? 'refused the password' : 'needs a password';
      return new InputError(`${label} ${problem}. Give it as redis://:password@host:port in VOICELANE_QUEUE_URL.`);
    }
    if (cause.startsWith('OOM')) return new RigError(`${label} is out of memory. Raise its maxmemory.`);
    if ((error as Error).name === 'ReplyError') return new RigError(`${label} refused a command (${cause}).`);
    return new RigError(`Cannot reach ${label} (${errorCode(error) ?? cause}). Start it, or check the address.`);
  };

  let wasReady = false;
  const redis = new Redis({
    ...address,
    protocol: 2,
    lazyConnect: true,
    connectTimeout: CONNECT_MS,
    disconnectTimeout: 100,
    maxRetriesPerRequest: null,
    retryStrategy: (attempt) => (wasReady ? Math.min(attempt * 100, LONGEST_RETRY_MS) : null),
  });
  // `connect` itself only says that the connection closed, and lets a database that does not exist pass.
  const failed = new Promise<never>((_, reject) => redis.on('error', reject));
  try {
    await withDeadline(Promise.race([failed, redis.connect()]), CONNECT_MS, 'no answer');
  } catch (error) {
    redis.disconnect();
    throw explain(error);
  }
  wasReady = true;

  let isAway = false;
  redis.on('reconnecting', () => {
    if (!isAway) progress.notice(`Lost ${label}. Waiting for it to come back.`);
    isAway = true;
  });
  redis.on('ready', () => {
    if (isAway) progress.notice(`${label} is back.`);
    isAway = false;
  });
  return { redis, label, explain };
}
