import { once } from 'node:events';
import { mkdirSync, realpathSync, rmSync } from 'node:fs';
import { connect, createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { causeOf, errorCode, InputError, RigError } from './errors.js';
import { sha256Hex } from './hash.js';

const PREFIXES: Partial<Record<NodeJS.Platform, string>> = { linux: '\0', win32: '\\\\.\\pipe\\' };
const POLL_MS = 200;

async function removeIfDead(path: string): Promise<void> {
  const probe = connect(path);
  await once(probe, 'connect').catch((error) => errorCode(error) === 'ECONNREFUSED' && rmSync(path, { force: true }));
  probe.destroy();
}

/**
 * Gives the means to let go, or nothing if another process of this machine holds the path. The lock is a listening socket:
 * the system frees it when its process dies, it needs no disk, and a process id that is used again cannot fool it.
 */
async function tryLock(realPath: string): Promise<(() => void) | undefined> {
  const name = `voicelane-${sha256Hex(realPath).slice(0, 24)}`;
  const prefix = PREFIXES[process.platform];
  const address = prefix ? prefix + name : join(tmpdir(), name);
  if (!prefix) await removeIfDead(address);
  const server = createServer((socket) => socket.destroy()).unref();
  try {
    await once(server.listen({ path: address, exclusive: true }), 'listening');
  } catch (error) {
    if (errorCode(error) !== 'EADDRINUSE') throw new RigError(`Cannot lock ${realPath} (${causeOf(error)}).`);
    return undefined;
  }
  return () => void server.close();
}

/** Keeps other campaigns out of a folder. */
export async function lockFolder(dir: string): Promise<() => void> {
  const unlock = await tryLock(realpathSync(dir));
  if (!unlock) throw new InputError(`Another campaign is running in ${dir}. Wait for it, or choose another --out.`);
  return unlock;
}

/** Does `work` once no other process is making the file at `path`. `onWait` is told if one is. */
export async function withFileLock<T>(path: string, onWait: () => void, work: () => Promise<T>): Promise<T> {
  mkdirSync(dirname(path), { recursive: true });
  const realPath = join(realpathSync(dirname(path)), basename(path));
  let unlock = await tryLock(realPath);
  if (!unlock) onWait();
  while (!unlock) unlock = await sleep(POLL_MS).then(() => tryLock(realPath));
  return work().finally(unlock);
}
