import type { EventType } from '../../witnesses/witness.js';
import type { CallLog, Utterance } from '../call-log.js';
import type { Cue } from './script.js';

/** What a person on the phone has: the words that they heard, the time, and a voice. */
export interface Phone extends CallLog {
  /** How far the caller has heard. */
  readonly nowMs: number;
  /** When the next cue would start. It runs ahead of `nowMs` by what the channel and the line hold. */
  readonly nextCueMs: number;
  /** How long it is since either side last did anything. */
  readonly quietMs: number;
  readonly hasEnded: boolean;
  /** Lets the call run, with the channel's noise, until `isOver` or the agent hangs up. */
  waitUntil(isOver: () => boolean): Promise<void>;
  /** Does the caller's own work. On a real clock the call runs meanwhile. */
  think<T>(work: Promise<T>): Promise<T>;
  /** Resolves when the cue is over. */
  perform(cue: Cue, turn: number, origin: Utterance['origin']): Promise<void>;
}

/** Decides what to say next. One is made for each call. */
export interface Caller {
  /** What it needs of the witnesses beside the agent's words. Its phone has no other events. */
  readonly sees: readonly EventType[];
  /** Resolves when it has no more to say or wait for. */
  play(phone: Phone): Promise<void>;
}
