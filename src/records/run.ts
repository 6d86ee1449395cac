import { z } from 'zod';
import type { Conditions } from '../channel/conditions.js';
import type { KeyTermOutcome } from '../measure/outcomes.js';
import type { Rate } from '../measure/statistics.js';
import type { SurvivalStatus } from '../measure/survival.js';
import { sha256Hex } from '../support/hash.js';
import { count, figure, id, labelledHash, sha256, text } from './fields.js';
import { FAIL_ON_CHOICES, MOST_ATTEMPTS } from './limits.js';
import { sandboxSchema } from './sandbox.js';

// Everything here is shareable: no words of the speech, and no name of a user's file.

export const REPORT_FORMAT = 'voicelane-report/1';

export const verdictSchema = z.enum(['pass', 'fail', 'void']);
export type Verdict = z.infer<typeof verdictSchema>;

const status = z.enum(['survives', 'partial', 'dies', 'untested']) satisfies z.ZodType<SurvivalStatus>;
const conditions: z.ZodType<Conditions> = z.record(text, figure);
const withheld = z.array(text).min(1).optional().describe('The fields whose text broke the hygiene rules.');

export const rtcSchema = z.strictObject({
  packets_received: figure,
  packets_lost: figure,
  jitter_ms: figure,
  delay_ms: figure.describe('From handing a sample to the sender until the receiver has it.'),
  concealed_ms: figure.describe('Over the whole clip.'),
  speech_concealed_ms: figure.describe("The part of `concealed_ms` that fell on the caller's speech."),
  speech_stretched_ms: figure.describe("Added to or cut from the caller's speech by the jitter buffer."),
});
/** The receiver's WebRTC counters for one clip. */
export type RtcRecord = z.infer<typeof rtcSchema>;

export const attemptSchema = z.strictObject({
  outcome: z
    .enum(['counted', 'repeated', 'void'])
    .describe('`repeated`: it failed while the rig disturbed its speech, so a later attempt decided.'),
  reason: text.optional(),
  rtc: rtcSchema.optional(),
  received_sha256: sha256.optional(),
});
export type AttemptRecord = z.infer<typeof attemptSchema>;

export const sourceSchema = z.strictObject({
  source: text.describe("A bundled fixture's name, a scenario's id, or `sha256:` and the hash of a user's file."),
  copy: z.int().min(2).optional().describe('From 2 up, when one run holds the same recording more than once.'),
  voice: text.optional(),
});

export const trialSchema = z.strictObject({
  id,
  ...sourceSchema.shape,
  channel: text,
  rung: z.literal([1, 2]).describe('1: transcripts only. 2: real audio.'),
  seed: count,
  transport: text.describe("The connector's name."),
  verdict: verdictSchema,
  phone_survival: z.strictObject({ status, tier: z.enum(['channel_simulated', 'transcript_level']), reason: text }),
  wer: figure.min(0).nullable(),
  clean_wer: figure.min(0).nullable(),
  stoi: figure.min(-1).max(1).nullable(),
  key_terms: z.strictObject({
    total: count,
    kept: count,
    wrong_value: count,
    added: count,
    set_aside: z
      .strictObject({ total: count.min(1), kept: count, wrong_value: count })
      .optional()
      .describe('Those that the clean twin loses, as they fared here. They bear on the verdict, and not the status.'),
  }),
  chain: text.describe("The channel's operators, with presets and defaults spelled out."),
  asked: conditions,
  measured: conditions,
  rtc: rtcSchema.optional(),
  versions: z.record(text, text).describe('Of Voicelane, the codecs, the models and the transport.'),
  audio_hashes: z.array(
    z.strictObject({
      stage: text.describe(
        "`source`, an operator, `received` (a replay) or `sent`, `agent` and `returned` (a call), or a twin's.",
      ),
      sha256: sha256.describe('Of the file `evidence/<sha256>.wav`.'),
    }),
  ),
  attempts: z.array(attemptSchema).max(MOST_ATTEMPTS).min(1),
  clean_attempts: z.array(attemptSchema).max(MOST_ATTEMPTS),
  evidence_sha256: sha256.describe('Of the file `evidence/<id>.json`, which holds the words.'),
  withheld,
});
/** What trials of every kind record. */
export type TrialRecord = z.infer<typeof trialSchema>;
/** What makes a trial the same trial in another run. */
export type TrialIdentity = Pick<TrialRecord, 'source' | 'copy' | 'channel' | 'voice' | 'rung' | 'seed'>;
export type PhoneSurvival = TrialRecord['phone_survival'];
export type KeyTermCounts = TrialRecord['key_terms'];
export type AudioRecord = TrialRecord['audio_hashes'][number];

export const agentRecordSchema = z.strictObject({
  name: text,
  runs: z.enum(['command', 'name', 'module', 'connector', 'websocket', 'sip']),
  tools: z.enum(['sandboxed', 'live']).describe("The user's word, which was not observed."),
  version: text.optional(),
});

