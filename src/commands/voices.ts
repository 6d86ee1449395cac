import { readFileSync } from 'node:fs';
import pLimit from 'p-limit';
import { downloadOf, type ModelOptions, userModelDir } from '../speech/models/hub.js';
import { type IndexEntry, listedModel, speaks, voiceIndex } from '../speech/voice-index.js';
import { pinnedModel } from '../speech/voices.js';
import { downloadFile } from '../support/download.js';
import { InputError } from '../support/errors.js';
import { cachePath } from '../support/paths.js';

export interface VoicesOptions extends ModelOptions {
  /** Such as `de`, `en-GB` or `german`. */
  language?: string;
}

export interface VoiceInfo {
  name: string;
  language: string;
  region: string;
  /** Empty where it has only one. */
  speakers: string[];
  /** Of the speech that it was trained on, by its model card. Null if that could not be had. */
  licence: string | null;
  is_pinned: boolean;
}

const CARDS_AT_ONCE = 4;

async function licenceOf(entry: IndexEntry): Promise<string | null> {
  const model = listedModel(entry, ['MODEL_CARD']);
  const [card, path] = [model.files[0]!, cachePath('models', 'cards', `${entry.key}.txt`)];
  await downloadFile({ ...card, ...downloadOf(model, card), path });
  return /^\W*licen[cs]e:\s*(.+)/im.exec(readFileSync(path, 'utf8'))?.[1]!.trim() ?? null;
}

/** Piper's voices. It downloads their list and their model cards, and no voice. */
export async function voices({ language, ...options }: VoicesOptions = {}): Promise<VoiceInfo[]> {
  const entries = (await voiceIndex(options)).filter((entry) => language === undefined || speaks(entry, language));
  if (entries.length === 0)
    throw new InputError(`Piper has no voice in "${language}". Use a --synthesiser of your own.`);
  let hasCards = !userModelDir(options);
  const giveUp = (): null => ((hasCards = false), null);
  return pLimit(CARDS_AT_ONCE).map(entries, async (entry) => {
    const is_pinned = pinnedModel(entry.key) !== undefined;
    return {
      name: entry.key,
      language: entry.language.name_english,
      region: entry.language.country_english,
      speakers: Object.keys(entry.speaker_id_map),
      licence: is_pinned ? 'public domain' : hasCards ? await licenceOf(entry).catch(giveUp) : null,
      is_pinned,
    };
  });
}
