// The far end of a local executor's process.
import { causeOf, InputError } from '../support/errors.js';
import { startLoopGuard } from '../support/loop-guard.js';
import { silentProgress } from '../support/progress.js';
import { type JobResult, type JobRunner, openJobRunner } from './jobs.js';
import type { Order, Reply } from './local-executor.js';

const CLOSE_WAIT_MS = 2000;

startLoopGuard({ parentPid: Number(process.argv[2]), laterPatienceMs: CLOSE_WAIT_MS });

let runner: JobRunner | undefined;
const reply = (message: Reply): void => void process.send!(message, undefined, undefined, () => {});

async function obey(order: Order): Promise<JobResult | undefined> {
  if ('job' in order) return runner!.run(order.job, (result) => reply({ type: 'trial', result }));
  const progress = { ...silentProgress, notice: (message: string) => reply({ type: 'notice', message }) };
  runner = await openJobRunner(order.pack, { ...order.options, progress });
  return undefined;
}

process.on('message', (order: Order) => {
  obey(order).then(
    (result) => reply({ type: 'done', result }),
    (error) => reply({ type: 'error', message: causeOf(error), isInput: error instanceof InputError }),
  );
});

process.on('disconnect', () => {
  setTimeout(() => process.exit(), CLOSE_WAIT_MS);
  void Promise.allSettled([runner?.close()]).then(() => process.exit());
});
