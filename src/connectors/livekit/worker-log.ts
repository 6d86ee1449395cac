import { machineMs } from '../../livekit/timeline.js';

const KEPT_LINES = 8000;
const LOGGED_JOB = /"job_?id": ?"(AJ_\w+)"/i;

interface Entry {
  readonly atMs: number;
  readonly text: string;
  readonly job?: string;
}

/** One call's share of a worker's log. */
export class CallLines {
  readonly #beganAtMs = machineMs();
  /** Set once it is known. */
  job?: string;
  /** Whether the worker had another call at any time during this one. */
  hadCompany = false;

  constructor(readonly log: WorkerLog) {}

  /** Alone, a call owns all that is logged. In company, only what names its job. */
  get own(): string[] {
    if (!this.hadCompany) return this.log.linesSince(this.#beganAtMs);
    return this.log.linesSince(this.#beganAtMs, ({ job }) => job !== undefined && job === this.job);
  }

  /** What may be this call's, or another's. */
  get doubtful(): string[] {
    return this.hadCompany ? this.log.linesSince(this.#beganAtMs, ({ job }) => !job || !this.job) : [];
  }
}

/** What a worker printed, masked. */
export class WorkerLog {
  readonly #entries: Entry[] = [];
  /** When each job first showed. */
  readonly #jobs = new Map<string | undefined, number>();
  readonly #calls = new Set<CallLines>();

  add(text: string): void {
    const [atMs, job] = [machineMs(), LOGGED_JOB.exec(text)?.[1]];
    if (job && !this.#jobs.has(job)) this.#jobs.set(job, atMs);
    this.#entries.push({ atMs, text, job });
    if (this.#entries.length > KEPT_LINES) this.#entries.shift();
  }

  /** Without the lines of an earlier job, which may still be ending. */
  linesSince(atMs: number, isWanted: (entry: Entry) => boolean = () => true): string[] {
    return this.#entries
      .filter((entry) => (this.#jobs.get(entry.job) ?? entry.atMs) >= atMs && isWanted(entry))
      .map(({ text }) => text);
  }

  beginCall(): CallLines {
    const lines = new CallLines(this);
    this.#calls.add(lines);
    if (this.#calls.size > 1) for (const each of this.#calls) each.hadCompany = true;
    return lines;
  }

  endCall(lines: CallLines): void {
    this.#calls.delete(lines);
  }
}
