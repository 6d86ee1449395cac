import { closeSync, openSync, readSync, statSync } from 'node:fs';
import type { AudioFlaws } from '../../native/index.js';
import { causeOf, InputError, VoicelaneError } from '../support/errors.js';
import { native } from '../support/native.js';
import { unreadable } from '../support/user-files.js';
import { AacDecoder, type AacLayout } from './aac.js';
import { allFinite, MAX_RATE_HZ, MIN_RATE_HZ } from './clip.js';
import { identify } from './identify.js';
import type { Decoder, Layout } from './layout.js';
import { clockTime, damaged, ffmpegCommand, refusal, unsupported } from './refusals.js';
import { Mixer, type Side, SIDES } from './sides.js';
import { TalkerMeter } from './talkers.js';

const MAX_CHANNELS = 64;
/** Room for the longest WAV that we can write, as 32-bit stereo. */
const MAX_FILE_BYTES = 20e9;
/** Floats may pass full scale, but not by 60 dB: those are integers that were never scaled. */
const MAX_MAGNITUDE = 1000;

export const WARNING_KINDS = ['cut-short', 'stale-header', 'stray-bytes', 'gaps', 'mixed-sides'] as const;

export interface AudioWarning {
  readonly kind: (typeof WARNING_KINDS)[number];
  readonly message: string;
}

/** The longest audio that a caller can take. */
export interface LengthLimit {
  readonly samples: number;
  /** Ends "it is longer than 2:00:00 at 48000 Hz, ...". */
  readonly reason: string;
}

export interface ReadBlocksOptions {
  readonly limit: LengthLimit;
  /** Is told of each step forward, as a share of the whole file. */
  readonly onAdvance?: (share: number) => void;
  /** Is called after the last block. */
  readonly onWarning?: (warning: AudioWarning) => void;
}

export interface SideChoice {
  readonly side?: Side;
  /** With this and no side, a file with a talker on each side is refused at its end, and this says what to do. */
  readonly howToChoose?: string;
}

/** A file whose header has been read. It holds nothing open. */
export interface AudioFile {
  readonly sampleRateHz: number;
  readonly channels: number;
  /** What the header gives, if anything. A compressed file may hold more or less. */
  readonly claimedSamples?: number;
  /** Refuses the file if its header alone puts it past the limit. */
  requireWithin(limit: LengthLimit): void;
  /** The audio as mono blocks, from its start each time that this is called. */
  blocks(options: ReadBlocksOptions): AsyncGenerator<Float32Array, void>;
}

function layoutOf(path: string): Layout | AacLayout {
  let descriptor: number | undefined;
  try {
    const stats = statSync(path);
    if (!stats.isFile()) {
      const fix = stats.isDirectory() ? 'a folder. Name a file.' : 'a pipe or a device. Save the audio to a file.';
      throw refusal(path, `it is ${fix}`);
    }
    if (stats.size > MAX_FILE_BYTES) throw refusal(path, `it is larger than ${MAX_FILE_BYTES / 1e9} GB. Split it.`);
    descriptor = openSync(path, 'r');
    const at = (position: number, length: number): Buffer => {
      const bytes = Buffer.alloc(length);
      return bytes.subarray(0, readSync(descriptor!, bytes, 0, length, position));
    };
    return identify({ path, sizeBytes: stats.size, at });
  } catch (error) {
    throw error instanceof VoicelaneError ? error : unreadable('the audio file', path, error);
  } finally {
    if (descriptor !== undefined) closeSync(descriptor);
  }
}

/** Words one of the addon's faults. */
function faultOf(path: string, error: unknown, where: string): VoicelaneError {
  if (error instanceof VoicelaneError) return error;
  switch (causeOf(error)) {
    case 'damaged':
      return damaged(path, where);
    case 'unsupported':
      return unsupported(path, 'Ogg with video, surround Opus or a rare codec');
    case 'changes':
      return refusal(path, `its rate or its channels change ${where}. Convert it: ${ffmpegCommand(path)}`);
    default:
      return unreadable('the audio file', path, error);
  }
}

function openDecoder(path: string, layout: Layout | AacLayout): Decoder {
  if (layout.coding === 'aac') return new AacDecoder(path, layout);
  try {
    return new (native().AudioFileDecoder)(path, layout);
  } catch (error) {
    throw faultOf(path, error, 'in its header');
  }
}

function checkShape(path: string, sampleRateHz: number, channels: number, side?: Side): void {
  const refuse = (problem: string, output: string): InputError =>
    refusal(path, `${problem}. Convert it: ${ffmpegCommand(path, { output })}`);
  if (channels === 0) throw damaged(path, 'in its header');
  if (channels > MAX_CHANNELS) throw refuse(`it has ${channels} channels, and the most is ${MAX_CHANNELS}`, '-ac 1');
  if (sampleRateHz < MIN_RATE_HZ || sampleRateHz > MAX_RATE_HZ) {
    throw refuse(`its rate of ${sampleRateHz} Hz is outside ${MIN_RATE_HZ} to ${MAX_RATE_HZ}`, '-ar 16000');
  }
  if (side === undefined || side === 'mix') return;
  if (!SIDES.includes(side)) throw new InputError(`side must be left, right or mix, not ${JSON.stringify(side)}.`);
  if (channels < 2) throw new InputError(`${path} is mono, so it has no ${side} side. Leave the side out.`);
}

