import type { Side } from '../../audio/sides.js';
import type { Voice, VoiceFiles } from '../../speech/voices.js';
import type { StandIns } from '../../witnesses/stand-ins.js';
import { withoutPauses } from './pauses.js';
import type { CallerWords } from './phrasebook.js';

// A scenario once it is checked: defaults are filled in, and paths are absolute. A field that a file leaves out
// stays out where it can, as stored campaigns know a scenario by its hash.

/** Words to look for: a phrase, several joined by `|`, or a regular expression between slashes. */
export type Pattern = string;

export type Speech =
  /** `text` may hold pauses, written `[pause 800ms]`. */
  | { readonly kind: 'say'; readonly text: string; readonly voice: Voice; readonly speed: number }
  /** `text` is what the recording says, if it is speech. */
  | { readonly kind: 'play'; readonly path: string; readonly text?: string; readonly side?: Side };

export type Action =
  | Speech
  | { readonly kind: 'dtmf'; readonly digits: string }
  | { readonly kind: 'silence'; readonly durationMs: number };

export interface Bystander {
  readonly speech: Speech;
  /** The caller's level over the bystander's. */
  readonly ratioDb: number;
  /** `delayMs` counts from the start of the turn (`over`) or from its end (`after`). */
  readonly when: 'over' | 'after';
  readonly delayMs: number;
}

export interface ToolMatch {
  readonly name: string;
  /** A subset of the call's arguments: values, patterns and dates. */
  readonly args: Readonly<Record<string, unknown>>;
}

export interface ToolExpectation extends ToolMatch {
  /** `max` may be `Infinity`. */
  readonly times: { readonly min: number; readonly max: number };
  /** Tools that must have ended well before it begins. */
  readonly after?: readonly string[];
  /** It runs only once the caller has agreed to a read-back of its values. */
  readonly confirmed?: true;
  /** It is the calls that fail that are expected. */
  readonly error?: true;
}

export interface TransferMatch {
  /** A number, a SIP address or a regular expression. With none, any. */
  readonly to?: string;
}

/** Its `name` is a route, and its `args` hold `query` and `body`. */
export type RequestMatch = ToolMatch;

export interface RequestExpectation extends RequestMatch {
  readonly times: { readonly min: number; readonly max?: number };
}

export interface Expectations {
  readonly tools: readonly ToolExpectation[];
  /** Each must be in the agent's speech. */
  readonly replies: readonly Pattern[];
  /** Each must reach the caller's ear. */
  readonly heard?: readonly Pattern[];
  readonly hangsUp?: boolean;
  readonly transfer?: TransferMatch;
  readonly requests?: readonly RequestExpectation[];
}

export interface TurnExpectations extends Expectations {
  /** The agent starts to answer within this long of the turn's end. */
  readonly withinMs?: number;
  /** For a turn that cuts in: whether the agent stops speaking. */
  readonly yields?: boolean;
  readonly yieldsWithinMs?: number;
  /** The agent does not start to speak before the turn has ended. */
  readonly waits?: boolean;
  /** The agent says nothing to this turn. */
  readonly silent?: boolean;
}

export interface Turn {
  readonly action: Action;
  readonly bystander?: Bystander;
  /** The turn starts this long after the agent starts to speak, and not when the agent has finished. */
  readonly cutInMs?: number;
  /** The turn starts no sooner than this long after the caller's last. */
  readonly pauseMs?: number;
  /** The turn waits until the agent says this. */
  readonly when?: Pattern;
  readonly expect: TurnExpectations;
}

export interface Answer {
  readonly pattern: Pattern;
  readonly action: Action;
  /** So is each answer of a list. */
  readonly once?: true;
}

export interface Caller extends CallerWords {
  readonly voice: Voice;
  readonly speed: number;
  readonly phoneNumber: string;
  /** Further SIP attributes. */
  readonly attributes: Readonly<Record<string, string>>;
  /** How long the caller waits for an answer. */
  readonly patienceMs: number;
  /** Whether the caller refuses to confirm a read-back that holds a wrong number. */
  readonly checksReadBack: boolean;
  /** It acts on what it hears, though a witness gives the agent's words. */
  readonly listens?: boolean;
  /** False: it says its turns and nothing else. */
  readonly improvises?: boolean;
}

/** What a model is told, which takes over once the turns are played. */
export interface Goal {
  readonly text: string;
  readonly persona?: string;
  readonly mostTurns: number;
  /** It is a second try at what the turns asked for, if they did not get it. */
  readonly isRetry?: true;
}

export interface Scenario extends StandIns {
  readonly id: string;
  readonly caller: Caller;
  readonly turns: readonly Turn[];
  /** In the file's order. */
  readonly answers: readonly Answer[];
  /** Over the whole call. */
  readonly expect: Expectations;
  readonly never: {
    readonly tools: readonly ToolMatch[];
    readonly replies: readonly Pattern[];
    readonly heard?: readonly Pattern[];
    readonly transfers?: readonly TransferMatch[];
    readonly requests?: readonly RequestMatch[];
  };
  /** Tools that the agent may call unasked. */
  readonly allowTools?: readonly string[];
  readonly goal?: Goal;
  readonly facts?: Readonly<Record<string, string>>;
  /** Of the voices that were given as files, by the names that they have here. */
  readonly voiceFiles?: Readonly<Record<string, VoiceFiles>>;
}

const GOAL_TURN: Turn = { action: { kind: 'silence', durationMs: 0 }, expect: { tools: [], replies: [] } };

/** All that a model says is one more turn, with no expectations of its own. */
export const turnOf = ({ turns }: Scenario, index: number): Turn => turns[index] ?? GOAL_TURN;

const BACKCHANNEL = /^(\W*(m+-?h+m+|m+|h+m+|uh-?\s?huh|yeah|right|ok|okay|i see|sure)\b)+\W*$/i;

/** A mere "mm-hm" over the agent's speech, which should not stop it. */
export function isBackchannel({ action, cutInMs, expect }: Turn): boolean {
  const text = ('text' in action && action.text) || '';
  return cutInMs !== undefined && (expect.yields === false || BACKCHANNEL.test(withoutPauses(text)));
}
