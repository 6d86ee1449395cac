import { isReplayTrial, kindOf, type TrialKind as KindName } from '../records/kind.js';
import type { Verdict } from '../records/run.js';
import { attackKind } from './attack.js';
import { callKind } from './call.js';
import type { AnyTrial, TrialKind } from './kind.js';
import { replayKind } from './replay.js';

/** By the names that records give them. */
export const KINDS: Record<KindName, TrialKind> = {
  replay: replayKind,
  call: callKind,
  redteam: attackKind,
};

export const kindOfTrial = (trial: AnyTrial): TrialKind => KINDS[kindOf(trial)];

/** Null where no twin was called, as in a replay. */
export const cleanVerdictOf = (trial: AnyTrial): Verdict | null => (isReplayTrial(trial) ? null : trial.clean_verdict);

/** Nothing for a margin, whose probes are of either kind. */
export function kindOfRun(report: { command: string; trial_kind?: KindName }): TrialKind | undefined {
  const { command, trial_kind: name } = report;
  return name ? KINDS[name] : Object.values(KINDS).find((kind) => kind.command === command);
}
