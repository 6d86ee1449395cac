import { createHash } from 'node:crypto';
import { InputError } from './errors.js';

export const DEFAULT_SEED = 1;

export function checkSeed(seed: number): number {
  if (Number.isSafeInteger(seed) && seed >= 0) return seed;
  throw new InputError(`The seed must be a whole number from 0 up, not ${seed}.`);
}

/** A seeded source of random numbers (the sfc32 generator). Different labels give independent streams. */
export class Random {
  readonly #state: Int32Array;
  #spareGaussian = NaN;

  constructor(...labels: readonly (string | number)[]) {
    const digest = createHash('sha256').update(JSON.stringify(labels)).digest();
    this.#state = Int32Array.from([0, 4, 8, 12], (offset) => digest.readInt32LE(offset));
  }

  /** The generator as it stands, for the addon to carry on from. */
  get state(): Uint32Array {
    return Uint32Array.from(this.#state);
  }

  /** Uniform, from 0 up to but not including 1. */
  next(): number {
    return (this.#nextBits() >>> 0) / 2 ** 32;
  }

  /** 1 where `next` would give a half or more, or else -1. */
  sign(): number {
    return (~this.#nextBits() >> 31) | 1;
  }

  #nextBits(): number {
    const state = this.#state;
    const b = state[1]!;
    const c = state[2]!;
    const result = (state[0]! + b + state[3]!++) | 0;
    state[0] = b ^ (b >>> 9);
    state[1] = c + (c << 3);
    state[2] = ((c << 21) | (c >>> 11)) + result;
    return result;
  }

  /** A whole number from 0 up to but not including `limit`. */
  below(limit: number): number {
    return Math.floor(this.next() * limit);
  }

  /** Normal, with mean 0 and variance 1. */
  gaussian(): number {
    const spare = this.#spareGaussian;
    if (!Number.isNaN(spare)) {
      this.#spareGaussian = NaN;
      return spare;
    }
    for (;;) {
      const x = 2 * this.next() - 1;
      const y = 2 * this.next() - 1;
      const radiusSquared = x * x + y * y;
      if (radiusSquared >= 1 || radiusSquared === 0) continue;
      const scale = Math.sqrt((-2 * Math.log(radiusSquared)) / radiusSquared);
      this.#spareGaussian = y * scale;
      return x * scale;
    }
  }
}
