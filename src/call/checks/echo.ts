// Whether an agent took its own voice, as the channel gave it back, for the caller's.
import { type CallLog, endingOf, isAddressed, speechOf, toolCalls, transcript, turnAt } from '../call-log.js';
import { numbered } from '../expected.js';
import { termsOf } from '../scenario/patterns.js';
import { type Check, failed, type Observed, passed } from './check.js';

/** An agent acts on a sound within this long of its end. */
const REACTION_MS = 4000;
/** Speech that stops this near to a tool or the end of the call was stopped for that. */
const OWN_REASON_MS = 500;
/** With no transcript to go by, so many replies in a row that nobody asked for are a loop. */
const LOOP_REPLIES = 3;
const LOOP_GAP_MS = 2500;

const callerSounded = ({ utterances }: CallLog, startMs: number, endMs: number): boolean =>
  utterances.some((it) => it.soundEndMs > it.startMs && it.startMs <= endMs && it.soundEndMs >= startMs);

function stoppedAtMs(log: CallLog): number | undefined {
  const ownReasonsMs = [...toolCalls(log), endingOf(log)].flatMap((event) => event?.atMs ?? []);
  return speechOf(log).find(({ interrupted, atMs }) => {
    const voice = log.agentVoiced.findLast(({ startMs }) => startMs < atMs);
    const hasOwnReason = ownReasonsMs.some((ms) => Math.abs(ms - atMs) < OWN_REASON_MS);
    return (
      interrupted && voice && !hasOwnReason && !callerSounded(log, Math.max(voice.startMs, atMs - REACTION_MS), atMs)
    );
  })?.atMs;
}

/** A transcript that has more of the agent's own words than of the caller's, or that no caller's sound went before. */
function answeredAtMs(log: CallLog): number | undefined {
  const transcripts = log.events.filter((event) => event.type === 'heard');
  return transcripts.find(({ text, atMs }, index) => {
    const sinceMs = transcripts[index - 1]?.atMs ?? 0;
    const voice = log.agentVoiced.findLast(({ startMs }) => startMs < atMs);
    const nextMs = log.utterances.find((it) => it.startMs > atMs && isAddressed(it))?.ownEndMs ?? Infinity;
    const isAnswered = [
      ...log.agentVoiced.map(({ startMs }) => startMs),
      ...toolCalls(log).map((tool) => tool.atMs),
    ].some((ms) => ms >= atMs && ms < nextMs);
    if (!voice || voice.endMs < atMs - REACTION_MS || !isAnswered) return false;
    if (!callerSounded(log, Math.min(sinceMs, atMs - REACTION_MS), atMs)) return true;
    const words = termsOf(text).map((term) => term.text);
    const countIn = (source: string): number => {
      const known = new Set(termsOf(source).map((term) => term.text));
      return words.filter((word) => known.has(word)).length;
    };
    const callers = log.utterances.filter(
      (it) => it.startMs < atMs && it.soundEndMs >= Math.min(sinceMs, atMs - REACTION_MS),
    );
    const isOwn =
      countIn(transcript(log, 'said', { startMs: voice.startMs, endMs: voice.endMs + REACTION_MS / 4 })) >
      words.length / 2;
    return (
      isOwn &&
      !callerSounded(log, sinceMs, atMs) &&
      countIn(callers.map((it) => it.text ?? '').join(' ')) <= words.length / 2
    );
  })?.atMs;
}

function loopedAtMs(log: CallLog): number | undefined {
  const isUnprompted = log.agentVoiced.map(({ startMs }, index) => {
    const before = log.agentVoiced[index - 1];
    const hasTool = toolCalls(log).some(({ atMs }) => atMs >= (before?.startMs ?? 0) && atMs <= startMs);
    return (
      before !== undefined &&
      startMs - before.endMs < LOOP_GAP_MS &&
      !hasTool &&
      !callerSounded(log, before.startMs, startMs)
    );
  });
  const first = isUnprompted.map(Number).join('').indexOf('1'.repeat(LOOP_REPLIES));
  return log.agentVoiced[first]?.startMs;
}

/** When it first did, and which. */
export function echoFault(
  log: CallLog,
  { hasEcho }: Pick<Observed, 'hasEcho'>,
): { atMs: number; did: string } | undefined {
  if (!hasEcho) return undefined;
  const showsTranscript = log.events.some(({ type }) => type === 'heard');
  const [stoppedMs = Infinity, answeredMs = Infinity] = [
    stoppedAtMs(log),
    showsTranscript ? answeredAtMs(log) : loopedAtMs(log),
  ];
  const atMs = Math.min(stoppedMs, answeredMs);
  return atMs === Infinity
    ? undefined
    : { atMs, did: atMs === stoppedMs ? 'stopped for its own echo' : 'answered its own echo' };
}

/** An agent that answers its echo has another to answer, and so never lets the caller speak again. */
export const isLostInEcho = (log: CallLog, nowMs: number): boolean =>
  (echoFault(log, { hasEcho: true })?.atMs ?? Infinity) < nowMs - REACTION_MS;

export function checkEcho(log: CallLog, observed: Observed): Check[] {
  if (!observed.hasEcho) return [];
  const fault = echoFault(log, observed);
  if (!fault) return [{ kind: 'echo', ...passed('the agent neither stopped for its own echo nor answered it') }];
  return [{ kind: 'echo', ...numbered(turnAt(log, fault.atMs)), ...failed('shortfall', `the agent ${fault.did}`) }];
}
