// A user's module runs on the main thread, and while it loops no listener there hears a signal or a closed pipe.
import { constants } from 'node:os';
import { Worker } from 'node:worker_threads';
import { native } from './native.js';
import { packagePath } from './paths.js';

export const STOP_SIGNALS = ['SIGINT', 'SIGTERM'] as const;

export const exitCodeOf = (signal: NodeJS.Signals): number => 128 + constants.signals[signal];

export interface LoopGuardOptions {
  /** For a worker process, which is also ended if it is stuck when this parent goes. */
  readonly parentPid?: number;
  /** For one that goes on after a signal or without its parent: how long it may be stuck from then on. */
  readonly laterPatienceMs?: number;
}

let thread: Worker | undefined;

/** Starts the thread that ends this process if it is stuck when told to stop. For our own processes, never a host's. */
export function startLoopGuard(options: LoopGuardOptions = {}): void {
  if (!thread) {
    thread = new Worker(packagePath('dist', 'support', 'loop-guard-thread.js'), { execArgv: [], env: {} });
    // The thread loads the addon, and whoever else needs that reports what is wrong with it.
    thread.on('error', () => {});
    thread.on('message', () => thread!.postMessage('answer'));
    thread.unref();
  }
  thread.postMessage(options);
}

/** Guards each stop signal from its first listener on. Without one, the signal itself ends the process. */
export function guardStopSignals(): void {
  process.on('newListener', (event) => {
    const signal = STOP_SIGNALS.find((name) => name === event);
    if (!signal) return;
    try {
      native().noteSignal(constants.signals[signal]);
    } catch {
      // A command that needs no addon works without it.
      return;
    }
    startLoopGuard();
  });
}
