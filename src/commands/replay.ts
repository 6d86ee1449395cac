import type { Side } from '../audio/sides.js';
import { filesOf } from '../channel/channel.js';
import { requireRung } from '../channel/text.js';
import { silentProgress } from '../support/progress.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import type { FinishedTrial, ReplayPlan } from '../replay/clip-trials.js';
import type { Rig } from '../replay/listening.js';
import type { ReplayEvidence, ReplayReport, ReplayTrial, SurvivalGate } from '../replay/records.js';
import { plannedSources, replaySources } from '../replay/replay-sources.js';
import { findSources } from '../replay/sources.js';
import { warnOfSources } from '../replay/warnings.js';
import type { PlannedSource } from '../run/configuration.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import { type FailOn, judgeRun, outcomeOf } from '../run/gate.js';
import { requireShareable } from '../run/shareable.js';
import { summarise } from '../run/summary.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import { openRecogniser } from '../speech/open-recogniser.js';
import type { Recogniser } from '../speech/recogniser.js';
import { type BlameResult, blameRun, checkMaxHearings } from './blame.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { openReplayRig } from './replay-rig.js';
import { checkChoice, finishRun, loadChannels, type RunOptions, withCleanUp } from './shared.js';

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

/** What a replay of files and one of a stored trial do differently. */
interface ReplayWork {
  readonly plan: ReplayPlan;
  readonly planned: readonly PlannedSource[];
  openRecogniser(): Promise<Recogniser>;
  run(rig: Rig): Promise<FinishedTrial[]>;
  /** Why the command fails whatever its report says, which the exports must show too. */
  faults?(trials: readonly ReplayTrial[]): string[];
}

/** Refuses bad options before anything slow starts, and gives the gate. */
export function checkReplayOptions(options: ReplayOptions): SurvivalGate {
  const { failOn, maxHearings } = options;
  checkOutputs(options);
  checkMaxHearings(maxHearings);
  return { fail_on: failOn === undefined ? 'verdict' : checkChoice('failOn', failOn, FAIL_ON_CHOICES) };
}

export function runReplay(options: ReplayOptions, work: ReplayWork): Promise<ReplayResult> {
  const { progress = silentProgress, shrink, maxHearings, recogniserModel, modelDir } = options;
  const gate = checkReplayOptions(options);
  const { channels, seed, language } = work.plan;
  return withCleanUp(async (later) => {
    const recogniser = await work.openRecogniser();
    const rig = await openReplayRig(
      recogniser,
      { sources: work.planned, channels, seeds: [seed], language },
      options,
      later,
    );
    const { folder } = rig;

    const finished = await work.run(rig);
    const trials = finished.map(({ trial }) => trial);
    const summary = summarise(trials);
    const result = {
      report: finishRun(folder, { command: 'replay', outcome: judgeRun(trials, gate), gate, summary, trials }),
      evidence: Object.fromEntries(finished.map(({ trial, evidence }) => [trial.id, evidence])),
      dir: folder.dir,
    };
    const faults = work.faults?.(trials) ?? [];
    const outcome =
      faults.length > 0 ? outcomeOf([...faults, ...result.report.outcome.reasons], []) : result.report.outcome;
    const writeOutputs = async (): Promise<string | undefined> =>
      (await withOutputs({ report: { ...result.report, outcome }, dir: folder.dir }, options)).page;
    if (!options.blame && !shrink) return { ...result, page: await writeOutputs() };
    const blaming = { recogniser: options.recogniser, recogniserModel, modelDir, shrink, maxHearings, progress };
    const files = channels.flatMap(filesOf);
    const failed = trials.filter(({ verdict }) => verdict === 'fail').map(({ id }) => id);
    // The page shows the blame, but does not depend on it.
    const blame = await blameRun(folder.dir, { ...blaming, files, trials: failed }, recogniser).catch(async (error) => {
      await writeOutputs();
      throw error;
    });
    return { ...result, blame, page: await writeOutputs() };
  });
}

/** Sends recordings, or folders of them, through each channel (`pstn` by default) and judges what survived. */
export async function replay(paths: string | readonly string[], options: ReplayOptions = {}): Promise<ReplayResult> {
  const { language = DEFAULT_LANGUAGE, progress = silentProgress, modelDir, recogniserModel: model } = options;
  checkReplayOptions(options);
  const channels = await loadChannels(options.channels?.length ? options.channels : ['pstn']);
  for (const channel of channels) requireRung(channel, 2);
  requireShareable('The language', language);
  const plan = { channels, language, seed: checkSeed(options.seed ?? DEFAULT_SEED) };
  const sources = findSources([paths].flat(), {
    text: options.text,
    keyTerms: options.expect,
    side: options.side,
    language,
  });
  await warnOfSources(sources, plan, progress);
  return runReplay(options, {
    plan,
    // A bad file is refused before anything slow starts.
    planned: await plannedSources(sources),
    openRecogniser: () => openRecogniser(options.recogniser, { language, modelDir, model, progress }),
    run: (rig) => replaySources(sources, plan, rig),
  });
}
