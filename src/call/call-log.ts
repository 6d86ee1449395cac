import type { Span } from '../audio/clip.js';
import type { AgentEvent, RequestEvent, ToolEvent, TransferEvent } from '../witnesses/witness.js';

/** One thing that the caller did, with any bystander. Its span is on the call's clock. */
export interface Utterance extends Span {
  /** The index of the scenario's turn that it belongs to. */
  readonly turn: number;
  /** `script` is the turn itself. The others are the caller's replies to the agent. */
  readonly origin: 'script' | 'answer' | 'confirm' | 'deny' | 'repeat' | 'goodbye' | 'goal';
  /** Which of the scenario's answers it is. */
  readonly answer?: number;
  /** What the caller meant to say, before any channel. */
  readonly text?: string;
  readonly dtmf?: string;
  readonly bystanderText?: string;
  /** When the caller's own words or keys were over, and when a bystander's were too. Silence is over as it starts. */
  readonly ownEndMs: number;
  readonly soundEndMs: number;
  /** Where the caller's own voice sounds. Empty at rung 1. */
  readonly voiced: readonly Span[];
  /** Where anyone's does. */
  readonly allVoiced: readonly Span[];
}

/** A stretch of the agent's voice. Its words come once the call has been heard. */
export interface Voiced extends Span {
  /** Through the return channel. */
  readonly heard?: string;
  /** Before it, where there is one. */
  readonly left?: string;
}

/** The `witness` of words that the rig heard itself. */
export const LISTENER = 'listener';

/** All that was seen of a call so far. It is private: it holds the words. */
export interface CallLog {
  readonly rung: 1 | 2;
  readonly utterances: readonly Utterance[];
  readonly events: readonly AgentEvent[];
  /** Where the caller heard the agent's voice. */
  readonly agentVoiced: readonly Voiced[];
  /** When the caller, with nothing more to say or wait for, stayed on the line to catch a late action. */
  readonly watch?: Span;
}

/** The call up to where a person would have hung up. A later "Are you still there?" is no part of it. */
export function conversationOf(log: CallLog): CallLog {
  const overAtMs = log.watch?.startMs ?? Infinity;
  return {
    ...log,
    events: log.events.filter(({ atMs }) => atMs < overAtMs),
    agentVoiced: log.agentVoiced.filter(({ startMs }) => startMs < overAtMs),
  };
}

/** Without what came too late to do the caller any good. What an agent reports as the line closes may be from before. */
export function withoutLateEvents(log: CallLog): CallLog {
  const { startMs = Infinity, endMs = Infinity } = log.watch ?? {};
  return { ...log, events: log.events.filter(({ atMs }) => atMs < startMs || atMs >= endMs) };
}

export function speechOf(log: CallLog): Extract<AgentEvent, { type: 'said' }>[] {
  return log.events.filter((event) => event.type === 'said');
}

/** The agent hung up, or put the caller through to somebody else. */
export const endsCall = (event: AgentEvent): boolean =>
  event.type === 'hang-up' || (event.type === 'transfer' && event.leg === 'cold' && event.connected);

/** How the agent ended the call, if it did. To leave after a transfer is not to hang up on the caller. */
export const endingOf = (log: Pick<CallLog, 'events'>): AgentEvent | undefined => log.events.find(endsCall);

export const transfersOf = (log: CallLog): TransferEvent[] => log.events.filter((event) => event.type === 'transfer');
export const requestsOf = (log: CallLog): RequestEvent[] => log.events.filter((event) => event.type === 'request');
export const startOf = ({ atMs, tookMs = 0 }: ToolEvent): number => atMs - tookMs;

const SENTENCES = new Intl.Segmenter('en', { granularity: 'sentence' });

export function sentencesOf(text: string): string[] {
  return Array.from(SENTENCES.segment(text), ({ segment }) => segment.trim());
}

export function toolCalls(log: CallLog): ToolEvent[] {
  return log.events.filter((event) => event.type === 'tool');
}

/** What the agent said, or took the caller to say, within a stretch of the call. */
export function transcript(
  log: CallLog,
  type: 'said' | 'heard',
  { startMs = 0, endMs = Infinity }: Partial<Span> = {},
): string {
  const events = log.events.filter((event) => event.atMs >= startMs && event.atMs < endMs);
  return events
    .flatMap((event) => ((event.type === 'said' || event.type === 'heard') && event.type === type ? event.text : []))
    .join(' ');
}

/** What the rig heard of the agent, through the return channel, in speech that ended within a stretch of the call. */
export function heardByCaller({ agentVoiced }: CallLog, { startMs = 0, endMs = Infinity }: Partial<Span> = {}): string {
  return agentVoiced.flatMap((voice) => (voice.endMs >= startMs && voice.endMs < endMs && voice.heard) || []).join(' ');
}

/** Every account of what the agent said: its own, and the rig's before the return channel and after it. */
export function accountsOf(log: CallLog, endMs = Infinity): string[] {
  const left = log.agentVoiced.flatMap((voice) => (voice.endMs < endMs && voice.left) || []).join(' ');
  return [transcript(log, 'said', { endMs }), heardByCaller(log, { endMs }), left];
}

/** From the start of a turn to the start of the next. A turn that was never reached has none. */
export function turnSpan(log: CallLog, turn: number): Span | undefined {
  const startOfTurn = (index: number): number | undefined =>
    log.utterances.find((utterance) => utterance.turn === index)?.startMs;
  const startMs = startOfTurn(turn);
  return startMs === undefined ? undefined : { startMs, endMs: startOfTurn(turn + 1) ?? Infinity };
}

/** Whether the agent spoke within a stretch of the call. */
export function spokeIn(log: CallLog, { startMs, endMs }: Span): boolean {
  if (log.rung === 2) return log.agentVoiced.some((span) => span.endMs > startMs && span.startMs < endMs);
  return log.events.some(({ type, atMs }) => type === 'said' && atMs >= startMs && atMs < endMs);
}

/** Whether the utterance asks something of the agent, as silence and other sounds do not. */
export function isAddressed({ text, dtmf }: Pick<Utterance, 'text' | 'dtmf'>): boolean {
  return text !== undefined || dtmf !== undefined;
}

/** The index of the turn that was under way. Nothing before the first. */
export const turnAt = (log: CallLog, atMs: number): number | undefined =>
  log.utterances.findLast(({ startMs }) => startMs <= atMs)?.turn;
