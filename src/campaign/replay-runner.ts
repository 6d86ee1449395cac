import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import type { Clip } from '../audio/clip.js';
import { factsOf, type NamedPath, openConnector } from '../connectors/table.js';
import { InputError } from '../support/errors.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { ClipTrials, readClean } from '../replay/clip-trials.js';
import type { ReplayTrial } from '../replay/records.js';
import { replayBatch } from '../replay/replay-sources.js';
import type { Source } from '../replay/sources.js';
import { recogniserRecord } from '../run/configuration.js';
import { trialId } from '../records/run.js';
import { userModelDir } from '../speech/models/hub.js';
import { openRecogniser } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { mostStreams } from '../connectors/livekit/streams.js';
import type { CampaignJob, CampaignPack, JobResult, JobRunner, JobRunnerOptions } from './jobs.js';
import { channelsOf, HeldEvidence, localPath, requireSame, requireSameRelease } from './pack.js';

/** A room takes seconds to open, so each stream should carry several clips. */
const JOBS_PER_STREAM = 8;

type Ending = (job: CampaignJob, result: JobResult) => void;

function replayer(
  pack: CampaignPack,
  parts: { connector: NamedPath; recogniser: Recogniser; progress: Progress },
): (jobs: readonly CampaignJob[], onEnded: Ending) => Promise<void> {
  const channelAt = channelsOf(pack);
  const language = pack.contents.language!;
  // Jobs come source by source, so one clip is all that is worth keeping.
  let last: { clip: Source; clean: Promise<Clip> } | undefined;
  const cleanOf = (clip: Source): Promise<Clip> => {
    if (last?.clip !== clip)
      last = { clip, clean: readClean({ ...clip, path: localPath(pack, `sha256:${clip.sha256}`) }) };
    return last.clean;
  };
  return async (jobs, onEnded) => {
    const channelsByJob = await Promise.all(jobs.map((job) => Promise.all(job.channels.map(channelAt))));
    const held = new HeldEvidence(pack, jobs, channelsByJob.flat());
    const rig = { ...parts, folder: held.folder };
    const batch: ClipTrials[] = [];
    const owners = new Map<string, { job: CampaignJob; trials: ReplayTrial[] }>();
    for (const [index, job] of jobs.entries()) {
      const { clip, source, copy } = pack.contents.sources[job.source]!;
      const plan = { channels: channelsByJob[index]!, seed: job.seed, language };
      const known = { clean: await cleanOf(clip!), twin: job.twin };
      batch.push(await ClipTrials.prepare({ ...clip!, copy }, plan, rig, known));
      const owner = { job, trials: [] };
      for (const { name } of plan.channels)
        owners.set(trialId({ source, copy, channel: name, rung: 2, seed: job.seed }), owner);
    }
    await replayBatch(batch, rig, ({ trial }) => {
      const { job, trials } = owners.get(trial.id)!;
      if (trials.push(trial) === job.channels.length) onEnded(job, held.resultOf(job, trials));
    });
  };
}

/** Jobs that wait together share a room, and none starts while another is being recognised. */
function inBatches(replay: ReturnType<typeof replayer>): JobRunner['run'] {
  const waiting: { job: CampaignJob; resolve: (result: JobResult) => void; reject: (error: unknown) => void }[] = [];
  const inTurn = pLimit(1);
  const drain = async (): Promise<void> => {
    if (waiting.length === 0) return;
    await nextTurn();
    const batch = waiting.splice(0);
    await replay([...new Map(batch.map(({ job }) => [job.id, job])).values()], ({ id }, result) =>
      batch.forEach(({ job, resolve }) => job.id === id && resolve(result)),
    ).catch((error) => batch.forEach(({ reject }) => reject(error)));
  };
  return (job) =>
    new Promise((resolve, reject) => {
      waiting.push({ job, resolve, reject });
      void inTurn(drain);
    });
}

export async function openReplayRunner(pack: CampaignPack, options: JobRunnerOptions): Promise<JobRunner> {
  const { contents } = pack;
  const { modelDir, remote, progress = silentProgress, recogniser: spec = contents.bundled.recogniser } = options;
  requireSameRelease(pack);
  // A folder's one model needs no name.
  if (spec === undefined && !userModelDir(options)) {
    throw new InputError(`The campaign listens with ${contents.recogniser?.name}. Give this worker that --recogniser.`);
  }
  const opened = await openRecogniser(spec, {
    language: contents.language!,
    model: options.recogniserModel,
    modelDir,
    progress,
  });
  const closeRecogniser = async (): Promise<void> => (typeof spec !== 'object' ? opened.close?.() : undefined);
  let transport: NamedPath;
  try {
    requireSame('recogniser', contents.recogniser, recogniserRecord(opened));
    transport = await openConnector(contents.transport, { remote, progress });
  } catch (error) {
    await closeRecogniser();
    throw error;
  }
  const isLive = factsOf(transport.name).hasRealClock;
  const hearing = pLimit(opened.concurrency ?? 1);
  const replay = replayer(pack, {
    connector: transport,
    recogniser: { ...opened, transcribe: (clip) => hearing(() => opened.transcribe(clip)) },
    progress: { ...silentProgress, notice: (message) => progress.notice(message) },
  });
  return {
    // Offline, the spare job's channel is ready by the time that the recogniser is.
    concurrency: isLive ? JOBS_PER_STREAM * mostStreams() : hearing.concurrency + 1,
    run: isLive
      ? inBatches(replay)
      : (job) => new Promise((resolve, reject) => void replay([job], (_, result) => resolve(result)).catch(reject)),
    close: () => transport.close().finally(closeRecogniser),
  };
}
