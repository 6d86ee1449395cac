import type { SurvivalStatus } from '../../measure/survival.js';
import { Random } from '../../support/random.js';
import type { Verdict } from '../../records/run.js';
import { Posterior } from './posterior.js';
import type { SearchRecord } from '../../records/margin.js';

export interface Probe {
  /** An index into the run's sources. */
  readonly source: number;
  readonly value: number;
  /** Each probe has its own, so it draws its own noise and has its own trial id. */
  readonly seed: number;
}

/** What a search needs of a trial. */
export interface Finding {
  readonly verdict: Verdict;
  readonly phone_survival: { readonly status: SurvivalStatus; readonly reason: string };
}

export interface SearchSetup {
  readonly search: SearchRecord;
  readonly sources: number;
  readonly seed: number;
  /** A clip has one clean twin, so one failure settles it. A call has a new twin each time. */
  readonly hasOneTwin: boolean;
}

/** The batch does not depend on the machine, or a search would not repeat on another. */
const SMALLEST_BATCH = 4;
const ROUNDS = 16;
const LARGEST_BATCH = 16;
/** A source that has never been tested is dropped after this many trials. */
const MOST_UNTESTED = 3;

const scaled = ({ scale }: SearchRecord, value: number): number => (scale === 'log' ? Math.log(value) : value);

/** From 0 at the easy end to 1 at the hard end. */
export function positionOf(search: SearchRecord, value: number): number {
  const [from, to] = [scaled(search, search.values[0]!), scaled(search, search.values.at(-1)!)];
  return (scaled(search, value) - from) / (to - from);
}

export function valueAt({ values, scale }: SearchRecord, position: number): number {
  const [from, to] = [values[0]!, values.at(-1)!];
  return scale === 'log' ? from * (to / from) ** position : from + (to - from) * position;
}

/** Chooses probes from what the earlier ones found. It touches no audio, so a stored run can be searched again. */
export class Search {
  posterior: Posterior;
  /** The tested trials. */
  readonly outcomes: { value: number; survived: boolean }[] = [];
  /** Why, by source. */
  readonly dropped = new Map<number, string>();
  readonly #tested = new Set<number>();
  readonly #untested = new Map<number, number>();
  readonly #random: Random;
  #waiting: number[] = [];
  #made = 0;

  constructor(readonly setup: SearchSetup) {
    const { search, seed } = setup;
    const positions = search.values.map((value) => positionOf(search, value));
    this.posterior = Posterior.prior(positions, search.rate);
    this.#random = new Random(seed, 'margin');
  }

  /** Empty when the search is over. Record each probe before asking again. */
  nextBatch(): Probe[] {
    const { search, sources, seed } = this.setup;
    const size = Math.min(LARGEST_BATCH, Math.max(SMALLEST_BATCH, Math.floor(search.trials / ROUNDS)));
    const count = Math.min(size, search.trials - this.#made);
    if (count === 0 || this.dropped.size === sources) return [];
    return this.posterior
      .nextLevels(count, this.#random)
      .map((level) => ({ source: this.#nextSource(), value: search.values[level]!, seed: seed + this.#made++ }));
  }

  record({ source, value }: Probe, { verdict, phone_survival: { status, reason } }: Finding): void {
    if (status !== 'untested') {
      const survived = status === 'survives';
      this.posterior = this.posterior.after(this.setup.search.values.indexOf(value), survived);
      this.outcomes.push({ value, survived });
      this.#tested.add(source);
      this.dropped.delete(source);
      return;
    }
    const count = (this.#untested.get(source) ?? 0) + 1;
    this.#untested.set(source, count);
    const isSettled = count >= MOST_UNTESTED || (this.setup.hasOneTwin && verdict !== 'void');
    if (isSettled && !this.#tested.has(source)) this.dropped.set(source, reason);
  }

  /** Each source has one turn in a pass, in an order that is drawn, so that none gets all the hard values. */
  #nextSource(): number {
    const isLeft = (source: number): boolean => !this.dropped.has(source);
    this.#waiting = this.#waiting.filter(isLeft);
    if (this.#waiting.length === 0) this.#waiting = [...Array(this.setup.sources).keys()].filter(isLeft);
    return this.#waiting.splice(this.#random.below(this.#waiting.length), 1)[0]!;
  }
}
