import { statSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { deflateSync } from 'node:zlib';
import pLimit from 'p-limit';
import type { WhisperModel, WhisperResult } from '../../native/index.js';
import { type Clip, durationMs, SPEECH_RATE_HZ } from '../audio/clip.js';
import { resample } from '../audio/resample.js';
import { causeOf, InputError, RigError } from '../errors.js';
import { native } from '../native.js';
import { DEFAULT_LANGUAGE, languageCode } from './language.js';
import { cutAtPauses, withoutLongSilences } from './pauses.js';
import type { Recogniser } from './recogniser.js';
import type { WhisperWeights } from './whisper-models.js';

const FRAME_MS = 20;
export const FULL_WINDOW_FRAMES = 1500;
/** A shorter window is faster still, and loses words. */
const MIN_WINDOW_FRAMES = 512;
const WINDOW_MARGIN_FRAMES = 128;
const MAX_PIECE_MS = 27_000;
/** Whisper often hears nothing in a lone word with no silence before it, and whisper.cpp ignores a clip under 100 ms. */
const LONE_WORD_MS = 600;
const LONE_WORD_MARGIN_SAMPLES = SPEECH_RATE_HZ / 5;
/** Digits read out quickly, with their commas, stay under this. */
const MAX_TOKENS_PER_SECOND = 10;
/** OpenAI's own test for a decoder that has looped. */
const MAX_COMPRESSION_RATIO = 2.4;
/** OpenAI's own test for no speech: the text is this doubtful, and the model this sure that it heard none. */
const DOUBTFUL_LOG_PROBABILITY = -1;
const MAX_NO_SPEECH_PROBABILITY = 0.6;

/** Turns off what makes recognition fast, so that a benchmark can measure it. No user's option leads here. */
export interface Baseline {
  readonly minWindowFrames?: number;
  readonly stockKernels?: boolean;
}

/** Checks what it can before `findWeights`, which may download for minutes. */
export async function openWhisper(
  findWeights: () => Promise<WhisperWeights>,
  language = DEFAULT_LANGUAGE,
  baseline: Baseline = {},
): Promise<Recogniser> {
  const missing = native().whisperMissingCpuFeatures();
  if (missing.length > 0) {
    throw new RigError(`Whisper needs ${missing.join(', ')}, which this processor lacks. Use another recogniser.`);
  }
  const code = languageCode(language, native().whisperLanguages());
  const { path, name, sha256 } = await findWeights();
  const model = await native()
    .loadWhisper(path)
    .catch((cause) => {
      throw new RigError(`The model ${path} did not load: it may be cut short. Delete it and fetch it again.`, {
        cause,
      });
    });
  if (!model.isMultilingual && code !== 'en' && code !== 'auto') {
    model.close();
    throw new InputError(`${name} hears only English. Use a multilingual model for "${language}".`);
  }
  const heardAs = model.isMultilingual ? code : 'en';
  const concurrency = clipsAtOnce(statSync(path).size);
  const limit = pLimit(concurrency);

  return {
    name,
    version: `sha256:${sha256.slice(0, 16)}`,
    concurrency,
    async transcribe(clip) {
      try {
        const pieces = cutAtPauses(withoutLongSilences(resample(clip, SPEECH_RATE_HZ)), MAX_PIECE_MS);
        const texts = await limit.map(pieces, (piece) => hear(model, piece, heardAs, baseline));
        return texts.join(' ').replace(/\s+/g, ' ').trim();
      } catch (error) {
        throw new RigError(`${name} could not hear a clip: ${causeOf(error)}.`, { cause: error });
      }
    },
    close: () => model.close(),
  };
}

/** One thread a clip. One of libuv's threads stays free for files, and half of the memory for everything else. */
function clipsAtOnce(modelBytes: number): number {
  const poolThreads = Number(process.env.UV_THREADPOOL_SIZE) || 4;
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const stateBytes = 200e6 + modelBytes / 2;
  const fitInMemory = Math.floor((memoryBytes / 2 - modelBytes) / stateBytes);
  return Math.max(1, Math.min(availableParallelism(), poolThreads - 1, fitInMemory));
}

async function hear(model: WhisperModel, piece: Clip, language: string, baseline: Baseline): Promise<string> {
  const { minWindowFrames = MIN_WINDOW_FRAMES, stockKernels } = baseline;
  const marginSamples = durationMs(piece) <= LONE_WORD_MS ? LONE_WORD_MARGIN_SAMPLES : 0;
  const samples = new Float32Array(piece.samples.length + 2 * marginSamples);
  samples.set(piece.samples, marginSamples);
  const frames = Math.ceil((durationMs(piece) / FRAME_MS + WINDOW_MARGIN_FRAMES) / 64) * 64;
  const shortWindow = Math.min(FULL_WINDOW_FRAMES, Math.max(minWindowFrames, frames));
  const maxTokens = 16 + Math.ceil((durationMs(piece) / 1000) * MAX_TOKENS_PER_SECOND);
  const options = { language, maxTokens, doubtfulLogProbability: DOUBTFUL_LOG_PROBABILITY, stockKernels };
  const decode = (windowFrames: number): Promise<WhisperResult> =>
    model.transcribe(samples, { ...options, windowFrames });

  let result = await decode(shortWindow);
  if (isNoSpeech(result)) return '';
  const hasLooped = result.tokens >= maxTokens || isRepetitive(result.text);
  if (hasLooped && shortWindow < FULL_WINDOW_FRAMES) result = await decode(FULL_WINDOW_FRAMES);
  return isNoSpeech(result) ? '' : withoutCaptions(result.text);
}

function isNoSpeech(result: WhisperResult): boolean {
  return (result.noSpeechProbability ?? 0) > MAX_NO_SPEECH_PROBABILITY;
}

/**
 * In a short window Whisper may miss the end of the speech, and then begins again or echoes its last words.
 * A speaker who really repeats costs only the second hearing.
 */
function isRepetitive(text: string): boolean {
  const words = text.toLowerCase().match(/\p{L}+|\p{N}+/gu) ?? [];
  const phrase = (start: number, end?: number): string => words.slice(start, end).join(' ');
  const beginsAgain = words.some((_, i) => i > 0 && phrase(i, i + 3) === phrase(0, 3));
  const echoes = words.some((_, i) => i > 0 && phrase(-i) === phrase(-2 * i, -i));
  return beginsAgain || echoes || Buffer.byteLength(text) > MAX_COMPRESSION_RATIO * deflateSync(text).length;
}

/** Whisper learnt from subtitles, and so describes other sounds: [BLANK_AUDIO], (beep), ♪. Nobody said those. */
function withoutCaptions(text: string): string {
  const words = text.replace(/\[[^\]]*(\]|$)|\([^)\d]*(\)|$)|\*[^*\d]*\*|[♪♫]|>>/g, ' ');
  return /[\p{L}\p{N}]/u.test(words) ? words : '';
}
