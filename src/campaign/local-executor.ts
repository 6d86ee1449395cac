import { type ChildProcess, fork } from 'node:child_process';
import { InputError, RigError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import {
  type CampaignJob,
  type CampaignPack,
  type Executor,
  type JobResult,
  type JobRunner,
  type JobRunnerOptions,
  openJobRunner,
} from './jobs.js';

export type Order = { pack: CampaignPack; options: JobRunnerOptions } | { job: CampaignJob };
export type Reply =
  | { type: 'notice'; message: string }
  | { type: 'trial'; result: JobResult }
  | { type: 'done'; result?: JobResult }
  | { type: 'error'; message: string; isInput: boolean };

const EXIT_WAIT_MS = 5000;

/**
 * A runner in a process of its own, which has its own threads for recognition too. It writes nothing to the run
 * folder, and ends when this process does, however that comes.
 */
async function openProcessRunner(pack: CampaignPack, { progress, ...options }: JobRunnerOptions): Promise<JobRunner> {
  const child: ChildProcess = fork(packagePath('dist', 'campaign', 'job-process.js'), [String(process.pid)], {
    execArgv: [],
    serialization: 'advanced',
    stdio: ['ignore', 2, 2, 'ipc'],
  });
  const ended = new Promise<string>((resolve) => {
    child.once('exit', (code, signal) => resolve(signal ?? `exit code ${code}`));
    child.once('error', ({ message }) => resolve(message));
  });
  let hear: (reply: Reply) => void = () => {};
  child.on('message', (reply: Reply) => (reply.type === 'notice' ? progress?.notice(reply.message) : hear(reply)));
  let death: Reply | undefined;
  void ended.then((how) => {
    const message = `A worker process ended (${how}). Run the same command to go on, with fewer --workers if memory is short.`;
    hear((death = { type: 'error', message, isInput: false }));
  });
  const ask = (order: Order, onTrial?: (part: JobResult) => void): Promise<JobResult | undefined> =>
    new Promise((resolve, reject: (error: Error) => void) => {
      hear = (reply) => {
        try {
          if (reply.type === 'error') throw new (reply.isInput ? InputError : RigError)(reply.message);
          if (reply.type === 'trial') onTrial?.(reply.result);
          if (reply.type === 'done') resolve(reply.result);
        } catch (error) {
          reject(error as Error);
        }
      };
      if (death) hear(death);
      else child.send(order, () => {});
    });
  const close = async (): Promise<void> => {
    if (child.connected) child.disconnect();
    const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_WAIT_MS);
    await ended.finally(() => clearTimeout(timer));
  };
  await ask({ pack, options }).catch(async (error) => {
    await close();
    throw error;
  });
  return { concurrency: 1, run: async (job, onTrial) => (await ask({ job }, onTrial))!, close };
}

/** Runs jobs on this machine: in this process, or in that many others. Those need options that are plain data. */
export function localExecutor(processes: number, options: JobRunnerOptions): Executor {
  let runners: Promise<JobRunner>[] | undefined;
  return {
    async run(pack, jobs, onResult) {
      runners ??=
        processes > 1
          ? Array.from({ length: processes }, () => openProcessRunner(pack, options))
          : [openJobRunner(pack, options)];
      const next = jobs.values();
      const failures: unknown[] = [];
      const noting = (work: Promise<unknown>): Promise<unknown> => work.catch((error) => failures.push(error));
      const lane = async (runner: JobRunner): Promise<void> => {
        for (const job of next) {
          if (failures.length > 0) return;
          onResult(await runner.run(job, onResult));
        }
      };
      const lanes = (runner: JobRunner): Promise<unknown> =>
        Promise.all(Array.from({ length: runner.concurrency }, () => noting(lane(runner))));
      // Every lane ends before a failure is told, so that nothing is written after it.
      await Promise.all(runners.map((opening) => noting(opening.then(lanes))));
      if (failures.length > 0) throw failures[0];
    },
    async close() {
      await Promise.allSettled((runners ?? []).map(async (runner) => (await runner).close()));
    },
  };
}
