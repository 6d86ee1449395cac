// Every time in these messages is on the machine's clock: see timeline.ts.
import type { Span } from '../audio/clip.js';
import type { MediaFailure } from './media-process.js';
import type { Reading } from './relay-messages.js';
import type { TimedAudio } from './timeline.js';

/** A longer message from another participant is dropped unread. */
export const MAX_MESSAGE_BYTES = 4 * 1024 * 1024;

export interface EndpointSetup {
  /** How much audio one message carries. */
  readonly frameMs: number;
  readonly url: string;
  readonly token: string;
  /** The topics whose streams are passed on. */
  readonly textTopics: readonly string[];
  readonly byteTopics: readonly string[];
}

/** One whole text or byte stream. */
export interface RoomMessage {
  readonly topic: string;
  readonly from: string;
  readonly attributes: Readonly<Record<string, string>>;
  readonly openedAtMs: number;
  /** When it ended. */
  readonly atMs: number;
  /** Absent if the stream broke off or was too long. */
  readonly body?: string | Uint8Array;
}

export type ToEndpoint =
  | ({ type: 'join' } & EndpointSetup)
  | { type: 'leave' }
  /** Subscribes to the other side's voice, now or once it is published. */
  | { type: 'listen' }
  /** Asks whether the peer's client still runs. Only a yes is answered, with `peer-alive`. */
  | { type: 'probe' }
  | ({ type: 'play' } & TimedAudio)
  | { type: 'text'; atMs: number; topic: string; text: string }
  | { type: 'dtmf'; atMs: number; digit: string }
  | { type: 'bytes'; topic: string; bytes: Uint8Array };

/** The peer is the first other participant. */
export type FromEndpoint =
  | { type: 'joined' }
  /** The peer has come, or its attributes have changed. */
  | { type: 'peer'; atMs: number; identity: string; attributes: Record<string, string> }
  | { type: 'peer-published' }
  | { type: 'peer-subscribed' }
  | { type: 'peer-alive' }
  /** The peer left, or closed the room, or had us removed. `reason` is LiveKit's name for it. */
  | { type: 'ended'; atMs: number; onPurpose: boolean; reason: string }
  /** What the other side plays. Silence while it has no track. */
  | ({ type: 'audio' } & TimedAudio)
  | { type: 'reading'; reading: Reading }
  /** Audio that came too late to be sent, or that the receiver dropped. */
  | { type: 'lost'; way: 'out' | 'in'; span: Span }
  | { type: 'message'; message: RoomMessage }
  | { type: 'dtmf'; digit: string }
  | MediaFailure;

export const CALLER_IDENTITY = 'voicelane-caller';
