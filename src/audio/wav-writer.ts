import { randomBytes } from 'node:crypto';
import { existsSync, realpathSync, statSync } from 'node:fs';
import { type FileHandle, mkdir, open, rename } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { InputError } from '../support/errors.js';
import { native } from '../support/native.js';
import { removeTemporary, trackTemporary } from '../support/temporary-paths.js';
import { unwritable } from '../support/user-files.js';
import { MAX_WAV_SAMPLES, wavHeader } from './wav.js';

/** A rename would replace a link or a device, where a write goes through it. */
function targetOf(path: string): string {
  if (!existsSync(path)) return path;
  if (statSync(path).isFile()) return realpathSync(path);
  throw new InputError(`Cannot write ${path}: it is not an ordinary file. Name one.`);
}

export interface WrittenWav {
  readonly lengthSamples: number;
  /** Those past full scale, which the file holds clipped. */
  readonly clippedSamples: number;
}

/** Writes each block while the next is made. */
async function writeSamples(path: string, file: FileHandle, blocks: AsyncIterable<Float32Array>): Promise<WrittenWav> {
  let [lengthSamples, clippedSamples] = [0, 0];
  let writing = Promise.resolve();
  for await (const block of blocks) {
    if ((lengthSamples += block.length) > MAX_WAV_SAMPLES) {
      throw new InputError(`Cannot write ${path}: a WAV file holds 4 GB at most. Split the audio.`);
    }
    const pcm = new Int16Array(block.length);
    clippedSamples += native().roundToPcm16(block, pcm);
    await writing;
    writing = file.writeFile(new Uint8Array(pcm.buffer)).catch((error: unknown) => {
      throw unwritable(path, error);
    });
    // Its failure is met where it is awaited, unless `blocks` fails first.
    writing.catch(() => {});
  }
  await writing;
  return { lengthSamples, clippedSamples };
}

/**
 * Writes a 16-bit mono WAV file block by block, and the folders above it. The file appears whole or not at all,
 * whether `blocks` throws, the disk fills or the process is interrupted.
 */
export async function writeWavBlocks(
  path: string,
  sampleRateHz: number,
  blocks: AsyncIterable<Float32Array>,
): Promise<WrittenWav> {
  const refuse = (error: unknown): never => {
    throw unwritable(path, error);
  };
  const target = targetOf(path);
  const temporary = join(dirname(target), `.voicelane-${randomBytes(6).toString('hex')}.part`);
  await mkdir(dirname(target), { recursive: true }).catch(refuse);
  trackTemporary(temporary);
  try {
    const file = await open(temporary, 'wx').catch(refuse);
    let written: WrittenWav;
    try {
      await file.writeFile(wavHeader(sampleRateHz, 0)).catch(refuse);
      written = await writeSamples(path, file, blocks);
      await file.write(wavHeader(sampleRateHz, written.lengthSamples), 0, undefined, 0).catch(refuse);
    } finally {
      await file.close().catch(refuse);
    }
    await rename(temporary, target).catch(refuse);
    return written;
  } finally {
    removeTemporary(temporary);
  }
}
