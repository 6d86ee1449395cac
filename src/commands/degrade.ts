import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, extname, join, relative } from 'node:path';
import { CLIP_LIMIT, isAudioFileName } from '../audio/files.js';
import { type AudioWarning, type LengthLimit, openAudio } from '../audio/reader.js';
import type { Side } from '../audio/sides.js';
import { isWav } from '../audio/wav-layout.js';
import { writeWavBlocks } from '../audio/wav-writer.js';
import { MAX_WAV_SAMPLES } from '../audio/wav.js';
import { type ChannelOptions, needsFirstPass, prepareRecording } from '../channel/apply.js';
import { type Channel, type ChannelSpec, filesOf, loadChannel } from '../channel/channel.js';
import type { Conditions } from '../channel/conditions.js';
import { warnOfSounds } from '../channel/sounds.js';
import { type Abortable, abortable } from '../run/abort.js';
import { InputError } from '../support/errors.js';
import { walkFolders } from '../support/folder-walk.js';
import { type Progress, type ProgressTask, silentProgress } from '../support/progress.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { refuseReplacing, startOfFile } from '../support/user-files.js';

export interface DegradeOptions extends ChannelOptions, Abortable {
  channel: ChannelSpec;
  /** One side of a stereo recording. The default is the average of all its channels. */
  side?: Side;
  progress?: Progress;
}

export interface DegradedFile {
  input: string;
  output: string;
  sample_rate_hz: number;
  duration_ms: number;
  measured: Conditions;
  /** Samples that the channel took past full scale, and that the file holds clipped. */
  clipped_samples: number;
}

export interface DegradeReport {
  channel: string;
  chain: string;
  seed: number;
  asked: Conditions;
  files: DegradedFile[];
}

const WAV_LIMIT: LengthLimit = { samples: MAX_WAV_SAMPLES, reason: 'which fills the 4 GB of a WAV file' };
/** A smaller file is done before a bar could be read. */
const LONG_FILE_BYTES = 1e6;
/** Metering the speech is about this much of the work. */
const FIRST_PASS_SHARE = 0.25;

const isFolder = (path: string): boolean => existsSync(path) && statSync(path).isDirectory();
const asWav = (path: string): string => `${path.slice(0, path.length - extname(path).length)}.wav`;

function pairFolder(input: string, output: string): [string, string][] {
  if (existsSync(output) ? !isFolder(output) : isAudioFileName(output)) {
    throw new InputError(`${input} is a folder, so ${output} must be one too.`);
  }
  // An output folder inside the input holds the results of an earlier time.
  const files = walkFolders(input, { except: output })
    .flatMap((folder) => folder.files.filter(isAudioFileName))
    .sort();
  if (files.length === 0) throw new InputError(`The folder ${input} holds no audio files. Name one that does.`);
  return files.map((file) => [file, join(output, asWav(relative(input, file)))]);
}

function pairFile(input: string, output: string): [string, string] {
  if (isFolder(output) || /[\\/]$/.test(output)) return [input, join(output, asWav(basename(input)))];
  if (isAudioFileName(output) && !/\.wav$/i.test(output)) {
    throw new InputError(`The output is a WAV file, so name it ${asWav(output)}.`);
  }
  return [input, output];
}

function refuseOverwrites(pairs: readonly [string, string][], channel: Channel): void {
  refuseReplacing(
    [...pairs.map(([input]) => input), ...filesOf(channel)],
    pairs.map(([, output]) => output),
  );
  const writers = new Map<string, string>();
  for (const [input, output] of pairs) {
    const start = startOfFile(output);
    if (start !== '' && !isWav(start) && !/\.wav$/i.test(realpathSync(output)))
      throw new InputError(`Writing ${output} would replace a file that is not WAV audio. Choose another output.`);
    if (writers.has(output))
      throw new InputError(`${writers.get(output)} and ${input} would both become ${output}. Rename one.`);
    writers.set(output, input);
  }
}

