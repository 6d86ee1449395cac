import type { Span } from '../../audio/clip.js';
import type { AgentEvent } from '../../witnesses/witness.js';
import { type CallLog, LISTENER, speechOf } from '../call-log.js';
import { LONGEST_PAUSE_MS } from '../voice-activity.js';
import type { Ear } from './ear.js';

/** A witness that has given words before gets this long to give them again. */
const WITNESS_LAG_MS = 1500;

/** The caller's own hearing in a call: of all that the agent says, or only of what no witness gives the words for. */
export class Listening {
  /** The first stretch of the agent's voice that has not been dealt with. */
  #next = 0;
  #thought?: Promise<void>;
  #error?: Error;
  readonly #heard: AgentEvent[] = [];
  /** The caller has yet to understand something, so the line is not quiet to it. */
  isThinking = false;

  constructor(
    readonly ear: Ear,
    readonly isAlways: boolean,
    /** Otherwise the clock waits for the recogniser. */
    readonly hasRealClock: boolean,
  ) {}

  /** After each step. Gives the words that it has understood since the last time. */
  async attend(log: CallLog, nowMs: number): Promise<AgentEvent[]> {
    const span = log.agentVoiced[this.#next];
    const isOver = span !== undefined && nowMs - span.endMs > LONGEST_PAUSE_MS + 50;
    if (isOver && !this.#thought) {
      const source = this.isAlways ? 'ear' : this.#sourceOf(span, log, nowMs);
      if (source === 'witness') this.#next++;
      if (source === 'ear') this.#thought = this.#understand(span);
    }
    if (!this.hasRealClock) await this.#thought;
    if (this.#error) throw this.#error;
    this.isThinking = isOver && log.agentVoiced[this.#next] === span;
    return this.#heard.splice(0);
  }

  /** Nothing while a witness may still give its words. */
  #sourceOf(span: Span, log: CallLog, nowMs: number): 'witness' | 'ear' | undefined {
    const sinceMs = log.utterances.findLast(({ ownEndMs }) => ownEndMs <= span.startMs)?.ownEndMs ?? -Infinity;
    const lastSaidMs = speechOf(log).at(-1)?.atMs;
    if (lastSaidMs !== undefined && lastSaidMs >= sinceMs) return 'witness';
    const state = log.events.findLast((event) => event.type === 'state');
    const isExpected =
      lastSaidMs !== undefined || log.events.some((it) => it.type === 'state' && it.state === 'speaking');
    return state?.state === 'speaking' || (isExpected && nowMs - span.endMs < WITNESS_LAG_MS) ? undefined : 'ear';
  }

  async #understand(span: Span): Promise<void> {
    try {
      const text = await this.ear.wordsThatArrived(span, true);
      if (text) this.#heard.push({ type: 'said', text, atMs: span.endMs, witness: LISTENER });
    } catch (error) {
      this.#error = error as Error;
    }
    this.#next++;
    this.#thought = undefined;
  }
}
