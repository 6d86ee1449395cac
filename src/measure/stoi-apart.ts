import { once } from 'node:events';
import { isMainThread, parentPort, Worker, workerData } from 'node:worker_threads';
import type { Clip } from '../audio/clip.js';
import { packagePath } from '../support/paths.js';
import { stoi } from './stoi.js';

/** `stoi` on a thread of its own, so that the event loop goes on. */
export async function stoiApart(clean: Clip, degraded: Clip): Promise<number | null> {
  const thread = new Worker(packagePath('dist', 'measure', 'stoi-apart.js'), {
    execArgv: [],
    workerData: { stoiOf: [clean, degraded] },
  });
  const [score] = (await once(thread, 'message')) as [number | null];
  return score;
}

const { stoiOf } = (isMainThread ? {} : Object(workerData)) as { stoiOf?: [Clip, Clip] };
if (stoiOf) parentPort!.postMessage(stoi(...stoiOf));
