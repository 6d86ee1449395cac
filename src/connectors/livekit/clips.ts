import { channel } from 'node:diagnostics_channel';
import { setImmediate as nextTurn } from 'node:timers/promises';
import { durationMs, SPEECH_RATE_HZ, toPcm16 } from '../../audio/clip.js';
import { causeOf, InputError, RigError } from '../../support/errors.js';
import type { Carrier, CarryOptions, Delivery, Outgoing } from '../connector.js';
import { judgeRecording } from './delivery.js';
import { maskTokens, MediaError } from '../../livekit/media-process.js';
import { proxyHint } from '../../livekit/network.js';
import type { Recording } from '../../livekit/relay-messages.js';
import { Relay } from '../../livekit/relay.js';
import type { AcquireOptions } from '../../livekit/server/acquire.js';
import { createRoom, deleteRoom, joinToken } from '../../livekit/server/rooms.js';
import type { KeptServer } from './kept-server.js';
import { mostStreams } from './streams.js';

/** About how long a track is idle between two clips. */
const GAP_MS = 300;

/** Tells whoever measures the rig when each clip was in flight, on the clock of `performance.now()`. */
const flights = channel('voicelane:flight');

/** Each `carry` has a new room and a new relay, so nothing runs between two of them and no fault lingers. */
export class RoomClips implements Carrier {
  readonly #options: AcquireOptions;
  readonly #server: KeptServer;
  #relay?: Relay;
  /** Carries take turns, as two at once would starve each other. */
  #lastCarry: Promise<unknown> = Promise.resolve();
  #closed = false;

  constructor(server: KeptServer, options: AcquireOptions) {
    this.#server = server;
    this.#options = options;
  }

  async carry(outgoing: readonly Outgoing[], options: CarryOptions = {}): Promise<Delivery[]> {
    const { streams = mostStreams() } = options;
    if (!Number.isInteger(streams) || streams < 1) {
      throw new InputError(`streams must be a whole number from 1 up, not ${streams}.`);
    }
    if (outgoing.some(({ clip }) => clip.sampleRateHz !== SPEECH_RATE_HZ)) {
      throw new InputError(`The livekit transport carries ${SPEECH_RATE_HZ} Hz clips: resample them first.`);
    }
    if (outgoing.length === 0) return [];
    const carried = this.#lastCarry.then(() => this.#deliver(outgoing, streams, options.onDelivered));
    this.#lastCarry = carried.catch(() => {});
    return carried;
  }

  async close(): Promise<void> {
    this.#closed = true;
    await this.#relay?.stop();
    await this.#lastCarry;
  }

  async #deliver(outgoing: readonly Outgoing[], streams: number, onDelivered?: () => void): Promise<Delivery[]> {
    const recordings = new Map<number, Recording>();
    let fault = '';
    try {
      await this.#record(outgoing, Math.min(streams, usefulTracks(outgoing)), (index, recording) => {
        recordings.set(index, recording);
        onDelivered?.();
      });
    } catch (error) {
      if (!(error instanceof RigError)) throw error;
      fault = this.#closed ? 'the transport was closed' : this.#explain(error);
    }

    // Alignment is heavy, so it waits until no audio is in flight.
    const deliveries: Delivery[] = [];
    for (const [index, sent] of outgoing.entries()) {
      const recording = recordings.get(index);
      recordings.delete(index);
      if (!recording) onDelivered?.();
      deliveries.push(recording ? judgeRecording(sent, recording) : { fault });
      await nextTurn();
    }
    return deliveries;
  }

  async #record(
    outgoing: readonly Outgoing[],
    tracks: number,
    onRecorded: (index: number, recording: Recording) => void,
  ): Promise<void> {
    const room = await this.#createRoom();
    const server = this.#server.now;
    try {
      const callerToken = await joinToken(server, room, 'caller');
      const listenerToken = await joinToken(server, room, 'listener');
      this.#requireOpen();
      const relay = new Relay({ url: server.url, callerToken, listenerToken, tracks }, this.#env);
      this.#relay = relay;
      await relay.join();

      // Longest first, so that the tracks finish together. Each track takes the next clip when it is free.
      const queue = [...outgoing.entries()].sort(([, a], [, b]) => b.clip.samples.length - a.clip.samples.length);
      const next = queue.values();
      await Promise.all(
        Array.from({ length: tracks }, async (_, track) => {
          for (const [index, { clip }] of next) {
            const sentAtMs = performance.now();
            onRecorded(index, await relay.send(track, toPcm16(clip.samples)));
            flights.publish({ sentAtMs, receivedAtMs: performance.now(), audioMs: durationMs(clip) });
          }
        }),
      );
    } finally {
      await this.#relay?.stop();
      // A room that cannot be deleted now times out on the server.
      await deleteRoom(server, room).catch(() => {});
    }
  }

  async #createRoom(): Promise<string> {
    this.#requireOpen();
    try {
      return await createRoom(await this.#server.alive());
    } catch (error) {
      throw new MediaError('the server did not open a room', error instanceof RigError ? causeOf(error) : undefined);
    }
  }

  /** Tells the user all that is known, and gives the part that may be shared. */
  #explain(error: RigError): string {
    const detail = error instanceof MediaError && error.detail ? ` (${maskTokens(error.detail)})` : '';
    this.#options.progress?.notice(`LiveKit: ${error.message}${detail}${proxyHint(this.#server.now.url, this.#env)}.`);
    return error.message;
  }

  #requireOpen(): void {
    if (this.#closed) throw new RigError('the transport was closed');
  }

  get #env(): NodeJS.ProcessEnv {
    return this.#options.env ?? process.env;
  }
}

/** Each track takes time to open, and no number of them beats the longest clip. */
function usefulTracks(outgoing: readonly Outgoing[]): number {
  const turnsMs = outgoing.map(({ clip }) => durationMs(clip) + GAP_MS);
  return Math.ceil(turnsMs.reduce((a, b) => a + b) / turnsMs.reduce((a, b) => Math.max(a, b)));
}
