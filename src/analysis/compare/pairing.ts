// Which trial of the new run stands for one of the old.
import { trialId, type TrialIdentity } from '../../records/run.js';
import { sourceKey } from '../../run/evidence.js';
import { stoppingRate } from '../../run/pass-rate.js';
import type { ComparedRun, ComparedTrial, Comparison } from './records.js';

export type ChannelPairs = NonNullable<Comparison['across']>;

const channelsOf = ({ trials }: ComparedRun): string[] => [...new Set(trials.map(({ channel }) => channel))];

/** The channels that only one run has, paired in their order. Nothing if their counts differ. */
export function channelPairs(old: ComparedRun, next: ComparedRun): ChannelPairs | undefined {
  const [before, after] = [channelsOf(old), channelsOf(next)];
  const [gone, come] = [before.filter((it) => !after.includes(it)), after.filter((it) => !before.includes(it))];
  return gone.length === come.length ? gone.map((channel, index) => ({ old: channel, new: come[index]! })) : undefined;
}

/** `missing` counts the old trials that the new run should have, and lacks. */
export function pairTrials(
  oldRun: ComparedRun,
  newRun: ComparedRun,
  across: ChannelPairs = [],
): { matches: { old: ComparedTrial; next: ComparedTrial }[]; missing: number } {
  const renamed = new Map(across.map((pair) => [pair.old, pair.new]));
  const channelOf = ({ channel }: ComparedTrial): string => renamed.get(channel) ?? channel;
  const idOf = (old: ComparedTrial): string =>
    renamed.has(old.channel) ? trialId({ ...old, channel: channelOf(old) } as TrialIdentity) : old.id;
  const unmatched = new Map(oldRun.trials.map((old) => [idOf(old), old]));
  const matches = newRun.trials.flatMap((next) => {
    const old = unmatched.get(next.id);
    // A fixture and a scenario may have one name, and so one id.
    return old && !old.agent === !next.agent && unmatched.delete(next.id) ? { old, next } : [];
  });
  const cellOf = (trial: ComparedTrial): string => sourceKey(trial) + channelOf(trial);
  const settled = new Set(stoppingRate(newRun.gate ?? null) === undefined ? [] : matches.map(({ old }) => cellOf(old)));
  const wasNotNeeded = (old: ComparedTrial): boolean =>
    settled.has(cellOf(old)) && newRun.configuration.seeds?.includes(old.seed) === true;
  return { matches, missing: [...unmatched.values()].filter((old) => !wasNotNeeded(old)).length };
}
