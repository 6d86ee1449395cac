import type { Span } from '../audio/clip.js';
import type { RtcRecord } from '../records/run.js';
import { RigError } from '../support/errors.js';

/** A call moves in steps of this length. Its audio is 16 kHz mono both ways. */
export const STEP_MS = 20;

/** Something that the agent was seen to do. `atMs` is on the call's clock. */
export type AgentEvent = { readonly atMs: number } & (
  | { readonly type: 'state'; readonly state: string }
  /** The agent's final transcript of a stretch of the caller's speech. */
  | { readonly type: 'heard'; readonly text: string }
  /** One utterance of the agent's, once it has ended. `interrupted` is absent where the agent does not say. */
  | { readonly type: 'said'; readonly text: string; readonly interrupted?: boolean }
  | {
      readonly type: 'tool';
      readonly name: string;
      readonly args: unknown;
      readonly output?: string;
      readonly isError: boolean;
      /** It was cancelled or never ended, so nobody knows whether it acted. Such a call is also an error. */
      readonly mayHaveActed?: true;
      /** The agent's framework gave it this tool, as for ending a call or a task. */
      readonly isBuiltIn?: true;
    }
  /** What the agent's own detector made of a turn. */
  | { readonly type: 'detection'; readonly verdict: 'flagged' | 'clean' }
  /** The agent ended the call on purpose. */
  | { readonly type: 'hang-up' }
);

export type ToolEvent = Extract<AgentEvent, { type: 'tool' }>;

/** A fault that voids a call. `message` is safe to share; `detail` and `log` are for the user's eyes only. */
export class CallFault extends RigError {
  constructor(
    message: string,
    /** The likely cause and its mend, in one line. */
    readonly detail?: string,
    /** The last lines of the agent's log, with keys masked. */
    readonly log?: string,
  ) {
    super(message);
  }
}

/** The agent's own code threw or hung. That fails the call, where any other fault voids it. */
export class AgentCrash extends CallFault {}

/** All that a target learns of a call: nothing of the scenario. */
export interface CallSetup {
  readonly rung: 1 | 2;
  /** The caller's SIP attributes, `sip.phoneNumber` among them. */
  readonly attributes: Readonly<Record<string, string>>;
}

/** How much of the agent could be seen in one call. Its reasons are safe to share. */
export interface Sight {
  /** Whether a tool call would have been seen, had there been one. */
  readonly showsTools: boolean;
  /** Why a tool call may have run unseen all the same. What was seen still counts. */
  readonly toolGap?: string;
  /** Every tool that an agent of the call lists, and whose calls can be seen. Absent for a module, which lists none. */
  readonly listedTools?: readonly string[];
  /** For this long from its first speech, the agent's framework by default lets nothing interrupt it. */
  readonly echoWarmUpMs?: number;
  /** The checks whose result here says nothing of the agent where it is hosted, each with the reason. */
  readonly unjudgeable?: Readonly<
    Partial<Record<'silent' | 'waits' | 'yields' | 'keeps_talking' | 'deadline', string>>
  >;
}

/** What is known once a call is over. */
export interface LineReport extends Sight {
  /** Events that came after the last step. */
  readonly events: readonly AgentEvent[];
  /** What the path adds to a reply's latency, there and back. */
  readonly pathDelayMs: number;
  /** The counters of the agent's receiver, where it gives them. */
  readonly rtc?: RtcRecord;
  /** The counters of the caller's receiver, with the agent's speech as the speech. */
  readonly callerRtc?: RtcRecord;
  /** When the agent was waiting for the recogniser or the voice that the rig lends it, on a real clock. */
  readonly lent?: readonly Span[];
  /** Set if the rig spoiled the call, or the agent's provider refused it. */
  readonly fault?: CallFault;
  /** The last lines of the agent's log, with keys masked. */
  readonly log?: string;
}

/** One call in progress. Its clock starts at 0 with the first step, and is the count of samples sent. */
export interface Line {
  /**
   * Sends the caller's next step of audio, and resolves when the line wants the one after. Gives the events and the
   * agent's audio since the last step. That audio is of any length, and has no gaps: its nth sample reached the caller
   * as the caller's nth sample left. Rejects with a CallFault, in bounded time, once the call cannot go on.
   */
  step(samples: Float32Array): Promise<{ readonly audio: Float32Array; readonly events: readonly AgentEvent[] }>;
  /** Rung 1: hands the agent a turn as text. A failure shows in a later step. */
  sendText(text: string): void;
  /** One of 0-9, *, # and A-D. A failure shows in a later step. */
  sendDtmf(digit: string): void;
  /** When the agent next means to do something of its own accord, where that is known: a module's timer. */
  nextPlannedMs?(): number | undefined;
  /** Ends the call, also after a fault, in bounded time. It never rejects. The spans say when each side spoke. */
  hangUp(speech: { readonly caller: readonly Span[]; readonly agent: readonly Span[] }): Promise<LineReport>;
}

/** The agent under test. It takes one call at a time. */
export interface Target {
  /** `offline` has a virtual clock that waits for the agent. */
  readonly transport: string;
  /** Of the transport, and of the agent's framework or models where known. Safe to share. Read after each call. */
  readonly versions: Readonly<Record<string, string>>;
  /** Resolves when the agent is in the call and ready. Rejects with a CallFault, in bounded time, if it never is. */
  dial(setup: CallSetup): Promise<Line>;
  /** Stops whatever was started, with all its children. */
  close(): Promise<void>;
}
