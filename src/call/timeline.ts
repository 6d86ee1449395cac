// A call's log as its evidence stores it, and back.
import type { AgentEvent, ToolEvent } from '../witnesses/witness.js';
import type { CallLog, Utterance } from './call-log.js';
import type { CallAttemptEvidence, TimelineEntry } from '../records/call.js';

export function timelineOf(log: CallLog): TimelineEntry[] {
  const entries: TimelineEntry[] = [
    ...log.utterances.map(
      ({ startMs, endMs, ownEndMs, soundEndMs, turn, origin, text, dtmf, bystanderText, answer }) => ({
        type: 'caller' as const,
        at_ms: startMs,
        end_ms: Math.round(endMs),
        own_end_ms: ownEndMs,
        sound_end_ms: soundEndMs,
        turn: turn + 1,
        origin,
        text,
        dtmf,
        bystander: bystanderText,
        answer,
      }),
    ),
    ...log.agentVoiced.map(({ startMs, endMs, heard, left }) => ({
      type: 'agent_voice' as const,
      at_ms: startMs,
      end_ms: endMs,
      heard,
      left,
    })),
    ...log.events.map(({ atMs, ...event }): TimelineEntry => {
      if (event.type !== 'tool') return { ...event, at_ms: Math.round(atMs) };
      const {
        isError: is_error,
        mayHaveActed: may_have_acted,
        isBuiltIn: is_built_in,
        tookMs: took_ms,
        ...call
      } = event;
      return { ...call, is_error, took_ms, may_have_acted, is_built_in, at_ms: Math.round(atMs) };
    }),
  ];
  return entries.sort((a, b) => a.at_ms - b.at_ms);
}

function toolEventOf(entry: Extract<TimelineEntry, { type: 'tool' }>): ToolEvent {
  const { type, name, args, output, witness, at_ms: atMs, is_error: isError } = entry;
  return {
    type,
    name,
    args,
    output,
    witness,
    atMs,
    isError,
    tookMs: entry.took_ms,
    mayHaveActed: entry.may_have_acted,
    isBuiltIn: entry.is_built_in,
  };
}

/** The log that a timeline was written from, less the spans of the caller's voice, which only timing needs. */
export function logOf(rung: 1 | 2, { timeline, watch }: CallAttemptEvidence): CallLog {
  return {
    rung,
    watch: watch && { startMs: watch.at_ms, endMs: watch.end_ms },
    utterances: timeline
      .filter((entry) => entry.type === 'caller')
      .map(({ at_ms, end_ms, own_end_ms, sound_end_ms, turn, origin, text, dtmf, bystander, answer }) => ({
        startMs: at_ms,
        endMs: end_ms,
        ownEndMs: own_end_ms,
        soundEndMs: sound_end_ms,
        turn: turn - 1,
        origin: origin as Utterance['origin'],
        text,
        dtmf,
        bystanderText: bystander,
        answer,
        voiced: [],
        allVoiced: [],
      })),
    agentVoiced: timeline.flatMap((entry) =>
      entry.type === 'agent_voice'
        ? { startMs: entry.at_ms, endMs: entry.end_ms, heard: entry.heard, left: entry.left }
        : [],
    ),
    events: timeline.flatMap((entry): AgentEvent | [] => {
      if (entry.type === 'caller' || entry.type === 'agent_voice') return [];
      return entry.type === 'tool' ? toolEventOf(entry) : { ...entry, atMs: entry.at_ms };
    }),
  };
}
