// A run folder may come from anyone, so no name or link is followed out of it and no pipe is waited on.
import { lstatSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { errorCode, InputError } from '../support/errors.js';

/** Nearly the longest text that Node can hold. Two hours of evidence take 230 MB. */
export const MAX_STORED_BYTES = 530e6;

export type Read = { bytes: Buffer; problem?: undefined } | { bytes?: undefined; problem: string };

const isName = (part: string): boolean => !/[\\/:]|^\.{0,2}$/.test(part);

/** Why the file at `parts`, one name each, cannot be taken from `dir`. */
export function problemInside(dir: string, ...parts: string[]): string | undefined {
  const name = parts.join('/');
  try {
    for (const [index, part] of parts.entries()) {
      const entry = isName(part) ? lstatSync(join(dir, ...parts.slice(0, index + 1))) : undefined;
      if (!(index < parts.length - 1 ? entry?.isDirectory() : entry?.isFile())) {
        return `${name} is not a plain file in the folder.`;
      }
      if (entry!.size > MAX_STORED_BYTES) return `${name} is over ${MAX_STORED_BYTES / 1e6} MB, which no run writes.`;
    }
    return undefined;
  } catch (error) {
    return systemProblem(name, error);
  }
}

function systemProblem(name: string, error: unknown): string {
  const code = errorCode(error);
  return code === 'ENOENT' ? `${name} is missing.` : `${name} cannot be read (${code}).`;
}

export function readInside(dir: string, ...parts: string[]): Read {
  const problem = problemInside(dir, ...parts);
  try {
    return problem ? { problem } : { bytes: readFileSync(join(dir, ...parts)) };
  } catch (error) {
    return { problem: systemProblem(parts.join('/'), error) };
  }
}

/** As `readInside`, for a file that is needed. */
export function requireInside(dir: string, ...parts: string[]): Buffer {
  const { bytes, problem } = readInside(dir, ...parts);
  if (bytes) return bytes;
  throw new InputError(`In ${dir}, ${problem} Use a whole, untouched copy of the run.`);
}

/** For a folder or a file within a run's folder, before anything is written to it. */
export function refuseLink(path: string, kind: 'folder' | 'file' = 'folder'): void {
  if (!lstatSync(path, { throwIfNoEntry: false })?.isSymbolicLink()) return;
  throw new InputError(`${path} is a link, and nothing is written outside a run folder. Put a real ${kind} there.`);
}
