import { existsSync } from 'node:fs';
import { checkClip } from '../audio/clip.js';
import { causeOf, InputError, RigError } from '../support/errors.js';
import { maskSecrets } from '../support/secrets.js';
import { suggest } from '../support/suggest.js';
import { openCommandRecogniser } from './command-recogniser.js';
import { openHttpRecogniser } from './http-recogniser.js';
import { checkHeard, checkLanguageTag, DEFAULT_LANGUAGE, languageCode } from './language.js';
import { openLocalRecogniser } from './local-recogniser.js';
import { type ModelOptions, userModelDir } from './models/hub.js';
import { MODEL_NAMES, modelNamed } from './models/names.js';
import { PARAKEET_LANGUAGES } from './models/parakeet-gguf.js';
import { weightsAt, weightsNamed } from './models/weights.js';
import { openModuleRecogniser } from './module-recogniser.js';
import { type ExternalOptions, type Recogniser, textOf } from './recogniser.js';

export interface RecogniserOptions extends ModelOptions {
  /** A code such as `de`, or `auto`. The default is `en`. */
  readonly language?: string;
  /** The model that a server, a module or a command is asked for. */
  readonly model?: string;
  /** How long a server, a module or a command may take over one clip. The default is two minutes. */
  readonly timeoutMs?: number;
}

/**
 * Opens `parakeet` (the default), `whisper-tiny`, `-base` or `-small`, a GGUF or ggml file, an OpenAI-compatible URL,
 * a module or `command:...`. Every failure to transcribe is a RigError. Closing the result also closes a recogniser passed in.
 */
export async function openRecogniser(spec?: string | Recogniser, options: RecogniserOptions = {}): Promise<Recogniser> {
  const recogniser = typeof spec === 'object' ? spec : await openSpec(spec?.trim(), options);
  const { name, version, concurrency = 1 } = recogniser;
  if (typeof name !== 'string' || typeof recogniser.transcribe !== 'function') {
    throw new InputError('The recogniser lacks a name or a transcribe function. Give it both.');
  }
  if (!Number.isInteger(concurrency) || concurrency < 1) {
    throw new InputError(`The recogniser's concurrency is ${concurrency}. Give a whole number from 1.`);
  }
  return {
    name,
    version,
    concurrency,
    async transcribe(clip) {
      checkClip(clip);
      try {
        return textOf(await recogniser.transcribe(clip), `The recogniser ${name}`);
      } catch (error) {
        if (error instanceof RigError) throw error;
        throw new RigError(`The recogniser ${name} failed: ${maskSecrets(causeOf(error))}`, { cause: error });
      }
    },
    close: () => recogniser.close?.(),
  };
}

async function openSpec(spec: string | undefined, options: RecogniserOptions): Promise<Recogniser> {
  const { language = DEFAULT_LANGUAGE, model, timeoutMs = 120_000 } = options;
  const external = (): ExternalOptions => ({ language: checkLanguageTag(language), model, timeoutMs });
  if (spec?.startsWith('command:')) return openCommandRecogniser(spec.slice('command:'.length).trim(), external());
  if (spec && /^https?:\/\//i.test(spec)) return openHttpRecogniser(spec, external());
  if (spec && /\.[cm]?[jt]s$/i.test(spec)) return openModuleRecogniser(spec, external());

  if (model !== undefined) {
    throw new InputError(
      'A model is named only for a URL, a module or a command. Choose a local one by the recogniser.',
    );
  }
  const name = spec === undefined ? undefined : modelNamed(spec);
  if (name || spec === undefined) {
    const code = languageCode(language);
    // Before the download, and not after it.
    if (!name?.startsWith('whisper') && !userModelDir(options)) checkHeard(code, PARAKEET_LANGUAGES, 'parakeet');
    return openLocalRecogniser(() => weightsNamed(name, options), code);
  }
  if (/\.(py|sh|rb)$/.test(spec)) {
    throw new InputError('The recogniser looks like a program. Name it as a command: "command:python my_asr.py".');
  }
  if (existsSync(spec) || /\.(bin|ggml|gguf)$/i.test(spec)) {
    return openLocalRecogniser(() => weightsAt(spec, options), languageCode(language));
  }

  const others = 'A .gguf or ggml file, a .js module, an http(s) URL and command:... also work.';
  // Only the first word: a command or a URL that lacks its prefix may hold a key.
  throw new InputError(`Unknown recogniser "${spec.split(/[\s?]/)[0]}". ${suggest(spec, MODEL_NAMES)} ${others}`);
}
