import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../support/errors.js';
import { cachePath } from '../support/paths.js';
import { downloadModel, hashModelFile, type HubModel, type ModelOptions, userModelDir } from './models/hub.js';

/** The caller's, and that of a bystander or a module. */
export const USUAL_VOICES = ['ljspeech', 'john'] as const;
export const VOICES = [...USUAL_VOICES, 'cori'] as const;
export type Voice = (typeof VOICES)[number];

type Pin = { bytes: number; sha256: string };

function piperVoice(key: string, network: Pin, config: Pin): HubModel {
  const [locale = '', name, quality] = key.split('-');
  const path = `${locale.split('_')[0]}/${locale}/${name}/${quality}/${key}.onnx`;
  return {
    name: `the voice ${name}`,
    repository: 'rhasspy/piper-voices',
    commit: '787e2bde51f316fdd6727dbe37b765f37c766413',
    files: [
      { path, ...network },
      { path: `${path}.json`, ...config },
    ],
  };
}

export const VOICE_MODELS: Record<Voice, HubModel> = {
  ljspeech: piperVoice(
    'en_US-ljspeech-medium',
    { bytes: 63_531_379, sha256: '6f52a751e2349abe7a76735eb09dc1875298c77ea2342ffd2fef79ff81b87f22' },
    {
      bytes: 4972,
      sha256: '141d612cc0a95ed7efc1ca936b845c2364967f2e9217c5dbfcf69fc4d6c65860',
    },
  ),
  john: piperVoice(
    'en_US-john-medium',
    { bytes: 63_531_379, sha256: '789c6c875726e627ddee93d51d8727859abe9c091c3d141591f4b83c2072e988' },
    {
      bytes: 4965,
      sha256: 'af60f177b6b550f3d7a302720c0fb89e7f94a82b5dca464775ef63b1c69ba09a',
    },
  ),
  cori: piperVoice(
    'en_GB-cori-high',
    { bytes: 114_219_352, sha256: '470b4dd634c98f8a4850d7626ffc3dfc90774628eeef6605a6dd8f88f30a5903' },
    { bytes: 4963, sha256: '9e7fb5b5671612c22f3c81cbe46c1ae87b031a4632bcb509e499dad6f1e2adec' },
  ),
};

/** The path of the voice's network. Its settings lie beside it, with `.json` added. */
export async function voiceFile(voice: Voice, options: ModelOptions): Promise<string> {
  const model = VOICE_MODELS[voice];
  const hubPath = model.files[0]!.path;
  const folder = userModelDir(options);
  if (!folder) {
    await downloadModel(model, cachePath('models'), options.progress);
    return cachePath('models', basename(hubPath));
  }

  const source = `huggingface.co/${model.repository} at ${model.commit.slice(0, 7)}`;
  const path = [basename(hubPath), hubPath, join('piper-voices', hubPath)]
    .map((place) => join(folder, place))
    .find((place) => existsSync(place) && existsSync(`${place}.json`));
  if (!path) {
    throw new InputError(`${folder} lacks ${model.name}. Add ${basename(hubPath)} and its .json from ${source}.`);
  }
  // Speech is cached under the pinned hashes, so other weights must not stand in for them.
  for (const [index, file] of [path, `${path}.json`].entries()) {
    if ((await hashModelFile(file)) !== model.files[index]!.sha256) {
      throw new InputError(`${file} does not match its checksum. Copy it again from ${source}.`);
    }
  }
  return path;
}
