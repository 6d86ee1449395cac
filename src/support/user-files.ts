import { createHash } from 'node:crypto';
import { closeSync, existsSync, openSync, readFileSync, readSync, type Stats, statSync } from 'node:fs';
import { resolve } from 'node:path';
import { causeOf, errorCode, InputError, RigError, type VoicelaneError } from './errors.js';

/** About the most that Node reads at once, and the most that it holds in one string. */
const MAX_BINARY_BYTES = 2000 * 2 ** 20;
const MAX_TEXT_BYTES = 500 * 2 ** 20;
const START_BYTES = 2048;

/** The one-line error for a user's file that would not open. `what` names its role, such as "the manifest". */
export function unreadable(what: string, path: string, error: unknown): InputError {
  const problem: Record<string, string> = {
    ENOENT: 'it does not exist. Check the path.',
    ENOTDIR: 'it does not exist. Check the path.',
    EISDIR: 'it is a folder. Name a file.',
    EACCES: 'permission was denied. Check who may read it.',
  };
  return new InputError(`Cannot read ${what} ${path}: ${problem[errorCode(error) ?? ''] ?? causeOf(error)}`, {
    cause: error,
  });
}

export function unwritable(path: string, error: unknown): VoicelaneError {
  if (errorCode(error) === 'ENOSPC') return new RigError(`Cannot write ${path}: the disk is full. Free some space.`);
  return new InputError(`Cannot write ${path} (${causeOf(error)}). Choose another place.`, { cause: error });
}

/** The same for every name, link and spelling of a file that exists. */
function identityOf(path: string): string | undefined {
  if (!existsSync(path)) return undefined;
  const { dev, ino } = statSync(path, { bigint: true });
  return `${dev} ${ino}`;
}

export function refuseReplacing(inputs: readonly string[], outputs: readonly string[]): void {
  const read = new Set(inputs.flatMap((path) => identityOf(path) ?? []));
  const output = outputs.find((path) => read.has(identityOf(path) ?? ''));
  if (output !== undefined) throw new InputError(`Writing ${output} would replace an input. Choose another output.`);
}

function firstBytes(path: string, maxBytes: number): Buffer {
  const [descriptor, start] = [openSync(path, 'r'), Buffer.alloc(maxBytes)];
  try {
    return start.subarray(0, readSync(descriptor, start));
  } finally {
    closeSync(descriptor);
  }
}

/** What a write to `path` would destroy begins so. It is empty where there is nothing to lose, as in a pipe. */
export function startOfFile(path: string): string {
  if (!existsSync(path) || !statSync(path).isFile()) return '';
  try {
    return firstBytes(path, START_BYTES).toString('latin1');
  } catch (error) {
    throw unwritable(path, error);
  }
}

/** A pipe would wait for ever, and a device never end. */
function requirePlainFile(what: string, path: string, maxBytes: number): void {
  let stats: Stats;
  try {
    stats = statSync(path);
  } catch (error) {
    throw unreadable(what, path, error);
  }
  const refuse = (problem: string): InputError => new InputError(`Cannot read ${what} ${path}: it is ${problem}`);
  if (stats.isDirectory()) throw refuse('a folder. Name a file.');
  if (!stats.isFile()) throw refuse('a pipe or a device. Save it to a file.');
  if (stats.size <= maxBytes) return;
  throw refuse(`over ${maxBytes < 2 ** 20 ? `${maxBytes / 1024} KB` : `${maxBytes / 2 ** 20} MB`}. Split it.`);
}

export function readUserFile(what: string, path: string, maxBytes = MAX_BINARY_BYTES): Buffer {
  requirePlainFile(what, path, maxBytes);
  try {
    return readFileSync(path);
  } catch (error) {
    throw unreadable(what, path, error);
  }
}

/** Reads UTF-8, with or without a byte-order mark. No text holds a NUL, though UTF-8 allows one. */
export function readUserText(what: string, path: string, maxBytes = MAX_TEXT_BYTES): string {
  const bytes = readUserFile(what, path, maxBytes);
  try {
    if (!bytes.includes(0)) return new TextDecoder('utf-8', { fatal: true }).decode(bytes);
  } catch {
    // It is refused below.
  }
  throw new InputError(`Cannot read ${what} ${path}: it is not UTF-8 text. Save it as UTF-8.`);
}

/** A text file's first bytes, to tell what it is. They may end within a character. */
export function readUserStart(what: string, path: string, maxBytes: number): string {
  requirePlainFile(what, path, Infinity);
  try {
    return new TextDecoder().decode(firstBytes(path, maxBytes));
  } catch (error) {
    throw unreadable(what, path, error);
  }
}

/** The SHA-256 of a file of any size, in a fixed amount of memory. */
export function hashUserFile(what: string, path: string): string {
  requirePlainFile(what, path, Infinity);
  const [hash, block] = [createHash('sha256'), Buffer.allocUnsafe(2 ** 18)];
  let descriptor: number | undefined;
  try {
    descriptor = openSync(path, 'r');
    for (let count; (count = readSync(descriptor, block)) > 0;) hash.update(block.subarray(0, count));
    return hash.digest('hex');
  } catch (error) {
    throw unreadable(what, path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/**
 * A path that was typed in a file, as the disk spells it from `dir`. Windows parts folders with a backslash, and macOS
 * stores "é" as two characters where a keyboard gives one.
 */
export function spelledOnDisk(dir: string, typed: string): string {
  const path = typed.replaceAll('\\', '/');
  if (path.normalize('NFC') === path.normalize('NFD')) return path;
  const parts: string[] = [];
  for (const part of path.split('/')) {
    const forms = [part, part.normalize('NFC'), part.normalize('NFD')];
    parts.push(forms.find((form) => existsSync(resolve(dir, [...parts, form].join('/')))) ?? part);
  }
  return parts.join('/');
}
