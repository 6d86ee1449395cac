import { AudioStream, type RemoteTrack } from '@livekit/rtc-node';
import { msToSamples } from '../../audio/clip.js';

/** Long frames spare the processor: each one crosses from native code as a message. */
const FRAME_MS = 100;

/** Keeps what a subscribed track plays. Positions count samples since the recorder began. */
export class Recorder {
  #frames: Int16Array[] = [];
  #firstKept = 0;
  #length = 0;
  #lastFrameAtMs = performance.now();

  constructor(
    track: RemoteTrack,
    readonly sampleRateHz: number,
  ) {
    // A stream that fails just stops growing, which its reader has to watch for in any case.
    this.#read(new AudioStream(track, { sampleRate: sampleRateHz, frameSizeMs: FRAME_MS })).catch(() => {});
  }

  /** The position up to which samples have been handed over. */
  get length(): number {
    return this.#length;
  }

  /** The position that is playing now, within the frame that is still being filled. */
  get position(): number {
    return this.#length + msToSamples(Math.min(FRAME_MS, performance.now() - this.#lastFrameAtMs), this.sampleRateHz);
  }

  /** Gives everything from `start` on, and forgets all that has been recorded. */
  takeFrom(start: number): Int16Array {
    const kept = new Int16Array(this.#length - this.#firstKept);
    let offset = 0;
    for (const frame of this.#frames.splice(0)) {
      kept.set(frame, offset);
      offset += frame.length;
    }
    const taken = kept.slice(start - this.#firstKept);
    this.#firstKept = this.#length;
    return taken;
  }

  async #read(stream: AudioStream): Promise<void> {
    for await (const { data } of stream) {
      this.#frames.push(data);
      this.#length += data.length;
      this.#lastFrameAtMs = performance.now();
    }
  }
}
