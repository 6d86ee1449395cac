import type { ReplayEvidence, ReplayTrial } from '../../records/replay.js';
import type { Progress } from '../../support/progress.js';
import type { Block, Finished, TrialKind, TrialSource } from '../../trials/kind.js';
import { twinOf } from '../../trials/replay.js';
import type { MarginTrial } from '../../records/margin.js';
import type { Probe, Search } from './search.js';
import type { Sweep } from './sweep.js';

/** Runs a batch as ordinary trials. Each is on disk when it ends, and the result is in the batch's order. */
export type Prober = (batch: readonly Probe[]) => Promise<MarginTrial[]>;

/** Runs blocks as ordinary trials. */
type Perform = (blocks: readonly Block[]) => Promise<Finished<MarginTrial>[]>;

export function proberOf(
  plan: { kind: TrialKind; sources: readonly TrialSource[] },
  sweep: Sweep,
  perform: Perform,
): Prober {
  const { sharesTwin } = plan.kind;
  const twins = new Map<number, Block['twin']>();
  const blockOf = async ({ source, seed, value }: Probe): Promise<Block> => ({
    sources: [plan.sources[source]!],
    seeds: [seed],
    channels: [await sweep.channelAt(value)],
    twin: twins.get(source),
  });
  return async (batch) => {
    const trials = new Map<number, MarginTrial>();
    for (let left = batch; left.length > 0; left = left.filter(({ seed }) => !trials.has(seed))) {
      // A clip's first probe brings its twin, and its others wait for that.
      const isFirst = (probe: Probe): boolean => left.find(({ source }) => source === probe.source) === probe;
      const ready = left.filter((probe) => !sharesTwin || twins.get(probe.source) || isFirst(probe));
      for (const { trial, evidence } of await perform(await Promise.all(ready.map(blockOf)))) {
        trials.set(trial.seed, trial);
        const { source } = ready.find(({ seed }) => seed === trial.seed)!;
        if (sharesTwin) twins.set(source, twinOf(trial as ReplayTrial, evidence as ReplayEvidence));
      }
    }
    return batch.map(({ seed }) => trials.get(seed)!);
  };
}

export async function runSearch(search: Search, prober: Prober, progress: Progress): Promise<MarginTrial[]> {
  const { option, trials: count } = search.setup.search;
  const task = progress.begin(`Searching ${option}`, count);
  const trials: MarginTrial[] = [];
  try {
    for (let batch; (batch = search.nextBatch()).length > 0; task.advance(batch.length)) {
      const found = await prober(batch);
      batch.forEach((probe, index) => search.record(probe, found[index]!));
      trials.push(...found);
    }
  } finally {
    task.end();
  }
  return trials;
}
