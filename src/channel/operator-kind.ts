import type { Random } from '../support/random.js';
import type { Conditions } from './conditions.js';
import type { Operator } from './operator.js';
import type { Options, ValuesOf } from './options.js';

/** The caller's speech as it reaches one step. */
export interface SpeechLevel {
  /** The active level of P.56. */
  readonly levelDbov: number;
  /** The same within 300-3400 Hz, known only after a first pass. */
  readonly bandLevelDbov?: number;
}

export type Fate = 'arrived' | 'lost' | 'late';

/** What an operator is told about the stream that it will process. */
export interface StreamContext {
  readonly sampleRateHz: number;
  /** When this is known, added sound has its asked level over exactly this stretch. */
  readonly lengthSamples?: number;
  /** Absent when there is no speech: sound is then added as if there were, at the nominal level. */
  readonly speech?: SpeechLevel;
  /** The same label gives the same numbers again. Other steps do not disturb them. */
  random(this: void, label: string): Random;
  /** Is told what the network did with each packet, and has the last word. */
  readonly onPacket?: (fate: Fate) => Fate;
  /** In a call: has `hear` given each block of the agent's audio as it comes. */
  readonly onFarEnd?: (hear: (block: Float32Array) => void) => void;
}

/** What becomes of one real packet. */
export interface Passage {
  readonly isLost?: boolean;
  readonly delayMs: number;
}

/** What a step does to real packets, on a connector that sends them. */
export interface OnWire {
  /** Of a codec. */
  readonly packetMs?: number;
  open(random: StreamContext['random'], packetMs: number): () => Passage;
}

/** A step with its options checked and its files read. */
export interface PreparedStep {
  readonly asked?: Conditions;
  /** Names the code that does the work, where that is someone else's. */
  readonly version?: string;
  /** The step adds sound at a level set by the speech, and leaves the speech itself alone. */
  readonly addsSound?: boolean;
  /** The step holds everything back until its stream ends. */
  readonly needsWholeClip?: boolean;
  /** The step works on the other side's sound, which only a call has. */
  readonly needsCall?: boolean;
  readonly onWire?: OnWire;
  /** The step does nothing but to real packets. */
  readonly needsPackets?: boolean;
  /** By how much it changes the speech level, where that is known without listening. */
  readonly gainDb?: number;
  /** A step has this, for sound, or else `rewrite`. */
  create?(context: StreamContext): Operator;
  /** What a text operator makes of one turn. */
  rewrite?(text: string, random: Random): string;
}

export interface OperatorKind<O extends Options = Options> {
  readonly name: string;
  readonly summary: string;
  readonly options: O;
  /** Options that make no sense beside another, such as `{ file: ['kind'] }`. */
  readonly excludes?: Readonly<Record<string, readonly string[]>>;
  prepare(values: ValuesOf<O>): PreparedStep | Promise<PreparedStep>;
}

/** Types `prepare` from the options. */
export function defineOperator<O extends Options>(kind: OperatorKind<O>): OperatorKind {
  return kind;
}
