import { sha256Hex } from '../hash.js';
import type { Progress } from '../progress.js';
import { RigError } from '../errors.js';
import { trialId } from '../run/records.js';
import { groupBy } from '../run/summary.js';
import type { CampaignFolder } from './folder.js';
import type { CampaignJob, CampaignPack, Executor } from './jobs.js';

/** The jobs that cover the trials still due, in the report's order. */
export function dueJobs(
  { contents }: CampaignPack,
  isDue: (id: string) => boolean,
  seeds: readonly number[],
): CampaignJob[] {
  const { sources, channels, rung, kind } = contents;
  return sources.flatMap(({ source, copy, voice }, sourceIndex) =>
    seeds.flatMap((seed) => {
      const due = channels
        .map(({ name }, index) => ({ index, id: trialId({ source, copy, voice, channel: name, rung, seed }) }))
        .filter(({ id }) => isDue(id));
      const groups = kind === 'replay' ? due.map((trial) => [trial]) : due.length > 0 ? [due] : [];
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
function knownTwins({ contents }: CampaignPack, folder: CampaignFolder): CampaignJob['twin'][] {
  const heard = folder.trials().filter((trial) => trial.clean_attempts.some(({ outcome }) => outcome === 'counted'));
  const bySource = groupBy(heard, ({ source, copy }) => `${source} ${copy}`);
  return contents.sources.map(({ source, copy }) => {
    const trial = bySource.get(`${source} ${copy}`)?.[0];
    return trial && folder.twinOf(trial);
  });
}

/** In a replay, one job of each source goes first and hears its clean twin for the others. */
export async function runJobs(
  pack: CampaignPack,
  jobs: readonly CampaignJob[],
  { executor, folder, progress }: { executor: Executor; folder: CampaignFolder; progress: Progress },
): Promise<void> {
  const task = progress.begin('Trials', folder.total - folder.done);
  const run = async (some: readonly CampaignJob[]): Promise<void> => {
    if (some.length > 0) await executor.run(pack, some, (result) => task.advance(folder.store(result)));
  };
  try {
    if (pack.contents.kind === 'replay') {
      const earlier = knownTwins(pack, folder);
      const isFirst = ({ source }: CampaignJob, index: number): boolean =>
        !earlier[source] && jobs[index - 1]?.source !== source;
      await run(jobs.filter(isFirst));
      const twins = knownTwins(pack, folder);
      await run(jobs.filter((job, index) => !isFirst(job, index)).map((job) => ({ ...job, twin: twins[job.source] })));
    } else {
      await run(jobs);
    }
  } finally {
    task.end();
  }
  if (folder.done < folder.total) {
    throw new RigError(`${folder.total - folder.done} trials did not come back. Run the same command to go on.`);
  }
}
