import { statSync } from 'node:fs';
import { type Clip, durationMs, sliceClip } from '../audio/clip.js';
import { readAudio, type ReadAudioOptions, readOneTalker } from '../audio/files.js';
import { LONGEST_REPLAY } from '../audio/lengths.js';
import type { AudioWarning } from '../audio/reader.js';
import { InputError } from '../support/errors.js';
import { formatTime } from './fixtures/times.js';
import { HOW_TO_CHOOSE_SIDE, type Source } from './sources.js';

type Recording = { clip: Clip; warnings: AudioWarning[] };
type SourceAudio = Pick<Source, 'path' | 'side' | 'part'>;

/** The parts of a long recording come one after another, and each would decode it all again. */
let last: { key: string; recording: WeakRef<Recording> } | undefined;

async function readRecording({ path, side }: SourceAudio, { isChecked, isImported }: Options): Promise<Recording> {
  const warnings: AudioWarning[] = [];
  const longest = isImported ? undefined : LONGEST_REPLAY;
  const reading = { side, longest, onWarning: (warning: AudioWarning) => warnings.push(warning) };
  return {
    clip: await (isChecked ? readAudio(path, reading) : readOneTalker(path, HOW_TO_CHOOSE_SIDE, reading)),
    warnings,
  };
}

interface Options extends Pick<ReadAudioOptions, 'onWarning'> {
  /** It may be longer than a replay takes, as it will be cut. */
  readonly isImported?: boolean;
  /** It was read before, so there is no need to look for two talkers again. */
  readonly isChecked?: boolean;
}

/** The side and the part of its file that a source is, at the file's own rate. */
export async function readSource(source: SourceAudio, options: Options = {}): Promise<Clip> {
  const { path, side, part } = source;
  const key = part && `${side} ${options.isChecked} ${statSync(path, { throwIfNoEntry: false })?.mtimeMs} ${path}`;
  const recording = (key && key === last?.key && last.recording.deref()) || (await readRecording(source, options));
  if (key) last = { key, recording: new WeakRef(recording) };
  const { clip, warnings } = recording;
  for (const warning of warnings) options.onWarning?.(warning);
  if (!part) return clip;
  const { samples, sampleRateHz } = sliceClip(clip, { endMs: durationMs(clip), ...part });
  if (samples.length > 0) return { samples: samples.slice(), sampleRateHz };
  throw new InputError(
    `${path} is ${formatTime(durationMs(clip))} long, and its list has a part from ${formatTime(part.startMs)}. Correct that row's offset.`,
  );
}
