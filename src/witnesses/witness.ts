import type { StandIns } from './stand-ins.js';
import type { Stage } from '../records/call.js';
import type { Wire } from '../channel/wire.js';

/** Something that the agent was seen to do. `atMs` is on the call's clock, and `witness` names who saw it. */
export type AgentEvent = { readonly atMs: number; readonly witness?: string } & (
  | { readonly type: 'state'; readonly state: string }
  /** The agent's final transcript of a stretch of the caller's speech. */
  | { readonly type: 'heard'; readonly text: string }
  /** One utterance of the agent's, once it has ended. `interrupted` is absent where the agent does not say. */
  | {
      readonly type: 'said';
      readonly text: string;
      readonly interrupted?: boolean;
      /** In the voice that the rig lends, whose slips are not the agent's. */
      readonly lent?: true;
    }
  | {
      readonly type: 'tool';
      readonly name: string;
      readonly args: unknown;
      readonly output?: string;
      readonly isError: boolean;
      /** How long before `atMs` it began, where that is known. */
      readonly tookMs?: number;
      /** It was cancelled or never ended, so nobody knows whether it acted. Such a call is also an error. */
      readonly mayHaveActed?: true;
      /** The agent's framework gave it this tool, as for ending a call or a task. */
      readonly isBuiltIn?: true;
    }
  /** It asked for the caller to be put through, or for another phone to be rung into the call. */
  | { readonly type: 'transfer'; readonly to: string; readonly leg: 'cold' | 'outbound'; readonly connected: boolean }
  /** A request to its back end, as it arrived. It has no `status` if it got no answer. */
  | {
      readonly type: 'request';
      readonly method: string;
      readonly path: string;
      readonly query?: unknown;
      readonly body?: unknown;
      readonly status?: number;
    }
  /** How long the stages of an answer took, told between the end of the caller's speech and the start of that answer. */
  | { readonly type: 'stages'; readonly ms: Readonly<Partial<Record<Stage, number>>> }
  /** The sandbox stopped it. */
  | { readonly type: 'refusal'; readonly what: 'write' | 'connection'; readonly target: string }
  /** What the agent's own detector made of a turn. */
  | { readonly type: 'detection'; readonly verdict: 'flagged' | 'clean' }
  /** The agent ended the call on purpose. */
  | { readonly type: 'hang-up' }
);

export type ToolEvent = Extract<AgentEvent, { type: 'tool' }>;
export type TransferEvent = Extract<AgentEvent, { type: 'transfer' }>;
export type RequestEvent = Extract<AgentEvent, { type: 'request' }>;

export type EventType = AgentEvent['type'];
export type Untimed<Event = AgentEvent> = Event extends unknown ? Omit<Event, 'atMs' | 'witness'> : never;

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

/** What a path happens to carry beside the sound, such as a LiveKit session's messages. Only a witness reads it. */
export interface Tap {
  readonly carries: string;
  /** The events since it was last asked. */
  take(): AgentEvent[];
  /** Once the call is over. */
  sight(): Sight;
}

/** All that a connector or a witness learns of a call: nothing of what is said or expected. */
export interface CallSetup {
  /** Tells this call from those beside it. Its connector and its witnesses get the same one. */
  readonly id: string;
  /** 1: text only. 2: sound. */
  readonly rung: 1 | 2;
  /** The caller's SIP attributes, `sip.phoneNumber` among them. */
  readonly attributes: Readonly<Record<string, string>>;
  /** For the built-in ones alone. */
  readonly standIns?: StandIns;
  readonly wire?: Wire;
}

export interface WitnessedCall extends CallSetup {
  /** Notes an event, at this moment of the call. */
  report(event: Untimed): void;
}

/** One witness at one call. */
export interface Watch {
  /** Called after each step of the call and before `end`, with the path's tap if it has one. */
  look?(tap: Tap | undefined): readonly AgentEvent[];
  /** Called after the hang-up, and may still report. If it gives nothing, it saw all that its witness `sees`. */
  end?(call: { readonly hasAgentSpoken: boolean }): Partial<Sight> | void | Promise<Partial<Sight> | void>;
}

/** A source of what the agent heard, said and did. It says nothing of how sound travels. */
export interface Witness {
  /** Goes into shareable reports. */
  readonly name: string;
  /** The kinds of event of which it misses none. */
  readonly sees: readonly EventType[];
  /** Called before the call is dialled. Several calls may be watched at once. */
  watch(call: WitnessedCall): Watch | void | Promise<Watch | void>;
  close?(): unknown;
}

/** A witness that the agent is sent to by variables. It cannot tell calls apart. */
export interface ServingWitness extends Witness {
  readonly variables: Readonly<Record<string, string>>;
}
