// Live audio on the machine's clock. LiveKit's frames carry no time, and its queues hide what they drop or insert.
import { concatSamples, fromPcm16, type Span, SPEECH_RATE_HZ } from '../audio/clip.js';

export const SAMPLES_PER_MS = SPEECH_RATE_HZ / 1000;

/** A frame that comes within this of its time is on time. */
const ON_TIME_MS = 15;
/** Frames that are late for this long are not a burst after a stall: some were dropped. */
const LATE_LIMIT_MS = 500;
const EARLY_MS = 3;

/** The machine's monotonic clock, which all of its processes share. */
export function machineMs(): number {
  return Number(process.hrtime.bigint()) / 1e6;
}

/** 16 kHz samples, and the machine's time of the first. */
export interface TimedAudio {
  readonly atMs: number;
  readonly pcm: Int16Array;
}

/** `audio` as it sounds from `fromMs` on: led by silence if it starts later, and cut if it starts sooner. */
export function startingAt(fromMs: number, { atMs, pcm }: TimedAudio): Int16Array {
  const offset = Math.round((atMs - fromMs) * SAMPLES_PER_MS);
  if (offset <= 0) return pcm.subarray(-offset);
  const padded = new Int16Array(offset + pcm.length);
  padded.set(pcm, offset);
  return padded;
}

/** Joins timed audio into one stream without gaps, whose first sample is at `originMs`. */
export class Timeline {
  readonly #blocks: Float32Array[] = [];
  #length = 0;

  constructor(readonly originMs: number) {}

  add(audio: TimedAudio): void {
    const pcm = startingAt(this.originMs + this.#length / SAMPLES_PER_MS, audio);
    this.#blocks.push(fromPcm16(pcm));
    this.#length += pcm.length;
  }

  /** All that was added since the last time. */
  take(): Float32Array {
    return concatSamples(this.#blocks.splice(0));
  }
}

/** Follows a sender's queue, which drains in real time, so that each sample leaves at its own time or not at all. */
export class SendClock {
  #queuedUntilMs = -Infinity;

  /** What to put in the queue at `nowMs`, and the part of `audio` that came too late. */
  fit(audio: TimedAudio, nowMs: number): { pcm: Int16Array; lost?: Span } {
    const fromMs = Math.max(this.#queuedUntilMs, nowMs);
    const pcm = startingAt(fromMs, audio);
    if (pcm.length > 0) this.#queuedUntilMs = fromMs + pcm.length / SAMPLES_PER_MS;
    const lostMs = (audio.pcm.length - pcm.length) / SAMPLES_PER_MS;
    return lostMs > 0 ? { pcm, lost: { startMs: audio.atMs, endMs: audio.atMs + lostMs } } : { pcm };
  }
}

/** Times a receiver's frames by their count, anchored to the promptest: a frame can come late, but never early. */
export class ReceiveClock {
  #nextAtMs = Infinity;
  #late?: { readonly sinceMs: number; leastMs: number };

  /** The time of a frame that arrived at `nowMs`, and the stretch in which frames were dropped, if any were. */
  place(samples: number, nowMs: number): { atMs: number; lost?: Span } {
    const frameMs = samples / SAMPLES_PER_MS;
    const lateMs = nowMs - frameMs - this.#nextAtMs;
    let lost: Span | undefined;
    if (lateMs < -EARLY_MS) this.#nextAtMs = nowMs - frameMs;
    if (lateMs <= ON_TIME_MS) this.#late = undefined;
    else {
      const late = (this.#late ??= { sinceMs: nowMs, leastMs: lateMs });
      late.leastMs = Math.min(late.leastMs, lateMs);
      if (nowMs - late.sinceMs > LATE_LIMIT_MS) {
        lost = { startMs: late.sinceMs - late.leastMs, endMs: late.sinceMs };
        this.#nextAtMs += late.leastMs;
        this.#late = undefined;
      }
    }
    const atMs = this.#nextAtMs;
    this.#nextAtMs += frameMs;
    return { atMs, lost };
  }
}
