// The far end of a local executor's process.
import { causeOf, InputError } from '../support/errors.js';
import { startLoopGuard } from '../support/loop-guard.js';
import { silentProgress } from '../support/progress.js';
import { Rig } from '../trials/rig.js';
import type { JobRunner } from './jobs.js';
import type { Order, Reply } from './local-executor.js';
import { openJobRunner } from './runner.js';

const CLOSE_WAIT_MS = 2000;

startLoopGuard({ parentPid: Number(process.argv[2]), laterPatienceMs: CLOSE_WAIT_MS });

let rig: Rig | undefined;
let runner: JobRunner;
const reply = (message: Reply): void => void process.send!(message, undefined, undefined, () => {});
const notice = (message: string): void =>
  process.connected ? reply({ type: 'notice', message }) : console.error(message);

async function obey(order: Order): Promise<void> {
  if ('job' in order) return runner.run(order.job, (result) => reply({ type: 'trial', result }));
  rig = new Rig({ ...order.options, progress: { ...silentProgress, notice } });
  runner = await openJobRunner(order.pack, rig, order.options.agent);
}

process.on('message', (order: Order) => {
  obey(order).then(
    () => reply({ type: 'done' }),
    (error) => reply({ type: 'error', message: causeOf(error), isInput: error instanceof InputError }),
  );
});

process.on('disconnect', () => {
  setTimeout(() => process.exit(), CLOSE_WAIT_MS);
  void Promise.allSettled([rig?.close()]).then(() => process.exit());
});
