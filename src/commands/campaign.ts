import { existsSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { recordingWarnings } from '../call/callers/script.js';
import { concurrencyOf } from '../call/open-agent.js';
import { type CampaignEstimate, estimate } from '../campaign/estimate.js';
import { type CampaignDefinition, readCampaign } from '../campaign/file.js';
import { finishCampaign } from '../campaign/finish.js';
import { type Grid, loadGrid } from '../campaign/grid.js';
import type { CampaignPack, Executor } from '../campaign/jobs.js';
import { localExecutor } from '../campaign/local-executor.js';
import { packRelease, unpackSources } from '../campaign/pack.js';
import { connectorsFor, factsOf, type TransportChoice } from '../connectors/table.js';
import type { CampaignPlan, CampaignReport, Shard } from '../records/campaign.js';
import { modelOfUnfinished, openCampaign } from '../campaign/resume.js';
import { dueJobs, runJobs } from '../campaign/schedule.js';
import { parseShard, shardTrials } from '../campaign/shards.js';
import type { CampaignFolder } from '../campaign/stored-plan.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import type { Detector } from '../redteam/spoken/detector.js';
import { warnOfSources } from '../replay/warnings.js';
import { abortable } from '../run/abort.js';
import { canonicalJson } from '../run/canonical.js';
import { keepChannelFiles } from '../run/channel-files.js';
import { configurationOf, recogniserRecord, type RunPlan } from '../run/configuration.js';
import type { FailOn } from '../run/gate.js';
import { DEFAULT_PARENT, REPORT_FILE } from '../run/layout.js';
import { RULES_VERSION } from '../run/rules.js';
import { requireShareable } from '../run/shareable.js';
import { DEFAULT_MODEL, modelNamed } from '../speech/models/names.js';
import type { Recogniser } from '../speech/recogniser.js';
import { InputError } from '../support/errors.js';
import { sha256Hex } from '../support/hash.js';
import { packageVersion } from '../support/paths.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { speakAhead } from '../trials/calling.js';
import { type CallerOptions, type Rig, type RigOptions, withRig } from '../trials/rig.js';
import { checkOutputs, type OutputOptions, type RunOutput, withOutputs } from './outputs.js';
import { checkChoice, type RunOptions } from './shared.js';
import { type UnusedAnswer, unusedAnswers } from '../analysis/unused-answers.js';
import { keepOrigins } from '../run/origins.js';
import { stoppingRate } from '../run/pass-rate.js';
import type { CallTrial } from '../records/call.js';

const MOST_WORKERS = 256;
const WORKER_BYTES = 700e6;
/** A process takes about a second to start. */
const LEAST_JOBS_PER_WORKER = 4;

export interface CampaignOptions
  extends Omit<RunOptions, 'channels' | 'seed' | 'out'>, CallerOptions, Pick<RigOptions, 'concurrency'> {
  /** The run folder, where a stopped campaign goes on. The default is one in `voicelane-runs/` named for the plan. */
  out?: string;
  /** In place of the file's. With `never`, no limit is enforced and `passed` is null. */
  failOn?: FailOn;
  /** Counts and estimates, and starts nothing. */
  dryRun?: boolean;
  /** Such as `2/4`: one part of the grid, for `merge`. */
  shard?: string;
  /** How many processes run offline trials. The default uses every core. */
  workers?: number;
  /** A Redis URL. Workers then run the trials. */
  queue?: string;
  /** In place of the file's. One that is passed in is left open, and keeps the trials in this process. */
  recogniser?: string | Recogniser;
  /** In place of the file's, for a red-team campaign. A function keeps the trials in this process. */
  detector?: string | Detector;
}

export interface CampaignResult extends RunOutput {
  /** As in `report.json`: safe to share. The words are in the folder's evidence. */
  report: CampaignReport;
  /** The scenarios' answers that no call used: private. A shard names none. */
  unusedAnswers: UnusedAnswer[];
}

/** Judges a folder that has its trials, and writes what was asked for beside it. */
export function campaignResult(folder: CampaignFolder, options: OutputOptions): Promise<CampaignResult> {
  const { report, dir } = finishCampaign(folder);
  const calls = report.trial_kind === 'call' && !report.shard ? (report.trials as CallTrial[]) : [];
  return withOutputs({ report, dir, unusedAnswers: unusedAnswers(dir, calls) }, options);
}

/** What `auto` means, where that is known without looking for a server. */
function settledTransport({ agent, contents }: Grid, choice: TransportChoice): string | undefined {
  const [first, second] = connectorsFor(choice, { agent: agent?.spec, rung: contents.rung });
  return second ? undefined : first;
}

const hasGoals = ({ contents }: Grid): boolean => contents.sources.some(({ definition }) => 'goal' in definition);

/** LiveKit needs a quiet machine, and calls to an agent with state outside its process must not overlap. */
function processesFor(
  grid: Grid,
  transport: string,
  { recogniser, detector, synthesiser }: RigOptions,
  jobs: number,
  asked?: number,
): number {
  const { reset, tools } = grid.agent?.spec ?? {};
  const specs = [recogniser, detector].filter((spec) => spec !== undefined);
  if (!specs.every((spec) => typeof spec === 'string')) return 1;
  if (factsOf(transport).hasRealClock || reset || tools === 'live') return 1;
  // One process remembers what a model or a synthesiser has given.
  if (synthesiser !== undefined || hasGoals(grid)) return 1;
  if (asked !== undefined) return Math.max(1, Math.min(asked, jobs));
  // A server or a command sets its own pace, and may hold a large model.
  if (specs.some((spec) => /^(command:|https?:)/i.test(spec))) return 1;
  // A built-in model has a process for each core already.
  if (grid.contents.kind === 'replay' && !specs.some((spec) => /\.[cm]?[jt]s$/i.test(spec))) return 1;
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const most = Math.min(availableParallelism(), memoryBytes / 2 / WORKER_BYTES, jobs / LEAST_JOBS_PER_WORKER);
  return Math.max(1, Math.floor(most));
}

function planOf(
  { contents, channels, seeds, gate, redteam }: Grid,
  used: Pick<RunPlan, 'transport' | 'recogniser' | 'detector' | 'caller_model' | 'synthesiser'>,
  shard: Shard | null,
): CampaignPlan {
  return {
    voicelane: packageVersion(),
    rules_version: RULES_VERSION,
    trial_kind: contents.kind,
    configuration: configurationOf({ ...contents, channels, seeds, ...used }, gate),
    redteam,
    shard,
  };
}

function packOf(grid: Grid, { configuration }: CampaignPlan, spec: CampaignOptions['recogniser']): CampaignPack {
  const named = spec ?? configuration.recogniser?.name ?? DEFAULT_MODEL;
  const contents = {
    ...grid.contents,
    voicelane: packRelease(),
    rules_version: RULES_VERSION,
    transport: configuration.transport,
    recogniser: configuration.recogniser,
    detector: configuration.detector,
    caller_model: configuration.caller_model,
    synthesiser: configuration.synthesiser,
    bundled: {
      agent: grid.agent?.isBundled ? grid.agent.named : undefined,
      recogniser: typeof named === 'string' ? modelNamed(named) : undefined,
    },
  };
  return { id: sha256Hex(canonicalJson(contents)), contents, files: grid.files };
}

/** Warns of every recording before the run, and gives a progress that does not pass those warnings on again. */
async function warnOfRecordings(grid: Grid, progress: Progress): Promise<Progress> {
  const { contents, channels } = grid;
  const { sources, agent, rung } = contents;
  await warnOfSources(
    sources.flatMap(({ clip }) => clip ?? []),
    { channels, language: contents.language ?? undefined },
    progress,
  );
  if (!agent || rung === 1) return progress;
  const said = await recordingWarnings(unpackSources(grid).map(({ scenario }) => scenario!));
  for (const message of said) progress.notice(message);
  return {
    begin: (...task) => progress.begin(...task),
    notice: (message) => (said.includes(message) ? undefined : progress.notice(message)),
  };
}

/** Named for the plan, so that a stopped run goes on. A finished one is passed over: the agent may have changed since. */
function defaultFolder(plan: CampaignPlan): string {
  for (let run = 1; ; run++) {
    const dir = join(DEFAULT_PARENT, `campaign-${sha256Hex(canonicalJson(plan)).slice(0, 12)}-${run}`);
    if (!existsSync(join(dir, REPORT_FILE))) return dir;
  }
}

function announce(
  { plan, store: { done, total } }: CampaignFolder,
  { agent, gate }: Grid,
  out: string,
  progress: Progress,
): void {
  const warning = agent?.spec.tools === 'live' ? " The agent's tools are live: each call may have real effects." : '';
  const upTo = !plan.shard && stoppingRate(gate) !== undefined ? 'up to ' : '';
  const start =
    done > 0
      ? `Going on in ${out}: ${done} of ${upTo}${total} trials are done.`
      : `Running ${upTo}${total} trials in ${out}.`;
  progress.notice(`${start} If it stops, the same command goes on.${warning}`);
}

async function openQueue(url: string, rig: Rig): Promise<Executor> {
  const executor = await (await import('../campaign/queue/executor.js')).openQueueExecutor(url, rig);
  rig.own('The queue', () => executor.close());
  return executor;
}

/** Runs a grid of trials from a campaign file, or from what such a file holds, and goes on where an earlier run stopped. */
export function campaign(
  file: string | CampaignDefinition,
  options: CampaignOptions & { dryRun: true },
): Promise<CampaignEstimate>;
export function campaign(
  file: string | CampaignDefinition,
  options?: CampaignOptions & { dryRun?: false },
): Promise<CampaignResult>;
export function campaign(
  file: string | CampaignDefinition,
  options: CampaignOptions,
): Promise<CampaignResult | CampaignEstimate>;
export async function campaign(
  file: string | CampaignDefinition,
  options: CampaignOptions = {},
): Promise<CampaignResult | CampaignEstimate> {
  return abortable(options.signal, () => runCampaign(file, options));
}

async function runCampaign(
  file: string | CampaignDefinition,
  options: CampaignOptions,
): Promise<CampaignResult | CampaignEstimate> {
  const { workers, queue, failOn } = options;
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1 && workers <= MOST_WORKERS)) {
    throw new InputError(`The workers must be a whole number from 1 to ${MOST_WORKERS}, not ${workers}.`);
  }
  checkOutputs(options);
  const shard = options.shard === undefined ? null : parseShard(options.shard);
  const written = readCampaign(file);
  const grid = await loadGrid(
    written,
    failOn === undefined ? undefined : checkChoice('failOn', failOn, FAIL_ON_CHOICES),
    options.signal,
  );
  const progress = await warnOfRecordings(grid, options.progress ?? silentProgress);
  const spec =
    options.recogniser ?? grid.recogniser ?? (options.out === undefined ? undefined : modelOfUnfinished(options.out));
  const recogniserModel = options.recogniser === undefined ? written.value.recogniserModel : undefined;
  const callsAtOnce = grid.agent ? concurrencyOf(grid.agent.spec, options.concurrency) : 1;
  if (!grid.agent && options.concurrency !== undefined)
    throw new InputError('This campaign calls no agent. Leave out --concurrency.');
  const { detector = grid.detector } = options;
  if (detector !== undefined && !grid.redteam) {
    throw new InputError('A detector judges attacks, and this campaign has no redteam. Leave out --detector.');
  }
  const rigOptions = {
    ...options,
    recogniser: spec,
    recogniserModel,
    detector,
    progress: options.progress && progress,
  };
  const settled = settledTransport(grid, options.transport ?? written.value.transport ?? 'auto');
  if (options.dryRun) {
    const transport = settled ?? connectorsFor('auto', {})[0];
    const trials = shardTrials(planOf(grid, { transport }, shard).configuration, shard);
    return estimate(
      grid,
      trials,
      transport,
      processesFor(grid, transport, rigOptions, trials.length, workers),
      callsAtOnce,
    );
  }

  // The lock has a rig of its own, so that it outlasts the parts, and they can close early.
  return withRig(rigOptions, async (locks) => {
    if (options.out !== undefined) await locks.lock(options.out);
    const folder = await withRig(rigOptions, async (rig) => {
      const language = grid.contents.language ?? undefined;
      const recogniser = spec !== undefined || !grid.agent ? await rig.recogniser(language) : undefined;
      requireShareable("The recogniser's name or version", recogniser && canonicalJson(recogniserRecord(recogniser)));
      const detector = (await rig.detector())?.name;
      const transport = settled ?? (await withRig(rigOptions, async (probe) => (await probe.connector('auto')).name));
      const plan = planOf(
        grid,
        { transport, recogniser, detector, ...(await rig.callerRecord(hasGoals(grid))) },
        shard,
      );
      const out = options.out ?? defaultFolder(plan);
      if (options.out === undefined) await locks.lock(out);
      const folder = await openCampaign(out, plan, grid.contents.sources, rig);
      const { store } = folder;
      keepChannelFiles(store.dir, grid.channels);
      keepOrigins(store.dir, grid.origins);
      announce(folder, grid, out, progress);
      const pack = packOf(grid, plan, spec);
      const jobs = dueJobs(
        pack,
        (id) => store.isDue(id),
        () => grid.seeds,
      );
      if (jobs.length === 0) return folder;
      const processes = processesFor(grid, transport, rigOptions, jobs.length, workers);
      if (queue === undefined && grid.agent) {
        // No two processes should speak the same line.
        const sources = unpackSources(pack);
        await speakAhead([...new Set(jobs.map(({ source }) => sources[source]!))], pack.contents.rung, rig);
      }
      // Whoever runs the trials elsewhere has models of their own.
      if (queue !== undefined || processes > 1) await rig.close();
      const executor =
        queue === undefined ? localExecutor(processes, rig, grid.agent?.named) : await openQueue(queue, rig);
      const rate = shard ? undefined : stoppingRate(grid.gate);
      await runJobs(pack, jobs, {
        executor,
        store,
        progress,
        stopping: rate === undefined ? undefined : { rate, seeds: grid.seeds },
      });
      return folder;
    });
    return campaignResult(folder, options);
  });
}
