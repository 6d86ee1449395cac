import { randomUUID } from 'node:crypto';
import { rmSync } from 'node:fs';
import { mkdtemp } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { type Job, Worker } from 'bullmq';
import { causeOf, RigError, VoicelaneError } from '../../support/errors.js';
import type { Progress } from '../../support/progress.js';
import { withRig } from '../../trials/rig.js';
import type { CampaignJob, JobResult, JobRunner, JobRunnerOptions } from '../jobs.js';
import { openJobRunner, rigOptionsFor } from '../runner.js';
import { type CampaignKeys, KEY_PREFIX } from './campaign-keys.js';
import type { Connection } from './connection.js';
import { fetchPack } from './fetch-pack.js';
import { encodeResult, type WorkerStatus } from './messages.js';

export interface ShiftOptions extends JobRunnerOptions {
  readonly progress: Progress;
  /** How long a job's lock outlives its worker. */
  readonly stallMs: number;
}

/** A job that ends this many workers is taken to be the cause. */
const MOST_STALLS = 5;
const RETRY_MS = 500;
const IDLE_MS = 50;

/** One worker's time on one campaign. */
export class Shift {
  status: WorkerStatus = { slots: 0 };
  trialsSent = 0;
  readonly #ending = new AbortController();
  readonly #running = new Set<Promise<unknown>>();
  readonly #ended: Promise<void>;
  #isAbandoned = false;

  constructor(
    private readonly connection: Connection,
    readonly keys: CampaignKeys,
    private readonly options: ShiftOptions,
  ) {
    this.#ended = this.#work().catch((error) => {
      if (this.#ending.signal.aborted) return;
      const refusal = error instanceof VoicelaneError ? error.message : `It could not be opened (${causeOf(error)}).`;
      this.status = { slots: 0, refusal };
      options.progress.notice(`Refused campaign ${keys.id}: ${refusal}`);
    });
  }

  /** Takes no more jobs, and finishes those in hand. If `abandons`, each stops after its present trial. */
  end({ abandons }: { abandons: boolean }): Promise<void> {
    this.#isAbandoned ||= abandons;
    this.#ending.abort();
    return this.#ended;
  }

  async #work(): Promise<void> {
    const dir = await mkdtemp(join(tmpdir(), 'voicelane-worker-'));
    // The folder holds people's speech, so it goes even if the process exits early.
    const remove = (): void => rmSync(dir, { recursive: true, force: true });
    process.once('exit', remove);
    try {
      let pack;
      while (!(pack = await this.#unlessCutOff(fetchPack(this.keys, dir)))) {
        await sleep(RETRY_MS, undefined, { signal: this.#ending.signal });
      }
      const fetched = pack;
      await withRig(rigOptionsFor(fetched, this.options), async (rig) => {
        const runner = await openJobRunner(fetched, rig, this.options.agent);
        if (!this.#ending.signal.aborted) await this.#serve(runner);
      });
    } finally {
      process.off('exit', remove);
      remove();
    }
  }

  /** Waits for Redis, but not for one that is away when the shift is to end. */
  async #unlessCutOff<T>(work: Promise<T>): Promise<T | undefined> {
    let timer: NodeJS.Timeout | undefined;
    const cutOff = new Promise<undefined>((resolve) => {
      timer = setInterval(() => {
        if (this.#ending.signal.aborted && this.connection.redis.status !== 'ready') resolve(undefined);
      }, 100);
    });
    return Promise.race([work, cutOff]).finally(() => clearInterval(timer));
  }

  async #serve(runner: JobRunner): Promise<void> {
    const { stallMs, progress } = this.options;
    const worker = new Worker<CampaignJob>(this.keys.id, (job) => this.#run(runner, job), {
      connection: this.connection.redis,
      prefix: KEY_PREFIX,
      concurrency: runner.concurrency,
      lockDuration: stallMs,
      stalledInterval: Math.ceil(stallMs / 2),
      maxStalledCount: MOST_STALLS,
      runRetryDelay: RETRY_MS,
      autorun: false,
      skipVersionCheck: true,
    });
    // These are lost locks and lost connections. The campaign puts back any job that they cost.
    worker.on('error', () => {});
    this.status = { slots: runner.concurrency };
    progress.notice(`Serving campaign ${this.keys.id}.`);

    try {
      await this.#unlessCutOff(this.#takeJobs(worker, runner.concurrency));
    } finally {
      this.#isAbandoned = true;
      await worker.close(true);
      await Promise.allSettled(this.#running);
    }
  }

  /** In place of BullMQ's own loop, which cannot be stopped while Redis is away: it reconnects after it is closed. */
  async #takeJobs(worker: Worker<CampaignJob>, concurrency: number): Promise<void> {
    const { stallMs } = this.options;
    const inHand = new Set<Promise<unknown>>();
    await worker.startStalledCheckTimer();
    while (!this.#ending.signal.aborted) {
      const token = randomUUID();
      const job = await worker.getNextJob(token, { block: false }).catch(() => undefined);
      if (!job) {
        await sleep(IDLE_MS);
        continue;
      }
      const renewal = setInterval(() => void job.extendLock(token, stallMs).catch(() => {}), stallMs / 4).unref();
      const done: Promise<unknown> = worker
        .processJob(job, token, () => false)
        .catch(() => {})
        .finally(() => {
          clearInterval(renewal);
          inHand.delete(done);
        });
      inHand.add(done);
      if (inHand.size >= concurrency) await Promise.race(inHand);
    }
    await Promise.all(inHand);
  }

  async #run(runner: JobRunner, job: Job<CampaignJob>): Promise<void> {
    const trialIds: string[] = [];
    const sending: Promise<void>[] = [];
    const send = ({ trials, files }: Omit<JobResult, 'jobId'>, isLast = false): void => {
      if (this.#isAbandoned) throw new RigError('The campaign has left the queue.');
      trialIds.push(...trials.map(({ id }) => id));
      const text = encodeResult({ ticket: job.id!, trials, files, allTrialIds: isLast ? trialIds : undefined });
      const sent = this.keys.sendResult(text).then(
        () => void (this.trialsSent += trials.length),
        (error) => Promise.reject(this.connection.explain(error)),
      );
      // It is awaited only when the job ends.
      sent.catch(() => {});
      sending.push(sent);
    };
    const running = runner.run(job.data, (part) => send(part));
    this.#running.add(running);
    try {
      await running;
      send({ trials: [], files: {} }, true);
      await Promise.all(sending);
    } catch (error) {
      // A campaign that was only away sends the job again, as it has no result.
      if (this.#isAbandoned || this.options.signal?.aborted) return;
      this.options.progress.notice(`A trial broke off: ${causeOf(error)}`);
      throw error;
    } finally {
      this.#running.delete(running);
    }
  }
}
