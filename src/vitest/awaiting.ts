import type { RunnerTestCase } from 'vitest';
import { InputError } from '../support/errors.js';

const TIMEOUT_ADVICE =
  'Voicelane needs longer: models load, real speech takes seconds, and concurrent tests take turns. Set ' +
  '"test: { testTimeout: 120_000 }" in vitest.config.ts. The first run also downloads models, and may need minutes.';

/** The error of each piece of work that nobody has awaited yet. */
const unawaited = new Set<Error>();

/** For work outside any test, which has only the end of the file to be checked at. */
export function requireAllAwaited(): void {
  const [first] = unawaited;
  unawaited.clear();
  if (first) throw first;
}

/** Adds the fix to vitest's own error, if the test runs out of time. */
export function explainTimeout(test: RunnerTestCase | undefined): void {
  test?.context.onTestFinished(() => {
    for (const error of test.result?.errors ?? []) {
      if (!error.message.includes(' timed out in ') || error.message.includes(TIMEOUT_ADVICE)) continue;
      error.message += `\n${TIMEOUT_ADVICE}`;
    }
  });
}

/** A promise whose work starts when it is awaited. If it never is, the test fails. */
export function mustBeAwaited<T>(name: string, test: RunnerTestCase | undefined, work: () => Promise<T>): Promise<T> {
  const forgotten = new InputError(`${name} was not awaited, so it checked nothing. Put "await" before it.`);
  let started: Promise<T> | undefined;
  let isRunning = false;
  const start = (): Promise<T> => {
    unawaited.delete(forgotten);
    if (!started) isRunning = true;
    return (started ??= work().finally(() => (isRunning = false)));
  };
  unawaited.add(forgotten);
  test?.context.onTestFinished(() => {
    // `expect.soft` starts the work itself. Among concurrent tests, the global `expect` may name the wrong one.
    const wasLeft = unawaited.delete(forgotten) || (isRunning && !test.concurrent);
    if (wasLeft && test.result?.state === 'pass') throw forgotten;
  });
  explainTimeout(test);
  return {
    then: (onDone, onFailed) => start().then(onDone, onFailed),
    catch: (onFailed) => start().catch(onFailed),
    finally: (onEnd) => start().finally(onEnd),
    [Symbol.toStringTag]: 'Promise',
  };
}
