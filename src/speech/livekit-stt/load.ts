import { createRequire } from 'node:module';
import { pathToFileURL } from 'node:url';
import { resolve as resolveImport } from 'import-meta-resolve';
import { type Clip, toPcm16 } from '../../audio/clip.js';
import type { ExternalOptions } from '../recogniser.js';
import { defaultStt, isStt, isSttClass, levelsOf, namedStts, type Stt } from './stt.js';

export type SttOptions = Omit<ExternalOptions, 'timeoutMs'>;

export interface LoadedStt {
  readonly stt: Stt;
  /** What the module exports beside it. */
  readonly exports: Readonly<Record<string, unknown>>;
  readonly toFrame: (clip: Clip) => unknown;
}

interface Agents {
  initializeLogger(options: { pretty: boolean; level: string }): void;
}

interface Rtc {
  AudioFrame: new (data: Int16Array, sampleRateHz: number, channels: number, samplesPerChannel: number) => unknown;
}

/** Makes the STT of the module at `url`, with the user's own copies of the framework. */
export async function loadStt(url: string, options: SttOptions): Promise<LoadedStt> {
  const find = (name: string, from: string): string => {
    try {
      return url.endsWith('.cjs') ? pathToFileURL(createRequire(from).resolve(name)).href : resolveImport(name, from);
    } catch {
      throw new Error(`it cannot import ${name}: install that in its project`);
    }
  };
  const agentsUrl = find('@livekit/agents', url);
  // Plugins ask for the logger in their constructors, so before the module is loaded.
  ((await import(agentsUrl)) as Agents).initializeLogger({ pretty: false, level: 'silent' });
  const { AudioFrame } = (await import(find('@livekit/rtc-node', agentsUrl))) as Rtc;
  const exports = (await import(url)) as LoadedStt['exports'];
  return {
    stt: await make(exports, options),
    exports,
    // A fresh array each time, as LiveKit reads a frame from the start of its buffer.
    toFrame: ({ samples, sampleRateHz }) => new AudioFrame(toPcm16(samples), sampleRateHz, 1, samples.length),
  };
}

async function make(exports: LoadedStt['exports'], options: SttOptions): Promise<Stt> {
  const byDefault = defaultStt(exports) ?? levelsOf(exports).find((level) => typeof level === 'function');
  const [source, another] = byDefault ? [byDefault] : namedStts(exports);
  if (another) throw new Error('it exports several STTs: make one of them the default');
  const isReadyMade = isStt(source) || isSttClass(source);
  if (isReadyMade && options.model !== undefined) {
    throw new Error('its STT names its own model: leave the model out, or export createSTT({ language, model })');
  }
  if (isStt(source)) return source;
  if (isSttClass(source)) return new source();
  const made: unknown = typeof source === 'function' && (await (source as (options: SttOptions) => unknown)(options));
  if (!isStt(made)) throw new Error('it gives no STT: export one as its default');
  return made;
}
