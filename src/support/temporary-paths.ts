import { randomBytes } from 'node:crypto';
import { existsSync, readlinkSync, rmSync } from 'node:fs';
import { mkdir, readdir, rename, rm, stat } from 'node:fs/promises';
import { hostname } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { errorCode } from './errors.js';
import { sha256Hex } from './hash.js';

const SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;
/** Longer than any download or build leaves its temporary path untouched. */
const ABANDONED_AFTER_MS = 3_600_000;
const PID_NAMESPACE = '/proc/self/ns/pid';

const tracked = new Set<string>();

function removeAll(): void {
  for (const path of tracked) removeTemporary(path);
}

/** Ends the process as the signal would have, unless the program has a handler of its own. */
function onSignal(signal: NodeJS.Signals): void {
  if (process.listenerCount(signal) > 1) return;
  removeAll();
  process.kill(process.pid, signal);
}

/** Marks a file or folder that must not outlast the process, until `removeTemporary`. */
export function trackTemporary(path: string): void {
  if (tracked.size === 0) {
    process.on('exit', removeAll);
    // First in line, as a handler that was added with `once` is no longer counted when it has run.
    for (const signal of SIGNALS) process.prependListener(signal, onSignal);
  }
  tracked.add(path);
}

export function removeTemporary(path: string): void {
  tracked.delete(path);
  if (tracked.size === 0) {
    process.off('exit', removeAll);
    for (const signal of SIGNALS) process.off(signal, onSignal);
  }
  rmSync(path, { recursive: true, force: true, maxRetries: 3 });
}

/** Gives `work` an unused path beside `path`, and removes it afterwards, with any that a killed run left there. */
export async function withTemporaryPath<T>(path: string, work: (temporaryPath: string) => Promise<T>): Promise<T> {
  const temporaryPath = `${path}.${machineTag()}-${process.pid}-${randomBytes(4).toString('hex')}.part`;
  await mkdir(dirname(path), { recursive: true });
  await removeAbandoned(path);
  trackTemporary(temporaryPath);
  try {
    return await work(temporaryPath);
  } finally {
    removeTemporary(temporaryPath);
  }
}

/** Has `write` fill a temporary file, then moves it to `path` in one step, so that two runs at once are safe. */
export function writeAtomically(path: string, write: (temporaryPath: string) => Promise<void>): Promise<void> {
  return withTemporaryPath(path, async (temporaryPath) => {
    await write(temporaryPath);
    await rename(temporaryPath, path);
  });
}

/** A process id means something only to those with the same tag. Containers and machines can share a cache. */
function machineTag(): string {
  const namespace = existsSync(PID_NAMESPACE) ? readlinkSync(PID_NAMESPACE) : '';
  return sha256Hex(`${hostname()} ${namespace}`).slice(0, 8);
}

async function removeAbandoned(path: string): Promise<void> {
  const prefix = `${basename(path)}.`;
  for (const name of await readdir(dirname(path))) {
    if (!name.startsWith(prefix) || !name.endsWith('.part')) continue;
    const part = join(dirname(path), name);
    const [tag, pid] = name.slice(prefix.length).split('-');
    const stats = await stat(part).catch(() => undefined);
    const isOld = stats && Date.now() - stats.mtimeMs > ABANDONED_AFTER_MS;
    if (isOld || (tag === machineTag() && hasEnded(Number(pid)))) await rm(part, { recursive: true, force: true });
  }
}

function hasEnded(pid: number): boolean {
  try {
    return !process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'ESRCH';
  }
}
