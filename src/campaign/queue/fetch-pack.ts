import { writeFile } from 'node:fs/promises';
import { join } from 'node:path';
import { InputError } from '../../errors.js';
import { sha256Hex } from '../../hash.js';
import { unwritable } from '../../user-files.js';
import type { CampaignPack } from '../jobs.js';
import { packRelease } from '../pack.js';
import type { CampaignKeys } from './campaign-keys.js';
import { PACK, PACK_HEAD, parseJson } from './messages.js';
import { requireSelfContained } from './self-contained.js';

/** Copies the pack's files into `dir`. Gives nothing while part of the pack is missing, as after Redis restarts. */
export async function fetchPack(keys: CampaignKeys, dir: string): Promise<CampaignPack | undefined> {
  const text = await keys.readContents();
  if (text === null) return undefined;
  const release = parseJson(PACK_HEAD, text)?.contents.voicelane;
  if (release !== undefined && release !== packRelease()) {
    throw new InputError(
      `The campaign is of Voicelane ${release}, and the worker of ${packRelease()}. Install the same on both.`,
    );
  }
  const damaged = new InputError("The campaign's pack is damaged. Start the campaign again.");
  if (!parseJson(PACK, text)) throw damaged;
  const { id, contents, files: hashes } = JSON.parse(text) as Omit<CampaignPack, 'files'> & { files: string[] };
  requireSelfContained(contents);

  const files: Record<string, string> = {};
  for (const sha256 of hashes) {
    const bytes = await keys.readFile(sha256);
    if (!bytes) return undefined;
    if (sha256Hex(bytes) !== sha256) throw damaged;
    const path = join(dir, sha256);
    await writeFile(path, bytes).catch((error) => {
      throw unwritable(path, error);
    });
    files[sha256] = path;
  }
  return { id, contents, files };
}
