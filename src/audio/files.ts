import { statSync } from 'node:fs';
import { mkdir, writeFile } from 'node:fs/promises';
import { dirname, extname } from 'node:path';
import { listFolder } from '../support/folder-walk.js';
import type { Progress } from '../support/progress.js';
import { unwritable } from '../support/user-files.js';
import { checkClip, type Clip, concatSamples } from './clip.js';
import { AUDIO_EXTENSIONS } from './identify.js';
import type { Longest } from './lengths.js';
import { type AudioFile, type AudioWarning, type LengthLimit, openAudio, type SideChoice } from './reader.js';
import { refusal } from './refusals.js';
import type { Side } from './sides.js';
import { encodeWav } from './wav.js';

/** Two hours at 48 kHz, which is 1.4 GB of samples. */
export const CLIP_LIMIT: LengthLimit = { samples: 2 * 3600 * 48_000, reason: 'the most that is held in memory' };
/** Past this, a file is first counted and then read again, so that a refusal costs no memory and a clip no copy. */
const ONE_PASS_SAMPLES = 2 ** 24;

/** Below this, to hash a file takes a moment whatever it holds. */
const QUICK_BYTES = 2 ** 26;

/** Refuses at once a large file that `readAudio` would refuse by its size or its header, before it is hashed or copied. */
export function refuseOversized(path: string): void {
  if ((statSync(path, { throwIfNoEntry: false })?.size ?? 0) > QUICK_BYTES) openAudio(path).requireWithin(CLIP_LIMIT);
}

/** As far as the header says. */
export function durationMsOf(path: string): number | undefined {
  const { claimedSamples, sampleRateHz } = openAudio(path);
  return claimedSamples && (claimedSamples / sampleRateHz) * 1000;
}

export function isAudioFileName(path: string): boolean {
  return AUDIO_EXTENSIONS.has(extname(path).toLowerCase());
}

/** The audio files in one folder, by name. Hidden ones are left out. */
export function listAudioFiles(dir: string): string[] {
  return listFolder(dir).files.filter(isAudioFileName);
}

export interface ReadAudioOptions {
  /** A limit below that of memory. */
  readonly longest?: Longest;
  /** One side of a stereo recording. The default is the average of all its channels, which `mix` takes with no warning. */
  readonly side?: Side;
  /** Is told when two different sides are mixed, or the file is cut short or otherwise flawed. */
  readonly progress?: Progress;
  /** Takes those warnings, each with its kind, in place of `progress`. */
  readonly onWarning?: (warning: AudioWarning) => void;
}

/** Reads a whole file into memory as mono, at its own rate. The formats are in docs/audio-files.md. */
export async function readAudio(path: string, options: ReadAudioOptions = {}): Promise<Clip> {
  return readWhole(path, openAudio(path, { side: options.side }), options);
}

/** As `readAudio`, for speech that will be judged: two talkers are not mixed unasked. `howToChoose` names the option. */
export async function readOneTalker(path: string, howToChoose: string, options: ReadAudioOptions = {}): Promise<Clip> {
  return readWhole(path, openAudio(path, { side: options.side, howToChoose }), options);
}

async function readWhole(path: string, file: AudioFile, options: ReadAudioOptions): Promise<Clip> {
  const { longest, progress, onWarning = ({ message }) => progress?.notice(message) } = options;
  const { sampleRateHz } = file;
  const own = longest && { samples: (longest.ms / 1000) * sampleRateHz, reason: longest.reason };
  const limit = own && own.samples < CLIP_LIMIT.samples ? own : CLIP_LIMIT;
  const blocks: Float32Array[] = [];
  let lengthSamples = 0;
  for await (const block of file.blocks({ limit, onWarning })) {
    if ((lengthSamples += block.length) <= ONE_PASS_SAMPLES) blocks.push(block);
    else blocks.length = 0;
  }
  if (lengthSamples <= ONE_PASS_SAMPLES) return { samples: concatSamples(blocks), sampleRateHz };

  const samples = new Float32Array(lengthSamples);
  let filled = 0;
  for await (const block of file.blocks({ limit })) {
    if (filled + block.length <= lengthSamples) samples.set(block, filled);
    filled += block.length;
  }
  if (filled !== lengthSamples) throw refusal(path, 'it changed while it was read. Wait until it is finished.');
  return { samples, sampleRateHz };
}

/** What `readAudio` would warn of. It keeps no samples. */
export async function audioWarnings(path: string, choice?: SideChoice): Promise<AudioWarning[]> {
  const warnings: AudioWarning[] = [];
  const blocks = openAudio(path, choice).blocks({ limit: CLIP_LIMIT, onWarning: (it) => warnings.push(it) });
  while (!(await blocks.next()).done);
  return warnings;
}

/** Writes a 16-bit mono WAV file, and the folders above it. */
export async function writeWav(path: string, clip: Clip): Promise<void> {
  checkClip(clip);
  try {
    await mkdir(dirname(path), { recursive: true });
    await writeFile(path, encodeWav(clip));
  } catch (error) {
    throw unwritable(path, error);
  }
}
