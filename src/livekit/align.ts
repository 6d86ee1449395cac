import { SPEECH_RATE_HZ } from '../audio/clip.js';
import { cheapestPath, type MoveCost } from './cheapest-path.js';

/** The delay is found anew for each window of this many samples (20 ms). */
export const WINDOW = SPEECH_RATE_HZ / 50;
/** Envelopes have one point for this many samples (2 ms). */
const HOP = 32;
const HOPS_PER_WINDOW = WINDOW / HOP;
/** Each point is the mean of this many hops, which is longer than most pitch periods. */
const SMOOTHING_HOPS = 5;
/** Opus removes hum and rumble and turns the phase just above them, so nothing below this is compared. */
const LOWEST_HZ = 300;
/** `sumDifferences` is written for four. */
const BAND_CENTRES_HZ = [500, 1100, 2300, 4500];
const BANDS = BAND_CENTRES_HZ.length;
/** The power (-70 dBov) below which a codec's own noise drowns the envelope. */
const FLOOR_POWER = 1e-7;
/** The waveform is compared this far (4 ms) to either side of the envelope's delay. */
const REFINE_REACH = 64;
const CROSSFADE = 80;

/** In mean differences of log power, and hops. */
const ENVELOPE_MOVE: MoveCost = { jump: 0.3, step: 0.03 };
/** In lost correlation, and samples. */
const WAVEFORM_MOVE: MoveCost = { jump: 0.4, step: 0.002 };
/** A move that the caller did not expect costs this many times more. */
const UNEXPECTED_MOVE_FACTOR = 10;
/** These pulls only break ties, as in silence or a steady tone. */
const PULL_TO_EXPECTED = 1e-5;
const PULL_TO_ENVELOPE = 2e-5;

/** What is known of the delay from elsewhere, in samples. */
export interface LagHints {
  /** Decides where the signal cannot. */
  readonly expectedLag: number;
  readonly maxLag: number;
  /** Whether the delay is likely to move near this sample of what was sent. By default it is, everywhere. */
  readonly mayMoveAt?: (sample: number) => boolean;
}

export interface Alignment {
  /** Received samples only, at the length and timing of what was sent. Zero where the recording ran out. */
  readonly samples: Float32Array;
  /** For each window of what was sent, how many samples later it lies in the recording. */
  readonly lags: Int32Array;
}

/**
 * Undoes a delay that moves, as a jitter buffer's does. Both signals are at 16 kHz and start at the same moment.
 * Envelopes give the delay roughly, since a codec keeps them when it does not keep the waveform; the waveform then
 * gives it to the sample where it can.
 */
export function align(sent: Float32Array, received: Float32Array, hints: LagHints): Alignment {
  if (sent.length === 0) return { samples: new Float32Array(), lags: new Int32Array() };
  const length = Math.ceil(sent.length / WINDOW) * WINDOW;
  const recording = padded(received, length + hints.maxLag + 2 * REFINE_REACH + HOP);
  const ours = withoutRumble(padded(sent, length));
  const theirs = withoutRumble(recording);
  const lags = lagsByWaveform(ours, theirs, lagsByEnvelope(ours, theirs, hints), hints);
  return { samples: splice(recording, lags).slice(0, sent.length), lags };
}

function moveCosts(usual: MoveCost, { mayMoveAt = () => true }: LagHints): (window: number) => MoveCost {
  const unexpected = { jump: usual.jump * UNEXPECTED_MOVE_FACTOR, step: usual.step * UNEXPECTED_MOVE_FACTOR };
  return (window) => (mayMoveAt(window * WINDOW) ? usual : unexpected);
}

function padded(samples: Float32Array, length: number): Float32Array {
  const copy = new Float32Array(length);
  copy.set(samples.subarray(0, length));
  return copy;
}

/** A second-order state-variable filter. */
function filtered(samples: Float32Array, pass: 'high' | 'band', frequencyHz: number): Float32Array {
  const gain = Math.tan((Math.PI * frequencyHz) / SPEECH_RATE_HZ);
  const damping = pass === 'high' ? Math.SQRT2 : 0.7;
  const output = new Float32Array(samples.length);
  const scale = 1 / (1 + gain * (damping + gain));
  const isHigh = pass === 'high';
  let bandState = 0;
  let lowState = 0;
  for (let i = 0; i < samples.length; i++) {
    // The offset keeps the states from decaying, in silence, into slow subnormal numbers.
    const high = (samples[i]! + 1e-20 - (damping + gain) * bandState - lowState) * scale;
    const band = gain * high + bandState;
    bandState = band + gain * high;
    lowState += 2 * gain * band;
    output[i] = isHigh ? high : band;
  }
  return output;
}

function withoutRumble(samples: Float32Array): Float32Array {
  return filtered(filtered(samples, 'high', LOWEST_HZ), 'high', LOWEST_HZ);
}

/** Log power in each band at each hop, interleaved. */
function envelope(samples: Float32Array): Float32Array {
  const hops = Math.floor(samples.length / HOP);
  const points = new Float32Array(hops * BANDS);
  for (const [band, centreHz] of BAND_CENTRES_HZ.entries()) {
    const energy = runningEnergy(filtered(samples, 'band', centreHz), HOP);
    for (let hop = 0; hop < hops; hop++) {
      const sum = energy[hop + 1]! - energy[Math.max(0, hop + 1 - SMOOTHING_HOPS)]!;
      points[hop * BANDS + band] = Math.log(sum / (SMOOTHING_HOPS * HOP) + FLOOR_POWER);
    }
  }
  return points;
}

