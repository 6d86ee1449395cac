import { powerToDb } from '../audio/level.js';

/** The figures of a channel, as asked for or as measured. A figure is absent where no step has it. */
export interface Conditions {
  /** Active speech level over the noise's mean power, where the noise is added. */
  snr_db?: number;
  /** The same within 300-3400 Hz. */
  snr_band_db?: number;
  /** The caller's active speech level over the second talker's. */
  talker_ratio_db?: number;
  rt60_ms?: number;
  /** Direct-to-reverberant ratio. */
  drr_db?: number;
  /** Packets that the decoder had to do without, the late ones included. */
  loss_percent?: number;
  late_percent?: number;
  /** Opus packets that really carried forward error correction, where that was asked for. */
  fec_percent?: number;
  /** The mean length of a run of missing packets. */
  burst_ms?: number;
  clipped_percent?: number;
  /** Of the agent's voice in the caller's side. */
  echo_delay_ms?: number;
  echo_loss_db?: number;
  /** The mean delay of real packets, and the share that left after a later one. */
  jitter_ms?: number;
  reordered_percent?: number;
}

const sumOfPowers = (a: number, b: number): number => -powerToDb(10 ** (-a / 10) + 10 ** (-b / 10));
const eitherOf = (a: number, b: number): number => a + b - (a * b) / 100;

const COMBINE: Record<keyof Conditions, (a: number, b: number) => number> = {
  snr_db: sumOfPowers,
  snr_band_db: sumOfPowers,
  talker_ratio_db: sumOfPowers,
  rt60_ms: Math.max,
  drr_db: sumOfPowers,
  loss_percent: eitherOf,
  late_percent: eitherOf,
  fec_percent: Math.min,
  burst_ms: Math.max,
  clipped_percent: Math.max,
  echo_delay_ms: Math.max,
  echo_loss_db: sumOfPowers,
  jitter_ms: (a, b) => a + b,
  reordered_percent: eitherOf,
};

/** The joint effect of several steps, to two decimals. Figures that are not finite are left out. */
export function combineConditions(steps: readonly Conditions[]): Conditions {
  const combined: Conditions = {};
  for (const key of Object.keys(COMBINE) as (keyof Conditions)[]) {
    const values = steps.map((step) => step[key]).filter((value): value is number => Number.isFinite(value));
    // Adding zero turns -0 into 0.
    if (values.length > 0) combined[key] = Math.round(values.reduce((a, b) => COMBINE[key](a, b)) * 100) / 100 + 0;
  }
  return combined;
}
