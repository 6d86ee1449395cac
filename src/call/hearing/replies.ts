// Joins the agent's sound to its own account of it. A witness may tell of words before they sound, or after.
import type { Span } from '../../audio/clip.js';
import { type CallLog, speechOf, type Voiced } from '../call-log.js';
import { LONGEST_PAUSE_MS } from '../voice-activity.js';

/** All that the agent said between two turns of the caller's. */
export interface Reply {
  readonly atMs: number;
  readonly spans: readonly Voiced[];
  /** Absent where no witness gave the words. */
  readonly said?: string;
  readonly isCutOff: boolean;
  readonly isInLentVoice: boolean;
}

/** `recordedMs` is how much of the call was recorded. */
export function repliesOf(log: CallLog, recordedMs: number): Reply[] {
  const touches = (voice: Span, { startMs, endMs }: Span): boolean =>
    voice.startMs <= endMs && startMs <= voice.endMs + LONGEST_PAUSE_MS;
  const sounds = log.utterances
    .filter(({ startMs, soundEndMs }) => soundEndMs > startMs)
    .map(({ startMs, soundEndMs }) => ({ startMs, endMs: soundEndMs }));
  const cutsMs = log.utterances
    .map(({ soundEndMs }) => soundEndMs)
    .filter((ms) => !log.agentVoiced.some((voice) => touches(voice, { startMs: ms, endMs: ms })));
  const speech = speechOf(log).filter(({ text }) => /[\p{L}\p{N}]/u.test(text));
  return [-Infinity, ...cutsMs].flatMap((fromMs, index) => {
    const isWithin = (ms: number): boolean => ms >= fromMs && ms < (cutsMs[index] ?? Infinity);
    const spans = log.agentVoiced.filter(({ startMs }) => isWithin(startMs));
    const told = speech.filter(({ atMs }) => isWithin(atMs));
    if (spans.length + told.length === 0) return [];
    const isDisturbed = spans.some(
      (voice) => sounds.some((sound) => touches(voice, sound)) || voice.endMs + LONGEST_PAUSE_MS > recordedMs,
    );
    // A witness that says that the words were spoken to their end is believed, unless the recording ends first.
    const isWhole =
      told.every(({ interrupted }) => interrupted === false) &&
      spans.every(({ endMs }) => endMs + LONGEST_PAUSE_MS <= recordedMs);
    return {
      atMs: spans[0]?.startMs ?? told[0]!.atMs,
      spans,
      isInLentVoice: told.length > 0 && told.every(({ lent }) => lent),
      said: told.length > 0 ? told.map(({ text }) => text).join(' ') : undefined,
      isCutOff:
        told.some(({ interrupted, atMs }) => interrupted === true || atMs > recordedMs) || (isDisturbed && !isWhole),
    };
  });
}
