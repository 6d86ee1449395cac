import { existsSync, mkdirSync } from 'node:fs';
import { availableParallelism, totalmem } from 'node:os';
import { join } from 'node:path';
import { prepareScript, recordingWarnings } from '../call/caller/script.js';
import { LocalSpeech } from '../call/local-speech.js';
import type { Scenario } from '../call/scenario/scenario.js';
import { mapRecordings } from '../call/planned.js';
import { unpackScenario } from '../campaign/call-runner.js';
import { type CampaignEstimate, estimate } from '../campaign/estimate.js';
import { type CampaignDefinition, readCampaign } from '../campaign/file.js';
import type { CampaignFolder } from '../campaign/folder.js';
import { type Grid, loadGrid } from '../campaign/grid.js';
import { type CampaignJob, type CampaignPack, type Executor } from '../campaign/jobs.js';
import { localExecutor } from '../campaign/local-executor.js';
import { sha256Hex } from '../hash.js';
import { lockFolder } from '../lock.js';
import { packRelease } from '../campaign/pack.js';
import type { CampaignPlan, CampaignReport, Shard } from '../campaign/records.js';
import { modelOfUnfinished, openCampaign } from '../campaign/resume.js';
import { dueJobs, runJobs } from '../campaign/schedule.js';
import { parseShard, shardTrials } from '../campaign/shards.js';
import { InputError } from '../errors.js';
import { packageVersion } from '../paths.js';
import { type Progress, silentProgress } from '../progress.js';
import { warnOfSources } from '../replay/warnings.js';
import { canonicalJson } from '../run/canonical.js';
import { keepChannelFiles } from '../run/channel-files.js';
import { configurationOf, recogniserRecord } from '../run/configuration.js';
import { FAIL_ON_CHOICES, type FailOn } from '../run/gate.js';
import { DEFAULT_PARENT, REPORT_FILE, writing } from '../run/layout.js';
import { RULES_VERSION } from '../run/rules.js';
import { requireShareable } from '../run/shareable.js';
import { DEFAULT_MODEL, modelNamed } from '../speech/models/names.js';
import { openRecogniser } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { checkTransportChoice, openTransport, type TransportChoice } from '../transport/open-transport.js';
import type { TransportKind } from '../transport/transport.js';
import { finishCampaign } from './merge.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { checkChoice, type RunOptions, withCleanUp } from './shared.js';

const MOST_WORKERS = 256;
const WORKER_BYTES = 700e6;
/** A process takes about a second to start. */
const LEAST_JOBS_PER_WORKER = 4;

export interface CampaignOptions extends Omit<RunOptions, 'channels' | 'seed' | 'out'> {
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
}

export interface CampaignResult extends RunOutput {
  /** As in `report.json`: safe to share. The words are in the folder's evidence. */
  report: CampaignReport;
}

/** What `auto` means, where that is known without looking for a server. */
function settledTransport({ agent, contents }: Grid, choice: TransportChoice): TransportKind | undefined {
  checkTransportChoice(choice);
  const isWorker = agent && agent.spec.runs.kind !== 'module';
  if (isWorker && choice === 'offline') {
    throw new InputError('The agent is a LiveKit worker, which cannot be called offline. Use the transport livekit.');
  }
  if (choice !== 'auto') return choice;
  return isWorker ? 'livekit' : contents.rung === 1 ? 'offline' : undefined;
}

async function availableTransport({ remote, progress }: CampaignOptions): Promise<TransportKind> {
  const transport = await openTransport('auto', { remote, progress });
  await transport.close();
  return transport.kind;
}

/** LiveKit needs a quiet machine, and calls to an agent with state outside its process must not overlap. */
function processesFor(
  grid: Grid,
  transport: TransportKind,
  spec: CampaignOptions['recogniser'],
  jobs: number,
  asked?: number,
): number {
  const { reset, tools } = grid.agent?.spec ?? {};
  if (transport === 'livekit' || typeof spec === 'object' || reset || tools === 'live') return 1;
  if (asked !== undefined) return Math.max(1, Math.min(asked, jobs));
  // A server or a command sets its own pace, and may hold a large model.
  if (/^(command:|https?:)/i.test(spec ?? '')) return 1;
  // A built-in model has a process for each core already.
  if (grid.contents.kind === 'replay' && !/\.[cm]?[jt]s$/i.test(spec ?? '')) return 1;
  const memoryBytes = Math.min(totalmem(), process.constrainedMemory() || Infinity);
  const most = Math.min(availableParallelism(), memoryBytes / 2 / WORKER_BYTES, jobs / LEAST_JOBS_PER_WORKER);
  return Math.max(1, Math.floor(most));
}

function planOf(
  grid: Grid,
  transport: TransportKind,
  recogniser: Recogniser | undefined,
  shard: Shard | null,
): CampaignPlan {
  const { contents, channels, seeds, gate, redteam } = grid;
  const sources = contents.sources.map(({ source, copy, voice, definition }) => ({ source, copy, voice, definition }));
  const run = { ...contents, sources, channels, seeds, transport, recogniser: () => recogniser };
  return {
    voicelane: packageVersion(),
    rules_version: RULES_VERSION,
    trial_kind: contents.kind,
    configuration: configurationOf(run, gate),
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
    bundled: {
      agent: grid.agent?.isBundled ? grid.agent.named : undefined,
      recogniser: typeof named === 'string' ? modelNamed(named) : undefined,
    },
  };
  return { id: sha256Hex(canonicalJson(contents)), contents, files: grid.files };
}

