import type { CallSummary, CallTrial } from '../call/records.js';
import type { Rate } from '../measure/statistics.js';
import type { Configuration, Report, Ruled, Summary } from '../records/run.js';
import type { RedteamReport, RedteamSummary, RedteamTrial } from '../redteam/spoken/records.js';
import type { ReplayTrial } from '../replay/records.js';
import type { Gate } from '../run/gate.js';

export { PLAN_FILE } from '../run/layout.js';

/** The command whose trials a campaign holds. */
export type TrialKind = 'replay' | 'call' | 'redteam';
export type CampaignTrial = ReplayTrial | CallTrial | RedteamTrial;

export type CampaignGate = Omit<Gate, 'min_margin'>;

/** Number `index`, from 1, of `count`. */
export interface Shard {
  index: number;
  count: number;
}

/** A mean with its 95% interval, which is null with fewer than two clusters. */
export interface Mean {
  mean: number | null;
  low: number | null;
  high: number | null;
}

export interface Figures {
  trials: number;
  survival: Rate;
  wrong_value: Rate;
  wer: Mean;
  /** Of the trials that are not void. */
  failure: Rate;
  /** Of the clean twins of calls, each counted once. Null in a replay, and where no twin was called. */
  clean_failure: Rate | null;
}

export interface CampaignFigures {
  /** Clustered by source. */
  wer: Mean;
  by_channel: (Figures & { channel: string })[];
  /** Clustered by channel. */
  by_source: (Figures & { source: string })[];
  /** A source on a channel that passed with some seeds and failed with others. */
  flaky: { source: string; copy?: number; voice?: string; channel: string; passed: number; failed_seeds: number[] }[];
  /** Of calls. Null in a replay and at rung 1. */
  timing: CallSummary['timing'];
}

/** The summary of the trials' own command, with a campaign's figures. */
export type CampaignSummary = (Summary | CallSummary | RedteamSummary) & CampaignFigures;

export type RedteamClaims = Pick<RedteamReport, 'sandbox' | 'suite' | 'only' | 'scenarios' | 'scenario_set_hash'>;

/** A red-team campaign also has the claims and the evidence level of a red-team run. */
export interface CampaignReport
  extends Report<CampaignTrial, CampaignGate>, Partial<RedteamClaims & Pick<RedteamReport, 'evidence_level'>> {
  trial_kind: TrialKind;
  /** A shard's configuration lists the whole grid, and its trials are `shardTrials`. Its gate is null: `merge` judges. */
  shard: Shard | null;
  summary: CampaignSummary;
}

/** All that must stay the same for a campaign to go on, or for shards to merge. Safe to share. */
export interface CampaignPlan extends Ruled {
  voicelane: string;
  trial_kind: TrialKind;
  /** In a campaign of calls, its recogniser is null unless the campaign names one. */
  configuration: Configuration<CampaignGate>;
  redteam?: RedteamClaims;
  shard: Shard | null;
}
