import { clusteredRate, type Rate } from '../measure/statistics.js';
import type { Summary, Tally, TrialRecord } from '../records/run.js';
import { hasWrongValue, tallySetAside } from './set-aside.js';

export function groupBy<T>(items: readonly T[], keyOf: (item: T) => string): Map<string, T[]> {
  const groups = new Map<string, T[]>();
  for (const item of items) {
    const key = keyOf(item);
    if (!groups.has(key)) groups.set(key, []);
    groups.get(key)!.push(item);
  }
  return groups;
}

/** Trials of one source tend to go the same way, so they do not count as independent. */
export function rateBySource<T extends TrialRecord>(trials: readonly T[], counts: (trial: T) => boolean): Rate {
  const sources = [...groupBy(trials, (trial) => trial.source).values()];
  return clusteredRate(sources.map((group) => ({ count: group.filter(counts).length, total: group.length })));
}

/** Void trials count neither way. */
export function passRateOf(trials: readonly TrialRecord[]): Rate {
  const counted = trials.filter(({ verdict }) => verdict !== 'void');
  return rateBySource(counted, ({ verdict }) => verdict === 'pass');
}

export function countEach<const K extends string>(keys: readonly K[], values: readonly K[]): Record<K, number> {
  return Object.fromEntries(keys.map((key) => [key, values.filter((value) => value === key).length])) as Record<
    K,
    number
  >;
}

function tally(trials: readonly TrialRecord[]): Tally {
  const tested = trials.filter((trial) => trial.phone_survival.status !== 'untested');
  const setAside = tallySetAside(tested);
  return {
    trials: trials.length,
    verdicts: countEach(
      ['pass', 'fail', 'void'],
      trials.map((trial) => trial.verdict),
    ),
    statuses: countEach(
      ['survives', 'partial', 'dies', 'untested'],
      trials.map((trial) => trial.phone_survival.status),
    ),
    survival: rateBySource(tested, (trial) => trial.phone_survival.status === 'survives'),
    wrong_value: rateBySource(tested, hasWrongValue),
    ...(setAside && { set_aside: setAside }),
  };
}

export function summarise(trials: readonly TrialRecord[]): Summary {
  const channels = [...groupBy(trials, (trial) => trial.channel)].map(([channel, group]) => ({
    channel,
    ...tally(group),
  }));
  return { ...tally(trials), channels };
}
