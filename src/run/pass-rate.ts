// A limit on how often each scenario passes, and how many repeats it takes to know.
import type { Gate, TrialRecord, Verdict } from '../records/run.js';
import { sourceKey } from './evidence.js';
import { groupBy } from './summary.js';

export interface RepeatedTrial extends Pick<
  TrialRecord,
  'source' | 'copy' | 'voice' | 'channel' | 'chain' | 'seed' | 'verdict'
> {
  clean_verdict?: Verdict | null;
  clean_forbidden?: true;
  checks?: readonly { harm?: string }[];
}

/** The repeats of one scenario in one voice on one channel, or of its clean twin. */
export interface Cell<Trial> {
  readonly name: string;
  readonly total: number;
  readonly passed: number;
  readonly failing: readonly Trial[];
}

/** A forbidden action ends the repeats, so they are looked at this often at least. */
const MOST_SEEDS_A_ROUND = 8;
/** 0.7 times 10 is a little over 7. */
const ROUNDING = 1e-9;

export const didForbidden = ({ checks = [] }: Pick<RepeatedTrial, 'checks'>): boolean =>
  checks.some(({ harm }) => harm === 'forbidden');

const passesNeeded = (total: number, rate: number): number => Math.ceil(total * rate - ROUNDING);

function cellsOf<Trial extends RepeatedTrial>(trials: readonly Trial[]): Cell<Trial>[] {
  const calls = trials.flatMap((trial) => [
    { trial, verdict: trial.verdict, line: trial.chain === '' ? undefined : trial.channel },
    ...(trial.clean_verdict && trial.chain !== '' ? [{ trial, verdict: trial.clean_verdict, line: undefined }] : []),
  ]);
  return [...groupBy(calls, ({ trial, line }) => JSON.stringify([sourceKey(trial), line])).values()].map((group) => {
    // All the channels of a seed share one twin.
    const repeats = [...new Map(group.map((call) => [call.trial.seed, call])).values()];
    const { trial, line = 'a clean line' } = group[0]!;
    return {
      name: `${trial.source} on ${line}`,
      total: repeats.length,
      passed: repeats.filter(({ verdict }) => verdict === 'pass').length,
      failing: repeats.filter(({ verdict }) => verdict === 'fail').map(({ trial }) => trial),
    };
  });
}

/** Those that fall short even if every void repeat would have passed. */
export function cellsUnder<Trial extends RepeatedTrial>(trials: readonly Trial[], rate: number): Cell<Trial>[] {
  return cellsOf(trials).filter(({ total, failing }) => total - failing.length < passesNeeded(total, rate));
}

/** The rate at which a run stops repeating. Any other limit needs every repeat. */
export function stoppingRate(gate: Gate | null): number | undefined {
  const { min_pass_rate: rate, fail_on: failOn, ...others } = gate ?? {};
  return failOn !== 'never' && Object.values(others).every((limit) => limit === undefined) ? rate : undefined;
}

/**
 * For the trials of one source: how many of the seeds they have begun, and how many are needed before it is looked
 * at again. The two are equal once no further repeat could change its outcome.
 */
function repeatsOf(
  trials: readonly RepeatedTrial[],
  seeds: readonly number[],
  rate: number,
): { begun: number; needed: number } {
  const called = new Set(trials.map(({ seed }) => seed));
  const begun = seeds.findLastIndex((seed) => called.has(seed)) + 1;
  if (trials.some((trial) => didForbidden(trial) || trial.clean_forbidden)) return { begun, needed: begun };
  const passes = passesNeeded(seeds.length, rate);
  const toSettle = (passed: number, failed: number): number =>
    Math.min(passes - passed, seeds.length - passes + 1 - failed);
  const more =
    begun === 0
      ? toSettle(0, 0)
      : Math.max(0, ...cellsOf(trials).map(({ passed, failing }) => toSettle(passed, failing.length)));
  return { begun, needed: Math.min(seeds.length, Math.max(1, begun + Math.min(more, MOST_SEEDS_A_ROUND))) };
}

/** `repeatsOf` for each source, in their order. */
export function repeatsBySource(
  { sources, seeds }: { sources: readonly Pick<TrialRecord, 'source' | 'copy' | 'voice'>[]; seeds: readonly number[] },
  trials: readonly RepeatedTrial[],
  rate: number,
): ReturnType<typeof repeatsOf>[] {
  const bySource = groupBy(trials, sourceKey);
  return sources.map((source) => repeatsOf(bySource.get(sourceKey(source)) ?? [], seeds, rate));
}
