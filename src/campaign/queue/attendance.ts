import { RigError } from '../../support/errors.js';
import type { Progress } from '../../support/progress.js';
import type { WorkerStatus } from './messages.js';

export interface Patience {
  /** How long a campaign goes without a worker before it says so. */
  readonly noticeMs: number;
  /** How long it goes without a worker, or without Redis, before it stops. */
  readonly giveUpMs: number;
}

const REFUSAL_CHARACTERS = 400;

/** Which workers a campaign has heard from lately. */
export class Attendance {
  readonly #workers = new Map<string, { slots: number; heardAt: number }>();
  readonly #refusals = new Set<string>();
  #attendedAt = performance.now();
  #hasWarned = false;

  constructor(
    private readonly label: string,
    private readonly patience: Patience,
    private readonly progress: Progress,
  ) {}

  /** How many jobs the workers can have at once. */
  get slots(): number {
    return [...this.#workers.values()].reduce((sum, { slots }) => sum + slots, 0);
  }

  hear(statuses: readonly [string, WorkerStatus][]): void {
    const now = performance.now();
    for (const [id, { slots, refusal }] of statuses) {
      if (refusal === undefined) {
        this.#workers.set(id, { slots, heardAt: now });
        this.#attendedAt = now;
        this.#hasWarned = false;
      } else if (!this.#refusals.has(refusal)) {
        this.#refusals.add(refusal);
        this.progress.notice(`A worker refused the campaign: ${refusal.slice(0, REFUSAL_CHARACTERS)}`);
      }
    }
    const { noticeMs, giveUpMs } = this.patience;
    for (const [id, { heardAt }] of this.#workers) if (now - heardAt > noticeMs) this.#workers.delete(id);

    const alone = (ms: number): string =>
      `No worker has taken the campaign from ${this.label} for ${ms / 1000} s. Start "voicelane worker" on that queue`;
    if (now - this.#attendedAt > giveUpMs) throw new RigError(`${alone(giveUpMs)}, and run this again to go on.`);
    if (now - this.#attendedAt > noticeMs && !this.#hasWarned) {
      this.#hasWarned = true;
      this.progress.notice(`${alone(noticeMs)}.`);
    }
  }
}
