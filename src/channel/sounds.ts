import { type Clip, msToSamples } from '../audio/clip.js';
import { audioWarnings, readAudio } from '../audio/files.js';
import { energy } from '../audio/level.js';
import { commandLine } from '../audio/refusals.js';
import { resample } from '../audio/resample.js';
import { InputError } from '../support/errors.js';
import { native } from '../support/native.js';
import { packagePath } from '../support/paths.js';
import type { Progress } from '../support/progress.js';
import type { Random } from '../support/random.js';

/** An endless signal at no particular level. Each call adds its next samples to `block`. */
export type Signal = (block: Float32Array) => void;

/** Starts a signal. The same rate and random numbers give the same one. */
export type Sound = (sampleRateHz: number, random: Random) => Signal;

export const TALKERS = ['john', 'ljspeech'] as const;

const SOUND_OPERATORS = ['noise', 'interference', 'reverb'];
/** Coloured noise is flat below this, or nearly all its power would be inaudible. */
const LOWEST_HZ = 20;
const HUM_HARMONICS = 40;
/** Each bundled talker is heard at these speeds, which makes eight people of two. */
const BABBLE_SPEEDS = [0.9, 0.95, 1.05, 1.1];

export const whiteNoise: Sound = (_, random) => {
  const noise = new (native().Noise)(random.state, []);
  return (block) => noise.addTo(block);
};

/** White noise through first-order sections, each falling from its pole to its zero. */
function colouredNoise(sections: (sampleRateHz: number) => { poleHz: number; zeroHz: number }[]): Sound {
  return (sampleRateHz, random) => {
    const radius = (hz: number): number => Math.exp((-2 * Math.PI * hz) / sampleRateHz);
    const radii = sections(sampleRateHz).map(({ poleHz, zeroHz }) => ({ pole: radius(poleHz), zero: radius(zeroHz) }));
    const noise = new (native().Noise)(random.state, radii);
    // Lets the filter settle, so that the noise does not fade in.
    noise.addTo(new Float32Array(Math.ceil(sampleRateHz / LOWEST_HZ)));
    return (block) => noise.addTo(block);
  };
}

/** Falls 6 dB over every other octave, which is 3 dB an octave to within 0.5 dB. */
export const pinkNoise = colouredNoise((sampleRateHz) => {
  const sections = [];
  for (let poleHz = LOWEST_HZ; poleHz < sampleRateHz / 2; poleHz *= 4) sections.push({ poleHz, zeroHz: 2 * poleHz });
  return sections;
});

export const brownNoise = colouredNoise(() => [{ poleHz: LOWEST_HZ, zeroHz: Infinity }]);

function loop(samples: Float32Array, start: number): Signal {
  if (samples.length === 0) return () => {};
  let position = start % samples.length;
  return (block) => {
    native().addSamples(block, samples, position);
    position = (position + block.length) % samples.length;
  };
}

/** The mains frequency with the buzz of its harmonics, the odd ones stronger. */
export function mainsHum(mainsHz: number): Sound {
  return (sampleRateHz, random) => {
    const second = new Float32Array(sampleRateHz);
    for (let harmonic = 1; harmonic <= HUM_HARMONICS; harmonic++) {
      const amplitude = (harmonic % 2 === 1 ? 1 : 0.5) / harmonic;
      const step = (2 * Math.PI * harmonic * mainsHz) / sampleRateHz;
      const phase = 2 * Math.PI * random.next();
      for (let i = 0; i < second.length; i++) second[i]! += amplitude * Math.sin(phase + step * i);
    }
    return loop(second, 0);
  };
}

/** Makes a thing once for each rate at which it is asked for. */
export function onceForEachRate<T>(make: (sampleRateHz: number) => T): (sampleRateHz: number) => T {
  const byRate = new Map<number, T>();
  return (sampleRateHz) => {
    if (!byRate.has(sampleRateHz)) byRate.set(sampleRateHz, make(sampleRateHz));
    return byRate.get(sampleRateHz)!;
  };
}

/** Gives the clip's samples at any rate, and resamples once for each. */
export function atAnyRate(clip: Clip): (sampleRateHz: number) => Float32Array {
  return onceForEachRate((sampleRateHz) => resample(clip, sampleRateHz).samples);
}

/** A recording on a loop, from `startMs`, or else from a seeded place where it is not quiet. */
export function recording(clip: Clip, startMs?: number): Sound {
  const samplesAt = atAnyRate(clip);
  const rms = Math.sqrt(energy(clip.samples) / clip.samples.length);
  return (sampleRateHz, random) => {
    const samples = samplesAt(sampleRateHz);
    if (startMs !== undefined) return loop(samples, msToSamples(startMs, sampleRateHz));
    let start = random.below(clip.samples.length);
    while (Math.abs(clip.samples[start]!) < rms / 2) start = (start + 1) % clip.samples.length;
    return loop(samples, Math.floor((start * sampleRateHz) / clip.sampleRateHz));
  };
}

/** Reads a recording that a step will scale, which silence cannot be. */
export async function readAudible(operator: string, path: string): Promise<Clip> {
  const clip = await readAudio(path);
  if (energy(clip.samples) === 0) throw new InputError(`${operator}: ${path} is silent. Name a file with sound in it.`);
  return clip;
}

/** Says once what the reader has to say of each recording that the channels add or convolve. */
export async function warnOfSounds(
  channels: readonly { steps: readonly { operator: string; files: Readonly<Record<string, string>> }[] }[],
  progress: Progress | undefined,
): Promise<void> {
  if (!progress) return;
  const steps = channels.flatMap(({ steps }) => steps).filter(({ operator }) => SOUND_OPERATORS.includes(operator));
  for (const path of new Set(steps.flatMap(({ files }) => Object.values(files)))) {
    const takeOne = commandLine(['degrade', path, 'left.wav', '--side', 'left', '--channel', 'clean']);
    for (const { kind, message } of await audioWarnings(path)) {
      progress.notice(
        kind === 'mixed-sides' ? `The two sides of ${path} differ, and were mixed. To take one: ${takeOne}` : message,
      );
    }
  }
}

export function readTalker(name: (typeof TALKERS)[number]): Promise<Clip> {
  return readAudio(packagePath('assets', 'talkers', `${name}.wav`));
}

export async function babble(): Promise<Sound> {
  const voices = (await Promise.all(TALKERS.map(readTalker))).flatMap(({ samples, sampleRateHz }) =>
    BABBLE_SPEEDS.map((speed) => recording({ samples, sampleRateHz: Math.round(sampleRateHz * speed) })),
  );
  return (sampleRateHz, random) => {
    const signals = voices.map((voice) => voice(sampleRateHz, random));
    return (block) => signals.forEach((signal) => signal(block));
  };
}
