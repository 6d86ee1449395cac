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
import { suggest } from '../support/suggest.js';
import type { ModelOptions } from './models/hub.js';
import type { PiperReply, PiperRequest } from './piper-worker.js';
import { type Clause, toSentences } from './spoken-text.js';
import { type Voice, VOICE_MODELS, voiceFile, VOICES } from './voices.js';

export interface SpeakOptions {
  /** The default is `ljspeech`. */
  readonly voice?: Voice;
  /** From 0.5 to 2. The default, 1, is the voice's own pace. */
  readonly speed?: number;
}

export interface Synthesiser {
  /** Speaks English at 16 kHz. The same text and options always give the same samples. */
  speak(text: string, options?: SpeakOptions): Promise<Clip>;
  /** Loads a voice now. Otherwise the first text that is not in the cache waits some seconds for it. */
  load(voice?: Voice): Promise<void>;
  /** Frees the voices' memory. Speech that is still under way is refused. */
  close(): Promise<void>;
}

/** Raise this whenever the same sentences would give other samples. */
const CACHE_FORMAT = 3;
const MAX_TEXT_CHARS = 10_000;
const SENTENCE_PAUSE_MS = 200;

export function createSynthesiser(options: ModelOptions = {}): Synthesiser {
  return new Piper(options);
}

function checkVoice(voice: Voice): void {
  if (!VOICES.includes(voice)) throw new InputError(`Unknown voice "${voice}". ${suggest(String(voice), VOICES)}`);
}

/** The reader would give what a file that is cut short still holds, and the caller would stop in mid-sentence. */
async function readWhole(path: string): Promise<Clip | undefined> {
  const bytes = await readFile(path);
  return bytes.readUInt32LE(4) + 8 === bytes.length ? readAudio(path) : undefined;
}

class Piper implements Synthesiser {
  readonly #options: ModelOptions;
  readonly #inTurn = pLimit(1);
  readonly #voicePaths = new Map<Voice, string>();
  readonly #closed = new AbortController();
  #worker?: Worker;

  constructor(options: ModelOptions) {
    this.#options = options;
  }

  async speak(text: string, { voice = 'ljspeech', speed = 1 }: SpeakOptions = {}): Promise<Clip> {
    if (typeof text !== 'string') throw new InputError('The text to speak must be a string.');
    checkVoice(voice);
    if (!(speed >= 0.5 && speed <= 2)) throw new InputError(`The speed is ${speed}. Give a number from 0.5 to 2.`);
    if (text.length > MAX_TEXT_CHARS) {
      throw new InputError(`The text has ${text.length} characters. Speak at most ${MAX_TEXT_CHARS} at a time.`);
    }
    const sentences = toSentences(text);
    if (sentences.length === 0) throw new InputError('The text has no words to speak. Give some English words.');

    const key = sha256Hex(JSON.stringify([CACHE_FORMAT, VOICE_MODELS[voice].files, speed, sentences]));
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

  async load(voice: Voice = 'ljspeech'): Promise<void> {
    checkVoice(voice);
    await this.#inTurn(() => this.#synthesise(toSentences('Hi.'), voice, 1));
  }

  async close(): Promise<void> {
    this.#closed.abort();
    await this.#worker?.terminate();
  }

  async #synthesise(sentences: Clause[][], voice: Voice, speed: number): Promise<Clip> {
    const voicePath = this.#voicePaths.get(voice) ?? (await voiceFile(voice, this.#options));
    this.#voicePaths.set(voice, voicePath);
    const pause = new Float32Array(msToSamples(SENTENCE_PAUSE_MS / speed, SPEECH_RATE_HZ));
    const blocks = [];
    for (const clauses of sentences) {
      blocks.push(pause, resample(await this.#ask({ voicePath, clauses, speed }), SPEECH_RATE_HZ).samples);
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
        : `The synthesiser failed (${causeOf(error)}). If it does so again, replace ${request.voicePath}.`;
      throw new RigError(message, { cause: error });
    }
  }
}
