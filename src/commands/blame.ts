import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { type BlamePlan, blameTrial } from '../analysis/blame/blame-trial.js';
import { Listener } from '../speech/listener.js';
import type { BlameEvidence, BlameReport } from '../records/blame.js';
import { openRecogniserOf, recogniserArgs, type RecogniserChoice } from '../analysis/blame/run-recogniser.js';
import { saveBlame } from '../analysis/blame/stored-blame.js';
import type { Abortable } from '../run/abort.js';
import { ignorePrivateParts, REPORT_FILE, SHRUNK_DIR } from '../run/layout.js';
import { refuseLink } from '../run/plain-files.js';
import { sharedText } from '../run/shareable.js';
import { StoredRun } from '../run/stored-run.js';
import type { Recogniser } from '../speech/recogniser.js';
import { causeOf, InputError } from '../support/errors.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { type Rig, withRig } from '../trials/rig.js';

export interface BlameOptions extends RecogniserChoice, Abortable {
  /** Ids, or the starts of ids. The default is every failed trial. */
  trials?: readonly string[];
  /** Cuts each named trial's channel down, and saves it as a fixture. */
  shrink?: boolean;
  /** Slides a burst of loss across each named trial's speech. */
  slide?: boolean;
  /** The length of that burst. The default is 60. */
  burstMs?: number;
  /** The most clips that one shrink or one slide tries. The default is 200. */
  maxHearings?: number;
  /** Where fixtures go, each in a folder named by its trial. The default is `shrunk/` in the run folder. */
  out?: string;
  /** Your own copy of a channel's module, and files that the evidence lacks. They are matched by hash. */
  files?: readonly string[];
  progress?: Progress;
}

export interface BlameResult {
  /** Safe to share. */
  report: BlameReport;
  /** The words and the fixture of each trial, by its id: private. */
  evidence: Record<string, BlameEvidence>;
}

function wholeNumber(option: string, value: number, least: number, most: number): number {
  if (Number.isInteger(value) && value >= least && value <= most) return value;
  throw new InputError(`${option} must be a whole number from ${least} to ${most}, not ${value}.`);
}

export const checkMaxHearings = (maxHearings = 200): number => wholeNumber('maxHearings', maxHearings, 1, 10_000);

/** As `blame`, for any number of trials. `opened` is the recogniser that `options` names, if it is open already. */
export async function blameRun(
  rig: Rig,
  dir: string,
  options: BlameOptions,
  opened?: Recogniser,
): Promise<BlameResult> {
  const { progress } = rig;
  const { shrink = false, slide = false } = options;
  const plan: Omit<BlamePlan, 'recogniserArgs'> = {
    shrink,
    slide,
    burstMs: wholeNumber('burstMs', options.burstMs ?? 60, 10, 2000),
    maxHearings: checkMaxHearings(options.maxHearings),
    fixturesDir: options.out ?? join(dir, SHRUNK_DIR),
    progress,
  };
  const run = new StoredRun(dir, options.files);
  if (shrink && options.out === undefined) {
    refuseLink(plan.fixturesDir);
    ignorePrivateParts(dir);
  }
  const trials = options.trials?.length
    ? [...new Set(options.trials.map((id) => run.find(id)))]
    : run.trials.filter(({ verdict }) => verdict === 'fail');

  let recogniser = opened;
  const report: BlameReport = { format: 'voicelane-blame/1', run_trials: run.trials.length, trials: [] };
  const evidence: BlameResult['evidence'] = {};
  // A shrink and a slide show their own progress.
  const task = shrink || slide || trials.length === 0 ? undefined : progress.begin('Blaming', trials.length);
  let last: { sourceSha256?: string; listener: Listener } | undefined;
  let canSave = true;
  try {
    for (const trial of trials) {
      rig.signal?.throwIfAborted();
      const openListener = async (): Promise<Listener> => {
        recogniser ??= await openRecogniserOf(trial, rig);
        // Trials of one clip share its clean speech, and often their first stages.
        const sourceSha256 = trial.audio_hashes[0]?.sha256;
        if (!last || last.sourceSha256 !== sourceSha256) last = { sourceSha256, listener: new Listener(recogniser) };
        return last.listener;
      };
      const args = recogniserArgs(trial, options);
      const { shared, words } = await blameTrial(run, trial, { ...plan, recogniserArgs: args }, openListener);
      report.trials.push({ ...shared, recogniser: shared.utterances.length > 0 ? sharedText(recogniser!.name) : null });
      evidence[trial.id] = words;
      try {
        if (canSave && shared.utterances.length > 0) saveBlame(dir, trial, shared, words);
      } catch (error) {
        // Someone else's run folder may be read-only, and the answer is still worth having.
        canSave = false;
        progress.notice(`The blame was not kept for the page: ${causeOf(error)}`);
      }
      task?.advance(1);
    }
  } finally {
    task?.end();
  }
  return { report, evidence };
}

async function updatePage(dir: string, progress = silentProgress): Promise<void> {
  try {
    const { leavesOutEvidence, writePage } = await import('../report/page/write-page.js');
    if (leavesOutEvidence(dir)) progress.notice('The page was made with no evidence, so it was left as it is.');
    else progress.notice(`The page shows this too: ${await writePage(dir, { progress })}`);
  } catch (error) {
    progress.notice(`The page was not built again: ${causeOf(error)}`);
  }
}

/** Names the first stage that lost a word in each trial. The run's records stay as they are, and its page is built again. */
export async function blame(dir: string, options: BlameOptions = {}): Promise<BlameResult> {
  if ((options.shrink || options.slide) && !options.trials?.length) {
    throw new InputError('A shrink or a slide hears a clip many times, so name its trial with --trial.');
  }
  if (options.burstMs !== undefined && !options.slide) throw new InputError('--burst-ms needs --slide. Add it.');
  const result = await withRig(options, (rig) => blameRun(rig, dir, options));
  if (result.report.trials.length > 0 && existsSync(join(dir, REPORT_FILE))) await updatePage(dir, options.progress);
  return result;
}