function lagsByEnvelope(sent: Float32Array, received: Float32Array, hints: LagHints): Int32Array {
  const { expectedLag, maxLag } = hints;
  const ours = envelope(sent);
  const theirs = envelope(received);
  const points = HOPS_PER_WINDOW * BANDS;
  const firstLags = new Int32Array(sent.length / WINDOW);
  const width = Math.floor(maxLag / HOP) + 1;
  const path = cheapestPath(firstLags, width, moveCosts(ENVELOPE_MOVE, hints), (window, costs) => {
    sumDifferences(ours, theirs, window * points, costs);
    for (let lag = 0; lag < width; lag++) {
      costs[lag] = costs[lag]! / points + PULL_TO_EXPECTED * Math.abs(lag - expectedLag / HOP);
    }
  });
  return path.map((lag) => lag * HOP);
}

function lagsByWaveform(ours: Float32Array, theirs: Float32Array, rough: Int32Array, hints: LagHints): Int32Array {
  const ourEnergy = runningEnergy(ours);
  const theirEnergy = runningEnergy(theirs);
  const firstLags = rough.map((lag) => Math.max(0, lag - REFINE_REACH));
  return cheapestPath(firstLags, 2 * REFINE_REACH + 1, moveCosts(WAVEFORM_MOVE, hints), (window, costs) => {
    const start = window * WINDOW;
    const firstLag = firstLags[window]!;
    const ourWindowEnergy = ourEnergy[start + WINDOW]! - ourEnergy[start]! + FLOOR_POWER * WINDOW;
    sumProducts(ours.subarray(start, start + WINDOW), theirs.subarray(start + firstLag), costs);
    for (let state = 0; state < costs.length; state++) {
      const lag = firstLag + state;
      const theirWindowEnergy = theirEnergy[start + lag + WINDOW]! - theirEnergy[start + lag]! + FLOOR_POWER * WINDOW;
      const correlation = costs[state]! / Math.sqrt(ourWindowEnergy * theirWindowEnergy);
      costs[state] = PULL_TO_ENVELOPE * Math.abs(lag - rough[window]!) - correlation;
    }
  });
}

/** How far one window of our envelope is from theirs, at each lag from zero. */
function sumDifferences(ours: Float32Array, theirs: Float32Array, start: number, sums: Float64Array): void {
  sums.fill(0);
  for (let i = start; i < start + HOPS_PER_WINDOW * BANDS; i += BANDS) {
    const [a, b, c, d] = [ours[i]!, ours[i + 1]!, ours[i + 2]!, ours[i + 3]!];
    for (let lag = 0, at = i; lag < sums.length; lag++, at += BANDS) {
      sums[lag]! +=
        Math.abs(a - theirs[at]!) +
        Math.abs(b - theirs[at + 1]!) +
        Math.abs(c - theirs[at + 2]!) +
        Math.abs(d - theirs[at + 3]!);
    }
  }
}

/** The correlation at each lag from zero. Eight samples a pass share their loads, which is most of the cost. */
function sumProducts(ours: Float32Array, theirs: Float32Array, sums: Float64Array): void {
  sums.fill(0);
  for (let i = 0; i < ours.length; i += 8) {
    const [a, b, c, d] = [ours[i]!, ours[i + 1]!, ours[i + 2]!, ours[i + 3]!];
    const [e, f, g, h] = [ours[i + 4]!, ours[i + 5]!, ours[i + 6]!, ours[i + 7]!];
    let [s, t, u, v] = [theirs[i]!, theirs[i + 1]!, theirs[i + 2]!, theirs[i + 3]!];
    let [w, x, y] = [theirs[i + 4]!, theirs[i + 5]!, theirs[i + 6]!];
    for (let lag = 0; lag < sums.length; lag++) {
      const z = theirs[i + lag + 7]!;
      sums[lag]! += a * s + b * t + (c * u + d * v) + (e * w + f * x + (g * y + h * z));
      s = t;
      t = u;
      u = v;
      v = w;
      w = x;
      x = y;
      y = z;
    }
  }
}

/** The energy before each `step`th sample. */
function runningEnergy(samples: Float32Array, step = 1): Float64Array {
  const sums = new Float64Array(Math.floor(samples.length / step) + 1);
  for (let point = 1, i = 0, sum = 0; point < sums.length; point++) {
    for (; i < point * step; i++) sum += samples[i]! * samples[i]!;
    sums[point] = sum;
  }
  return sums;
}

/** Cuts each window from the recording, fading from the old delay to the new so that no join clicks. */
function splice(received: Float32Array, lags: Int32Array): Float32Array {
  const samples = new Float32Array(lags.length * WINDOW);
  for (const [window, lag] of lags.entries()) {
    const start = window * WINDOW;
    samples.set(received.subarray(start + lag, start + lag + WINDOW), start);
    const oldLag = lags[window - 1] ?? lag;
    for (let i = 0; oldLag !== lag && i < CROSSFADE; i++) {
      const share = (i + 0.5) / CROSSFADE;
      samples[start + i] = share * samples[start + i]! + (1 - share) * received[start + i + oldLag]!;
    }
  }
  return samples;
}
