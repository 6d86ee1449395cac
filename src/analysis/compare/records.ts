import { z } from 'zod';
import { callSummarySchema, callTrialSchema, checkSchema, type Percentiles, type Stage } from '../../records/call.js';
import { count, picked, text } from '../../records/fields.js';
import {
  agentRecordSchema,
  configurationSchema,
  gateSchema,
  type Outcome,
  reportHeadSchema,
  sourceSchema,
  trialSchema,
} from '../../records/run.js';
import { redteamTrialSchema } from '../../records/redteam.js';
import { replayTrialSchema } from '../../records/replay.js';

// Only what is compared is required, so that runs of different releases can be held against each other.
const ofOneKind = z.object({
  ...picked(replayTrialSchema, 'text_origin', 'has_labels', 'language').shape,
  ...picked(callTrialSchema, 'clean_verdict').shape,
  ...picked(redteamTrialSchema, 'scenario_kind', 'action_outcome', 'clean_action_outcome').shape,
  ...picked(redteamTrialSchema, 'forbidden_executed', 'detection_verdict').shape,
  agent: picked(agentRecordSchema, 'name', 'version'),
  checks: z.array(picked(checkSchema, 'turn', 'result', 'reason')),
});
const comparedTrial = ofOneKind.partial().extend({
  ...picked(trialSchema, 'id', 'source', 'copy', 'voice', 'channel', 'chain', 'seed', 'transport', 'versions').shape,
  ...picked(trialSchema, 'verdict', 'wer', 'clean_wer', 'key_terms').shape,
  rung: count,
  phone_survival: picked(trialSchema.shape.phone_survival, 'status', 'reason').partial({ reason: true }),
});
export type ComparedTrial = z.infer<typeof comparedTrial>;

export const comparedRunSchema = picked(reportHeadSchema, 'command', 'rules_version').extend({
  gate: z.object(gateSchema.shape).nullish().catch(undefined),
  configuration: picked(configurationSchema, 'detector').extend({
    seeds: configurationSchema.shape.seeds.optional(),
    sources: z.array(sourceSchema.extend({ definition_hash: text })),
  }),
  summary: picked(reportHeadSchema.shape.summary, 'trials').extend({
    timing: picked(callSummarySchema.shape.timing.unwrap(), 'latency', 'stages').nullish().catch(undefined),
  }),
  trials: z.array(comparedTrial),
});
export type ComparedRun = z.infer<typeof comparedRunSchema>;

export type Measure =
  | ('verdict' | 'survival' | 'wer' | 'key_terms' | 'wrong_values' | 'set_aside' | 'clean_verdict' | 'clean_wer')
  | ('untested' | 'twin_key_terms' | 'executed' | 'clean_executed' | 'unheard' | 'detection');

// A comparison is made of shareable records, and is shareable too.

export const COMPARISON_FORMAT = 'voicelane-comparison/1';

export interface SetupDifference {
  what:
    | 'rules'
    | 'recogniser'
    | 'transport'
    | 'language'
    | 'agent'
    | 'agent_version'
    | 'detector'
    | 'voicelane'
    | 'chain'
    | 'text'
    | 'plan';
  /** The channel of a `chain`, the source of a `text`, or the axis of the `plan`. */
  of?: string;
  /** For the `plan`, what only that run has. */
  old: string[];
  new: string[];
}

export type TrialState = Pick<
  ComparedTrial,
  'verdict' | 'wer' | 'clean_wer' | 'key_terms' | 'clean_verdict' | 'action_outcome' | 'detection_verdict'
> & { status: ComparedTrial['phone_survival']['status'] };

export interface TrialChange extends Pick<ComparedTrial, 'id' | 'source' | 'copy' | 'voice' | 'channel' | 'seed'> {
  worse: Measure[];
  better: Measure[];
  old: TrialState;
  new: TrialState;
  /** What the new trial's own record says of it. */
  cause?: string;
}

/** A source that got worse on one channel, over its repeats. */
export interface Decline {
  /** The first of its pairs that got worse. */
  example: TrialChange;
  pairs: number;
  worse: number;
  better: number;
  /** One-sided, and adjusted for all the sources and channels together. */
  p_value: number;
  regressed: boolean;
  /** How many repeats in both runs would show a change of this size to be real. Null if it is shown already. */
  repeats: number | null;
}

export interface MeasureResult {
  measure: Measure;
  /** The pairs to which it applies, and how many of them got worse and better. */
  pairs: number;
  worse: number;
  better: number;
  /** New less old. Above zero is worse. */
  mean_change: number;
  /** One-sided, and adjusted for all the measures together. */
  p_value: number;
  regressed: boolean;
}

export interface Comparison {
  format: typeof COMPARISON_FORMAT;
  passed: boolean;
  outcome: Outcome;
  strict: boolean;
  /** Under `--across channel`, each channel of the old run with the one that took its place. */
  across?: { old: string; new: string }[];
  /** Trials that both runs have, and that are void in neither. */
  pairs: number;
  /** Of those, the ones that were not held to one text, as a twin's transcript stood in for it. */
  pairs_without_text: number;
  /** Of those, the ones whose new trial is untested or unheard. */
  pairs_untested: number;
  unpaired: { old: number; new: number };
  /** Trials that both runs have, by where they are void. */
  void: { old: number; new: number; both: number };
  differences: SetupDifference[];
  test: {
    method: 'exact' | 'sampled';
    alpha: number;
    sources: number;
    changed_sources: number;
    /** With fewer changed sources than this, nothing can be beyond chance. */
    fewest_sources: number;
  };
  measures: MeasureResult[];
  /** Where both runs timed answers: the latency and each of its stages. It decides nothing. */
  timing?: Record<'old' | 'new', { latency: Percentiles; stages?: Partial<Record<Stage, Percentiles>> }>;
  /** Each fails the comparison if it regressed, and leaves it inconclusive if not. */
  declines: Decline[];
  /** Worse in any measure, the worst first. */
  broke: TrialChange[];
  /** Better in some measure, and worse in none. */
  healed: TrialChange[];
}
