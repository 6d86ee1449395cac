// Piper's own list of its voices, at the commit that the three usual ones are pinned to.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { InputError } from '../support/errors.js';
import { cachePath } from '../support/paths.js';
import { suggest } from '../support/suggest.js';
import { downloadModel, type HubModel, type ListedFile, type ModelOptions, userModelDir } from './models/hub.js';

export const PIPER = { repository: 'rhasspy/piper-voices', commit: '787e2bde51f316fdd6727dbe37b765f37c766413' };
const INDEX = {
  path: 'voices.json',
  bytes: 264_273,
  sha256: 'd842a182959bdff6014a726b25e4b9dc882ed745ca5419b33bfb3b80007fcde4',
};
const QUALITIES = ['medium', 'high', 'low', 'x_low'];

export interface IndexEntry {
  /** Such as `de_DE-thorsten-medium`. */
  readonly key: string;
  readonly name: string;
  readonly language: {
    readonly code: string;
    readonly family: string;
    readonly name_english: string;
    readonly country_english: string;
  };
  readonly quality: string;
  readonly num_speakers: number;
  readonly speaker_id_map: Readonly<Record<string, number>>;
  readonly files: Readonly<Record<string, { readonly size_bytes: number; readonly md5_digest: string }>>;
}

export async function voiceIndex(options: ModelOptions): Promise<IndexEntry[]> {
  const folder = userModelDir(options);
  const path = folder ? join(folder, INDEX.path) : cachePath('models', INDEX.path);
  if (!folder)
    await downloadModel(
      { name: 'the list of voices', ...PIPER, files: [INDEX] },
      cachePath('models'),
      options.progress,
    );
  if (!existsSync(path))
    throw new InputError(
      `${folder} lacks ${INDEX.path}, of ${PIPER.repository}. Add it, or give the voice's .onnx file.`,
    );
  return Object.values(JSON.parse(readFileSync(path, 'utf8')) as Record<string, IndexEntry>);
}

export function speaks({ language }: IndexEntry, tag: string): boolean {
  return [language.code, language.family, language.name_english].some(
    (it) => it.toLowerCase() === tag.toLowerCase().replace('-', '_'),
  );
}

/** By its key, its name, or its language. Of several, the first of medium quality and one speaker. */
export function findVoice(index: readonly IndexEntry[], name: string): IndexEntry {
  const named = index.filter((entry) => [entry.key, entry.name].some((it) => it.toLowerCase() === name.toLowerCase()));
  const rank = (entry: IndexEntry): number =>
    QUALITIES.indexOf(entry.quality) + (entry.num_speakers > 1 ? QUALITIES.length : 0);
  const [found] = (named.length > 0 ? named : index.filter((entry) => speaks(entry, name))).sort(
    (a, b) => rank(a) - rank(b),
  );
  if (found) return found;
  const hint = suggest(
    name,
    index.flatMap((entry) => [entry.key, entry.name]),
  );
  throw new InputError(`Unknown voice "${name}". ${hint.startsWith('Did') ? hint : 'See "voicelane voices".'}`);
}

/** The entry's files that end so, in that order. */
export function listedModel({ key, files }: IndexEntry, endings: readonly string[]): HubModel<ListedFile> {
  const fileOf = (ending: string): ListedFile => {
    const [path, { size_bytes: bytes, md5_digest: md5 }] = Object.entries(files).find(([path]) =>
      path.endsWith(ending),
    )!;
    return { path, bytes, md5 };
  };
  return { name: `the voice ${key}`, ...PIPER, files: endings.map(fileOf) };
}
