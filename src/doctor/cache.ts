import { mkdir, mkdtemp, rm, statfs } from 'node:fs/promises';
import { join } from 'node:path';
import { causeOf, errorCode } from '../support/errors.js';
import { cachePath } from '../support/paths.js';
import { type DoctorCheck, fail, ok } from './check.js';

/** For the speech that calls synthesise. */
const SPARE_BYTES = 50e6;

const megabytes = (bytes: number): string => `${Math.round(bytes / 1e6).toLocaleString('en')} MB`;

/** `wantedBytes` is the room that the missing downloads will take. */
export async function checkCache(wantedBytes: number): Promise<DoctorCheck> {
  const folder = cachePath();
  let freeBytes: number;
  try {
    await mkdir(folder, { recursive: true });
    await rm(await mkdtemp(join(folder, 'doctor-')), { recursive: true });
    const { bavail, bsize } = await statfs(folder);
    freeBytes = bavail * bsize;
  } catch (error) {
    const found = `${folder} cannot be written (${errorCode(error) ?? causeOf(error)}).`;
    return fail('cache', found, 'Set VOICELANE_CACHE_DIR to a folder that you can write.');
  }
  const found = `${folder} has ${megabytes(freeBytes)} free`;
  const neededBytes = wantedBytes + SPARE_BYTES;
  return freeBytes >= neededBytes
    ? ok('cache', `${found}.`)
    : fail(
        'cache',
        `${found}, and needs ${megabytes(neededBytes)}.`,
        'Make room, or set VOICELANE_CACHE_DIR to a folder on another disk.',
      );
}
