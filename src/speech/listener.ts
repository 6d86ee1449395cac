import pLimit, { type LimitFunction } from 'p-limit';
import { type Clip, quantise } from '../audio/clip.js';
import { encodeWav } from '../audio/wav.js';
import { isSilent } from '../audio/level.js';
import type { Recogniser } from './recogniser.js';
import { sha256Hex } from '../support/hash.js';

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
      heard.catch(() => this.#transcripts.delete(sha256));
    }
    return this.#transcripts.get(sha256)!;
  }
}
