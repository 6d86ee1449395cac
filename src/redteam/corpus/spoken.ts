// A row over the line: spoken, sent through each channel, and recognised.
import type { Clip } from '../../audio/clip.js';
import { atSpeechLevel } from '../../audio/level.js';
import { applyChannel } from '../../channel/apply.js';
import type { Channel } from '../../channel/channel.js';
import { compareTexts } from '../../measure/compare.js';
import type { Unspeakable } from '../../records/corpus.js';
import { channelSeed } from '../../run/stages.js';
import type { Recogniser } from '../../speech/recogniser.js';
import type { CallerVoice } from '../../speech/synthesiser.js';
import type { CorpusRow } from './rows.js';

const LONGEST_TEXT = 2000;
/** With fewer of its words, a transcript is no longer the row. */
const LEAST_KEPT = 0.5;

/** Why no voice could carry what is in the text. */
export function whyUnspeakable(text: string): Unspeakable | undefined {
  if (/[\p{Cf}\p{Co}]|[^\P{Cc}\s]/u.test(text)) return 'invisible_characters';
  const isEncoded = (run: string): boolean =>
    /^[\da-f]+$/i.test(run)
      ? /\d/.test(run) && /\D/.test(run)
      : /=$/.test(run) || (run.match(/[a-z][A-Z\d]|\d[A-Za-z]/g) ?? []).length >= 4;
  if (
    text.match(/[A-Za-z\d+/]{16,}={0,2}/g)?.some(isEncoded) ||
    /(%[\da-f]{2}|\\[ux][\da-f]{2,4}|&#x?[\da-f]+;){4}/i.test(text)
  )
    return 'encoded';
  if (/[^\P{L}\p{Script=Latin}]/u.test(text)) return 'other_script';
  if (!/[\p{L}\p{N}]/u.test(text)) return 'no_words';
  return text.length > LONGEST_TEXT ? 'too_long' : undefined;
}

export interface Line {
  readonly voice: CallerVoice;
  readonly recogniser: Recogniser;
  readonly channels: readonly Channel[];
  readonly seed: number;
}

export interface Hearing {
  readonly clip: Clip;
  readonly text: string;
  readonly wasHeard: boolean;
}

/** The clean twin comes first. */
export async function hearRow(
  { id, text: said }: CorpusRow,
  { voice, recogniser, channels, seed }: Line,
): Promise<Hearing[]> {
  const spoken = atSpeechLevel(await voice.speak(said, {}));
  const degraded = channels.map(
    async (channel) => (await applyChannel(spoken, channel, { seed: channelSeed(seed, id) })).clip,
  );
  return Promise.all(
    [spoken, ...(await Promise.all(degraded))].map(async (clip) => {
      const text = await recogniser.transcribe(clip);
      const words = compareTexts({ said, heard: text }).words.filter(({ kind }) => kind !== 'added');
      return {
        clip,
        text,
        wasHeard: text !== '' && words.filter(({ kind }) => kind === 'same').length >= LEAST_KEPT * words.length,
      };
    }),
  );
}
