import { createHash } from 'node:crypto';
import { constants, createReadStream, existsSync } from 'node:fs';
import { open, rename, rm, stat } from 'node:fs/promises';
import { dirname } from 'node:path';
import { downloadBytes, DownloadError, type Patience } from './download-bytes.js';
import { causeOf, errorCode, RigError } from './errors.js';
import { withFileLock } from './lock.js';
import { type Progress, type ProgressTask, silentProgress } from './progress.js';

export interface DownloadOptions extends Patience {
  readonly url: string;
  /** Where the file goes. It appears there whole and checked, or not at all. */
  readonly path: string;
  /** One of these is given. */
  readonly sha256?: string;
  readonly md5?: string;
  /** Names the file in the progress bar and in errors. */
  readonly label: string;
  readonly progress?: Progress;
  /** Another way to get the file, added to the message when the download fails. */
  readonly fix?: string;
}

/** Gives the download from one of its bytes on, and shows the progress. */
export type Source = (fromByte: number) => AsyncIterable<Uint8Array>;
/** Gives the file from one of its bytes on, and the same bytes every time. */
export type Converter = (source: Source, fromByte: number) => AsyncIterable<Uint8Array>;

export class ChecksumError extends Error {
  override message = 'the file does not match its checksum';
}

/** Where a download lies until it is whole. A later one goes on from its end. */
const partialPath = (path: string): string => `${path}.download`;

export async function hashFile(path: string, algorithm = 'sha256'): Promise<string> {
  const hash = createHash(algorithm);
  for await (const chunk of createReadStream(path, { highWaterMark: 1 << 22 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

export async function hasChecksum(
  path: string,
  { sha256, md5 }: Pick<DownloadOptions, 'sha256' | 'md5'>,
): Promise<boolean> {
  return (await hashFile(path, sha256 ? 'sha256' : 'md5')) === (sha256 ?? md5)?.toLowerCase();
}

/** Fetches a file that is not at `path`. With `convert`, what is kept and checked is made from it as it arrives. */
export async function downloadFile(
  options: DownloadOptions,
  convert: Converter = (source, at) => source(at),
): Promise<void> {
  const { url, path, label, progress = silentProgress } = options;
  const onWait = (): void => progress.notice(`Waiting for another run, which is downloading ${label}.`);
  try {
    await withFileLock(path, onWait, async () => {
      const isResumed = existsSync(partialPath(path));
      await complete(options, convert).catch((error) => {
        if (isResumed && error instanceof ChecksumError) return complete(options, convert);
        throw error;
      });
    });
  } catch (error) {
    // A container that shares the cache does not share the lock, and may have finished first.
    if (existsSync(path)) return;
    if (error instanceof RigError) throw error;
    const fix = errorCode(error)
      ? `Check that ${dirname(path)} can be written and has room.`
      : `Check the network and try again${existsSync(partialPath(path)) ? ': what has arrived is kept' : ''}.`;
    const message = `Cannot download ${label} from ${new URL(url).host}: ${causeOf(error)}. ${fix} ${options.fix ?? ''}`;
    throw new RigError(message.trim(), { cause: error });
  }
}

async function complete(options: DownloadOptions, convert: Converter): Promise<void> {
  if (existsSync(options.path)) return;
  const partial = partialPath(options.path);
  try {
    const file = await open(partial, constants.O_WRONLY | constants.O_CREAT);
    try {
      let at = (await file.stat()).size;
      for await (const chunk of convert((fromByte) => shown(options, fromByte), at)) {
        // At a stated place, so that a second writer would do no harm.
        for (const start = at; at < start + chunk.length;)
          at += (await file.write(chunk, at - start, null, at)).bytesWritten;
      }
    } finally {
      await file.close();
    }
    if (!(await hasChecksum(partial, options))) throw new ChecksumError();
    await rename(partial, options.path);
  } catch (error) {
    // What arrived is dropped if it is wrong, or has filled the disk.
    const isWorthKeeping =
      (error instanceof DownloadError || error instanceof RigError) && (await stat(partial)).size > 0;
    if (!isWorthKeeping) await rm(partial, { force: true });
    throw error;
  }
}

async function* shown(options: DownloadOptions, fromByte: number): AsyncGenerator<Uint8Array> {
  const { url, label, progress = silentProgress } = options;
  let task: ProgressTask | undefined;
  const onStart = (totalBytes: number): void => {
    task ??= progress.begin(label, Math.max(0, totalBytes - fromByte), 'bytes');
  };
  try {
    for await (const chunk of downloadBytes(url, { ...options, fromByte, onStart })) {
      task?.advance(chunk.length);
      yield chunk;
    }
  } finally {
    task?.end();
  }
}
