import { trialId } from '../records/run.js';
import type { ReplayTrial } from '../records/replay.js';
import type { RunStore } from '../run/store.js';
import { StoredRun } from '../run/stored-run.js';
import { groupBy } from '../run/summary.js';
import { RigError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import type { Progress } from '../support/progress.js';
import { twinOf } from '../trials/replay.js';
import { KINDS } from '../trials/table.js';
import type { CampaignJob, CampaignPack, Executor } from './jobs.js';
import type { CampaignTrial } from '../records/campaign.js';
import { repeatsBySource } from '../run/pass-rate.js';

/** A pass rate, with all the seeds that it may need. */
interface Stopping {
  readonly rate: number;
  readonly seeds: readonly number[];
}

/** The jobs that cover the trials still due, in the report's order. */
export function dueJobs(
  { contents }: CampaignPack,
  isDue: (id: string) => boolean,
  seedsOf: (source: number) => readonly number[],
): CampaignJob[] {
  const { sources, channels, rung, kind } = contents;
  return sources.flatMap(({ source, copy, voice }, sourceIndex) =>
    seedsOf(sourceIndex).flatMap((seed) => {
      const due = channels
        .map(({ name }, index) => ({ index, id: trialId({ source, copy, voice, channel: name, rung, seed }) }))
        .filter(({ id }) => isDue(id));
      const groups = KINDS[kind].sharesTwin ? due.map((trial) => [trial]) : due.length > 0 ? [due] : [];
      return groups.map((group) => ({
        id: sha256Hex(group.map(({ id }) => id).join()).slice(0, 16),
        source: sourceIndex,
        channels: group.map(({ index }) => index),
        seed,
      }));
    }),
  );
}

/** The clean twins that the folder has heard, by the place of their source. */
function knownTwins({ contents }: CampaignPack, store: RunStore<CampaignTrial>): CampaignJob['twin'][] {
  const heard = store.trials().filter((trial) => trial.clean_attempts.some(({ outcome }) => outcome === 'counted'));
  const bySource = groupBy(heard, ({ source, copy }) => `${source} ${copy}`);
  return contents.sources.map(({ source, copy }) => {
    const trial = bySource.get(`${source} ${copy}`)?.[0] as ReplayTrial | undefined;
    return trial && twinOf(trial, new StoredRun(store.dir, [], [trial]).evidence(trial));
  });
}

/** Those of the jobs that are still due, and that a pass rate needs before it looks again. */
function nextRound(pack: CampaignPack, store: RunStore<CampaignTrial>, { rate, seeds }: Stopping): CampaignJob[] {
  const repeats = repeatsBySource({ sources: pack.contents.sources, seeds }, store.trials(), rate);
  return dueJobs(
    pack,
    (id) => store.isDue(id),
    (source) => seeds.slice(0, repeats[source]!.needed),
  );
}

/** In a replay, one job of each source goes first and hears its clean twin for the others. */
export async function runJobs(
  pack: CampaignPack,
  jobs: readonly CampaignJob[],
  {
    executor,
    store,
    progress,
    stopping,
  }: { executor: Executor; store: RunStore<CampaignTrial>; progress: Progress; stopping?: Stopping },
): Promise<void> {
  const task = progress.begin('Trials', store.total - store.done);
  const run = async (some: readonly CampaignJob[]): Promise<void> => {
    if (some.length > 0) await executor.run(pack, some, (result) => task.advance(store.receive(result)));
  };
  try {
    if (KINDS[pack.contents.kind].sharesTwin) {
      const earlier = knownTwins(pack, store);
      const isFirst = ({ source }: CampaignJob, index: number): boolean =>
        !earlier[source] && jobs[index - 1]?.source !== source;
      await run(jobs.filter(isFirst));
      const twins = knownTwins(pack, store);
      await run(jobs.filter((job, index) => !isFirst(job, index)).map((job) => ({ ...job, twin: twins[job.source] })));
    } else if (stopping) {
      for (let done = -1; done < store.done;) {
        done = store.done;
        const round = nextRound(pack, store, stopping);
        if (round.length === 0) return;
        await run(round);
      }
    } else {
      await run(jobs);
    }
  } finally {
    task.end();
  }
  if (store.done < store.total) {
    throw new RigError(`${store.total - store.done} trials did not come back. Run the same command to go on.`);
  }
}
