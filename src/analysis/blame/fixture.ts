import { mkdirSync, readFileSync } from 'node:fs';
import { extname, join } from 'node:path';
import { stringify as toYaml } from 'yaml';
import type { Clip } from '../../audio/clip.js';
import { encodeWav } from '../../audio/wav.js';
import type { TypedStep } from '../../channel/chain-syntax.js';
import type { Reference } from '../../measure/reference.js';
import { ManifestSheet } from '../../replay/fixtures/sheet.js';
import { TWIN_DRAFT } from '../../replay/lists/rows.js';
import { MANIFEST_NAME } from '../../replay/manifest.js';
import { writeWhole, writing } from '../../run/layout.js';
import { refuseLink } from '../../run/plain-files.js';
import { sha256Hex } from '../../support/hash.js';
import { channelOf, isFileName, stepsOf } from '../../run/stored-run.js';

const CLIP_FILE = 'clip.wav';
export const CHANNEL_FILE = 'channel.yaml';

/** Writes a folder that needs nothing outside it. `clip` is the speech as it entered the channel. */
export async function saveFixture(
  dir: string,
  { name, clip, steps }: { name: string; clip: Clip; steps: readonly TypedStep[] },
  { text, keyTerms = [], cleanHeard }: Reference,
): Promise<void> {
  const channel = await channelOf(steps);
  const files = Object.fromEntries(channel.steps.flatMap((step) => Object.entries(step.files)));
  const copyName = (hash: string): string => hash + extname(files[hash]!);
  refuseLink(dir);
  writing(dir, () => mkdirSync(dir, { recursive: true, mode: 0o700 }));
  for (const [hash, path] of Object.entries(files)) writeWhole(join(dir, copyName(hash)), readFileSync(path));
  const shown = (option: string, value: string): string | number =>
    isFileName(value)
      ? copyName(value)
      : option !== 'lossTrace' && String(Number(value)) === value
        ? Number(value)
        : value;
  const written = stepsOf(channel.chain).map((step) => ({
    [step.name]: Object.fromEntries(
      Object.entries(step.options).map(([key, value]) => [key, shown(key, String(value))]),
    ),
  }));
  const wav = encodeWav(clip);
  const isDraft = text === undefined && keyTerms.length === 0;
  const words = isDraft ? { text: cleanHeard, text_origin: TWIN_DRAFT } : { text };
  const row = { file: CLIP_FILE, ...words, key_terms: keyTerms.join('|'), levelled: 'yes', sha256: sha256Hex(wav) };
  writeWhole(join(dir, CLIP_FILE), wav);
  writeWhole(join(dir, MANIFEST_NAME), ManifestSheet.of([row]).toString());
  writeWhole(join(dir, CHANNEL_FILE), toYaml({ name, steps: written }, { lineWidth: 0 }));
}
