import { RigError } from '../support/errors.js';
import { type Progress, silentProgress } from '../support/progress.js';

export interface Abortable {
  /** Stops the work. The promise then rejects with an `AbortError`, once nothing is left running. */
  signal?: AbortSignal;
}

/** As Node's own, which it does not export. */
class AbortError extends Error {
  override readonly name = 'AbortError';
  readonly code = 'ABORT_ERR';

  constructor({ reason }: AbortSignal) {
    super('The operation was aborted', { cause: reason });
  }
}

/** Goes round an exported function. Whatever breaks once the signal has aborted is told as the abort. */
export async function abortable<T>(signal: AbortSignal | undefined, work: () => Promise<T>): Promise<T> {
  try {
    signal?.throwIfAborted();
    return await work();
  } catch (error) {
    throw signal?.aborted ? new AbortError(signal) : error;
  }
}

/** Stops waiting for work that takes no signal. Closing whatever does the work is left to its owner. */
export function unlessAborted<T>(work: Promise<T>, signal: AbortSignal | undefined): Promise<T> {
  if (!signal) return work;
  return new Promise((resolve, reject) => {
    const abort = (): void => reject(new AbortError(signal));
    if (signal.aborted) abort();
    signal.addEventListener('abort', abort);
    void work.then(resolve, reject).finally(() => signal.removeEventListener('abort', abort));
  });
}

/** A download tells its progress of every chunk, so that is where it is stopped. After a RigError it keeps what arrived. */
export function stoppingDownloads({
  progress = silentProgress,
  signal,
}: Abortable & { progress?: Progress }): Progress {
  return {
    notice: (message) => progress.notice(message),
    begin(...asked) {
      const task = progress.begin(...asked);
      return {
        advance(amount) {
          if (asked[2] === 'bytes' && signal?.aborted) throw new RigError('The download was stopped.');
          task.advance(amount);
        },
        end: () => task.end(),
      };
    },
  };
}
