import { native } from '../support/native.js';
import { checkClip, checkRate, type Clip } from './clip.js';

/** The level at which telephone networks are planned to carry speech. */
export const NOMINAL_SPEECH_DBOV = -26;

/** The amplitude ratio of a gain. */
export function dbToGain(db: number): number {
  return 10 ** (db / 20);
}

export function powerToDb(power: number): number {
  return 10 * Math.log10(power);
}

export function energy(samples: Float32Array): number {
  let sum = 0;
  for (let i = 0; i < samples.length; i++) sum += samples[i]! * samples[i]!;
  return sum;
}

export function scaled(samples: Float32Array, gain: number): Float32Array {
  const output = samples.slice();
  native().scaleSamples(output, gain);
  return output;
}

/** The active speech level of ITU-T P.56, which leaves out the pauses. Silence has none. */
export function speechLevelDbov(clip: Clip): number | undefined {
  const meter = new (native().SpeechLevelMeter)(checkRate(clip.sampleRateHz));
  meter.push(clip.samples);
  const level = meter.level();
  // Only a clip with no level can hold a sample that is not finite.
  if (!level) checkClip(clip);
  return level?.levelDbov;
}

/** The clip with its active speech level at `levelDbov`. Silence stays as it is. */
export function atSpeechLevel(clip: Clip, levelDbov = NOMINAL_SPEECH_DBOV): Clip {
  const presentDbov = speechLevelDbov(clip);
  if (presentDbov === undefined) return clip;
  return { samples: scaled(clip.samples, dbToGain(levelDbov - presentDbov)), sampleRateHz: clip.sampleRateHz };
}

/** A couple of steps of 16 bits. Recognisers invent words for silence, so they are not asked. */
const SILENCE_DBOV = -85;

export const isSilent = (clip: Clip): boolean => (speechLevelDbov(clip) ?? -Infinity) < SILENCE_DBOV;
