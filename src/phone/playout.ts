import { FRAME_MS } from './wire-codec.js';

/** Audio that finds the buffer empty waits this long, so that a sender in real time leaves no gaps. */
export const PRE_ROLL_MS = 60;

/** A carrier's buffer for the audio that a bot sends, mostly early. It plays a frame at a time, and knows time only by those. */
export class Playout {
  #queue: (Buffer | { mark: string })[] = [];
  #head = 0;
  #rest: Buffer = Buffer.of();
  /** Not before this frame. */
  #startsAt = 0;
  #played = 0;

  constructor(
    readonly frameBytes: number,
    /** Called when all that came before a mark has been played, or cleared. */
    readonly onMark: (name: string, wasCleared: boolean) => void,
  ) {}

  get queuedMs(): number {
    return (this.#queue.length - this.#head) * FRAME_MS;
  }

  /** `nowMs` counts from the first frame. */
  add(bytes: Buffer, nowMs: number): void {
    if (this.#head === this.#queue.length)
      this.#startsAt = Math.max(this.#played, Math.round((nowMs + PRE_ROLL_MS) / FRAME_MS));
    for (
      this.#rest = Buffer.concat([this.#rest, bytes]);
      this.#rest.length >= this.frameBytes;
      this.#rest = this.#rest.subarray(this.frameBytes)
    ) {
      this.#queue.push(this.#rest.subarray(0, this.frameBytes));
    }
  }

  mark(name: string): void {
    if (this.#head === this.#queue.length) this.onMark(name, false);
    else this.#queue.push({ mark: name });
  }

  clear(): void {
    const dropped = this.#queue.slice(this.#head);
    [this.#queue, this.#head, this.#rest] = [[], 0, Buffer.of()];
    for (const item of dropped) if ('mark' in item) this.onMark(item.mark, true);
  }

  next(): Buffer | 'silent' {
    const frame = this.#played++ < this.#startsAt ? undefined : this.#queue[this.#head];
    if (!frame) return 'silent';
    for (let item; (item = this.#queue[++this.#head]) && 'mark' in item;) this.onMark(item.mark, false);
    if (this.#head === this.#queue.length) [this.#queue, this.#head] = [[], 0];
    return frame as Buffer;
  }
}
