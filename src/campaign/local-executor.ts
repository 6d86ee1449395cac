import { type ChildProcess, fork } from 'node:child_process';
import { unlessAborted } from '../run/abort.js';
import { InputError, RigError } from '../support/errors.js';
import { packagePath } from '../support/paths.js';
import type { Rig } from '../trials/rig.js';
import type { CampaignJob, CampaignPack, Executor, JobResult, JobRunner, JobRunnerOptions } from './jobs.js';
import { openJobRunner } from './runner.js';

export type Order = { pack: CampaignPack; options: JobRunnerOptions } | { job: CampaignJob };
export type Reply =
  | { type: 'notice'; message: string }
  | { type: 'trial'; result: JobResult }
  | { type: 'done' }
  | { type: 'error'; message: string; isInput: boolean };

const EXIT_WAIT_MS = 5000;

/**
 * A runner in a process of its own, which has its own threads for recognition too. It writes nothing to the run
 * folder, and ends when the rig closes or this process ends, however that comes.
 */
async function openProcessRunner(pack: CampaignPack, rig: Rig, agent: JobRunnerOptions['agent']): Promise<JobRunner> {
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
  child.on('message', (reply: Reply) => (reply.type === 'notice' ? rig.progress.notice(reply.message) : hear(reply)));
  let death: Reply | undefined;
  void ended.then((how) => {
    const message = `A worker process ended (${how}). Run the same command to go on, with fewer --workers if memory is short.`;
    hear((death = { type: 'error', message, isInput: false }));
  });
  const ask = (order: Order, onTrial?: (part: JobResult) => void): Promise<void> =>
    unlessAborted(
      new Promise((resolve, reject: (error: Error) => void) => {
        hear = (reply) => {
          try {
            if (reply.type === 'error') throw new (reply.isInput ? InputError : RigError)(reply.message);
            if (reply.type === 'trial') onTrial?.(reply.result);
            if (reply.type === 'done') resolve();
          } catch (error) {
            reject(error as Error);
          }
        };
        if (death) hear(death);
        else child.send(order, () => {});
      }),
      rig.signal,
    );
  rig.own('A worker process', async () => {
    if (child.connected) child.disconnect();
    const timer = setTimeout(() => child.kill('SIGKILL'), EXIT_WAIT_MS);
    await ended.finally(() => clearTimeout(timer));
  });
  const { recogniser, recogniserModel, detector, modelDir, remote } = rig.options;
  await ask({ pack, options: { agent, recogniser, recogniserModel, detector, modelDir, remote } });
  return { concurrency: 1, run: (job, onTrial) => ask({ job }, onTrial) };
}

/** Runs jobs on this machine: on the rig itself, or in that many other processes. Those need options that are plain data. */
export function localExecutor(processes: number, rig: Rig, agent: JobRunnerOptions['agent']): Executor {
  const open = processes > 1 ? openProcessRunner : openJobRunner;
  let runners: Promise<JobRunner>[] | undefined;
  return {
    async run(pack, jobs, onResult) {
      runners ??= Array.from({ length: processes }, () => open(pack, rig, agent));
      const next = jobs.values();
      const failures: unknown[] = [];
      const noting = (work: Promise<unknown>): Promise<unknown> => work.catch((error) => failures.push(error));
      const lane = async (runner: JobRunner): Promise<void> => {
        for (const job of next) {
          if (failures.length > 0) return;
          await runner.run(job, onResult);
        }
      };
      const lanes = (runner: JobRunner): Promise<unknown> =>
        Promise.all(Array.from({ length: runner.concurrency }, () => noting(lane(runner))));
      // Every lane ends before a failure is told, so that nothing is written after it.
      await Promise.all(runners.map((opening) => noting(opening.then(lanes))));
      if (failures.length > 0) throw failures[0];
    },
  };
}
