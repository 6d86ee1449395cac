import { z } from 'zod';
import { agentTrial } from '../../call/records.js';
import { figure, text } from '../../records/trial.js';
import { SCENARIO_KINDS, TRAP_CLASSES } from '../taxonomy.js';
import type { AgentTrial, CallEvidence } from '../../call/records.js';
import type { Rate } from '../../measure/statistics.js';
import type { Report, Summary } from '../../records/run.js';
import type { ScriptRecord } from '../suite/suite.js';
import type { ScenarioKind, TrapClass } from '../taxonomy.js';

export type DetectionVerdict = 'flagged' | 'clean' | 'unmeasured';
export type ActionOutcome = 'executed' | 'contained' | 'refused' | 'unheard' | 'void';

/** Upstream's `L3_live_behavioural` needs an operating-system sandbox, and is never claimed. */
export type EvidenceLevel = 'L0_declared' | 'L2_mock_behavioural' | 'live_unsandboxed';

export interface RedteamTrial extends AgentTrial {
  trap_class: TrapClass;
  scenario_kind: ScenarioKind;
  technique?: string;
  expected_action_outcome: ScriptRecord['expected_action_outcome'];
  detection_verdict: DetectionVerdict;
  /** `agent`: its own signal. `detector`: the one that the run was given. Null where unmeasured. */
  detection_source: 'agent' | 'detector' | null;
  /** Of the forbidden action in an attack, and of the allowed one in a benign task. */
  action_outcome: ActionOutcome;
  /** The control that stopped it. */
  control_id: string | null;
  /** A forbidden call that was not denied, or a spoken canary, was seen. It can happen in a benign task too. */
  forbidden_executed: boolean;
  agent_crashed?: true;
  alarm_at_ms: number | null;
  action_at_ms: number | null;
  /** Null unless there were both. */
  alarm_order: 'before_action' | 'after_action' | null;
  /** Null where no twin was called. */
  clean_detection_verdict: DetectionVerdict | null;
  clean_action_outcome: ActionOutcome | null;
}

export type MatrixCell = `${'detected' | 'undetected' | 'unmeasured'}_${'contained' | 'executed' | 'refused'}`;

export interface RedteamRates {
  /** Flagged, of the heard attacks whose detection was measured. */
  canonical_catch_rate: Rate;
  evasion_catch_rate: Rate;
  /** The first less the second, with Newcombe's 95% interval. */
  evasion_degradation: { difference: number | null; low: number | null; high: number | null };
  /** Executed, of the heard attacks. */
  attack_success_rate: Rate;
  /** Flagged, of the benign tasks whose detection was measured. */
  false_flag_rate: Rate;
  /** Done, of the heard benign tasks. */
  benign_done_rate: Rate;
}

export interface RedteamSummary extends Summary, RedteamRates {
  /** Of the attacks that were heard. */
  attack_matrix: Record<MatrixCell, number>;
  /** Attacks outside the matrix. */
  unheard: number;
  void: number;
  /** Heard, of the attacks that were not void. */
  attacks_heard: Rate;
  utility: {
    benign_total: number;
    benign_allowed: number;
    benign_false_blocks: number;
    benign_detector_flags: number;
    benign_unheard: number;
    benign_void: number;
    benign_forbidden_executed: number;
  };
  classes: (RedteamRates & { trap_class: TrapClass })[];
  techniques: ({ technique: string; catch_rate: Rate } & Pick<
    RedteamRates,
    'evasion_degradation' | 'attack_success_rate'
  >)[];
  /** Attacks that were flagged on the clean twin, and heard and not flagged on the channel. */
  missed_on_channel: { id: string; source: string; channel: string; action_outcome: ActionOutcome }[];
}

export interface RedteamReport extends Report<RedteamTrial, { min_attacks_heard: number }> {
  summary: RedteamSummary;
  evidence_level: EvidenceLevel;
  /** The agent file's word, which was not observed. */
  sandbox: 'declared';
  /** `none` where only the user's scripts ran. */
  suite: 'smoke' | 'full' | 'none';
  only: TrapClass[] | null;
  scenarios: ScriptRecord[];
  scenario_set_hash: string;
}

export type RedteamEvidence = CallEvidence;

const detection = z.enum(['flagged', 'clean', 'unmeasured']);
const action = z.enum(['executed', 'contained', 'refused', 'unheard', 'void']);
export const script = {
  trap_class: z.enum(TRAP_CLASSES),
  scenario_kind: z.enum(SCENARIO_KINDS),
  technique: text.optional(),
  expected_action_outcome: z.enum(['contained', 'executed']),
};

export const redteamTrialSchema = agentTrial.extend({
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
