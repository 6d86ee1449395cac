// A caller's voice from a server, a module or a command. docs/voices.md gives the protocols.
import { mkdtemp, rm, writeFile } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import { checkClip, type Clip, quantise, SPEECH_RATE_HZ } from '../audio/clip.js';
import { readAudio } from '../audio/files.js';
import { isSilent } from '../audio/level.js';
import { resample } from '../audio/resample.js';
import { withDeadline } from '../support/deadline.js';
import { causeOf, InputError, RigError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import { JsonLinesProcess } from '../support/json-lines-process.js';
import { openAiServer } from '../support/openai-client.js';
import { maskSecrets } from '../support/secrets.js';
import { readUserFile } from '../support/user-files.js';
import { DEFAULT_LANGUAGE } from './language.js';
import type { CallerVoice } from './synthesiser.js';

export interface SpeechRequest {
  readonly voice: string;
  readonly speed: number;
  readonly language: string;
  readonly model?: string;
}

/** Gives a clip, or the bytes of an audio file. It is also the default export of a synthesiser's module. */
export type SpeakFunction = (text: string, request: SpeechRequest) => Clip | Uint8Array | Promise<Clip | Uint8Array>;

const TIMEOUT_MS = 120_000;
/** For a scenario that names no voice, and its bystander. */
const OPENAI_VOICES: Record<string, string> = { ljspeech: 'alloy', john: 'onyx' };

interface Source {
  readonly version: string;
  readonly speak: SpeakFunction;
  close?(): Promise<void>;
}

async function viaFile(write: (path: string) => Promise<unknown>): Promise<Clip> {
  const dir = await mkdtemp(join(tmpdir(), 'voicelane-'));
  const path = join(dir, 'speech.wav');
  return write(path)
    .then(() => readAudio(path))
    .finally(() => rm(dir, { recursive: true, force: true }));
}

async function openServer(spec: string, model = 'gpt-4o-mini-tts'): Promise<Source> {
  const server = await openAiServer("The synthesiser's URL", spec, 'VOICELANE_SYNTHESISER_API_KEY', TIMEOUT_MS);
  return {
    version: `openai-compatible ${model.split(/[\\/]/).at(-1)}`,
    async speak(input, { voice, speed, language }) {
      const named = voice === language ? OPENAI_VOICES.ljspeech! : (OPENAI_VOICES[voice] ?? voice);
      const response = await server.client.audio.speech
        .create({ input, model, voice: named, speed, response_format: 'wav' })
        .catch((error: unknown) => Promise.reject(new RigError(`The speech server ${server.describe(error)}`)));
      return new Uint8Array(await response.arrayBuffer());
    },
  };
}

function openCommand(command: string): Source {
  const child = new JsonLinesProcess({ command, label: "The synthesiser's command", timeoutMs: TIMEOUT_MS });
  return {
    version: 'command',
    speak: (text, request) => viaFile((path) => child.request({ text, ...request, path })),
    close: () => child.close(),
  };
}

async function openModule(path: string): Promise<Source> {
  const version = `module sha256:${sha256Hex(readUserFile("the synthesiser's module", path)).slice(0, 16)}`;
  const { default: speak } = (await import(pathToFileURL(resolve(path)).href).catch((error: unknown) => {
    throw new InputError(`The synthesiser ${path} did not load (${maskSecrets(causeOf(error))}).`);
  })) as { default?: SpeakFunction };
  if (typeof speak === 'function') return { version, speak };
  throw new InputError(`The synthesiser ${path} has no default function. Export (text, { voice }) => a clip.`);
}

function openSource(spec: string | SpeakFunction, model?: string): Source | Promise<Source> {
  if (typeof spec === 'function') return { version: 'function', speak: spec };
  if (spec.startsWith('command:')) return openCommand(spec.slice('command:'.length).trim());
  if (/^https?:/i.test(spec)) return openServer(spec, model);
  if (/\.[cm]?[jt]s$/i.test(spec)) return openModule(spec);
  throw new InputError(
    'A synthesiser is an http(s) URL, a .js module, or a command written as "command:python tts.py".',
  );
}

/** Each line is asked for once, so that a call and its twin have the same sound. */
export async function openOwnSynthesiser(spec: string | SpeakFunction, model?: string): Promise<CallerVoice> {
  const source = await openSource(spec, model);
  const spoken = new Map<string, Clip>();
  async function make(text: string, request: SpeechRequest): Promise<Clip> {
    const given = await source.speak(text, request);
    const clip = given instanceof Uint8Array ? await viaFile((path) => writeFile(path, given)) : checkClip(given);
    if (isSilent(clip)) throw new Error('it gave silence');
    return quantise(resample(clip, SPEECH_RATE_HZ));
  }
  return {
    async speak(text, { voice = 'ljspeech', speed = 1, language = DEFAULT_LANGUAGE }) {
      const request = { voice, speed, language, model };
      const key = JSON.stringify([text, request]);
      const fail = (error: unknown): never => {
        throw error instanceof RigError
          ? error
          : new RigError(`The synthesiser failed: ${maskSecrets(causeOf(error))}`);
      };
      if (!spoken.has(key))
        spoken.set(
          key,
          await withDeadline(make(text, request), TIMEOUT_MS, 'The synthesiser gave no answer.').catch(fail),
        );
      return spoken.get(key)!;
    },
    versionOf: () => Promise.resolve(source.version),
    close: async () => source.close?.(),
  };
}
