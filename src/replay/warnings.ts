import { resolve } from 'node:path';
import { isNarrowband } from '../audio/bandwidth.js';
import { type Channel, filesOf } from '../channel/channel.js';
import { warnOfSounds } from '../channel/sounds.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { languageOf } from '../text/language.js';
import { firstFew } from './lists/notices.js';
import { readSource } from './source-audio.js';
import type { Source } from './sources.js';

const PHONE_CODECS = ['g711u', 'g711a', 'g722', 'g729', 'gsm', 'amr-nb', 'amr-wb'];

function named([first, ...others]: readonly Source[]): string {
  if (others.length === 0) return first!.label;
  return `${first!.label} and ${others.length} other clip${others.length > 1 ? 's' : ''}`;
}

export function warnOfLists(sources: readonly Source[], channels: readonly Channel[], progress: Progress): void {
  for (const message of sources.flatMap(({ notices = [] }) => notices)) progress.notice(message);
  // A channel's own sounds may lie beside the clips, as in a shrunk fixture.
  const sounds = new Set(channels.flatMap(filesOf));
  const paths = sources.flatMap(({ unlisted = [] }) => unlisted).filter((path) => !sounds.has(resolve(path)));
  if (paths.length === 0) return;
  progress.notice(
    `Left out, as the folder's manifest has no row for it: ${firstFew(paths)}. ` +
      'Add the rows, or run "voicelane fixture refresh" on that folder.',
  );
}

function warnOfLanguage(sources: readonly Source[], language: string | undefined, progress: Progress): void {
  const unnamed = sources.filter(({ keyTerms }) => !keyTerms?.length);
  if (unnamed.length === 0) return;
  if (language === 'auto') {
    progress.notice(
      `${named(unnamed)}: with the language auto, numbers and negations are found in English only. ` +
        'Give the language, or name the key terms.',
    );
  } else if (!languageOf(language).vocabulary) {
    progress.notice(
      `${named(unnamed)}: found no key terms to check but digits, as number words and negations are not known in ` +
        `"${language}". Name the words that must arrive, with --expect or in a manifest's key_terms.`,
    );
  }
}

/** Says once, however many clips it concerns, each thing about the recordings that would make a result mislead. */
export async function warnOfSources(
  sources: readonly Source[],
  { channels, language }: { channels: readonly Channel[]; language: string | undefined },
  progress: Progress | undefined,
): Promise<void> {
  if (!progress || progress === silentProgress) return;
  await warnOfSounds(channels, progress);
  warnOfLists(sources, channels, progress);
  warnOfLanguage(sources, language, progress);
  const codec = channels.flatMap(({ steps }) => steps).find(({ operator }) => PHONE_CODECS.includes(operator));
  const mixed: Source[] = [];
  const narrowband: Source[] = [];
  const flaws = new Set<string>();
  for (const source of sources) {
    const clip = await readSource(source, {
      onWarning: ({ kind, message }) => (kind === 'mixed-sides' ? mixed.push(source) : flaws.add(message)),
    });
    if (codec && isNarrowband(clip)) narrowband.push(source);
  }
  for (const message of flaws) progress.notice(message);
  if (mixed.length > 0) {
    progress.notice(
      `${named(mixed)}: the two sides differ, and are mixed. In a call each is one party: ` +
        'take one with --side left, or right, or with "side" in a manifest or a campaign.',
    );
  }
  if (codec && narrowband.length > 0) {
    progress.notice(
      `${named(narrowband)}: already narrowband, as from a phone line, so through ${codec.operator} the audio is ` +
        'coded twice. Use a wideband recording, or a channel with no phone codec, such as --channel noise:snrDb=10.',
    );
  }
  const drafts = sources.filter(({ isDraft }) => isDraft);
  if (drafts.length > 0) {
    progress.notice(
      `${named(drafts)}: the reference text is a machine-made draft, whose mistakes count as right. ` +
        'Listen, correct it in the manifest, and empty its text_origin cell.',
    );
  }
}
