import { beforeEach } from 'vitest';

/**
 * The options of a test whose call runs by the wall clock: a busy machine voids its trial, and a real room never gives
 * the same samples twice. No other test is tried again.
 */
export const REAL_TIME = { retry: 2 };

beforeEach(({ task }) => {
  const { retryCount, errors } = task.result;
  if (retryCount > 0) process.stderr.write(`RETRY ${retryCount} of ${task.fullName}: ${errors.at(-1).message}\n`);
});