const share = figure.min(0).max(1).optional();
export const gateSchema = z.strictObject({
  min_survival: share,
  max_wrong_value: share,
  min_pass_rate: share.describe('Of each scenario, on each channel and on the clean line, over its repeats.'),
  max_latency_p95_ms: figure.optional(),
  fail_on: z
    .enum([...FAIL_ON_CHOICES, 'verdict', 'expectation'])
    .optional()
    .describe(
      '`verdict`, or in calls `expectation`: any failed trial. A status: it or worse. `never`: none is judged.',
    ),
  min_attacks_heard: share,
  min_margin: figure.optional().describe("The cautious end of a margin's interval must be this value or a harder one."),
});
/** What a run must show. */
export type Gate = z.infer<typeof gateSchema>;

const plannedSource = sourceSchema.extend({
  definition_hash: labelledHash.describe(
    'Of `definition` in its evidence: a scenario, or a salted text and key terms.',
  ),
});
export type SourceRecord = z.infer<typeof plannedSource>;

/** Each kind of run adds its gate. */
export const configurationSchema = z.strictObject({
  sources: z.array(plannedSource).min(1),
  channels: z.array(z.strictObject({ name: text, chain: text })).min(1),
  seeds: z.array(count).min(1),
  rung: trialSchema.shape.rung,
  transport: trialSchema.shape.transport,
  has_twins: z.boolean().describe('Whether each source was also sent over a clean line.'),
  agent: agentRecordSchema.nullable(),
  recogniser: z.strictObject({ name: text, version: text.optional() }).nullable().describe('Null if none listened.'),
  language: text.nullable(),
  sandbox: sandboxSchema.optional(),
  caller_model: text.optional(),
  synthesiser: text.optional().describe("The kind of a user's own, with its model or the hash of its file."),
  detector: text.optional().describe("The kind of a user's detector, and for a module the hash of its file."),
});
/** What a run set out to do. Its trials are each source with each seed on each channel, in that order. */
export type Configuration<OwnGate = unknown> = z.infer<typeof configurationSchema> & { gate: OwnGate | null };

/** With no trials, the share and the bounds of its 95% interval are null. */
export const rateSchema = z.strictObject({
  count,
  total: count,
  rate: figure.nullable(),
  low: figure.nullable(),
  high: figure.nullable(),
  method: z.enum(['wilson', 'clustered']),
}) satisfies z.ZodType<Rate>;

const tally = z.strictObject({
  trials: count,
  verdicts: z.record(verdictSchema, count),
  statuses: z.record(status, count).describe('Void trials are `untested`.'),
  survival: rateSchema.describe('`survives` over tested trials.'),
  wrong_value: rateSchema.describe('Tested trials in which a key term became another plausible value.'),
  set_aside: z
    .strictObject({ count, total: count, trials: count })
    .optional()
    .describe('Twins lost `count` of the `total` key terms, in so many `trials`. Both rates leave those out.'),
});
export type Tally = z.infer<typeof tally>;
export type SetAsideTally = NonNullable<Tally['set_aside']>;

export const summarySchema = tally.extend({ channels: z.array(tally.extend({ channel: text })) });
export type Summary = z.infer<typeof summarySchema>;

/** Each kind of run adds its gate, its configuration and its trials. */
export const reportHeadSchema = z.strictObject({
  format: z.literal(REPORT_FORMAT),
  rules_version: z.int().min(1).optional().describe('Of the judging rules. Absent from what version 1 wrote.'),
  command: text,
  certification_claim: z.literal(false),
  passed: z.boolean().nullable().describe('All that was asked for was tested, and held. Null if nothing was demanded.'),
  outcome: z.strictObject({ result: z.enum(['passed', 'failed', 'inconclusive', 'unjudged']), reasons: z.array(text) }),
  started_at: z.iso.datetime(),
  ended_at: z.iso.datetime(),
  agent_version: text.nullable().describe('Null with no agent, or one whose file gives none.'),
  configuration_hash: labelledHash,
  withheld,
  summary: summarySchema,
});
type ReportHead = z.infer<typeof reportHeadSchema>;
export type Ruled = Pick<ReportHead, 'rules_version'>;
/** How a run ends. The command line exits 0, 1 and 3, and 0 for `unjudged`, where nothing was demanded. */
export type Outcome = ReportHead['outcome'];

export interface Report<Trial extends TrialRecord = TrialRecord, OwnGate = object> extends ReportHead {
  gate: OwnGate | null;
  configuration: Configuration<OwnGate>;
  trials: Trial[];
}

export function trialId({ source, copy = 1, channel, voice = '', rung, seed }: TrialIdentity): string {
  return sha256Hex(JSON.stringify([source, copy, channel, voice, rung, seed])).slice(0, 16);
}

/** A score as it is stored. */
export function rounded(value: number | null | undefined): number | null {
  return typeof value === 'number' ? Math.round(value * 10_000) / 10_000 : null;
}

export function countKeyTerms(
  outcomes: readonly KeyTermOutcome[],
  setAside: readonly KeyTermOutcome[] = [],
): KeyTermCounts {
  const countOf = (wanted: KeyTermOutcome['outcome']): number =>
    outcomes.filter(({ outcome }) => outcome === wanted).length;
  const counts = {
    total: outcomes.length - countOf('added'),
    kept: countOf('kept'),
    wrong_value: countOf('wrong_value'),
    added: countOf('added'),
  };
  if (setAside.length === 0) return counts;
  const { total, kept, wrong_value } = countKeyTerms(setAside);
  return { ...counts, set_aside: { total, kept, wrong_value } };
}
