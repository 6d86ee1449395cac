// Models that were converted for the runtime, and are kept in the cache.
import { existsSync } from 'node:fs';
import { readFile, stat, writeFile } from 'node:fs/promises';
import { causeOf, errorCode, InputError, RigError } from '../../support/errors.js';
import { cachePath } from '../../support/paths.js';
import { writeAtomically } from '../../support/temporary-paths.js';
import { hashModelFile, type ModelOptions, removeDamaged } from './hub.js';

/** A file that is ready to load. */
export interface Weights {
  readonly path: string;
  /** Of the file that the weights came in: model.safetensors, or the user's own. */
  readonly sha256: string;
  /** Read from the weights, never from the file's name. A GGUF file tells it once it is loaded. */
  readonly name?: string;
}

/** Hashing a gigabyte takes a second or more, so a file that nobody has written since its last check is believed. */
async function stampOf(path: string): Promise<string> {
  const { size, mtimeMs } = await stat(path);
  return `${size} ${mtimeMs}`;
}

/** Checks a converted model against its hash, or the one noted beside it, and removes one that is damaged. */
export async function isCachedWhole(path: string, options: ModelOptions, sha256?: string): Promise<boolean> {
  if (!existsSync(path)) return false;
  const [noted, stamp] = (await readFile(`${path}.sha256`, 'utf8').catch(() => '')).split('\n');
  if (stamp === (await stampOf(path))) return true;
  const found = await hashModelFile(path);
  const isWhole = found === (sha256 ?? noted);
  await (isWhole ? noteHash(path, found) : removeDamaged(path, options.progress));
  return isWhole;
}

/** A cache that cannot be written does without. */
export async function noteHash(path: string, sha256: string): Promise<void> {
  const note = `${sha256}\n${await stampOf(path)}`;
  await writeAtomically(`${path}.sha256`, (temporaryPath) => writeFile(temporaryPath, note)).catch(() => {});
}

/** Writes what `blocks` makes of the hub's files in `folder`. */
export async function convertFolder(
  folder: string,
  blocks: AsyncIterable<Uint8Array>,
  path: string,
  options: ModelOptions,
): Promise<void> {
  options.progress?.notice('Converting the model, once. This takes some seconds.');
  try {
    await writeAtomically(path, (temporaryPath) => writeFile(temporaryPath, blocks));
    await noteHash(path, await hashModelFile(path));
  } catch (error) {
    const problem = `Cannot convert the model in ${folder}: ${causeOf(error)}.`;
    throw errorCode(error)
      ? new RigError(`${problem} Check that ${cachePath()} can be written and has room.`, { cause: error })
      : new InputError(`${problem} Fetch its files again, or name a .gguf or ggml file.`, { cause: error });
  }
}
