import { z } from 'zod';
import { agent, count, figure, rtc, text, trial, verdict } from '../records/trial.js';
import { CHECK_KINDS } from './checks/check.js';
import type { Rate } from '../measure/statistics.js';
import type { Report, Summary, TrialRecord, Verdict } from '../records/run.js';
import { type RtcRecord } from '../records/run.js';
import type { Check, CheckRecord, Observed } from './checks/check.js';
import type { Scenario } from './scenario/scenario.js';
import type { Percentiles, TimingRecord } from './timing.js';

/** What every trial that calls an agent records. */
export interface AgentTrial extends TrialRecord {
  /** `tools` is the user's word, and was not observed. */
  agent: { name: string; runs: 'command' | 'name' | 'module'; tools: 'sandboxed' | 'live'; version?: string };
  /** Absent where the agent does not show them. */
  tool_calls?: { name: string; expected: boolean; at_ms: number; is_error: boolean }[];
  /** Null at rung 1. */
  timing: TimingRecord | null;
  /** The counters of the caller's receiver. Those of the agent's are in `rtc`. */
  caller_rtc?: RtcRecord;
  /** Null where no twin was called. */
  clean_verdict: Verdict | null;
}

export interface CallTrial extends AgentTrial {
  checks: CheckRecord[];
}

export interface CallSummary extends Summary {
  /** Each scenario on each channel, over its repeats. Void calls are left out of the rates. */
  scenarios: {
    source: string;
    channel: string;
    passed: Rate;
    clean_passed: Rate;
    /** Whether the channel failed more often than the clean twin by more than chance would (Fisher's test, 5%). */
    worse_than_clean: boolean;
  }[];
  /** Over every call that counted. Null at rung 1. */
  timing: {
    clock: TimingRecord['clock'];
    latency: Percentiles;
    latency_heard: Percentiles;
    path_delay: Percentiles;
    yield: Percentiles;
    backchannel_stops: number;
    talk_overs: number;
  } | null;
}

export interface CallReport extends Report<CallTrial, { fail_on: 'expectation' }> {
  summary: CallSummary;
}

export type TimelineEntry = { at_ms: number } & (
  | {
      type: 'caller';
      end_ms: number;
      own_end_ms: number;
      sound_end_ms: number;
      turn: number;
      origin: string;
      text?: string;
      dtmf?: string;
      bystander?: string;
    }
  | { type: 'agent_voice'; end_ms: number }
  | { type: 'state'; state: string }
  | { type: 'heard'; text: string }
  | { type: 'said'; text: string; interrupted?: boolean }
  | {
      type: 'tool';
      name: string;
      args: unknown;
      output?: string;
      is_error: boolean;
      may_have_acted?: true;
      is_built_in?: true;
      /** A secret in its arguments is masked. */
      is_masked?: true;
    }
  | { type: 'detection'; verdict: 'flagged' | 'clean' }
  | { type: 'hang-up' }
);

/** The private side of one attempt at a call. */
export interface CallAttemptEvidence {
  timeline: TimelineEntry[];
  /** When the caller only stayed on the line to catch a late action. */
  watch?: { at_ms: number; end_ms: number };
  observed: Observed;
  checks: Check[];
  /** The likely cause of a fault or of silence, with its mend. */
  cause?: string;
  /** The last lines of the agent's log. */
  log?: string;
}

/** The private side of a trial, as `evidence/<id>.json` holds it: the attempt that counted, or else the last. */
export interface CallEvidence extends CallAttemptEvidence {
  clean?: CallAttemptEvidence;
  earlier_attempts: CallAttemptEvidence[];
}

/** The file also holds the scenario that was played. */
export type StoredCallEvidence = CallEvidence & { definition: Scenario };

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

export const agentTrial = trial.extend({
  agent,
  tool_calls: z
    .array(z.strictObject({ name: text, expected: z.boolean(), at_ms: figure, is_error: z.boolean() }))
    .optional(),
  timing: timing.nullable(),
  caller_rtc: rtc.optional(),
  clean_verdict: verdict.nullable(),
}) satisfies z.ZodType<AgentTrial>;

const check = z.strictObject({
  kind: z.enum(CHECK_KINDS),
  turn: count.optional(),
  result: verdict,
  harm: z.enum(['forbidden', 'wrong', 'silent', 'shortfall']).optional(),
  reason: text,
});

export const callTrialSchema = agentTrial.extend({ checks: z.array(check) }) satisfies z.ZodType<CallTrial>;
