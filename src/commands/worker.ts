import type { JobRunnerOptions } from '../campaign/jobs.js';
import { abortable } from '../run/abort.js';
import { InputError } from '../support/errors.js';
import { silentProgress } from '../support/progress.js';

const DEFAULT_STALL_SECONDS = 30;
const MOST_STALL_SECONDS = 3600;

/** The agent, the recogniser and the detector are for campaigns whose own are not bundled. */
export interface WorkerOptions extends JobRunnerOptions {
  /** `redis://[user:password@]host[:port][/db]`, or `rediss://`. The default is `VOICELANE_QUEUE_URL`. */
  queue?: string;
  /** How long this worker may be silent before its trials go to another. The default is 30. */
  stallSeconds?: number;
  /** Stops it, also once it has started, and leaves the trials in hand to another worker. */
  signal?: AbortSignal;
}

export interface RunningWorker {
  /** Finishes the trials in hand, and lets go of Redis. */
  stop(): Promise<void>;
}

/** Takes the trials of one campaign after another from a queue. Resolves once Redis has answered. */
export async function worker(options: WorkerOptions = {}): Promise<RunningWorker> {
  const { queue = process.env.VOICELANE_QUEUE_URL, stallSeconds = DEFAULT_STALL_SECONDS } = options;
  const { progress = silentProgress, signal } = options;
  if (!queue) throw new InputError('A worker needs a queue. Give --queue redis://host, or set VOICELANE_QUEUE_URL.');
  if (!(stallSeconds >= 1 && stallSeconds <= MOST_STALL_SECONDS)) {
    throw new InputError(`The stall time must be from 1 to ${MOST_STALL_SECONDS} seconds, not ${stallSeconds}.`);
  }
  const [{ connect }, { serve }] = await Promise.all([
    import('../campaign/queue/connection.js'),
    import('../campaign/queue/serve.js'),
  ]);
  const connection = await abortable(signal, async () => {
    const made = await connect(queue, progress);
    if (signal?.aborted) made.redis.disconnect();
    signal?.throwIfAborted();
    return made;
  });
  progress.notice(`Waiting for campaigns on ${connection.label}.`);
  const stopping = new AbortController();
  const stallMs = Math.round(stallSeconds * 1000);
  const ending = AbortSignal.any([stopping.signal, ...(signal ? [signal] : [])]);
  const ended = serve(connection, { ...options, progress, stallMs }, ending).finally(() =>
    connection.redis.disconnect(),
  );
  return {
    stop() {
      stopping.abort();
      return ended;
    },
  };
}
