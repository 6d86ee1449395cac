import type { Side } from '../../audio/sides.js';
import type { Voice } from '../../speech/voices.js';
import type { Mock, Reply, TransferOutcome } from '../../witnesses/stand-ins.js';
import type { CallerWords } from './phrasebook.js';

// A scenario as its file has it. docs/scenarios.md describes every field.

export type OneOrMany<T> = T | readonly T[];

/** One of `say`, with `voice` and `speed`, and `play`, with `text` and `side`. */
export interface SpeechDefinition {
  /** May hold pauses, written `[pause 800ms]`. */
  readonly say?: string;
  readonly voice?: Voice;
  readonly speed?: number;
  /** A recording, relative to the scenario's file or else to the working folder. */
  readonly play?: string;
  /** One side of a stereo recording. The default is their average. */
  readonly side?: Side;
  /** What the recording says. */
  readonly text?: string;
}

/** One of `say`, `play`, `dtmf` and `silenceMs`. */
export interface ActionDefinition extends SpeechDefinition {
  readonly dtmf?: string;
  readonly silenceMs?: number;
}

export interface BystanderDefinition extends SpeechDefinition {
  /** The caller's level over the bystander's. The default is 6. */
  readonly ratioDb?: number;
  /** From the start of the turn. The default is 0. */
  readonly overAtMs?: number;
  /** From the end of the turn, in place of `overAtMs`. */
  readonly afterMs?: number;
}

export interface ToolDefinition {
  readonly name: string;
  /** A subset of the arguments: values, `"/regex/"`, `{ matches }`, `{ date }` and `{ time }`. */
  readonly args?: Readonly<Record<string, unknown>>;
}

export interface ExpectedToolDefinition extends ToolDefinition {
  /** The default is 1, or `any` with `error`. */
  readonly times?: Times;
  /** Tools that must have succeeded before it begins. */
  readonly after?: OneOrMany<string>;
  /** It runs only once the caller has agreed to a read-back of its latest values. */
  readonly confirmed?: boolean;
  /** It must fail. */
  readonly error?: boolean;
}

/** `any` is once or more. */
export type Times = number | 'any' | { readonly min?: number; readonly max?: number };

/** `true` is a transfer to anywhere. */
export type TransferDefinition = boolean | { readonly to: string };

export interface RequestDefinition {
  /** Such as `POST /appointments`. */
  readonly route: string;
  /** Matched as a tool's arguments are. */
  readonly query?: Readonly<Record<string, unknown>>;
  readonly body?: unknown;
}

/** What a scenario and an agent file may both put in the place of the agent's own back end and tools. */
export interface StandInsDefinition {
  readonly backend?: {
    /** In which the agent gets the address. The default is `VOICELANE_BACKEND_URL`. */
    readonly variable?: string;
    /** A fixed port, for an agent that is already running. */
    readonly port?: number;
    /** By route. A number is a status, and a list is used in order. */
    readonly routes?: Readonly<Record<string, OneOrMany<number | Partial<Reply>>>>;
  };
  /** By the tool's name. */
  readonly mocks?: Readonly<Record<string, Mock>>;
}

export interface ExpectationsDefinition {
  readonly tool?: OneOrMany<string | ExpectedToolDefinition>;
  /** A phrase, several joined by `|`, or a `/regular expression/`. Each of a list must be there. */
  readonly reply?: OneOrMany<string>;
  /** As `reply`, and judged on what reached the caller. */
  readonly heard?: OneOrMany<string>;
  readonly hangsUp?: boolean;
  readonly transfer?: TransferDefinition;
  readonly request?: OneOrMany<string | (RequestDefinition & { readonly times?: Times })>;
}

export interface TurnDefinition extends ActionDefinition {
  /** Holds the turn until the agent says this pattern. */
  readonly when?: string;
  /** Starts the turn this long after the agent starts to speak. */
  readonly cutInMs?: number;
  /** Starts the turn no sooner than this long after the caller's last. */
  readonly pauseMs?: number;
  readonly bystander?: BystanderDefinition;
  readonly expect?: ExpectationsDefinition & {
    readonly withinMs?: number;
    readonly yields?: boolean;
    readonly yieldsWithinMs?: number;
    readonly waits?: boolean;
    readonly silent?: boolean;
  };
}

/** What a scenario file holds. */
export interface ScenarioDefinition extends StandInsDefinition {
  /** Letters, digits, dots, hyphens and underscores. */
  readonly id?: string;
  readonly description?: string;
  /** A CSV file. Each row is a scenario, with its cells in the place of `{column}`. */
  readonly cases?: string;
  readonly caller?: CallerWords & {
    readonly voice?: Voice;
    readonly speed?: number;
    readonly phoneNumber?: string;
    readonly attributes?: Readonly<Record<string, string>>;
    readonly patienceMs?: number;
    readonly checksReadBack?: boolean;
    /** Acts on what it hears, though a witness gives the agent's words. */
    readonly listens?: boolean;
    /** False: it says its turns and nothing else. */
    readonly improvises?: boolean;
  };
  readonly turns?: readonly TurnDefinition[];
  /** What the caller is after. A model pursues it once any turns are played. */
  readonly goal?: string;
  readonly persona?: string;
  /** The most that the model may take. The default is 12. */
  readonly maxTurns?: number;
  /** What the caller knows, and says when it is asked. */
  readonly facts?: Readonly<Record<string, string | number | boolean>>;
  /** Patterns in the agent's speech, each with the caller's reply, or a list that is used in order. */
  readonly answers?: Readonly<Record<string, OneOrMany<string | (ActionDefinition & { readonly once?: boolean })>>>;
  /** How any transfer ends. The default is `connected`. */
  readonly transfers?: TransferOutcome;
  /** Over the whole call. */
  readonly expect?: ExpectationsDefinition;
  readonly never?: OneOrMany<{
    readonly tool?: OneOrMany<string | ToolDefinition>;
    readonly reply?: OneOrMany<string>;
    readonly heard?: OneOrMany<string>;
    readonly transfer?: TransferDefinition;
    readonly request?: OneOrMany<string | RequestDefinition>;
  }>;
  /** Tools that the agent may call though no expectation names them, such as look-ups. */
  readonly allowTools?: OneOrMany<string>;
}
