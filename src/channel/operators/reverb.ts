import { durationMs, msToSamples } from '../../audio/clip.js';
import { energy, powerToDb, scaled } from '../../audio/level.js';
import { InputError } from '../../support/errors.js';
import type { Random } from '../../support/random.js';
import type { Conditions } from '../conditions.js';
import { convolution } from '../filtering.js';
import { defineOperator } from '../operator-kind.js';
import type { Operator } from '../operator.js';
import { fileOption, numberOption, seedOption } from '../options.js';
import { atAnyRate, onceForEachRate, readAudible } from '../sounds.js';

/** Whatever arrives this soon after the peak counts as direct sound. */
const DIRECT_MS = 2.5;
const FIRST_REFLECTION_MS = 3;
const LONGEST_RESPONSE_MS = 20_000;
/** The stretch of the decay from which RT60 is read (T20 of ISO 3382). */
const FIT_FROM_DB = -5;
const FIT_TO_DB = -25;

function decay(rt60Ms: number, sampleRateHz: number): Float32Array {
  const length = msToSamples(rt60Ms, sampleRateHz);
  return new Float32Array(length).map((_, i) => 1000 ** (-i / length));
}

/** One direct impulse, then a dense tail. Only its signs are random, so its decay is exact for every seed. */
function diffuseResponse(envelope: Float32Array, drrDb: number, sampleRateHz: number, random: Random): Float32Array {
  const tail = new Float32Array(envelope.length);
  for (let i = 0; i < tail.length; i++) tail[i] = random.sign() * envelope[i]!;
  const tailStart = msToSamples(FIRST_REFLECTION_MS, sampleRateHz);
  const response = new Float32Array(tailStart + tail.length);
  response[0] = Math.sqrt(energy(tail) * 10 ** (drrDb / 10));
  response.set(tail, tailStart);
  return response;
}

function measureResponse(response: Float32Array, peak: number, sampleRateHz: number): Conditions {
  const tailStart = peak + msToSamples(DIRECT_MS, sampleRateHz);
  const tail = response.subarray(tailStart);
  const tailEnergy = energy(tail);
  if (tailEnergy === 0) return {};
  const samplesUntil = (db: number): number => {
    const floor = tailEnergy * 10 ** (db / 10);
    let count = 0;
    for (let remaining = tailEnergy; count < tail.length; count++) {
      if ((remaining -= tail[count]! ** 2) <= floor) break;
    }
    return count;
  };
  const fitMs = ((samplesUntil(FIT_TO_DB) - samplesUntil(FIT_FROM_DB)) / sampleRateHz) * 1000;
  return {
    rt60_ms: (fitMs * 60) / (FIT_FROM_DB - FIT_TO_DB),
    drr_db: powerToDb(energy(response.subarray(0, tailStart)) / tailEnergy),
  };
}

/** Scaled to unit energy, so that the room does not change the level of a flat spectrum. */
function room(response: Float32Array, direct: number, sampleRateHz: number): Operator {
  const unit = scaled(response, 1 / Math.sqrt(energy(response)));
  return { ...convolution(unit, direct, sampleRateHz), measured: () => measureResponse(unit, direct, sampleRateHz) };
}

function peakIndex(response: Float32Array): number {
  return response.reduce((peak, sample, index) => (Math.abs(sample) > Math.abs(response[peak]!) ? index : peak), 0);
}

export const reverb = defineOperator({
  name: 'reverb',
  summary: 'Puts the caller in a room',
  options: {
    rt60Ms: numberOption('The time in which the echo falls by 60 dB', { min: 20, max: 10_000, default: 400 }),
    drrDb: numberOption('Direct over reverberant energy; lower is further away', { min: -30, max: 40, default: 3 }),
    file: fileOption('Your own impulse response, in place of both'),
    seed: seedOption,
  },
  excludes: { file: ['rt60Ms', 'drrDb'] },
  async prepare({ rt60Ms, drrDb, file }) {
    if (!file) {
      const decayAt = onceForEachRate((sampleRateHz) => decay(rt60Ms, sampleRateHz));
      return {
        asked: { rt60_ms: rt60Ms, drr_db: drrDb },
        create: ({ sampleRateHz, random }) =>
          room(diffuseResponse(decayAt(sampleRateHz), drrDb, sampleRateHz, random('tail')), 0, sampleRateHz),
      };
    }
    const clip = await readAudible('reverb', file);
    if (durationMs(clip) > LONGEST_RESPONSE_MS) {
      throw new InputError(
        `reverb: ${file} is longer than ${LONGEST_RESPONSE_MS / 1000} s. Cut it to the room's echo.`,
      );
    }
    // Resampling spreads an impulse both ways, so one at the very start or end needs room.
    const margin = msToSamples(20, clip.sampleRateHz);
    const padded = new Float32Array(clip.samples.length + 2 * margin);
    padded.set(clip.samples, margin);
    const responseAt = atAnyRate({ samples: padded, sampleRateHz: clip.sampleRateHz });
    return {
      create: ({ sampleRateHz }) => room(responseAt(sampleRateHz), peakIndex(responseAt(sampleRateHz)), sampleRateHz),
    };
  },
});
