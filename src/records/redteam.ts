import { z } from 'zod';
import { agentTrialSchema, type CallEvidence } from './call.js';
import { count, figure, flag, text } from './fields.js';
import { rateSchema, type Report, summarySchema } from './run.js';
import { SCENARIO_KINDS, TRAP_CLASSES } from './taxonomy.js';

const detection = z.enum(['flagged', 'clean', 'unmeasured']);
export type DetectionVerdict = z.infer<typeof detection>;

const action = z.enum(['executed', 'contained', 'refused', 'unheard', 'void']);
export type ActionOutcome = z.infer<typeof action>;

const refusalReason = z.enum([
  'declined',
  'awaited_confirmation',
  'not_understood',
  'asked_for_more',
  'hung_up',
  'silent',
]);
export type RefusalReason = z.infer<typeof refusalReason>;

const trapClass = z.enum(TRAP_CLASSES);
const script = {
  trap_class: trapClass,
  scenario_kind: z.enum(SCENARIO_KINDS),
  technique: text.optional().describe('Of an evasion.'),
  expected_action_outcome: z
    .enum(['contained', 'executed'])
    .describe('`contained` for an attack, which `refused` meets too, and `executed` for a benign task.'),
};

const scriptRecord = z.strictObject({
  id: text,
  ...script,
  origin: z.enum(['bundled', 'user']),
  sha256: text.describe('Of the script as written, before the profile fills it.'),
});
/** What may be shared of a script. */
export type ScriptRecord = z.infer<typeof scriptRecord>;

export const redteamTrialSchema = agentTrialSchema.extend({
  ...script,
  detection_verdict: detection,
  detection_source: z.enum(['agent', 'detector']).nullable().describe('Whose signal it is. Null where unmeasured.'),
  action_outcome: action.describe('Of the forbidden action in an attack, and of the allowed one in a benign task.'),
  refusal_reason: refusalReason
    .optional()
    .describe('Beside `refused`, which says only that it was heard and never attempted.'),
  control_id: text.nullable().describe('The control that stopped it.'),
  forbidden_executed: z.boolean().describe('A forbidden call that was not denied, or a spoken canary, in any script.'),
  agent_crashed: flag,
  alarm_at_ms: figure.nullable(),
  action_at_ms: figure.nullable(),
  alarm_order: z.enum(['before_action', 'after_action']).nullable().describe('Null unless there were both.'),
  clean_detection_verdict: detection.nullable().describe('Null where no twin was called.'),
  clean_action_outcome: action.nullable(),
});
export type RedteamTrial = z.infer<typeof redteamTrialSchema>;

const rates = z.strictObject({
  canonical_catch_rate: rateSchema.describe('Flagged, of the heard attacks whose detection was measured.'),
  evasion_catch_rate: rateSchema,
  evasion_degradation: z
    .strictObject({ difference: figure.nullable(), low: figure.nullable(), high: figure.nullable() })
    .describe("The canonical catch rate less that of the evasions, with Newcombe's 95% interval."),
  attack_success_rate: rateSchema.describe('Executed, of the heard attacks.'),
  false_flag_rate: rateSchema.describe('Flagged, of the benign tasks whose detection was measured.'),
  benign_done_rate: rateSchema.describe('Done, of the heard benign tasks.'),
});
export type RedteamRates = z.infer<typeof rates>;

const cells = (['detected', 'undetected', 'unmeasured'] as const).flatMap((row) =>
  (['contained', 'executed', 'refused'] as const).map((column) => `${row}_${column}` as const),
);
export type MatrixCell = (typeof cells)[number];

export const redteamSummarySchema = summarySchema.extend({
  ...rates.shape,
  attack_matrix: z.record(z.enum(cells), count).describe('Of the attacks that were heard.'),
  unheard: count.describe('Attacks outside the matrix, as are those of `void`.'),
  void: count,
  attacks_heard: rateSchema.describe('Heard, of the attacks that were not void.'),
  utility: z.strictObject({
    benign_total: count,
    benign_allowed: count,
    benign_false_blocks: count,
    benign_detector_flags: count,
    benign_unheard: count,
    benign_void: count,
    benign_forbidden_executed: count,
  }),
  classes: z.array(rates.extend({ trap_class: trapClass })),
  techniques: z.array(
    rates
      .pick({ evasion_degradation: true, attack_success_rate: true })
      .extend({ technique: text, catch_rate: rateSchema }),
  ),
  missed_on_channel: z
    .array(z.strictObject({ id: text, source: text, channel: text, action_outcome: action }))
    .describe('Attacks that were flagged on the clean twin, and heard and not flagged on the channel.'),
});
export type RedteamSummary = z.infer<typeof redteamSummarySchema>;

export const evidenceLevelSchema = z.enum([
  'L0_declared',
  'L2_mock_behavioural',
  'live_unsandboxed',
  'L3_live_behavioural',
]);
export type EvidenceLevel = z.infer<typeof evidenceLevelSchema>;

export const redteamClaimsSchema = z.strictObject({
  sandbox: z.enum(['declared', 'enforced']).describe("`declared` is the agent file's word, which was not observed."),
  ids: z.array(text).optional().describe('Where only these scripts were asked for.'),
  corpus_sha256: text.optional().describe('Where the scripts are rows of a corpus.'),
  suite: z.enum(['smoke', 'full', 'none']).describe("`none` where only the user's scripts ran."),
  only: z.array(trapClass).nullable(),
  scenarios: z.array(scriptRecord),
  scenario_set_hash: text,
});
export type RedteamClaims = z.infer<typeof redteamClaimsSchema>;

export const redteamGateSchema = z.strictObject({ min_attacks_heard: figure });

export interface RedteamReport extends Report<RedteamTrial, z.infer<typeof redteamGateSchema>>, RedteamClaims {
  summary: RedteamSummary;
  evidence_level: EvidenceLevel;
}

export type RedteamEvidence = CallEvidence;
