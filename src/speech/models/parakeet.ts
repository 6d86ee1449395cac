import { createHash } from 'node:crypto';
import { createReadStream } from 'node:fs';
import { readFile, rm } from 'node:fs/promises';
import { join } from 'node:path';
import { ChecksumError, downloadFile, type Source } from '../../support/download.js';
import { cachePath } from '../../support/paths.js';
import { convertFolder, isCachedWhole, noteHash, type Weights } from './converted.js';
import {
  downloadModel,
  downloadNotice,
  downloadOf,
  hashModelFile,
  type HubModel,
  type ModelOptions,
  sizeInWords,
} from './hub.js';
import { parakeetBlocks, type ParakeetFiles } from './parakeet-gguf.js';

export const PARAKEET: HubModel = {
  name: 'parakeet',
  repository: 'nvidia/parakeet-tdt-0.6b-v3',
  commit: '541d1f99c6b0c3cd0b11a95167540bb8edefd82b',
  files: [
    { path: 'config.json', bytes: 1153, sha256: 'e747b85e1bdfd300c8b8ac63bac8dd5221f8fe9bc275b48d06c735fcd6971b6e' },
    {
      path: 'tokenizer.json',
      bytes: 1_159_960,
      sha256: 'bd321b096832a3f270bd3b2a88823957920f1a5c5ada71114a26ea729d0cbe91',
    },
    {
      path: 'model.safetensors',
      bytes: 2_508_311_120,
      sha256: '3a2026366188c8c68598edbbff92f8d11590a08e0ae2e6775544e7b07d6a5e11',
    },
  ],
};
export const PARAKEET_SOURCE = PARAKEET.files.at(-1)!;
/** The conversion is the same, byte for byte, on every machine. Its hash checks a download that came in several runs. */
export const PARAKEET_CONVERTED = {
  bytes: 943_664_416,
  sha256: '1be3190d95a4f88c497858883ad7e7cc578555e5b3fb4e53e8ca3bce5399ecd5',
};

export const parakeetPath = (sha256 = PARAKEET_SOURCE.sha256): string =>
  cachePath('models', `parakeet-${sha256.slice(0, 16)}.gguf`);

async function filesIn(folder: string): Promise<ParakeetFiles> {
  const json = async <T>(name: string): Promise<T> => JSON.parse(await readFile(join(folder, name), 'utf8')) as T;
  return { config: await json('config.json'), tokenizer: await json('tokenizer.json') };
}

export async function parakeetFromHub(options: ModelOptions): Promise<Weights> {
  const weights = { path: parakeetPath(), name: PARAKEET.name, sha256: PARAKEET_SOURCE.sha256 };
  const { path } = weights;
  const { sha256, bytes } = PARAKEET_CONVERTED;
  if (await isCachedWhole(path, options, sha256)) return weights;

  const { progress } = options;
  progress?.notice(downloadNotice(PARAKEET, `${sizeInWords(PARAKEET_SOURCE.bytes)}, kept as ${sizeInWords(bytes)}`));
  await downloadFile(
    { ...downloadOf(PARAKEET, PARAKEET_SOURCE), path, sha256, progress },
    async function* (source, fromByte) {
      const folder = cachePath('models', PARAKEET.name);
      await downloadModel({ ...PARAKEET, files: PARAKEET.files.slice(0, -1) }, folder);
      yield* parakeetBlocks(await filesIn(folder), checked(source), fromByte);
      await rm(folder, { recursive: true, force: true });
    },
  );
  await noteHash(path, sha256);
  return weights;
}

/** Checks the weights against NVIDIA's hash, where they arrive from their first byte to their last. */
function checked(source: Source): Source {
  return async function* (fromByte) {
    const hash = createHash('sha256');
    for await (const chunk of source(fromByte)) {
      hash.update(chunk);
      yield chunk;
    }
    if (fromByte === 0 && hash.digest('hex') !== PARAKEET_SOURCE.sha256) throw new ChecksumError();
  };
}

/** From a folder of the hub's files, which is left as it is. */
export async function parakeetFromFolder(folder: string, options: ModelOptions): Promise<Weights> {
  const stored = join(folder, PARAKEET_SOURCE.path);
  const sha256 = await hashModelFile(stored);
  const path = parakeetPath(sha256);
  async function* blocks(): AsyncGenerator<Uint8Array> {
    yield* parakeetBlocks(await filesIn(folder), (start) =>
      createReadStream(stored, { start, highWaterMark: 1 << 22 }),
    );
  }
  if (!(await isCachedWhole(path, options))) await convertFolder(folder, blocks(), path, options);
  return { path, name: PARAKEET.name, sha256 };
}
