import { z } from 'zod';
import { type CallSummary, callSummarySchema, type CallTrial } from './call.js';
import { count, figure, text } from './fields.js';
import type { TrialKind } from './kind.js';
import {
  configurationSchema,
  gateSchema,
  rateSchema,
  type Report,
  reportHeadSchema,
  sourceSchema,
  type Summary,
} from './run.js';
import {
  type RedteamClaims,
  redteamClaimsSchema,
  type RedteamReport,
  type RedteamSummary,
  type RedteamTrial,
} from './redteam.js';
import type { ReplayTrial } from './replay.js';

export type CampaignTrial = ReplayTrial | CallTrial | RedteamTrial;

export const campaignGateSchema = gateSchema.omit({ min_margin: true });
export type CampaignGate = z.infer<typeof campaignGateSchema>;

const shard = z.strictObject({ index: z.int().min(1), count: z.int().min(1).max(1000) });
/** Number `index`, from 1, of `count`. */
export type Shard = z.infer<typeof shard>;

const mean = z.strictObject({ mean: figure.nullable(), low: figure.nullable(), high: figure.nullable() });
/** A mean with its 95% interval, which is null with fewer than two clusters. */
export type Mean = z.infer<typeof mean>;

const figures = z.strictObject({
  trials: count,
  survival: rateSchema,
  wrong_value: rateSchema,
  wer: mean,
  failure: rateSchema.describe('Of the trials that are not void.'),
  clean_failure: rateSchema.nullable().describe('Of the clean twins of calls, each counted once. Null with none.'),
});
export type Figures = z.infer<typeof figures>;

export const campaignFiguresSchema = z.strictObject({
  wer: mean.describe('Clustered by source.'),
  by_channel: z.array(figures.extend({ channel: text })),
  by_source: z.array(figures.extend({ source: text })).describe('Clustered by channel.'),
  by_voice: z
    .array(figures.extend({ voice: text }))
    .optional()
    .describe('Where there are several. Clustered by source.'),
  flaky: z
    .array(sourceSchema.extend({ channel: text, passed: count, failed_seeds: z.array(count) }))
    .describe('A source on a channel that passed with some seeds and failed with others.'),
  timing: callSummarySchema.shape.timing,
});
export type CampaignFigures = z.infer<typeof campaignFiguresSchema>;

/** The summary of the trials' own command, with a campaign's figures. */
export type CampaignSummary = (Summary | CallSummary | RedteamSummary) & CampaignFigures;

/** What `campaign.json` holds. Safe to share. */
export const planSchema = z.strictObject({
  rules_version: reportHeadSchema.shape.rules_version,
  voicelane: text,
  started_at: text,
  trial_kind: z.enum(['replay', 'call', 'redteam']) satisfies z.ZodType<TrialKind>,
  /** In a campaign of calls, its recogniser is null unless the campaign names one. */
  configuration: configurationSchema.extend({ gate: campaignGateSchema.nullable() }),
  redteam: redteamClaimsSchema.optional(),
  shard: shard
    .nullable()
    .describe('A shard lists the whole grid, and holds its share. It has no gate: `merge` judges.'),
});
export type StoredPlan = z.infer<typeof planSchema>;
/** All that must stay the same for a campaign to go on, or for shards to merge. */
export type CampaignPlan = Omit<StoredPlan, 'started_at'>;

/** A red-team campaign also has the claims and the evidence level of a red-team run. */
export interface CampaignReport
  extends Report<CampaignTrial, CampaignGate>, Partial<RedteamClaims & Pick<RedteamReport, 'evidence_level'>> {
  trial_kind: TrialKind;
  shard: Shard | null;
  summary: CampaignSummary;
}
