import type { Clip, Span } from '../audio/clip.js';
import type { RtcRecord } from '../records/run.js';

/** A clip to send, with where its caller speaks: only faults inside the speech count against the rig. */
export interface Outgoing {
  readonly clip: Clip;
  readonly speech: readonly Span[];
}

export type Delivery =
  /** `clip` has the rate, length and timing of what was sent. */
  | { readonly clip: Clip; readonly rtc?: RtcRecord; readonly fault?: undefined }
  /** The rig failed. `fault` goes into shareable reports: no address, path or key. */
  | { readonly fault: string; readonly rtc?: RtcRecord };

export interface CarryOptions {
  /** Called once for each clip, when it has arrived or failed. */
  readonly onDelivered?: () => void;
  /** Holds the clips in flight at once below what the cores bear, which is gentler on a busy machine. */
  readonly streams?: number;
}

/** Carries audio from the caller to the listener. */
export interface Transport {
  readonly kind: string;
  /** Of the server and the client library, for the report. */
  readonly versions: Readonly<Record<string, string>>;
  /**
   * Gives one delivery for each clip, in order, within a bounded time. A fault of the rig is a delivery, not a
   * rejection. Keep the processor free until it resolves: a starved rig sounds like a bad line.
   */
  carry(outgoing: readonly Outgoing[], options?: CarryOptions): Promise<Delivery[]>;
  close(): Promise<void>;
}
