import type { Clip, Span } from '../audio/clip.js';
import type { RtcRecord } from '../records/run.js';
import type { Recogniser } from '../speech/recogniser.js';
import { CallFault } from '../support/call-fault.js';
import type { CallSetup, Tap } from '../witnesses/witness.js';
import type { Conditions } from '../channel/conditions.js';

/** A call moves in steps of this length. Its audio is 16 kHz mono both ways. */
export const STEP_MS = 20;

/** What a connector declares of its path. */
export interface ConnectorFacts {
  /** Time passes on its own, so a busy machine can spoil a call. Otherwise the clock waits for the agent. */
  readonly hasRealClock: boolean;
  readonly carries: readonly ('sound' | 'text' | 'dtmf')[];
  /** The codec that is really on its wire, if any. */
  readonly wireCodec?: string;
  /** How many calls it takes at once. The default is 1. */
  readonly mostCalls?: number;
}

/** Reaches an agent, and carries sound both ways. It says nothing of what the agent did. */
export interface Connector {
  readonly facts: ConnectorFacts;
  /** Of the path, and of the agent's framework or models where known. Safe to share. Read after each call. */
  readonly versions?: Readonly<Record<string, string>>;
  /** Resolves when the agent is in the call and ready. Rejects, in bounded time, if it never is. */
  dial(setup: CallSetup): Promise<Line>;
  /** Stops whatever was started, with all its children. */
  close?(): unknown;
}

/** One call in progress. Its clock starts at 0 with the first step, and is the count of samples sent. */
export interface Line {
  /**
   * Sends the caller's next 20 ms, which at rung 1 are silence, and resolves when the line wants the next. Gives the
   * agent's audio since the last step. That is of any length, and has no gaps: its nth sample reached the caller as the
   * caller's nth sample left. Rejects, in bounded time, once the call cannot go on.
   */
  step(samples: Float32Array): Promise<Float32Array>;
  /** Rung 1: hands the agent a turn as text. A failure shows in a later step. */
  sendText?(text: string): unknown;
  /** One of 0-9, *, # and A-D. A failure shows in a later step. */
  sendDtmf?(digit: string): unknown;
  /** Set once the agent has ended the call on purpose. */
  readonly hungUpAtMs?: number;
  readonly tap?: Tap;
  /** When the agent next means to do something of its own accord, where that is known: a module's timer. */
  nextPlannedMs?(): number | undefined;
  /** Ends the call, also after a fault, in bounded time. The spans say when each side spoke. */
  hangUp(speech: { readonly caller: readonly Span[]; readonly agent: readonly Span[] }): Promise<LineReport | void>;
}

/** What is known of the path once a call is over. */
export interface LineReport {
  /** What the path adds to a reply's latency, there and back. */
  readonly pathDelayMs?: number;
  /** The counters of the agent's receiver, where it gives them. */
  readonly rtc?: RtcRecord;
  /** The counters of the caller's receiver, with the agent's speech as the speech. */
  readonly callerRtc?: RtcRecord;
  /** When the agent was waiting for the recogniser or the voice that the rig lends it, on a real clock. */
  readonly lent?: readonly Span[];
  /** The codec that was agreed on, where the connector's facts name none. */
  readonly wireCodec?: string;
  /** What became of its real packets. */
  readonly measured?: Conditions;
  /** The recogniser that it borrowed, if it did. */
  readonly recogniser?: Pick<Recogniser, 'name' | 'version'>;
  /** Set if the rig spoiled the call, or the agent's provider refused it. */
  readonly fault?: CallFault;
  /** The last lines of the agent's log, with keys masked. */
  readonly log?: string;
}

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

/** Carries a replay's clips one way, to a recogniser in the agent's place. */
export interface Carrier {
  /**
   * Gives one delivery for each clip, in order, within a bounded time. A fault of the rig is a delivery, not a
   * rejection. Keep the processor free until it resolves: a starved rig sounds like a bad line.
   */
  carry(outgoing: readonly Outgoing[], options?: CarryOptions): Promise<Delivery[]>;
}
