import { existsSync } from 'node:fs';
import { basename, join } from 'node:path';
import { InputError } from '../support/errors.js';
import { cachePath } from '../support/paths.js';
import {
  downloadModel,
  hashModelFile,
  type HubFile,
  type HubModel,
  type ListedFile,
  type ModelOptions,
  userModelDir,
} from './models/hub.js';
import { hasChecksum } from '../support/download.js';
import { parseObject } from '../support/json-lines-process.js';
import { suggest } from '../support/suggest.js';
import { readUserText, unreadable } from '../support/user-files.js';
import { findVoice, listedModel, PIPER, voiceIndex } from './voice-index.js';

/** The caller's, and that of a bystander or a module. */
export const USUAL_VOICES = ['ljspeech', 'john'] as const;
type PinnedVoice = (typeof USUAL_VOICES)[number] | 'cori';
/** A Piper voice's name, its language or its .onnx file, with `#speaker` if it has many. Or a voice of your own synthesiser. */
export type Voice = string;

/** A voice's two files, wherever they lie. */
export interface VoiceFiles {
  readonly network: string;
  readonly settings: string;
}

export interface FoundVoice {
  /** Changes with its weights. */
  readonly checksums: unknown;
  /** Safe to share. */
  readonly version: string;
  readonly isEnglish: boolean;
  readonly speakerId?: number;
  /** May download them. */
  files(): Promise<VoiceFiles>;
}

type Pin = { bytes: number; sha256: string };

function piperVoice(key: string, network: Pin, config: Pin): HubModel {
  const [locale = '', name, quality] = key.split('-');
  const path = `${locale.split('_')[0]}/${locale}/${name}/${quality}/${key}.onnx`;
  return {
    name: `the voice ${name}`,
    ...PIPER,
    files: [
      { path, ...network },
      { path: `${path}.json`, ...config },
    ],
  };
}

export const VOICE_MODELS: Record<PinnedVoice, HubModel> = {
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
export async function voiceFile(model: HubModel<HubFile | ListedFile>, options: ModelOptions): Promise<string> {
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
    if (
      !(await hasChecksum(file, model.files[index]!).catch((error) =>
        Promise.reject(unreadable('the model', file, error)),
      ))
    ) {
      throw new InputError(`${file} does not match its checksum. Copy it again from ${source}.`);
    }
  }
  return path;
}

export const splitVoice = (voice: Voice): [name: string, speaker?: string] =>
  voice.split(/#(?=[^#/\\]+$)/) as [string, string?];
export const isVoiceFile = (voice: Voice): boolean => /\.onnx$/i.test(splitVoice(voice)[0]);
export const filesBeside = (network: string): VoiceFiles => ({ network, settings: `${network}.json` });

export function pinnedModel(name: string): HubModel | undefined {
  const typed = name.toLowerCase();
  return Object.entries(VOICE_MODELS).find(([short, { files }]) =>
    [short, basename(files[0]!.path, '.onnx').toLowerCase()].includes(typed),
  )?.[1];
}

function speakerIdOf(voice: Voice, speakers: Readonly<Record<string, number>> = {}): number | undefined {
  const [name, speaker] = splitVoice(voice);
  const names = Object.keys(speakers);
  if (speaker === undefined) return names.length > 0 ? 0 : undefined;
  if (names.includes(speaker)) return speakers[speaker];
  throw new InputError(
    `The voice ${basename(name)} has no speaker "${speaker}". ${names.length > 0 ? suggest(speaker, names) : 'It has only one.'}`,
  );
}

async function ownVoice(voice: Voice, files: VoiceFiles): Promise<FoundVoice> {
  const settings = parseObject(readUserText("the voice's settings", files.settings)) as {
    espeak?: { voice?: string };
    speaker_id_map?: Record<string, number>;
  };
  if (!settings.espeak?.voice) throw new InputError(`${files.settings} holds no settings of a Piper voice.`);
  const checksums = await Promise.all([files.network, files.settings].map(hashModelFile));
  return {
    checksums,
    version: `piper sha256:${checksums[0]!.slice(0, 16)}`,
    isEnglish: /^en\b/.test(settings.espeak.voice),
    speakerId: speakerIdOf(voice, settings.speaker_id_map),
    files: () => Promise.resolve(files),
  };
}

/** A pinned voice is found with no file or network. Any other is checked against the index's own checksums. */
export async function locateVoice(voice: Voice, options: ModelOptions, own?: VoiceFiles): Promise<FoundVoice> {
  const [name] = splitVoice(voice);
  if (own ?? isVoiceFile(voice)) return ownVoice(voice, own ?? filesBeside(name));
  const pinned = pinnedModel(name);
  const entry = pinned ? undefined : findVoice(await voiceIndex(options), name);
  const model = pinned ?? pinnedModel(entry!.key) ?? listedModel(entry!, ['.onnx', '.onnx.json']);
  const network = model.files[0]!;
  let path: string | undefined;
  return {
    checksums: model.files,
    version:
      'sha256' in network
        ? `piper sha256:${network.sha256.slice(0, 16)}`
        : `piper ${entry!.key} md5:${network.md5.slice(0, 16)}`,
    isEnglish: network.path.startsWith('en/'),
    speakerId: speakerIdOf(voice, entry?.speaker_id_map),
    files: async () => filesBeside((path ??= await voiceFile(model, options))),
  };
}
