import { FRAME_MS } from '../wire-codec.js';

export const JITTER_BUFFER_MS = 60;
const FRAME_TICKS = 80;
/** After this much concealment, the sender is taken to be silent. */
const MOST_CONCEALED_FRAMES = 6;
/** A timestamp that is further ahead is a new start. */
const MOST_AHEAD_FRAMES = 30_000 / FRAME_MS;

/** Puts RTP payloads in order by their timestamps, and plays them a fixed time late. Each frame is 80 bytes. */
export class JitterBuffer {
  readonly #frames = new Map<number, Buffer>();
  #anchor?: { ssrc: number; timestamp: number; frame: number };
  #newest = -1;
  #next = 0;
  #missed = Infinity;

  /** `nowMs` counts from the first frame. */
  add({ ssrc, timestamp, payload }: { ssrc: number; timestamp: number; payload: Buffer }, nowMs: number): void {
    const anchor = this.#anchor;
    let at =
      anchor?.ssrc === ssrc ? anchor.frame + Math.round(((timestamp - anchor.timestamp) | 0) / FRAME_TICKS) : Infinity;
    // The newest packet is never too late: its sender has fallen behind, and the rest will be as late.
    const isBehind = at < this.#next && (at > this.#newest || at < this.#next - MOST_AHEAD_FRAMES / 10);
    if (isBehind || at > this.#next + MOST_AHEAD_FRAMES) {
      at = Math.max(this.#next, this.#newest + 1, Math.round((nowMs + JITTER_BUFFER_MS) / FRAME_MS));
      this.#anchor = { ssrc, timestamp, frame: at };
    }
    for (let start = 0; start + FRAME_TICKS <= payload.length; start += FRAME_TICKS, at++) {
      if (at >= this.#next) this.#frames.set(at, payload.subarray(start, start + FRAME_TICKS));
      this.#newest = Math.max(this.#newest, at);
    }
  }

  next(): Buffer | 'lost' | 'silent' {
    const frame = this.#frames.get(this.#next);
    this.#frames.delete(this.#next++);
    this.#missed = frame ? 0 : this.#missed + 1;
    return frame ?? (this.#missed <= MOST_CONCEALED_FRAMES ? 'lost' : 'silent');
  }
}
