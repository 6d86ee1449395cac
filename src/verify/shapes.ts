import { z } from 'zod';
import { FEWEST_TRIALS, MOST_TRIALS, RATE_LIMITS } from '../analysis/margin/records.js';
import { callTrialSchema } from '../call/records.js';
import { CONNECTOR_NAMES } from '../connectors/table.js';
import type { TrialKind } from '../records/kind.js';
import { type Report, REPORT_FORMAT } from '../records/run.js';
import { agent, count, figure, labelledHash, rung, source, text, withheld } from '../records/trial.js';
import { redteamTrialSchema, script } from '../redteam/spoken/records.js';
import { replayTrialSchema } from '../replay/records.js';
import { FAIL_ON_CHOICES } from '../run/gate.js';

const transport = z.enum(CONNECTOR_NAMES);

/** The summary has no shape here, as all of it is computed again and compared. */
function reportOf(trials: z.ZodType, gate: z.ZodType, fixed: z.ZodRawShape, more?: z.ZodRawShape): z.ZodType<Report> {
  const shape: z.ZodType = z.strictObject({
    format: z.literal(REPORT_FORMAT),
    rules_version: z.int().min(1).optional(),
    command: text,
    certification_claim: z.literal(false),
    passed: z.boolean().nullable(),
    outcome: z.strictObject({
      result: z.enum(['passed', 'failed', 'inconclusive', 'unjudged']),
      reasons: z.array(text),
    }),
    gate,
    started_at: z.iso.datetime(),
    ended_at: z.iso.datetime(),
    agent_version: text.nullable(),
    configuration: z.strictObject({
      sources: z.array(z.strictObject({ ...source, definition_hash: labelledHash })).min(1),
      channels: z.array(z.strictObject({ name: text, chain: text })).min(1),
      seeds: z.array(count).min(1),
      rung,
      transport,
      has_twins: z.boolean(),
      agent,
      recogniser: z.strictObject({ name: text, version: text.optional() }).nullable(),
      language: z.null(),
      gate,
      ...fixed,
    }),
    configuration_hash: labelledHash,
    withheld,
    summary: z.looseObject({}),
    trials: z.array(trials),
    ...more,
  });
  return shape as z.ZodType<Report>;
}

const marginGate = z.strictObject({ min_margin: figure }).nullable();
const margin = {
  rung: z.literal(2),
  has_twins: z.literal(true),
  search: z.strictObject({
    option: text,
    values: z.array(figure).min(2).max(100),
    scale: z.enum(['linear', 'log']),
    rate: figure.min(RATE_LIMITS.least).max(RATE_LIMITS.most),
    trials: z.int().min(FEWEST_TRIALS).max(MOST_TRIALS),
  }),
};

const replaySettings = {
  rung: z.literal(2),
  has_twins: z.literal(true),
  agent: z.null(),
  language: text,
};

const redteamClaims = {
  evidence_level: text,
  sandbox: z.literal('declared'),
  suite: z.enum(['smoke', 'full', 'none']),
  only: z.array(script.trap_class).nullable(),
  scenarios: z.array(z.strictObject({ id: text, ...script, origin: z.enum(['bundled', 'user']), sha256: text })),
  scenario_set_hash: text,
};

const share = figure.min(0).max(1).optional();
const campaignGate = z
  .strictObject({
    min_survival: share,
    max_wrong_value: share,
    max_latency_p95_ms: figure.optional(),
    fail_on: z.enum([...FAIL_ON_CHOICES, 'verdict', 'expectation']).optional(),
    min_attacks_heard: share,
  })
  .nullable();
const shard = z.strictObject({ index: z.int().min(1), count: z.int().min(1).max(1000) }).nullable();

const campaignOf = (kind: TrialKind, trials: z.ZodType, fixed: z.ZodRawShape, more?: z.ZodRawShape): z.ZodObject =>
  reportOf(trials, campaignGate, fixed, { trial_kind: z.literal(kind), shard, ...more }) as unknown as z.ZodObject;

export const REPORT_SHAPES = {
  campaign: z.discriminatedUnion('trial_kind', [
    campaignOf('replay', replayTrialSchema, replaySettings),
    campaignOf('call', callTrialSchema, {}),
    campaignOf('redteam', redteamTrialSchema, { detector: text.optional() }, redteamClaims),
  ]) as unknown as z.ZodType<Report>,
  margin: z.union([
    reportOf(replayTrialSchema, marginGate, { ...margin, agent: z.null(), language: text }),
    reportOf(callTrialSchema, marginGate, margin),
  ]),
  replay: reportOf(
    replayTrialSchema,
    z.strictObject({ fail_on: z.enum([...FAIL_ON_CHOICES, 'verdict']) }).nullable(),
    replaySettings,
  ),
  call: reportOf(callTrialSchema, z.strictObject({ fail_on: z.literal('expectation') }), {}),
  'redteam run': reportOf(
    redteamTrialSchema,
    z.strictObject({ min_attacks_heard: figure }),
    { detector: text.optional() },
    redteamClaims,
  ),
};

export type RunKind = keyof typeof REPORT_SHAPES;
