import { setImmediate as nextTurn } from 'node:timers/promises';
import pLimit from 'p-limit';
import { type AgentSpec, loadAgent } from '../call/agent/agent-file.js';
import { agentRecord } from '../call/planned.js';
import type { TransportChoice } from '../connectors/table.js';
import { trialId } from '../records/run.js';
import { plannedTrials, recogniserRecord } from '../run/configuration.js';
import { EvidenceFolder, evidenceNames } from '../run/evidence.js';
import { userModelDir } from '../speech/models/hub.js';
import { InputError } from '../support/errors.js';
import { withoutBars } from '../trials/kind.js';
import type { Rig, RigOptions } from '../trials/rig.js';
import { KINDS } from '../trials/table.js';
import type { CampaignJob, CampaignPack, JobResult, JobRunner, JobRunnerOptions } from './jobs.js';
import { channelsOf, packRelease, requireSame, unpackSources } from './pack.js';

interface Waiting {
  readonly job: CampaignJob;
  readonly onTrial: (result: JobResult) => void;
  readonly resolve: () => void;
  readonly reject: (error: unknown) => void;
}

/**
 * What a worker's rig gets for a pack: the worker's own recogniser and detector, where the pack has one. Of those the
 * pack holds only a name to compare, so it can never say what code is to run.
 */
export function rigOptionsFor({ contents }: CampaignPack, options: JobRunnerOptions): RigOptions {
  const { recogniser = contents.bundled.recogniser, recogniserModel, detector, synthesiser, ...rest } = options;
  // A folder's one model needs no name.
  if (contents.recogniser && recogniser === undefined && !userModelDir(options)) {
    throw new InputError(`The campaign listens with ${contents.recogniser.name}. Give this worker that --recogniser.`);
  }
  if (contents.detector && detector === undefined) {
    throw new InputError(`The campaign has a detector (${contents.detector}). Give this worker that --detector.`);
  }
  return {
    ...rest,
    ...(contents.recogniser && { recogniser, recogniserModel }),
    ...(contents.detector && { detector }),
    ...(contents.synthesiser && { synthesiser }),
  };
}

function agentOf({ contents }: CampaignPack, given: JobRunnerOptions['agent']): AgentSpec {
  const named = given ?? contents.bundled.agent;
  if (named === undefined) {
    throw new InputError(`The campaign calls ${contents.agent?.name}. Give this worker that --agent.`);
  }
  const agent = loadAgent(named);
  requireSame('agent', contents.agent, agentRecord(agent));
  return agent;
}

/** Runs a pack's jobs on a rig. An InputError says that the agent, the recogniser, the detector or the release is another. */
export async function openJobRunner(
  pack: CampaignPack,
  rig: Rig,
  named: JobRunnerOptions['agent'],
): Promise<JobRunner> {
  const { contents } = pack;
  const { rung, language, recogniser, detector } = contents;
  requireSame('release of Voicelane', contents.voicelane, packRelease());
  const agent = contents.agent ? agentOf(pack, named) : undefined;
  if (recogniser) requireSame('recogniser', recogniser, recogniserRecord(await rig.recogniser(language ?? undefined)));
  if (detector) requireSame('detector', detector, (await rig.detector())?.name);
  const own = await rig.callerRecord(contents.caller_model !== undefined);
  requireSame("caller's model", contents.caller_model ?? null, own.caller_model ?? null);
  requireSame('synthesiser', contents.synthesiser ?? null, own.synthesiser ?? null);
  const sources = unpackSources(pack);
  const transport = contents.transport as TransportChoice;
  const bench = await KINDS[contents.kind].open({ ...contents, sources, agent, transport }, rig);
  const channelAt = channelsOf(pack);

  /** A job ends with its last trial. The queue may hand over the same one twice. */
  async function runTogether(batch: readonly Waiting[]): Promise<void> {
    const blocks = await Promise.all(
      [...new Map(batch.map(({ job }) => [job.id, job])).values()].map(async (job) => {
        const channels = await Promise.all(job.channels.map(channelAt));
        const block = { sources: [sources[job.source]!], seeds: [job.seed], channels, twin: job.twin };
        return { ...block, jobId: job.id, due: new Set(plannedTrials({ ...block, rung }).map(trialId)) };
      }),
    );
    const held = new Map<string, Uint8Array>();
    const folder = new EvidenceFolder(
      blocks.flatMap((block) => block.sources),
      (name, bytes) => held.set(name, bytes),
    );
    await bench.run(blocks, { folder, progress: withoutBars(rig.progress) }, ({ trial }) => {
      const { jobId, due } = blocks.find((block) => block.due.delete(trial.id))!;
      const files = evidenceNames(trial).flatMap((name) => (held.has(name) ? [[name, held.get(name)!] as const] : []));
      for (const { onTrial, resolve } of batch.filter(({ job }) => job.id === jobId)) {
        onTrial({ jobId, trials: [trial], files: Object.fromEntries(files) });
        if (due.size === 0) resolve();
      }
    });
  }

  const waiting: Waiting[] = [];
  const inTurn = pLimit(bench.wantsBatches ? 1 : bench.concurrency);
  const drain = async (): Promise<void> => {
    if (bench.wantsBatches && waiting.length > 0) await nextTurn();
    const batch = waiting.splice(0, bench.wantsBatches ? Infinity : 1);
    if (batch.length === 0) return;
    await runTogether(batch).then(
      () => batch.forEach(({ resolve }) => resolve()),
      (error) => batch.forEach(({ reject }) => reject(error)),
    );
  };
  return {
    concurrency: bench.concurrency,
    run: (job, onTrial) =>
      new Promise((resolve, reject) => {
        waiting.push({ job, onTrial, resolve, reject });
        void inTurn(drain);
      }),
  };
}
