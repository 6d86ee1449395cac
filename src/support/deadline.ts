import { RigError } from './errors.js';

/** Rejects with a RigError of `message` if `work` takes longer than `limitMs`. Most of LiveKit's calls have no limit. */
export async function withDeadline<T>(work: Promise<T>, limitMs: number, message: string): Promise<T> {
  let timer: NodeJS.Timeout | undefined;
  const late = new Promise<never>((_, reject) => {
    // A blocked event loop runs timers before it reads the answer that is already waiting.
    timer = setTimeout(() => setImmediate(reject, new RigError(message)), limitMs);
  });
  try {
    return await Promise.race([work, late]);
  } finally {
    clearTimeout(timer);
  }
}
