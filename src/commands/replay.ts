import type { Side } from '../audio/sides.js';
import { type Channel, filesOf } from '../channel/channel.js';
import { requireOneWay } from '../channel/way-back.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import type { ReplayEvidence, ReplayReport, ReplayTrial, SurvivalGate } from '../records/replay.js';
import { plannedSources } from '../replay/replay-sources.js';
import { findSources } from '../replay/sources.js';
import { warnOfSources } from '../replay/warnings.js';
import { type FailOn, outcomeOf } from '../run/gate.js';
import { requireShareable } from '../run/shareable.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import type { Recogniser } from '../speech/recogniser.js';
import { silentProgress } from '../support/progress.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { replayKind } from '../trials/replay.js';
import { type Rig, withRig } from '../trials/rig.js';
import { type BlameResult, blameRun, checkMaxHearings } from './blame.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { type Plan, runPlan } from './run.js';
import { checkChoice, loadChannels, type RunOptions } from './shared.js';

export interface ReplayOptions extends RunOptions {
  /** What the one clip says. */
  text?: string;
  /** One side of each stereo recording. The default is a manifest's `side` column, or else their average, unless each holds a talker. */
  side?: Side;
  /** Key terms, besides every value, negation and "yes" of the text. With no text, they are the only ones. */
  expect?: readonly string[];
  /** `parakeet` (the default), `whisper-tiny`, `-base` or `-small`, a GGUF or ggml file, a URL, a module, `command:...` or your own, which is left open. */
  recogniser?: string | Recogniser;
  /** The model that a URL, a module or a command is asked for. */
  recogniserModel?: string;
  /** The default is `en`. */
  language?: string;
  /** Fails on this status or a worse one, in place of any failed verdict. With `never`, `passed` is null. */
  failOn?: FailOn;
  /** Names the stage that lost the words of each failed trial. */
  blame?: boolean;
  /** Also cuts each failed trial's channel down, and saves it as a fixture in `shrunk/` in the run folder. */
  shrink?: boolean;
  /** The most clips that one shrink tries. The default is 200. */
  maxHearings?: number;
}

export interface ReplayResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: ReplayReport;
  /** The words of each trial, by its id: private. */
  evidence: Record<string, ReplayEvidence>;
  /** With `blame` or `shrink`. */
  blame?: BlameResult;
}

/** Refuses bad options before anything slow starts, and gives the gate. */
export function checkReplayOptions(options: ReplayOptions): SurvivalGate {
  const { failOn, maxHearings } = options;
  checkOutputs(options);
  checkMaxHearings(maxHearings);
  return { fail_on: failOn === undefined ? 'verdict' : checkChoice('failOn', failOn, FAIL_ON_CHOICES) };
}

export function replayPlan(
  fields: Pick<Plan, 'sources' | 'channels' | 'seeds' | 'language'>,
  transport: Plan['transport'] = 'auto',
): Plan<ReplayTrial> {
  return { ...fields, transport, kind: replayKind, rung: 2, has_twins: true };
}

/** Finds and reads the recordings, so that a bad one is refused before anything slow starts. */
export async function planReplay(
  paths: readonly string[],
  { channels, seed }: { channels: readonly Channel[]; seed: number },
  options: ReplayOptions,
): Promise<Plan<ReplayTrial>> {
  const { language = DEFAULT_LANGUAGE, text, side, progress = silentProgress } = options;
  requireShareable('The language', language);
  const clips = findSources(paths, { text, keyTerms: options.expect, side, language });
  await warnOfSources(clips, { channels, language }, progress);
  const sources = await plannedSources(clips, options.signal);
  return replayPlan({ sources, channels, seeds: [seed], language }, options.transport);
}

/** `faultsOf` says why the command fails whatever its report says, which the exports must show too. */
export async function runReplay(
  rig: Rig,
  plan: Plan<ReplayTrial>,
  options: ReplayOptions,
  faultsOf?: (trials: readonly ReplayTrial[]) => string[],
): Promise<ReplayResult> {
  const { out, shrink, maxHearings, recogniser, recogniserModel, modelDir } = options;
  const result = await runPlan<ReplayResult, ReplayTrial>(rig, plan, { out, gate: checkReplayOptions(options) });
  const { report, dir } = result;
  const faults = faultsOf?.(report.trials) ?? [];
  const outcome = faults.length > 0 ? outcomeOf([...faults, ...report.outcome.reasons], []) : report.outcome;
  const writeOutputs = async (): Promise<string | undefined> =>
    (await withOutputs({ report: { ...report, outcome }, dir }, options)).page;
  if (!options.blame && !shrink) return { ...result, page: await writeOutputs() };
  const files = plan.channels.flatMap(filesOf);
  const trials = report.trials.filter(({ verdict }) => verdict === 'fail').map(({ id }) => id);
  const blaming = { recogniser, recogniserModel, modelDir, shrink, maxHearings, files, trials };
  // The page shows the blame, but does not depend on it.
  const blame = await blameRun(rig, dir, blaming, await rig.recogniser(plan.language!)).catch(async (error) => {
    await writeOutputs();
    throw error;
  });
  return { ...result, blame, page: await writeOutputs() };
}

/** As `replay`, on a rig that stays open. */
export async function replayOn(
  rig: Rig,
  paths: string | readonly string[],
  options: ReplayOptions,
): Promise<ReplayResult> {
  checkReplayOptions(options);
  const channels = await loadChannels(options.channels?.length ? options.channels : ['pstn']);
  for (const channel of channels) requireOneWay(channel);
  const seed = checkSeed(options.seed ?? DEFAULT_SEED);
  return runReplay(rig, await planReplay([paths].flat(), { channels, seed }, options), options);
}

/** Sends recordings, or folders of them, through each channel (`pstn` by default) and judges what survived. */
export async function replay(paths: string | readonly string[], options: ReplayOptions = {}): Promise<ReplayResult> {
  return withRig(options, (rig) => replayOn(rig, paths, options));
}