/** Fills the synthesiser's cache, so that no two processes speak the same line. */
async function speakAhead(
  pack: CampaignPack,
  jobs: readonly CampaignJob[],
  modelDir: string | undefined,
  progress: Progress,
): Promise<void> {
  const sources = new Set(jobs.map(({ source }) => pack.contents.sources[source]!));
  const speech = new LocalSpeech(undefined, { modelDir, progress });
  const task = progress.begin("Speaking the caller's lines", sources.size);
  try {
    for (const source of sources) {
      await prepareScript(unpackScenario(pack, source), 2, speech);
      task.advance(1);
    }
  } finally {
    task.end();
    await speech.close();
  }
}

/** Warns of every recording before the run, and gives a progress that does not pass those warnings on again. */
async function warnOfRecordings({ contents, channels, files }: Grid, progress: Progress): Promise<Progress> {
  const { sources, kind, rung } = contents;
  await warnOfSources(
    sources.flatMap(({ clip }) => clip ?? []),
    { channels, language: contents.language ?? undefined },
    progress,
  );
  if (kind === 'replay' || rung === 1) return progress;
  const pathOf = (name: string): string => files[name.replace('sha256:', '')]!;
  const said = await recordingWarnings(sources.map(({ definition }) => mapRecordings(definition as Scenario, pathOf)));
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

function announce({ done, total }: CampaignFolder, { agent }: Grid, out: string, progress: Progress): void {
  const warning = agent?.spec.tools === 'live' ? " The agent's tools are live: each call may have real effects." : '';
  const start =
    done > 0 ? `Going on in ${out}: ${done} of ${total} trials are done.` : `Running ${total} trials in ${out}.`;
  progress.notice(`${start} If it stops, the same command goes on.${warning}`);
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
  const { workers, queue, modelDir, remote, failOn } = options;
  if (workers !== undefined && !(Number.isInteger(workers) && workers >= 1 && workers <= MOST_WORKERS)) {
    throw new InputError(`The workers must be a whole number from 1 to ${MOST_WORKERS}, not ${workers}.`);
  }
  checkOutputs(options);
  const shard = options.shard === undefined ? null : parseShard(options.shard);
  const written = readCampaign(file);
  const grid = await loadGrid(
    written,
    failOn === undefined ? undefined : checkChoice('failOn', failOn, FAIL_ON_CHOICES),
  );
  const progress = await warnOfRecordings(grid, options.progress ?? silentProgress);
  const spec =
    options.recogniser ?? grid.recogniser ?? (options.out === undefined ? undefined : modelOfUnfinished(options.out));
  const recogniserModel = options.recogniser === undefined ? written.value.recogniserModel : undefined;
  if (spec !== undefined && grid.agent && grid.agent.spec.runs.kind !== 'module') {
    throw new InputError('A worker listens with its own recogniser. Leave out the recogniser.');
  }
  const settled = settledTransport(grid, options.transport ?? written.value.transport ?? 'auto');
  if (options.dryRun) {
    const transport = settled ?? 'livekit';
    const trials = shardTrials(planOf(grid, transport, undefined, shard).configuration, shard);
    return estimate(grid, trials, transport, processesFor(grid, transport, spec, trials.length, workers));
  }

  return withCleanUp(async (later) => {
    const lock = async (dir: string): Promise<string> => {
      writing(dir, () => mkdirSync(dir, { recursive: true }));
      later(await lockFolder(dir));
      return dir;
    };
    if (options.out !== undefined) await lock(options.out);
    const language = grid.contents.language ?? undefined;
    const recogniser =
      spec !== undefined || !grid.agent
        ? await openRecogniser(spec, { language, model: recogniserModel, modelDir, progress })
        : undefined;
    let isOurs = typeof spec !== 'object';
    later(() => isOurs && recogniser?.close?.());
    requireShareable("The recogniser's name or version", recogniser && canonicalJson(recogniserRecord(recogniser)));

    const transport = settled ?? (await availableTransport(options));
    const plan = planOf(grid, transport, recogniser, shard);
    const out = options.out ?? (await lock(defaultFolder(plan)));
    const folder = await openCampaign(out, plan, grid.contents.sources, progress);
    keepChannelFiles(folder.dir, grid.channels);
    announce(folder, grid, out, progress);
    const pack = packOf(grid, plan, spec);
    const jobs = dueJobs(pack, (id) => folder.isDue(id), grid.seeds);
    if (jobs.length > 0) {
      const processes = processesFor(grid, transport, spec, jobs.length, workers);
      const isHere = queue === undefined && processes === 1;
      if (!isHere && isOurs) {
        isOurs = false;
        await recogniser?.close?.();
      }
      if (queue === undefined && grid.agent && grid.contents.rung === 2)
        await speakAhead(pack, jobs, modelDir, progress);
      const local = {
        agent: grid.agent?.named,
        recogniser: isHere ? recogniser : spec,
        recogniserModel,
        modelDir,
        remote,
      };
      const executor: Executor =
        queue === undefined
          ? localExecutor(processes, { ...local, progress })
          : await (await import('../campaign/queue/executor.js')).openQueueExecutor(queue, { progress });
      later(() => executor.close());
      await runJobs(pack, jobs, { executor, folder, progress });
    }
    return withOutputs(finishCampaign(folder), options);
  });
}
