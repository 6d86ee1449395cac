import { join } from 'node:path';
import type { Progress } from '../../support/progress.js';
import { DEFAULT_LANGUAGE } from '../../speech/language.js';
import { commandLine } from '../../audio/refusals.js';
import { CHANNEL_FILE, saveFixture } from './fixture.js';
import type { Listener } from '../../speech/listener.js';
import type { BlameEvidence, TrialBlame } from '../../records/blame.js';
import { shrink } from './shrink.js';
import { slide } from './slide.js';
import { blameCall, blameReplay, type StageBlame } from './stages.js';
import { isAgentTrial } from '../../records/kind.js';
import type { StoredRun, StoredTrial } from '../../run/stored-run.js';

export interface BlamePlan {
  readonly shrink: boolean;
  readonly slide: boolean;
  readonly burstMs: number;
  readonly maxHearings: number;
  /** Each fixture gets a folder in it. */
  readonly fixturesDir: string;
  /** What a replay needs to listen with the same recogniser. */
  readonly recogniserArgs: readonly string[];
  readonly progress: Progress;
}

/** `openListener` is called only if there is something to hear. */
export async function blameTrial(
  run: StoredRun,
  trial: StoredTrial,
  plan: BlamePlan,
  openListener: () => Promise<Listener>,
): Promise<{ shared: TrialBlame; words: BlameEvidence }> {
  const { id, source, channel, seed } = trial;
  const shared: TrialBlame = { id, source, channel, seed, blamed: null, utterances: [], notes: [] };
  const words: BlameEvidence = { label: isAgentTrial(trial) ? source : run.evidence(trial).label, utterances: [] };
  const result = { shared, words };
  const record = ({ followed, ...found }: StageBlame): void => {
    Object.assign(shared, found, { utterances: followed.map((utterance) => utterance.shared) });
    words.utterances = followed.map((utterance) => utterance.words);
  };
  if (trial.rung === 1 || trial.verdict === 'void') {
    shared.notes.push(trial.rung === 1 ? 'Rung 1 sends no sound to listen to.' : 'The trial is void. Run it again.');
    return result;
  }
  const listener = await openListener();
  if (isAgentTrial(trial)) {
    record(await blameCall(run, trial, listener));
    if (plan.shrink || plan.slide) shared.notes.push('Only a replay can be shrunk or have a burst slid across it.');
    return result;
  }

  const { clean_heard, definition } = run.evidence(trial);
  const { language } = trial;
  const spoken = { text: definition.text, keyTerms: definition.key_terms, cleanHeard: clean_heard ?? '', language };
  record(await blameReplay(run, trial, spoken, listener));
  if (!plan.shrink && !plan.slide) return result;
  const line = { clip: await run.audio(trial.audio_hashes[0]!.sha256), steps: run.steps(trial) };
  if (plan.shrink) {
    const task = plan.progress.begin('Shrinking, in hearings', plan.maxHearings);
    const found = await shrink({ ...line, seed: trial.channel_seed }, spoken, listener, plan.maxHearings, () =>
      task.advance(1),
    ).finally(() => task.end());
    if (typeof found === 'string') shared.notes.push(`Not shrunk, as ${found}.`);
    else {
      const dir = join(plan.fixturesDir, id);
      await saveFixture(dir, { name: `shrunk-${id}`, clip: line.clip, steps: found.steps }, spoken);
      const command = commandLine([
        ...['replay', dir, '--channel', join(dir, CHANNEL_FILE), '--transport', 'offline', '--fail-on', 'dies'],
        ...plan.recogniserArgs,
        ...(language === DEFAULT_LANGUAGE ? [] : ['--language', language]),
      ]);
      shared.shrunk = found.shrunk;
      words.fixture = { dir, command, heard: found.heard };
    }
  }
  if (plan.slide) ({ slide: shared.slide, words: words.slide } = await slide(line, spoken, listener, plan));
  return result;
}
