import { randomBytes } from 'node:crypto';
import { statSync } from 'node:fs';
import { Queue } from 'bullmq';
import { withDeadline } from '../../support/deadline.js';
import { unlessAborted } from '../../run/abort.js';
import { causeOf, InputError, RigError, VoicelaneError } from '../../support/errors.js';
import { type Progress, silentProgress } from '../../support/progress.js';
import type { CampaignJob, CampaignPack, Executor, JobResult } from '../jobs.js';
import { Attendance, type Patience } from './attendance.js';
import { CampaignKeys, KEY_PREFIX } from './campaign-keys.js';
import { connect, type Connection } from './connection.js';
import { decodeResult, MB, MOST_PACK_BYTES } from './messages.js';
import { requireSelfContained } from './self-contained.js';

const PATIENCE: Patience = { noticeMs: 10_000, giveUpMs: 600_000 };
const REVIEW_EVERY_MS = 500;
const RESULT_WAIT_MS = 100;
const CLOSE_MS = 5000;
/** Two jobs for each that the workers can run, within these limits. */
const FEWEST_OUTSTANDING = 4;
const MOST_OUTSTANDING = 256;
const JOB_OPTIONS = { attempts: 3, removeOnComplete: true, stackTraceLimit: 0 };

interface Outstanding {
  readonly job: CampaignJob;
  readonly storedTrialIds: Set<string>;
}

export async function openQueueExecutor(
  url: string,
  options: { progress?: Progress; patience?: Partial<Patience>; signal?: AbortSignal } = {},
): Promise<Executor & { close(): Promise<void> }> {
  const { progress = silentProgress } = options;
  return new QueueExecutor(
    await connect(url, progress),
    { ...PATIENCE, ...options.patience },
    progress,
    options.signal,
  );
}

function requireCarriable({ contents, files }: CampaignPack): void {
  const bytes = Object.values(files).reduce((sum, path) => sum + statSync(path).size, JSON.stringify(contents).length);
  if (bytes <= MOST_PACK_BYTES) return;
  throw new InputError(
    `The campaign's files come to ${Math.ceil(bytes / MB)} MB, and a queue carries ${MOST_PACK_BYTES / MB} MB. Split the campaign, or use shards.`,
  );
}

/** Trusts Redis with nothing: a job is outstanding until its trials are stored, and is put back if Redis lacks it. */
class QueueExecutor implements Executor {
  readonly #keys: CampaignKeys;
  readonly #queue: Queue<CampaignJob>;
  readonly #attendance: Attendance;
  /** By ticket. A ticket is new for each run, so a late result of the last run is not taken for this one's. */
  readonly #outstanding = new Map<string, Outstanding>();
  #runs = 0;

  constructor(
    private readonly connection: Connection,
    private readonly patience: Patience,
    progress: Progress,
    private readonly signal?: AbortSignal,
  ) {
    this.#keys = new CampaignKeys(connection.redis, randomBytes(8).toString('hex'));
    this.#attendance = new Attendance(connection.label, patience, progress);
    this.#queue = new Queue(this.#keys.id, {
      connection: connection.redis,
      prefix: KEY_PREFIX,
      skipMetasUpdate: true,
      skipVersionCheck: true,
    });
    // The connection reports its own outages, and a failed command rejects.
    this.#queue.on('error', () => {});
  }

  async run(pack: CampaignPack, jobs: readonly CampaignJob[], onResult: (result: JobResult) => void): Promise<void> {
    if (jobs.length === 0) return;
    requireCarriable(pack);
    requireSelfContained(pack.contents);
    await this.#ask(CampaignKeys.list(this.connection.redis));
    const run = ++this.#runs;
    let sent = 0;
    let reviewedAt = -Infinity;
    while (sent < jobs.length || this.#outstanding.size > 0) {
      if (performance.now() - reviewedAt > REVIEW_EVERY_MS) {
        await this.#review(pack, onResult);
        reviewedAt = performance.now();
      }
      const window = Math.min(Math.max(2 * this.#attendance.slots, FEWEST_OUTSTANDING), MOST_OUTSTANDING);
      const tickets: string[] = [];
      while (sent < jobs.length && this.#outstanding.size < window) {
        const job = jobs[sent++]!;
        const ticket = `run${run}-${job.id}`;
        this.#outstanding.set(ticket, { job, storedTrialIds: new Set() });
        tickets.push(ticket);
      }
      await this.#send(tickets);
      if (this.#outstanding.size > 0) await this.#takeResult(onResult);
    }
  }

  async close(): Promise<void> {
    const { redis } = this.connection;
    // If Redis is away, the lease runs out instead.
    if (redis.status === 'ready') await withDeadline(this.#keys.close(), CLOSE_MS, '').catch(() => {});
    await this.#queue.close().catch(() => {});
    redis.disconnect();
  }

  async #ask<T>(command: Promise<T>): Promise<T> {
    const { giveUpMs } = this.patience;
    const late = `${this.connection.label} has not answered for ${giveUpMs / 1000} s. Start it, and run this again to go on.`;
    return withDeadline(unlessAborted(command, this.signal), giveUpMs, late).catch((error) => {
      throw error instanceof VoicelaneError ? error : this.connection.explain(error);
    });
  }

  /** BullMQ ignores a ticket that it already holds. */
  async #send(tickets: readonly string[]): Promise<void> {
    const added = tickets.map((jobId) =>
      this.#queue.add('trials', this.#outstanding.get(jobId)!.job, { ...JOB_OPTIONS, jobId }),
    );
    await this.#ask(Promise.all(added));
  }

  async #takeResult(onResult: (result: JobResult) => void): Promise<void> {
    const text = await this.#ask(this.#keys.takeResult(RESULT_WAIT_MS));
    if (text === undefined) return;
    const { ticket, trials, files, allTrialIds } = decodeResult(text);
    const outstanding = this.#outstanding.get(ticket);
    // A job can run twice, when its worker was only slow or Redis went back to an older state.
    if (!outstanding) return;
    const { job, storedTrialIds } = outstanding;
    if (trials.some(({ id }) => !storedTrialIds.has(id))) onResult({ jobId: job.id, trials, files });
    for (const { id } of trials) storedTrialIds.add(id);
    if (allTrialIds?.every((id) => storedTrialIds.has(id))) this.#outstanding.delete(ticket);
  }

  /** Puts back whatever Redis has forgotten. */
  async #review(pack: CampaignPack, onResult: (result: JobResult) => void): Promise<void> {
    await this.#ask(this.#keys.keepOpen(pack));
    this.#attendance.hear(await this.#ask(this.#keys.takeStatuses()));
    const tickets = [...this.#outstanding.keys()];
    const states = await this.#ask(Promise.all(tickets.map((ticket) => this.#queue.getJobState(ticket))));
    // A job leaves the queue after its results are sent, so these must be read before it is thought lost.
    for (let left = await this.#ask(this.#keys.countResults()); left > 0; left--) await this.#takeResult(onResult);
    const inState = (state: string): string[] =>
      tickets.filter((ticket, place) => states[place] === state && this.#outstanding.has(ticket));

    const [failed] = inState('failed');
    if (failed) {
      const reason = causeOf((await this.#ask(this.#queue.getJob(failed)))?.failedReason ?? 'no reason was given');
      throw new RigError(`A trial broke off on the workers again and again: ${reason.replace(/\.?$/, '.')}`);
    }
    await this.#send(inState('unknown'));
  }
}
