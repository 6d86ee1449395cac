import type { CallTrial } from '../call/records.js';
import { kindOf } from '../records/kind.js';
import type { Verdict } from '../records/run.js';
import type { RedteamTrial } from '../redteam/spoken/records.js';
import type { ReplayTrial } from '../replay/records.js';
import { attackKind } from './attack.js';
import { callKind } from './call.js';
import type { AnyTrial, TrialKind } from './kind.js';
import { replayKind } from './replay.js';

interface TrialsByKind {
  replay: ReplayTrial;
  call: CallTrial;
  redteam: RedteamTrial;
}

/** By the names that records give them. */
export const KINDS: Record<keyof TrialsByKind, TrialKind> = {
  replay: replayKind,
  call: callKind,
  redteam: attackKind,
};

export const kindOfTrial = (trial: AnyTrial): TrialKind => KINDS[kindOf(trial)];

export const isOfKind = <Name extends keyof TrialsByKind>(trial: AnyTrial, name: Name): trial is TrialsByKind[Name] =>
  kindOf(trial) === name;

/** Null where no twin was called, as in a replay. */
export const cleanVerdictOf = (trial: AnyTrial): Verdict | null => (isOfKind(trial, 'replay') ? null : trial.clean_verdict);

/** Nothing for a margin, whose probes are of either kind. */
export function kindOfRun(report: { command: string; trial_kind?: keyof typeof KINDS }): TrialKind | undefined {
  const { command, trial_kind: name } = report;
  return name ? KINDS[name] : Object.values(KINDS).find((kind) => kind.command === command);
}
