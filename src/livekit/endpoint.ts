import type { Span } from '../audio/clip.js';
import type { EndpointSetup, FromEndpoint, ToEndpoint } from './endpoint-messages.js';
import type { EndpointProcess, Seat } from './endpoint-process.js';
import type { Reading } from './relay-messages.js';
import { machineMs, SAMPLES_PER_MS, type TimedAudio } from './timeline.js';

/** The main process's handle on one side of a two-way call (see media/participant.ts), with what that side has seen. */
export class Endpoint {
  readonly #seat: Seat;
  readonly #listeners: ((message: FromEndpoint) => void)[] = [];
  #unsent?: TimedAudio;
  hasJoined = false;
  /** Set once the other side is in the room. */
  peerAttributes?: Readonly<Record<string, string>>;
  peerPublishedAtMs?: number;
  peerHasSubscribed = false;
  lastAudioAtMs = machineMs();
  lastPacketAtMs?: number;
  /** The longest that the other side's packets have stopped for, and then gone on. */
  longestGapMs = 0;
  readonly readings: Reading[] = [];
  readonly lost: Record<'out' | 'in', Span[]> = { out: [], in: [] };

  constructor(
    private readonly setup: EndpointSetup,
    host: EndpointProcess,
  ) {
    this.#seat = host.seat((message) => this.#hear(message));
    this.send({ type: 'join', ...setup });
  }

  /** Nothing is heard after `stop`. */
  listen(listener: (message: FromEndpoint) => void): void {
    this.#listeners.push(listener);
  }

  /** A failure comes back as a message. */
  send(message: ToEndpoint): void {
    this.#seat.send(message);
  }

  /** Takes audio that follows on from the last, and says whether it completed a frame, which has then been sent. */
  play({ atMs, pcm }: TimedAudio): boolean {
    const before = this.#unsent ?? { atMs, pcm: new Int16Array() };
    const joined = new Int16Array(before.pcm.length + pcm.length);
    joined.set(before.pcm);
    joined.set(pcm, before.pcm.length);
    this.#unsent = { atMs: before.atMs, pcm: joined };
    const isWhole = this.#unsent.pcm.length >= this.setup.frameMs * SAMPLES_PER_MS;
    if (isWhole) this.flush();
    return isWhole;
  }

  flush(): void {
    if (this.#unsent) this.send({ type: 'play', ...this.#unsent });
    this.#unsent = undefined;
  }

  stop(): Promise<void> {
    return this.#seat.leave();
  }

  #hear(message: FromEndpoint): void {
    if (message.type === 'audio') this.lastAudioAtMs = machineMs();
    else if (message.type === 'joined') this.hasJoined = true;
    else if (message.type === 'peer') this.peerAttributes = message.attributes;
    else if (message.type === 'peer-published') this.peerPublishedAtMs ??= machineMs();
    else if (message.type === 'peer-subscribed') this.peerHasSubscribed = true;
    else if (message.type === 'lost') this.lost[message.way].push(message.span);
    else if (message.type === 'reading') {
      const { reading } = message;
      if (reading.packetsReceived !== this.readings.at(-1)?.packetsReceived) {
        this.longestGapMs = Math.max(this.longestGapMs, reading.atMs - (this.lastPacketAtMs ?? reading.atMs));
        this.lastPacketAtMs = reading.atMs;
      }
      this.readings.push(reading);
    }
    for (const listener of this.#listeners) listener(message);
  }
}
