import { powerToDb } from '../audio/level.js';
import { native } from '../support/native.js';
import type { SpeechLevel } from './operator-kind.js';

export const TELEPHONE_BAND = { lowHz: 300, highHz: 3400 } as const;

export interface Meter {
  push(block: Float32Array): void;
  /** Silence has none. */
  level(): SpeechLevel | undefined;
}

function createMeanMeter(): Meter {
  let [energy, samples] = [0, 0];
  return {
    push(block) {
      energy += native().sumOfSquares(block);
      samples += block.length;
    },
    level: () => (energy > 0 ? { levelDbov: powerToDb(energy / samples) } : undefined),
  };
}

/** The level of a stream: while it is active (P.56), or over all its time. */
export function createLevelMeter(sampleRateHz: number, over: 'active' | 'all'): Meter {
  if (over === 'all') return createMeanMeter();
  const speech = new (native().SpeechLevelMeter)(sampleRateHz);
  return {
    push: (block) => speech.push(block),
    level() {
      const active = speech.level();
      return active ? { levelDbov: active.levelDbov } : undefined;
    },
  };
}

/** As `createLevelMeter`, with the level in the telephone band too. */
export function createMeter(sampleRateHz: number, over: 'active' | 'all'): Meter {
  const whole = createLevelMeter(sampleRateHz, over);
  const band = new (native().BandMeter)(sampleRateHz, TELEPHONE_BAND.lowHz, TELEPHONE_BAND.highHz);
  return {
    push(block) {
      whole.push(block);
      band.push(block);
    },
    level() {
      const level = whole.level();
      return level && { ...level, bandLevelDbov: level.levelDbov + powerToDb(band.share()) };
    },
  };
}
