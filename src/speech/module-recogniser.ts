import { resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { Clip } from '../audio/clip.js';
import { causeOf, errorCode, InputError, RigError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import { maskSecrets } from '../support/secrets.js';
import { readUserFile } from '../support/user-files.js';
import { openSttRecogniser } from './livekit-stt/stt-recogniser.js';
import { defaultStt, isStt, levelsOf, namedStts } from './livekit-stt/stt.js';
import { type ExternalOptions, type Recogniser, textOf } from './recogniser.js';

const LABEL = "The recogniser's module";

interface Exported extends Partial<Omit<Recogniser, 'transcribe'>> {
  transcribe?(clip: Clip, options: Omit<ExternalOptions, 'timeoutMs'>): unknown;
}

/**
 * A module that gives a LiveKit Agents STT, or whose default export is a function, or which exports `transcribe` by
 * name or on its default export.
 */
export async function openModuleRecogniser(path: string, options: ExternalOptions): Promise<Recogniser> {
  const { timeoutMs, ...passedOn } = options;
  const sourceVersion = `sha256:${sha256Hex(readUserFile("the recogniser's module", path)).slice(0, 16)}`;
  const openStt = (): Promise<Recogniser> => openSttRecogniser(path, sourceVersion, options);
  let exports: Record<string, unknown>;
  try {
    exports = (await import(pathToFileURL(resolve(path)).href)) as Record<string, unknown>;
  } catch (error) {
    if (wantsLiveKit(error)) return openStt();
    const isUnknownKind = errorCode(error) === 'ERR_UNKNOWN_FILE_EXTENSION';
    const fix = isUnknownKind ? 'TypeScript needs Node 22.18, or compiling.' : 'Run it with node to see where.';
    throw new InputError(`${LABEL} ${path} did not load (${maskSecrets(causeOf(error))}). ${fix}`);
  }

  const levels = levelsOf(exports) as (Exported | undefined)[];
  const plainFunction = levels.find((level) => typeof level === 'function') as Exported['transcribe'];
  const source: Exported = levels.find((level) => typeof level?.transcribe === 'function') ?? exports;
  const transcribe = source.transcribe?.bind(source) ?? plainFunction;
  const stts = [defaultStt(exports), ...(transcribe ? [] : namedStts(exports))].filter(Boolean);
  if (stts.length > 0) {
    await discard(...stts);
    return openStt();
  }
  if (!transcribe) {
    throw new InputError(
      `${LABEL} ${path} has nothing to call. Export a function (clip) => text, or a LiveKit STT, as its default.`,
    );
  }

  async function call(clip: Clip): Promise<unknown> {
    let timer: NodeJS.Timeout | undefined;
    const tooLate = new Promise((_, reject) => {
      const message = `${LABEL} gave no answer in ${timeoutMs / 1000} s. Check that its promise settles.`;
      timer = setTimeout(() => reject(new RigError(message)), timeoutMs);
    });
    try {
      // A copy, as the clip is also hashed and kept as evidence.
      return await Promise.race([transcribe!({ ...clip, samples: clip.samples.slice() }, passedOn), tooLate]);
    } finally {
      clearTimeout(timer);
    }
  }

  // Only its first answer tells a function that makes an STT from one that hears.
  let made: Promise<Recogniser> | undefined;
  return {
    name: source.name ?? 'module',
    version: source.version ?? sourceVersion,
    concurrency: source.concurrency,
    async transcribe(clip) {
      if (!made) {
        try {
          const answer = await call(clip);
          if (!isStt(answer)) return textOf(answer, LABEL);
          await discard(answer);
        } catch (error) {
          if (!wantsLiveKit(error)) throw error;
        }
      }
      return (await (made ??= openStt())).transcribe(clip);
    },
    async close() {
      await (await made?.catch(() => undefined))?.close?.();
      return source.close?.();
    },
  };
}

/** Most plugins cannot be made until the framework's logger is set up, which is done in the STT's own process. */
function wantsLiveKit(error: unknown): boolean {
  return causeOf(error).includes('initializeLogger');
}

/** Closes the copies that were made here, as the one that hears is in that process. */
async function discard(...values: unknown[]): Promise<void> {
  await Promise.allSettled([...new Set(values)].filter(isStt).map(async (stt) => stt.close?.()));
}
