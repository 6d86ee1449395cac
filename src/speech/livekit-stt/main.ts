// The process that holds a user's STT. Its arguments are the module's URL and the options as JSON.
import { AsyncLocalStorage } from 'node:async_hooks';
import type { Clip } from '../../audio/clip.js';
import { causeOf } from '../../support/errors.js';
import { piecesFor } from '../uploads.js';
import { type LoadedStt, loadStt, type SttOptions } from './load.js';
import { StreamedClip } from './streamed-clip.js';

export interface ToStt {
  readonly id: number;
  readonly clip: Clip;
}

/** The reply with the id 0 says that the STT is ready, and what it is. */
export interface FromStt {
  readonly id: number;
  readonly error?: string;
  readonly text?: unknown;
  readonly about?: { name?: string; version?: string; model?: string; concurrency?: number };
}

const streaming = new Set<StreamedClip>();
/** Tells whose stream an event of the shared STT comes from. */
const current = new AsyncLocalStorage<StreamedClip>();
const send = (reply: FromStt): unknown => process.connected && process.send!(reply);

async function hear(loaded: LoadedStt, clip: Clip): Promise<unknown> {
  const { stt, toFrame } = loaded;
  if (stt.capabilities.streaming) {
    const streamed = new StreamedClip(loaded);
    streaming.add(streamed);
    return current.run(streamed, () => streamed.hear(clip)).finally(() => streaming.delete(streamed));
  }
  const texts: string[] = [];
  for (const piece of piecesFor(stt.model ?? '', clip)) {
    texts.push((await stt.recognize(toFrame(piece))).alternatives?.[0]?.text.trim() ?? '');
  }
  return texts.filter(Boolean).join(' ');
}

function serve(loaded: LoadedStt): void {
  const { stt, exports } = loaded;
  stt.on('metrics_collected', () => current.getStore()?.noteUsage());
  stt.on('error', ({ error }) => {
    const own = current.getStore();
    for (const streamed of own && streaming.has(own) ? [own] : streaming) streamed.fail(error);
  });
  // Plugins leave promises behind when a stream closes, and a worker lives through those too.
  process.on('unhandledRejection', (error) => current.getStore()?.fail(error));
  process.on('message', ({ id, clip }: ToStt) => {
    hear(loaded, clip).then(
      (text) => send({ id, text }),
      (error) => send({ id, error: causeOf(error) }),
    );
  });
  process.once('SIGTERM', () => void Promise.allSettled([stt.close?.()]).then(() => process.exit()));

  const { name = stt.label, version, concurrency } = exports as NonNullable<FromStt['about']>;
  send({ id: 0, about: { name, version, concurrency, model: stt.model } });
}

// One line, as the parent quotes the last.
process.on('uncaughtException', (error) => process.stderr.write(`${causeOf(error)}\n`, () => process.exit(1)));
process.on('disconnect', () => process.exit());
loadStt(process.argv[2]!, JSON.parse(process.argv[3]!) as SttOptions)
  .then(serve)
  .catch((error) => send({ id: 0, error: causeOf(error) }));
