import type { MediaFailure } from './media-process.js';
import type { Counters } from './media/counters.js';

/** The receiver's counters, and about where the recording stood when they were read. */
export interface Reading extends Counters {
  readonly atMs: number;
}

/** What the listener received from the moment that a clip began to be sent. */
export interface Recording {
  readonly pcm: Int16Array;
  /** From just before the recording to its end. */
  readonly readings: readonly Reading[];
}

export interface RelaySetup {
  readonly url: string;
  readonly callerToken: string;
  readonly listenerToken: string;
  readonly tracks: number;
}

export type ToRelay = ({ type: 'join' } & RelaySetup) | { type: 'send'; track: number; pcm: Int16Array };

export type FromRelay = { type: 'joined' } | { type: 'recorded'; track: number; recording: Recording } | MediaFailure;

/** The mean wait in the jitter buffer between two readings, if anything came out of it. */
export function bufferDelayMs(from: Counters, to: Counters): number | undefined {
  const emitted = to.emittedSamples - from.emittedSamples;
  return emitted > 0 ? (to.bufferWaitMs - from.bufferWaitMs) / emitted : undefined;
}
