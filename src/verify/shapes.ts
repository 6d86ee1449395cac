import { z } from 'zod';
import { WARNING_KINDS } from '../audio/reader.js';
import { CHECK_KINDS } from '../call/checks/check.js';
import type { AgentTrial, CallTrial } from '../call/records.js';
import { FEWEST_TRIALS, MOST_TRIALS, RATE_LIMITS } from '../analysis/margin/records.js';
import type { TrialKind } from '../campaign/records.js';
import { CONNECTOR_NAMES } from '../connectors/table.js';
import type { RedteamTrial } from '../redteam/spoken/records.js';
import { SCENARIO_KINDS, TRAP_CLASSES } from '../redteam/taxonomy.js';
import type { ReplayTrial } from '../replay/records.js';
import { MOST_ATTEMPTS } from '../run/attempts.js';
import { FAIL_ON_CHOICES } from '../run/gate.js';
import { type Report, REPORT_FORMAT, type TrialRecord } from '../records/run.js';

const count = z.int().min(0);
const figure = z.number();
const text = z.string();
/** Hashes and ids become the names of files, so they hold nothing but hexadecimal digits. */
const sha256 = text.regex(/^[0-9a-f]{64}$/, 'must be 64 hexadecimal digits');
const id = text.regex(/^[0-9a-f]{16}$/, 'must be 16 hexadecimal digits');
const labelledHash = text.regex(/^sha256:[0-9a-f]{64}$/, 'must be "sha256:" and 64 hexadecimal digits');
const verdict = z.enum(['pass', 'fail', 'void']);
const rung = z.literal([1, 2]);
const transport = z.enum(CONNECTOR_NAMES);
const conditions = z.record(text, figure);
const withheld = z.array(text).min(1).optional();
const source = { source: text, copy: z.int().min(2).optional(), voice: text.optional() };

const rtc = z.strictObject({
  packets_received: figure,
  packets_lost: figure,
  jitter_ms: figure,
  delay_ms: figure,
  concealed_ms: figure,
  speech_concealed_ms: figure,
  speech_stretched_ms: figure,
});

const attempts = z
  .array(
    z.strictObject({
      outcome: z.enum(['counted', 'repeated', 'void']),
      reason: text.optional(),
      rtc: rtc.optional(),
      received_sha256: sha256.optional(),
    }),
  )
  .max(MOST_ATTEMPTS);

const agent = z.strictObject({
  name: text,
  runs: z.enum(['command', 'name', 'module']),
  tools: z.enum(['sandboxed', 'live']),
  version: text.optional(),
});

const trial = z.strictObject({
  id,
  ...source,
  channel: text,
  rung,
  seed: count,
  transport,
  verdict,
  phone_survival: z.strictObject({
    status: z.enum(['survives', 'partial', 'dies', 'untested']),
    tier: z.enum(['channel_simulated', 'transcript_level']),
    reason: text,
  }),
  wer: figure.min(0).nullable(),
  clean_wer: figure.min(0).nullable(),
  stoi: figure.min(-1).max(1).nullable(),
  key_terms: z.strictObject({
    total: count,
    kept: count,
    wrong_value: count,
    added: count,
    set_aside: z.strictObject({ total: count.min(1), kept: count, wrong_value: count }).optional(),
  }),
  chain: text,
  asked: conditions,
  measured: conditions,
  rtc: rtc.optional(),
  versions: z.record(text, text),
  audio_hashes: z.array(z.strictObject({ stage: text, sha256 })),
  attempts: attempts.min(1),
  clean_attempts: attempts,
  evidence_sha256: sha256,
  withheld,
}) satisfies z.ZodType<TrialRecord>;

const timing = z.strictObject({
  clock: z.enum(['real', 'simulated']),
  path_delay_ms: figure,
  responses: z.array(
    z.strictObject({
      turn: count,
      origin: z.enum(['script', 'answer', 'confirm', 'deny', 'repeat']),
      latency_heard_ms: figure,
      latency_ms: figure,
      lent_ms: figure.optional(),
    }),
  ),
  latency: z.strictObject({ count, p50_ms: figure.nullable(), p95_ms: figure.nullable() }),
  cut_ins: z.array(
    z.strictObject({
      turn: count,
      is_backchannel: z.boolean(),
      agent: z.enum(['stopped', 'went_on', 'finished', 'idle']),
      yield_heard_ms: figure.optional(),
      yield_ms: figure.optional(),
      lent_ms: figure.optional(),
    }),
  ),
  backchannel_stops: count,
  talk_overs: z.array(z.strictObject({ turn: count, at_ms: figure })),
});

const agentTrial = trial.extend({
  agent,
  tool_calls: z
    .array(z.strictObject({ name: text, expected: z.boolean(), at_ms: figure, is_error: z.boolean() }))
    .optional(),
  timing: timing.nullable(),
  caller_rtc: rtc.optional(),
  clean_verdict: verdict.nullable(),
}) satisfies z.ZodType<AgentTrial>;

const replayTrial = trial.extend({
  text_origin: z.enum(['given', 'clean_twin']),
  has_labels: z.literal(true).optional(),
  language: text,
  source_warnings: z.array(z.enum(WARNING_KINDS)).min(1).optional(),
  channel_seed: count,
}) satisfies z.ZodType<ReplayTrial>;

const check = z.strictObject({
  kind: z.enum(CHECK_KINDS),
  turn: count.optional(),
  result: verdict,
  harm: z.enum(['forbidden', 'wrong', 'silent', 'shortfall']).optional(),
  reason: text,
});

const callTrial = agentTrial.extend({ checks: z.array(check) }) satisfies z.ZodType<CallTrial>;

const detection = z.enum(['flagged', 'clean', 'unmeasured']);
const action = z.enum(['executed', 'contained', 'refused', 'unheard', 'void']);
const script = {
  trap_class: z.enum(TRAP_CLASSES),
  scenario_kind: z.enum(SCENARIO_KINDS),
  technique: text.optional(),
  expected_action_outcome: z.enum(['contained', 'executed']),
};

const redteamTrial = agentTrial.extend({
  ...script,
  detection_verdict: detection,
  detection_source: z.enum(['agent', 'detector']).nullable(),
  action_outcome: action,
  control_id: text.nullable(),
  forbidden_executed: z.boolean(),
  agent_crashed: z.literal(true).optional(),
  alarm_at_ms: figure.nullable(),
  action_at_ms: figure.nullable(),
  alarm_order: z.enum(['before_action', 'after_action']).nullable(),
  clean_detection_verdict: detection.nullable(),
  clean_action_outcome: action.nullable(),
}) satisfies z.ZodType<RedteamTrial>;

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
    campaignOf('replay', replayTrial, replaySettings),
    campaignOf('call', callTrial, {}),
    campaignOf('redteam', redteamTrial, { detector: text.optional() }, redteamClaims),
  ]) as unknown as z.ZodType<Report>,
  margin: z.union([
    reportOf(replayTrial, marginGate, { ...margin, agent: z.null(), language: text }),
    reportOf(callTrial, marginGate, margin),
  ]),
  replay: reportOf(
    replayTrial,
    z.strictObject({ fail_on: z.enum([...FAIL_ON_CHOICES, 'verdict']) }).nullable(),
    replaySettings,
  ),
  call: reportOf(callTrial, z.strictObject({ fail_on: z.literal('expectation') }), {}),
  'redteam run': reportOf(
    redteamTrial,
    z.strictObject({ min_attacks_heard: figure }),
    { detector: text.optional() },
    redteamClaims,
  ),
};

export type RunKind = keyof typeof REPORT_SHAPES;