function checkFloats(path: string, samples: Float32Array): void {
  if (!allFinite(samples)) throw refusal(path, 'some of its samples are not numbers. Export it again.');
  for (let i = 0; i < samples.length; i++) {
    if (Math.abs(samples[i]!) > MAX_MAGNITUDE) {
      throw refusal(path, `a sample is ${samples[i]}, where full scale is 1. Scale it, or export it as 16-bit.`);
    }
  }
}

function warningsOf(
  path: string,
  layout: Pick<Layout, 'flaw'>,
  flaws: AudioFlaws,
  mixer: Mixer,
  seconds: number,
): AudioWarning[] {
  const length = `${seconds.toFixed(2)} s`;
  const all: [AudioWarning['kind'], boolean, string][] = [
    ['cut-short', flaws.isCutShort, `${path} is cut short. The ${length} that it holds were read.`],
    ['stale-header', false, `${path} holds more than its header says, as if never closed. All ${length} were read.`],
    [
      'stray-bytes',
      flaws.hasStrayBytes,
      `${path} has bytes before or after its ${length} of audio, which were left out.`,
    ],
    ['gaps', flaws.hasGaps, `${path} has gaps where no packets were recorded. They were filled with silence.`],
    [
      'mixed-sides',
      mixer.hasMixedDifferentSides(),
      `The two sides of ${path} differ, and were mixed. In a call each is one party: take one with --side left, or ` +
        'right.',
    ],
  ];
  return all.filter(([kind, holds]) => holds || kind === layout.flaw).map(([kind, , message]) => ({ kind, message }));
}

/** Opens any file of docs/audio-files.md, to be read at its own rate in a fixed amount of memory. */
export function openAudio(path: string, { side, howToChoose }: SideChoice = {}): AudioFile {
  const layout = layoutOf(path);
  const probe = openDecoder(path, layout);
  const { sampleRateHz, channels, frames: claimedSamples } = probe.shape;
  probe.close();
  checkShape(path, sampleRateHz, channels, side);

  const requireLength = (samples: number, limit: LengthLimit): void => {
    if (samples <= limit.samples) return;
    const longest = `${clockTime(limit.samples / sampleRateHz)} at ${sampleRateHz} Hz`;
    throw refusal(path, `it is longer than ${longest}, ${limit.reason}. Split it.`);
  };
  const requireWithin = (limit: LengthLimit): void => requireLength(claimedSamples ?? 0, limit);

  async function* blocks({ limit, onAdvance, onWarning }: ReadBlocksOptions): AsyncGenerator<Float32Array, void> {
    requireWithin(limit);
    const decoder = openDecoder(path, layout);
    const mixer = new Mixer(channels, side);
    const talkers = howToChoose && !side && channels > 1 ? new TalkerMeter(channels, sampleRateHz) : undefined;
    let [lengthSamples, shareRead] = [0, 0];
    const fail = (error: unknown): never => {
      throw faultOf(path, error, `after ${clockTime(lengthSamples / sampleRateHz)}`);
    };
    let reading = decoder.read();
    try {
      for (;;) {
        const { samples, isLast, flaws } = await reading.catch(fail);
        const share = isLast ? 1 : decoder.bytesRead / (layout.endByte - layout.startByte);
        // The next block is decoded while this one is used. A fault in it waits its turn.
        if (!isLast) (reading = decoder.read()).catch(() => {});
        talkers?.add(samples);
        const block = mixer.mono(samples);
        requireLength((lengthSamples += block.length), limit);
        if (layout.coding === 'f32' || layout.coding === 'f64') checkFloats(path, block);
        else if (!allFinite(block)) fail('damaged');
        onAdvance?.(share - shareRead);
        shareRead = share;
        if (block.length > 0) yield block;
        if (!isLast) continue;
        if (lengthSamples === 0) throw refusal(path, 'it holds no samples. Record or export it again.');
        if (talkers?.hasSeparateTalkers()) {
          throw new InputError(`${path} has a talker on each side, and their mix is neither's speech. ${howToChoose}`);
        }
        for (const warning of warningsOf(path, layout, flaws, mixer, lengthSamples / sampleRateHz))
          onWarning?.(warning);
        return;
      }
    } finally {
      await reading.catch(() => {});
      decoder.close();
    }
  }
  return { sampleRateHz, channels, claimedSamples, requireWithin, blocks };
}
