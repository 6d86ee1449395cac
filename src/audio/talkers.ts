import { powerToDb } from './level.js';

const FRAME_MS = 40;
/** Digital silence counts as this. */
const LEAST_POWER = 1e-10;
/** A channel this far under the loudest is an unused input, or holds only its crosstalk. */
const UNUSED_DB = 40;
/** A talker's syllables rise this far over the channel's background, and lie within this much of its peak. */
const OVER_BACKGROUND_DB = 6;
const UNDER_PEAK_DB = 20;
/** Two microphones on one talker differ by less than this, once their gains are matched. */
const ALONE_DB = 6;
const LEAST_ALONE_FRAMES = 3;
const LEAST_ALONE_SHARE = 0.03;
/** The levels of one talker correlate above 0.8 even in a hall, and those of two who speak at once below this. */
const MOST_UNRELATED = 0.6;
/** Levels are compared down to this far under the peak, in channels whose background leaves room for it. */
const COMPARED_DB = 25;
const LEAST_RANGE_DB = 15;

interface Track {
  /** Of each frame, against the channel's peak. */
  readonly levelsDb: Float32Array;
  readonly peakDb: number;
  /** Against the peak too. */
  readonly backgroundDb: number;
}

function trackOf(powers: readonly number[]): Track {
  const levelsDb = Float32Array.from(powers, (power) => powerToDb(power + LEAST_POWER));
  const sorted = levelsDb.toSorted();
  // A click is shorter than a syllable.
  const peakDb = sorted.at(-LEAST_ALONE_FRAMES)!;
  const backgroundDb = sorted[Math.floor(sorted.length / 10)]!;
  return {
    levelsDb: levelsDb.map((levelDb) => levelDb - peakDb),
    peakDb,
    backgroundDb: backgroundDb - peakDb,
  };
}

/** Whether a channel sounds where the other does not, even a frame earlier or later. */
function speaksAlone({ levelsDb, backgroundDb }: Track, other: Track): boolean {
  const activeDb = Math.max(-UNDER_PEAK_DB, backgroundDb + OVER_BACKGROUND_DB);
  let [active, alone] = [0, 0];
  levelsDb.forEach((levelDb, i) => {
    if (levelDb < activeDb) return;
    active++;
    const otherDb = Math.max(...other.levelsDb.subarray(Math.max(0, i - 1), i + 2));
    if (levelDb - otherDb >= ALONE_DB) alone++;
  });
  return alone >= Math.max(LEAST_ALONE_FRAMES, active * LEAST_ALONE_SHARE);
}

/** Of the two channels' levels wherever either sounds, with `b` taken that many frames later. */
function levelCorrelation(a: Track, b: Track, lag: number): number {
  let [count, sumA, sumB, sumAA, sumBB, sumAB] = [0, 0, 0, 0, 0, 0];
  a.levelsDb.forEach((levelDb, i) => {
    const x = Math.max(0, levelDb + COMPARED_DB);
    const y = Math.max(0, (b.levelsDb[i + lag] ?? -Infinity) + COMPARED_DB);
    if (x + y === 0) return;
    count++;
    [sumA, sumB, sumAA, sumBB, sumAB] = [sumA + x, sumB + y, sumAA + x * x, sumBB + y * y, sumAB + x * y];
  });
  return (count * sumAB - sumA * sumB) / Math.sqrt((count * sumAA - sumA ** 2) * (count * sumBB - sumB ** 2));
}

function areTwoTalkers(a: Track, b: Track): boolean {
  if (speaksAlone(a, b) && speaksAlone(b, a)) return true;
  const bothSpeak = Math.max(a.backgroundDb, b.backgroundDb) < -LEAST_RANGE_DB;
  return bothSpeak && [-1, 0, 1].every((lag) => levelCorrelation(a, b, lag) < MOST_UNRELATED);
}

/**
 * Tells two talkers from one by how the channels' levels move. Their waveforms cannot: spaced microphones on one
 * talker hardly correlate, and two parties with crosstalk do.
 */
export class TalkerMeter {
  readonly #powers: number[][];
  readonly #sums: Float64Array;
  readonly #frameSamples: number;
  #filled = 0;

  constructor(channels: number, sampleRateHz: number) {
    this.#powers = Array.from({ length: channels }, () => []);
    this.#sums = new Float64Array(channels);
    this.#frameSamples = Math.round((sampleRateHz * FRAME_MS) / 1000);
  }

  /** Takes the next interleaved block. */
  add(block: Float32Array): void {
    const sums = this.#sums;
    for (let at = 0; at < block.length; at += sums.length) {
      for (let channel = 0; channel < sums.length; channel++) sums[channel]! += block[at + channel]! ** 2;
      if (++this.#filled < this.#frameSamples) continue;
      this.#powers.forEach((powers, channel) => powers.push(sums[channel]! / this.#frameSamples));
      sums.fill(0);
      this.#filled = 0;
    }
  }

  hasSeparateTalkers(): boolean {
    if (this.#powers[0]!.length < 2 * LEAST_ALONE_FRAMES) return false;
    const tracks = this.#powers.map(trackOf);
    const loudestDb = Math.max(...tracks.map(({ peakDb }) => peakDb));
    const used = tracks.filter(({ peakDb }) => peakDb > loudestDb - UNUSED_DB);
    return used.some((a, index) => used.slice(index + 1).some((b) => areTwoTalkers(a, b)));
  }
}
