import { subscribe } from 'node:diagnostics_channel';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { exitCodeOf, STOP_SIGNALS } from '../support/loop-guard.js';
import { shownPath } from '../report/text.js';
import { finishedTrials, REPORT_FILE, RUN_STARTED, TRACES_FILE } from '../run/layout.js';
import { say } from './terminal.js';

export function exitOnStopSignals(): void {
  for (const signal of STOP_SIGNALS) process.once(signal, () => process.exit(exitCodeOf(signal)));
}

/** Has a signal end the command at once, and says where the finished trials are if it ends with no report. */
export function tellOfUnfinishedRun(): void {
  let dir: string | undefined;
  subscribe(RUN_STARTED, (started) => (dir = started as string));
  exitOnStopSignals();
  process.once('exit', (code) => {
    const wasInterrupted = STOP_SIGNALS.map(exitCodeOf).includes(code);
    if (dir === undefined) return void (wasInterrupted && say('Interrupted before any trial had ended.'));
    if (existsSync(join(dir, REPORT_FILE))) {
      return void (wasInterrupted && say(`Interrupted after the last trial. The run in ${shownPath(dir)} is whole.`));
    }
    const count = finishedTrials(dir);
    const kept = `${count === 1 ? '1 finished trial is' : `${count} finished trials are`} in ${shownPath(join(dir, TRACES_FILE))}`;
    if (count > 0) say(`${wasInterrupted ? 'Interrupted' : 'The run stopped'}, so there is no report. ${kept}.`);
    else if (wasInterrupted) say('Interrupted before any trial had ended.');
  });
}
