// Turns a recording of a real call into turns that play its caller.
import { type Clip, durationMs, sliceClip, type Span, SPEECH_RATE_HZ } from '../../audio/clip.js';
import { readAudio, readOneTalker } from '../../audio/files.js';
import { LONGEST_SCRIPT } from '../../audio/lengths.js';
import { atSpeechLevel } from '../../audio/level.js';
import { resample } from '../../audio/resample.js';
import { ownSide, type Side } from '../../audio/sides.js';
import type { TurnDefinition } from '../../call/scenario/definition.js';
import { findUtterances, MARGIN_MS } from '../../replay/fixtures/utterances.js';
import type { Recogniser } from '../../speech/recogniser.js';
import { InputError } from '../../support/errors.js';
import type { KeepClip } from './freeze.js';

/** With the caller alone, a longer silence is taken for the agent's turn. */
const LONGEST_OWN_PAUSE_MS = 2000;

const soundOf = ({ startMs, endMs }: Span): Span => ({
  startMs: startMs + (startMs > 0 ? MARGIN_MS : 0),
  endMs: endMs - MARGIN_MS,
});

/** What the caller says with no word of the agent's between is one turn, pauses and all. */
function turnSpans(caller: readonly Span[], agent: readonly Span[]): Span[] {
  const turns: Span[] = [];
  for (const span of caller) {
    const last = turns.at(-1);
    const [fromMs, toMs] = [last && soundOf(last).endMs, soundOf(span).startMs];
    const isAnswered =
      agent.length > 0
        ? agent.some(({ startMs, endMs }) => endMs > fromMs! && startMs < toMs)
        : toMs - fromMs! > LONGEST_OWN_PAUSE_MS;
    turns.push(last && !isAnswered ? { startMs: turns.pop()!.startMs, endMs: span.endMs } : span);
  }
  return turns;
}

export async function turnsOfRecording(
  path: string,
  side: Side | undefined,
  listener: () => Promise<Recogniser>,
  keep: KeepClip,
): Promise<TurnDefinition[]> {
  const longest = LONGEST_SCRIPT;
  const clip = await readOneTalker(path, "Give the caller's as --side left or --side right.", { side, longest });
  const other: Clip | undefined =
    ownSide(side) && (await readAudio(path, { side: side === 'left' ? 'right' : 'left', longest }));
  const agent = other ? findUtterances(other).map(soundOf) : [];
  const spans = turnSpans(findUtterances(clip), agent);
  if (spans.length === 0)
    throw new InputError(`${path} holds no speech of the caller's, in ${Math.round(durationMs(clip) / 1000)} s.`);
  const turns: TurnDefinition[] = [];
  for (const [index, span] of spans.entries()) {
    const [piece, sinceMs, { startMs }] = [sliceClip(clip, span), spans[index - 1]?.endMs ?? 0, soundOf(span)];
    const text = await (await listener()).transcribe(atSpeechLevel(resample(piece, SPEECH_RATE_HZ)));
    const over = agent.find((it) => it.startMs < startMs && it.endMs > startMs);
    turns.push({
      play: keep(piece),
      text: text || undefined,
      ...(over
        ? { cutInMs: Math.max(0, Math.round(span.startMs - over.startMs)) }
        : { pauseMs: Math.round(span.startMs - sinceMs) }),
    });
  }
  return turns;
}
