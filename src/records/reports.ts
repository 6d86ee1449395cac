// The whole report of each kind of run.
import { z } from 'zod';
import { marginGateSchema, type MarginReport, marginSummarySchema, searchSchema } from './margin.js';
import { callGateSchema, type CallReport, callSummarySchema, callTrialSchema } from './call.js';
import { campaignFiguresSchema, campaignGateSchema, type CampaignReport, planSchema } from './campaign.js';
import {
  evidenceLevelSchema,
  redteamClaimsSchema,
  redteamGateSchema,
  type RedteamReport,
  redteamSummarySchema,
  redteamTrialSchema,
} from './redteam.js';
import { type ReplayReport, replayTrialSchema, survivalGateSchema } from './replay.js';
import { text } from './fields.js';
import type { TrialKind } from './kind.js';
import { agentRecordSchema, configurationSchema, reportHeadSchema, summarySchema } from './run.js';

/** The report of any run of trials. Its `command` tells which. */
export type RunReport =
  | (ReplayReport & { command: 'replay' })
  | (CallReport & { command: 'call' })
  | (RedteamReport & { command: 'redteam run' })
  | (CampaignReport & { command: 'campaign' })
  | (MarginReport & { command: 'margin' });
export type RunKind = RunReport['command'];
export type RunTrial = RunReport['trials'][number];

const inSound = { rung: z.literal(2), has_twins: z.literal(true) };
/** In a call, the agent chooses the language. */
const ofCalls = { agent: agentRecordSchema, language: z.null() };
const common = configurationSchema.omit({ detector: true });

/** What a report holds for its kind of trial, whichever command ran them. */
const PARTS = {
  replay: {
    configuration: common.extend({ ...inSound, agent: z.null(), language: text }),
    summary: summarySchema,
    trials: z.array(replayTrialSchema),
  },
  call: { configuration: common.extend(ofCalls), summary: callSummarySchema, trials: z.array(callTrialSchema) },
  redteam: {
    configuration: configurationSchema.extend(ofCalls),
    summary: redteamSummarySchema,
    trials: z.array(redteamTrialSchema),
    evidence_level: evidenceLevelSchema,
    ...redteamClaimsSchema.shape,
  },
};

function reportOf(command: RunKind, kind: TrialKind, gate: z.ZodType, more = {}, settings = {}): z.ZodObject {
  const configuration = z.strictObject({ ...PARTS[kind].configuration.shape, gate, ...settings });
  return reportHeadSchema.extend({ command: z.literal(command), gate, ...PARTS[kind], configuration, ...more });
}

const campaignOf = (kind: TrialKind): z.ZodObject =>
  reportOf('campaign', kind, campaignGateSchema.nullable(), {
    trial_kind: z.literal(kind),
    shard: planSchema.shape.shard,
    summary: campaignFiguresSchema.extend(PARTS[kind].summary.shape),
  });

const marginOf = (kind: TrialKind): z.ZodObject =>
  reportOf(
    'margin',
    kind,
    marginGateSchema.nullable(),
    { summary: marginSummarySchema },
    { ...inSound, search: searchSchema },
  );

/** By command, and then by kind of trial. */
export const REPORT_SCHEMAS: Record<RunKind, Partial<Record<TrialKind, z.ZodObject>>> = {
  replay: { replay: reportOf('replay', 'replay', survivalGateSchema.nullable()) },
  call: { call: reportOf('call', 'call', callGateSchema) },
  'redteam run': { redteam: reportOf('redteam run', 'redteam', redteamGateSchema) },
  campaign: { replay: campaignOf('replay'), call: campaignOf('call'), redteam: campaignOf('redteam') },
  margin: { replay: marginOf('replay'), call: marginOf('call') },
};

export const isRunKind = (command: unknown): command is RunKind =>
  typeof command === 'string' && Object.hasOwn(REPORT_SCHEMAS, command);

/** The one schema that a report claims to meet, so that a fault is named by its field. The report may be damaged. */
export function claimedSchema(
  command: RunKind,
  report: { trial_kind?: unknown; configuration?: { agent?: unknown } | null },
): { trialKind: TrialKind; schema: z.ZodType<RunReport> } {
  const claim = command === 'margin' ? report.configuration?.agent && 'call' : report.trial_kind;
  const choices = Object.entries(REPORT_SCHEMAS[command]) as [TrialKind, z.ZodType][];
  const [trialKind, schema] = choices.find(([kind]) => kind === claim) ?? choices[0]!;
  return { trialKind, schema: schema as z.ZodType<RunReport> };
}
