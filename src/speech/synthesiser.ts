import { once } from 'node:events';
import { readFile } from 'node:fs/promises';
import { Worker } from 'node:worker_threads';
import pLimit from 'p-limit';
import { type Clip, concatSamples, msToSamples, quantise, SPEECH_RATE_HZ } from '../audio/clip.js';
import { readAudio, writeWav } from '../audio/files.js';
import { resample } from '../audio/resample.js';
import { sha256Hex } from '../support/hash.js';
import { writeAtomically } from '../support/temporary-paths.js';
import { causeOf, InputError, RigError } from '../support/errors.js';
import { cachePath, packagePath } from '../support/paths.js';
import type { ModelOptions } from './models/hub.js';
import type { PiperReply, PiperRequest } from './piper-worker.js';
import { type Clause, toSentences } from './spoken-text.js';
import { type FoundVoice, locateVoice, type Voice, type VoiceFiles } from './voices.js';

export interface SpeakOptions {
  /** The default is `ljspeech`. */
  readonly voice?: Voice;
  /** From 0.5 to 2. The default, 1, is the voice's own pace. */
  readonly speed?: number;
}

export interface Synthesiser {
  /** Speaks at 16 kHz, in the voice's language. The same text and options always give the same samples. */
  speak(text: string, options?: SpeakOptions): Promise<Clip>;
  /** Loads a voice now. Otherwise the first text that is not in the cache waits some seconds for it. */
  load(voice?: Voice): Promise<void>;
  /** Frees the voices' memory. Speech that is still under way is refused. */
  close(): Promise<void>;
}

/** How a scenario asks for a line. */
export interface LineOptions extends SpeakOptions {
  readonly files?: VoiceFiles;
  readonly language?: string;
}

/** What speaks a caller's lines. */
export interface CallerVoice extends Pick<Synthesiser, 'close'> {
  speak(text: string, options: LineOptions): Promise<Clip>;
  /** Safe to share. */
  versionOf(options: LineOptions): Promise<string>;
}

/** Raise this whenever the same sentences would give other samples. */
const CACHE_FORMAT = 3;
const MAX_TEXT_CHARS = 10_000;
const SENTENCE_PAUSE_MS = 200;

export function createSynthesiser(options: ModelOptions = {}): Synthesiser {
  return new Piper(options);
}

/** The reader would give what a file that is cut short still holds, and the caller would stop in mid-sentence. */
async function readWhole(path: string): Promise<Clip | undefined> {
  const bytes = await readFile(path);
  return bytes.readUInt32LE(4) + 8 === bytes.length ? readAudio(path) : undefined;
}

export class Piper implements Synthesiser, CallerVoice {
  readonly #options: ModelOptions;
  readonly #inTurn = pLimit(1);
  readonly #voices = new Map<string, FoundVoice>();
  readonly #closed = new AbortController();
  #worker?: Worker;

  constructor(options: ModelOptions) {
    this.#options = options;
  }

  async speak(text: string, options: LineOptions = {}): Promise<Clip> {
    const { speed = 1 } = options;
    if (typeof text !== 'string') throw new InputError('The text to speak must be a string.');
    const voice = await this.#find(options);
    if (!(speed >= 0.5 && speed <= 2)) throw new InputError(`The speed is ${speed}. Give a number from 0.5 to 2.`);
    if (text.length > MAX_TEXT_CHARS) {
      throw new InputError(`The text has ${text.length} characters. Speak at most ${MAX_TEXT_CHARS} at a time.`);
    }
    const sentences = toSentences(text, voice.isEnglish);
    if (sentences.length === 0) throw new InputError('The text has no words to speak. Give some words.');

    const key = sha256Hex(
      JSON.stringify([CACHE_FORMAT, voice.checksums, speed, sentences].concat(voice.speakerId ?? [])),
    );
    const path = cachePath('speech', `${key}.wav`);
    const cached = (): Promise<Clip | undefined> => readWhole(path).catch(() => undefined);
    const make = async (): Promise<Clip> => {
      const clip = await this.#synthesise(sentences, voice, speed);
      await writeAtomically(path, (temporaryPath) => writeWav(temporaryPath, clip)).catch((error) =>
        this.#options.progress?.notice(`Speech was not cached (${causeOf(error)}). Check VOICELANE_CACHE_DIR.`),
      );
      return clip;
    };
    // The second look finds what an earlier request for the same speech made while this one waited.
    return (await cached()) ?? this.#inTurn(async () => (await cached()) ?? make());
  }

  async load(voice?: Voice): Promise<void> {
    const found = await this.#find({ voice });
    await this.#inTurn(() => this.#synthesise(toSentences('Hi.'), found, 1));
  }

  async versionOf(options: LineOptions): Promise<string> {
    return (await this.#find(options)).version;
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#worker?.terminate();
  }

  async #find({ voice = 'ljspeech', files }: LineOptions): Promise<FoundVoice> {
    const key = JSON.stringify([voice, files]);
    if (!this.#voices.has(key)) this.#voices.set(key, await locateVoice(String(voice), this.#options, files));
    return this.#voices.get(key)!;
  }

  async #synthesise(sentences: Clause[][], voice: FoundVoice, speed: number): Promise<Clip> {
    const [files, { speakerId }] = [await voice.files(), voice];
    const pause = new Float32Array(msToSamples(SENTENCE_PAUSE_MS / speed, SPEECH_RATE_HZ));
    const blocks = [];
    for (const clauses of sentences) {
      blocks.push(pause, resample(await this.#ask({ files, speakerId, clauses, speed }), SPEECH_RATE_HZ).samples);
    }
    return quantise({ samples: concatSamples(blocks.slice(1)), sampleRateHz: SPEECH_RATE_HZ });
  }

  async #ask(request: PiperRequest): Promise<Clip> {
    const { signal } = this.#closed;
    try {
      signal.throwIfAborted();
      // Node's own flags, such as --input-type, can stop a worker from starting.
      this.#worker ??= new Worker(packagePath('dist', 'speech', 'piper-worker.js'), { execArgv: [] });
      this.#worker.postMessage(request);
      const answer = once(this.#worker, 'message', { signal });
      this.#worker.ref();
      const [reply] = (await answer) as [PiperReply];
      this.#worker.unref();
      if ('error' in reply) throw new Error(reply.error);
      return reply;
    } catch (error) {
      // WebAssembly that has aborted cannot be trusted again.
      await this.#worker?.terminate();
      this.#worker = undefined;
      const message = signal.aborted
        ? 'The synthesiser is closed. Create another.'
        : `The synthesiser failed (${causeOf(error)}). If it does so again, replace ${request.files.network}.`;
      throw new RigError(message, { cause: error });
    }
  }
}
