// The far end of `startLoopGuard`. After a signal, or the parent's death, it asks the main thread for an answer.
import { setTimeout as sleep } from 'node:timers/promises';
import { parentPort } from 'node:worker_threads';
import { exitCodeOf, type LoopGuardOptions } from './loop-guard.js';
import { native } from './native.js';

const POLL_MS = 100;
const PATIENCE_MS = 1500;
const CLEAN_UP_MS = 1500;

const addon = native();
const options: { -readonly [Name in keyof LoopGuardOptions]: LoopGuardOptions[Name] } = {};
let answers = 0;
parentPort!.on('message', (message: 'answer' | LoopGuardOptions) =>
  message === 'answer' ? answers++ : Object.assign(options, message),
);

/** An inspector can run code in the middle of a loop, though not in a blocked system call. */
async function runExitListeners(code: number): Promise<void> {
  const session = new (await import('node:inspector/promises')).Session();
  session.connectToMainThread();
  await session.post('Runtime.evaluate', { expression: `process.emit('exit', ${code})` });
}

let exitCode: number | undefined;
/** The question that is open. Polls are counted, and not time, so that a process that was suspended is not ended. */
let asked: { answers: number; pollsLeft: number } | undefined;

function ask(patienceMs: number): void {
  if (!asked) parentPort!.postMessage('question');
  asked = { answers, pollsLeft: Math.min(asked?.pollsLeft ?? Infinity, patienceMs / POLL_MS) };
}

while (!asked || asked.pollsLeft-- > 0) {
  await sleep(POLL_MS);
  if (asked && answers > asked.answers) asked = undefined;
  const signal = addon.takeSignal();
  const isOrphaned = options.parentPid !== undefined && process.ppid !== options.parentPid;
  if (isOrphaned) options.parentPid = undefined;
  if (signal !== 0 || isOrphaned) {
    exitCode = signal === 0 ? (exitCode ?? exitCodeOf('SIGHUP')) : 128 + signal;
    ask(PATIENCE_MS);
  } else if (exitCode !== undefined && options.laterPatienceMs !== undefined) ask(options.laterPatienceMs);
}
await Promise.race([runExitListeners(exitCode!).catch(() => {}), sleep(CLEAN_UP_MS)]);
addon.exitNow(exitCode!);
