import { type Clip, sliceClip, type Span, SPEECH_RATE_HZ } from './clip.js';

/** A recording at 16 kHz that grows, and can be read at any place meanwhile. */
export class Tape {
  #samples = new Float32Array(SPEECH_RATE_HZ);
  #length = 0;

  push(block: Float32Array): void {
    if (this.#length + block.length > this.#samples.length) {
      const earlier = this.#samples;
      this.#samples = new Float32Array(Math.ceil(1.5 * (this.#length + block.length)));
      this.#samples.set(earlier);
    }
    this.#samples.set(block, this.#length);
    this.#length += block.length;
  }

  get whole(): Clip {
    return { samples: this.#samples.subarray(0, this.#length), sampleRateHz: SPEECH_RATE_HZ };
  }

  /** With `marginMs` on either side, as far as there is any. */
  around({ startMs, endMs }: Span, marginMs: number): Clip {
    return sliceClip(this.whole, { startMs: Math.max(0, startMs - marginMs), endMs: endMs + marginMs });
  }
}
