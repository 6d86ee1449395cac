import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { join } from 'node:path';
import { cachePath } from '../../support/paths.js';
import { convertFolder, isCachedWhole, type Weights } from './converted.js';
import { downloadModel, hashModelFile, type HubFile, type HubModel, type ModelOptions } from './hub.js';
import { ggmlBlocks, ggmlModelName } from './whisper-ggml.js';

type WhisperSize = 'tiny' | 'base' | 'small';

type Pin = readonly [bytes: number, sha256: string];

function openAiModel(size: WhisperSize, commit: string, config: Pin, weights: Pin): HubModel {
  const file = (path: string, [bytes, sha256]: Pin): HubFile => ({ path, bytes, sha256 });
  return {
    name: `whisper-${size}`,
    repository: `openai/whisper-${size}`,
    commit,
    files: [
      file('config.json', config),
      file('vocab.json', [835_550, '8f680bba319e01a653d2e8a5dbc17a9157179e0576e6ce74ce0c06356c6e24f9']),
      file('preprocessor_config.json', [184_990, '9b5cd03a36fbb8a627c64d98a5b5b126ead95a77720723944487311f0110b666']),
      file('model.safetensors', weights),
    ],
  };
}

export const WHISPER_MODELS: readonly HubModel[] = [
  openAiModel(
    'tiny',
    '169d4a4341b33bc18d8881c4b69c2e104e1cc0af',
    [1983, 'ffdccec4f3211f4c63310f2b7098f309fe70f3952cedc5e4d11e43f5b2379b98'],
    [151_061_672, '7ebd0e69e78190ffe1438491fa05cc1f5c1aa3a4c4db3bc1723adbb551ea2395'],
  ),
  openAiModel(
    'base',
    'e37978b90ca9030d5170a5c07aadb050351a65bb',
    [1983, 'a153c53883a6799b6f056b4a8d1a515c9926d03994682ba88a7616618d7da0c1'],
    [290_403_936, '07cadb9f25677c8d50df603e66a98fbd842cce45047139baeb16e6219a1e807b'],
  ),
  openAiModel(
    'small',
    '973afd24965f72e36ca33b3055d56a652f456b4d',
    [1967, 'e6a2b489da1b5aed65a8eb8d1e7466fa867ad5643a8bc138ba708bd56b2875c4'],
    [966_995_080, '1d7734884874f1a1513ed9aa760a4f8e97aaa02fd6d93a3a85d27b2ae9ca596b'],
  ),
];

const convertedPath = (sha256: string): string => cachePath('models', `whisper-${sha256.slice(0, 16)}.bin`);

export async function whisperFromHub(model: HubModel, options: ModelOptions): Promise<Weights> {
  const { sha256 } = model.files.at(-1)!;
  const path = convertedPath(sha256);
  if (!(await isCachedWhole(path, options))) {
    const folder = cachePath('models', model.name);
    try {
      await downloadModel(model, folder, options.progress);
      await convertFolder(folder, ggmlBlocks(folder), path, options);
    } catch (error) {
      // Another run may have finished first, and removed the folder.
      if (!existsSync(path)) throw error;
    }
    // If another run is still writing there, that one removes it.
    await rm(folder, { recursive: true, force: true }).catch(() => {});
  }
  return { path, name: model.name, sha256 };
}

/** From a folder of the hub's files, which is left as it is. */
export async function whisperFromFolder(folder: string, options: ModelOptions): Promise<Weights> {
  const sha256 = await hashModelFile(join(folder, 'model.safetensors'));
  const path = convertedPath(sha256);
  if (!(await isCachedWhole(path, options))) await convertFolder(folder, ggmlBlocks(folder), path, options);
  return { path, name: await ggmlModelName(path), sha256 };
}
