import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import type { Span } from '../../audio/clip.js';
import { CallFault } from '../../support/call-fault.js';
import { STEP_MS } from '../connector.js';

/** A receiver's buffer bears this. */
const MOST_LATE_MS = 120;

/** Holds a line's steps to real time, and notes where this process fell behind. */
export class Pacer {
  readonly #originMs = performance.now();
  readonly #stalls: Span[] = [];
  /** The end of the audio that has been sent. */
  sentMs = 0;

  get nowMs(): number {
    return performance.now() - this.#originMs;
  }

  /** Resolves when the next step's audio has been spoken. What came in meanwhile has been read by then. */
  async step(): Promise<void> {
    const waitMs = (this.sentMs += STEP_MS) - this.nowMs;
    await (waitMs >= 1 ? sleep(waitMs) : nextTurn());
    if (this.nowMs - this.sentMs > MOST_LATE_MS)
      this.#stalls.push({ startMs: this.sentMs - STEP_MS, endMs: this.sentMs });
  }

  /** A stall in either side's speech would be taken for the line's fault, or the agent's. */
  faultIn(speech: readonly Span[]): CallFault | undefined {
    const isSpoiled = this.#stalls.some((stall) =>
      speech.some(({ startMs, endMs }) => stall.endMs > startMs && stall.startMs < endMs),
    );
    return isSpoiled
      ? new CallFault(
          'the rig fell behind while somebody spoke',
          'The machine was too busy to move audio in real time: close other programs.',
        )
      : undefined;
  }
}
