import { existsSync, realpathSync } from 'node:fs';
import { callCommand } from '../analysis/blame/call-command.js';
import { openRecogniserOf, specOf } from '../analysis/blame/run-recogniser.js';
import { formatChain } from '../channel/chain-syntax.js';
import { factsOf, type TransportChoice } from '../connectors/table.js';
import { isAgentTrial } from '../records/kind.js';
import type { ReplayTrial } from '../records/replay.js';
import { typedChain } from '../report/rerun.js';
import { abortable } from '../run/abort.js';
import { channelOf, StoredRun } from '../run/stored-run.js';
import { InputError } from '../support/errors.js';
import { withRig } from '../trials/rig.js';
import { checkReplayOptions, type ReplayOptions, replayPlan, type ReplayResult, runReplay } from './replay.js';

export interface ReplayTrialOptions extends Omit<
  ReplayOptions,
  'channels' | 'seed' | 'text' | 'expect' | 'side' | 'language'
> {
  /** Your own copy of the channel's module, and files that the evidence lacks. They are matched by hash. */
  files?: readonly string[];
}

export interface StageMatch {
  stage: string;
  /** Null where either run has no such stage, as after a fault of the rig. */
  matches: boolean | null;
  /** False for what came through a real room, which never gives quite the same samples. */
  must_match: boolean;
}

export interface ReplayTrialResult extends ReplayResult {
  /** Each stage's hash against that of the earlier run. */
  stages: StageMatch[];
}

function matchStages(earlier: ReplayTrial, again: ReplayTrial): StageMatch[] {
  const isExact = factsOf(earlier.transport).isExact && factsOf(again.transport).isExact;
  const carried = ['received', 'clean_twin'];
  const made = earlier.audio_hashes.filter(({ stage }) => !carried.includes(stage));
  return [
    ...made.map(({ stage, sha256 }, index) => ({
      stage,
      matches: again.audio_hashes[index]?.sha256 === sha256,
      must_match: true,
    })),
    ...carried.map((stage) => {
      const [a, b] = [earlier, again].map((trial) => trial.audio_hashes.find((audio) => audio.stage === stage));
      return { stage, matches: a && b ? a.sha256 === b.sha256 : null, must_match: isExact };
    }),
  ];
}

/**
 * Runs one trial of a replay or a campaign again into a new folder, from the evidence in `dir` alone. The transport
 * and the recogniser are the trial's unless others are given. A call's trial is refused with the command that repeats it.
 */
export async function replayTrial(
  dir: string,
  id: string,
  options: ReplayTrialOptions = {},
): Promise<ReplayTrialResult> {
  return abortable(options.signal, () => replayStored(dir, id, options));
}

async function replayStored(dir: string, id: string, options: ReplayTrialOptions): Promise<ReplayTrialResult> {
  const { out } = options;
  checkReplayOptions(options);
  const run = new StoredRun(dir, options.files);
  const trial = run.find(id);
  if (isAgentTrial(trial)) {
    const chain = (await typedChain(trial)) ?? formatChain(run.steps(trial));
    const command = await callCommand(trial, { ...options, chain });
    const voice = trial.voice ? ` in the voice ${trial.voice}` : '';
    throw new InputError(
      `Trial ${trial.id} is a call of the scenario "${trial.source}"${voice}, which needs its agent. ` +
        `Repeat it with: ${command}`,
    );
  }
  if (out !== undefined && existsSync(out) && realpathSync(out) === realpathSync(dir)) {
    throw new InputError(`${out} holds the run that is being read. Choose another folder for --out.`);
  }
  const { label, definition, clean_attempts } = run.evidence(trial);
  const { source: name, copy, seed, language } = trial;
  const { sha256 } = trial.audio_hashes[0]!;
  const clip = {
    path: realpathSync(run.audioPath(sha256)),
    label,
    sha256,
    // The earlier name gives the same id, and the same noise and losses.
    bundledName: name,
    isLevelled: true,
    warnings: trial.source_warnings,
    text: definition.text,
    isDraft: definition.text !== undefined && clean_attempts.some(({ controls }) => controls),
    keyTerms: definition.key_terms && [...definition.key_terms],
  };
  const channels = [await channelOf(run.steps(trial), trial.channel)];
  const plan = replayPlan(
    { sources: [{ source: name, copy, definition, clip }], channels, seeds: [seed], language },
    options.transport ?? (trial.transport as TransportChoice),
  );
  const result = await withRig({ ...options, recogniser: specOf(trial, options) }, async (rig) => {
    await openRecogniserOf(trial, rig);
    return runReplay(rig, plan, options, ([again]) =>
      matchStages(trial, again!)
        .filter(({ matches, must_match }) => must_match && matches === false)
        .map(({ stage }) => `the audio at ${stage} differs from the earlier run's`),
    );
  });
  return { ...result, stages: matchStages(trial, result.report.trials[0]!) };
}
