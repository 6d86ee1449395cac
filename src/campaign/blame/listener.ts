import pLimit, { type LimitFunction } from 'p-limit';
import { type Clip, quantise } from '../../audio/clip.js';
import { encodeWav } from '../../audio/files.js';
import { sha256Hex } from '../../hash.js';
import { isSilent } from '../../replay/listening.js';
import type { Recogniser } from '../../speech/recogniser.js';

export const hashOf = (clip: Clip): string => sha256Hex(encodeWav(clip));

/** Hears a clip as a replay would offline, and the same samples only once. */
export class Listener {
  readonly #transcripts = new Map<string, Promise<string>>();
  readonly #limit: LimitFunction;

  constructor(readonly recogniser: Recogniser) {
    this.#limit = pLimit(recogniser.concurrency ?? 1);
  }

  get hearings(): number {
    return this.#transcripts.size;
  }

  hasHeard(clip: Clip): boolean {
    return this.#transcripts.has(hashOf(clip));
  }

  hear(clip: Clip): Promise<string> {
    const sha256 = hashOf(clip);
    if (!this.#transcripts.has(sha256)) {
      const sent = quantise(clip);
      const heard = isSilent(sent) ? Promise.resolve('') : this.#limit(() => this.recogniser.transcribe(sent));
      this.#transcripts.set(sha256, heard);
    }
    return this.#transcripts.get(sha256)!;
  }
}
