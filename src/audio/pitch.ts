import { type Clip, msToSamples } from './clip.js';
import { resample } from './resample.js';

const RATE_HZ = 8000;
const WINDOW_SAMPLES = msToSamples(24, RATE_HZ);
const LOWEST_PITCH_HZ = 60;
const LONGEST_LAG = Math.ceil(RATE_HZ / LOWEST_PITCH_HZ);
/** Every multiple of a period repeats too, so the first that comes this near to the best is taken. */
const NEAR_BEST = 0.9;

export interface Pitch {
  readonly hz: number;
  /** Of the sound with itself one period later: 1 for a machine's tone. */
  readonly correlation: number;
}

/** The pitch of each 41 ms, `hopMs` apart, where the sound repeats at all. */
export function pitchTrack(clip: Clip, hopMs: number): (Pitch | undefined)[] {
  const { samples } = resample(clip, RATE_HZ);
  const mean = samples.reduce((sum, sample) => sum + sample, 0) / samples.length;
  const centred = samples.map((sample) => sample - mean);
  const track: (Pitch | undefined)[] = [];
  for (let start = 0; start + WINDOW_SAMPLES + LONGEST_LAG <= samples.length; start += msToSamples(hopMs, RATE_HZ)) {
    track.push(pitchOf(centred.subarray(start)));
  }
  return track;
}

function pitchOf(samples: Float32Array): Pitch | undefined {
  const byLag = Array.from({ length: LONGEST_LAG + 1 }, (_, lag) => correlationAt(samples, lag));
  // A rumble is like itself at every short lag.
  const firstDip = byLag.findIndex((value) => value < 0);
  const peaks = [...byLag.keys()].filter(
    (lag) =>
      firstDip > 0 && lag > firstDip && byLag[lag]! > byLag[lag - 1]! && byLag[lag]! >= (byLag[lag + 1] ?? Infinity),
  );
  const best = Math.max(...peaks.map((lag) => byLag[lag]!));
  const lag = peaks.find((peak) => byLag[peak]! >= NEAR_BEST * best);
  if (lag === undefined) return undefined;
  const [before, correlation, after] = byLag.slice(lag - 1) as [number, number, number];
  const fraction = (before - after) / (2 * (before - 2 * correlation + after));
  return { hz: RATE_HZ / (lag + fraction), correlation };
}

/** The two windows lie about one centre, whatever the lag. */
function correlationAt(samples: Float32Array, lag: number): number {
  const start = (LONGEST_LAG - lag) >> 1;
  let product = 0;
  let early = 0;
  let late = 0;
  for (let i = start; i < start + WINDOW_SAMPLES; i++) {
    product += samples[i]! * samples[i + lag]!;
    early += samples[i]! ** 2;
    late += samples[i + lag]! ** 2;
  }
  return product / Math.sqrt(early * late) || 0;
}