/** Counts the files of a folder, or the bytes of one long file. `advance` takes a share of a file. */
function beginTask(pairs: readonly [string, string][], progress: Progress): ProgressTask {
  const [input] = pairs[0]!;
  const isOne = pairs.length === 1;
  const fileWeight = isOne && existsSync(input) ? statSync(input).size : 1;
  const shownOn = isOne && fileWeight < LONG_FILE_BYTES ? silentProgress : progress;
  const task = shownOn.begin('Degrading', fileWeight * pairs.length, isOne ? 'bytes' : undefined);
  let [done, shown] = [0, 0];
  return {
    advance(share) {
      const whole = Math.floor((done += share) * fileWeight + 1e-3);
      if (whole > shown) task.advance(whole - shown);
      shown = whole;
    },
    end: () => task.end(),
  };
}

async function degradeFile(
  [input, output]: readonly [string, string],
  channel: Channel,
  { side, seed, speechLevelDbov, signal, progress = silentProgress }: DegradeOptions,
  task: ProgressTask,
): Promise<DegradedFile> {
  const file = openAudio(input, { side });
  const { sampleRateHz, claimedSamples } = file;
  const limit = channel.steps.some((step) => step.needsWholeClip) ? CLIP_LIMIT : WAV_LIMIT;
  file.requireWithin(limit);
  const firstShare = needsFirstPass(channel) ? FIRST_PASS_SHARE : 0;
  async function* read(share: number, onWarning?: (warning: AudioWarning) => void): AsyncGenerator<Float32Array> {
    for await (const block of file.blocks({ limit, onAdvance: (part) => task.advance(part * share), onWarning })) {
      signal?.throwIfAborted();
      yield block;
    }
  }
  const warn = ({ message }: AudioWarning): void => progress.notice(message);
  const options = { sampleRateHz, claimedSamples, seed, speechLevelDbov };
  const { operator, kept } = await prepareRecording(channel, read(firstShare, warn), options);

  async function* degraded(): AsyncGenerator<Float32Array> {
    for await (const block of kept ?? read(1 - firstShare, firstShare > 0 ? undefined : warn)) {
      signal?.throwIfAborted();
      yield operator.process(block);
      if (kept) task.advance((1 - firstShare) / kept.length);
    }
    yield await operator.flush();
  }
  const { lengthSamples, clippedSamples } = await writeWavBlocks(output, sampleRateHz, degraded());
  if (clippedSamples > 0) {
    progress.notice(
      `${output}: ${clippedSamples} samples passed full scale and were clipped. A gain:db=-10 step first makes room.`,
    );
  }
  return {
    input,
    output,
    sample_rate_hz: sampleRateHz,
    duration_ms: Math.round((lengthSamples / sampleRateHz) * 1000),
    measured: operator.measured(),
    clipped_samples: clippedSamples,
  };
}

/**
 * Sends a file, or every audio file under a folder, through a channel. It writes 16-bit mono WAV at the input's rate,
 * length and timing, block by block, and needs no model and no server.
 */
export async function degrade(input: string, output: string, options: DegradeOptions): Promise<DegradeReport> {
  return abortable(options.signal, async () => {
    const seed = checkSeed(options.seed ?? DEFAULT_SEED);
    const channel = await loadChannel(options.channel);
    const pairs = isFolder(input) ? pairFolder(input, output) : [pairFile(input, output)];
    refuseOverwrites(pairs, channel);
    await warnOfSounds([channel], options.progress);

    const files: DegradedFile[] = [];
    const task = beginTask(pairs, options.progress ?? silentProgress);
    try {
      for (const pair of pairs) files.push(await degradeFile(pair, channel, { ...options, seed }, task));
    } finally {
      task.end();
    }
    return { channel: channel.name, chain: channel.chain, seed, asked: channel.asked, files };
  });
}
