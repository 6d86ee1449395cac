import { InputError } from '../errors.js';
import { native } from '../native.js';

/** Mono audio. Full scale is -1 to 1. */
export interface Clip {
  readonly samples: Float32Array;
  readonly sampleRateHz: number;
}

/** A stretch of a clip. */
export interface Span {
  readonly startMs: number;
  readonly endMs: number;
}

/** The rate at which speech is replayed and recognised. */
export const SPEECH_RATE_HZ = 16_000;

export const MIN_RATE_HZ = 8_000;
export const MAX_RATE_HZ = 192_000;

const PCM16_SCALE = 32_768;

export function checkRate(sampleRateHz: number): number {
  if (Number.isInteger(sampleRateHz) && sampleRateHz >= MIN_RATE_HZ && sampleRateHz <= MAX_RATE_HZ) return sampleRateHz;
  throw new InputError(
    `sampleRateHz must be a whole number from ${MIN_RATE_HZ} to ${MAX_RATE_HZ}, not ${sampleRateHz}.`,
  );
}

/** Refuses a clip that a caller built wrongly. */
export function checkClip(clip: Clip): Clip {
  checkRate(clip.sampleRateHz);
  if (clip.samples instanceof Float32Array && allFinite(clip.samples)) return clip;
  throw new InputError("A clip's samples must be a Float32Array of finite numbers, with full scale at -1 and 1.");
}

export function allFinite(samples: Float32Array): boolean {
  return Number.isFinite(native().sumOfSquares(samples));
}

export function durationMs(clip: Clip): number {
  return (clip.samples.length / clip.sampleRateHz) * 1000;
}

export function msToSamples(ms: number, sampleRateHz: number): number {
  return Math.round((ms * sampleRateHz) / 1000);
}

export function sliceClip({ samples, sampleRateHz }: Clip, { startMs, endMs }: Span): Clip {
  return {
    samples: samples.subarray(msToSamples(startMs, sampleRateHz), msToSamples(endMs, sampleRateHz)),
    sampleRateHz,
  };
}

export function shifted(spans: readonly Span[], byMs: number): Span[] {
  return spans.map(({ startMs, endMs }) => ({ startMs: startMs + byMs, endMs: endMs + byMs }));
}

export function concatSamples(blocks: readonly Float32Array[]): Float32Array {
  const joined = new Float32Array(blocks.reduce((sum, block) => sum + block.length, 0));
  let offset = 0;
  for (const block of blocks) {
    joined.set(block, offset);
    offset += block.length;
  }
  return joined;
}

/** Rounds to 16 bits, and clips at full scale. */
export function toPcm16(samples: Float32Array): Int16Array {
  const pcm = new Int16Array(samples.length);
  for (let i = 0; i < pcm.length; i++) {
    // As `Math.round`, without its branch, which audio makes unpredictable.
    const rounded = Math.floor(samples[i]! * PCM16_SCALE + 0.5);
    pcm[i] = rounded >= PCM16_SCALE ? PCM16_SCALE - 1 : rounded < -PCM16_SCALE ? -PCM16_SCALE : rounded;
  }
  return pcm;
}

export function fromPcm16(pcm: Int16Array): Float32Array {
  const samples = new Float32Array(pcm.length);
  for (let i = 0; i < pcm.length; i++) samples[i] = pcm[i]! / PCM16_SCALE;
  return samples;
}

/** The clip as a 16-bit file or track holds it. */
export function quantise(clip: Clip): Clip {
  return { samples: fromPcm16(toPcm16(clip.samples)), sampleRateHz: clip.sampleRateHz };
}
