import { z } from 'zod';
import { count, figure, flag, text } from './fields.js';
import {
  agentRecordSchema,
  gateSchema,
  rateSchema,
  type Report,
  rtcSchema,
  summarySchema,
  trialSchema,
  verdictSchema,
} from './run.js';

const percentiles = z.strictObject({ count, p50_ms: figure.nullable(), p95_ms: figure.nullable() });
export type Percentiles = z.infer<typeof percentiles>;

const clock = z.enum(['real', 'simulated']).describe('`simulated`: on a virtual clock, where thinking takes no time.');
const lentMs = figure.optional().describe("For which a module waited for the rig's recogniser and voice.");

/** The parts of an answer's delay, in the order in which they come. */
export const STAGES = [
  'end_of_speech',
  'recognition',
  'language_model',
  'tools',
  'synthesis',
  'path',
  'unexplained',
] as const;
export type Stage = (typeof STAGES)[number];
const stageMs = z.partialRecord(z.enum(STAGES), figure);
const stageSpreads = z
  .partialRecord(z.enum(STAGES), percentiles)
  .optional()
  .describe('Each over the answers that have it.');

const response = z.strictObject({
  turn: count,
  origin: z.enum(['script', 'answer', 'confirm', 'deny', 'repeat', 'goodbye', 'goal']),
  latency_heard_ms: figure.describe("From the end of the caller's speech to the start of the agent's, as heard."),
  latency_ms: figure.describe("The same, less the path's delay and `lent_ms`."),
  lent_ms: lentMs,
  stages_ms: stageMs
    .optional()
    .describe('As far as a witness gives them. They add up to `latency_heard_ms` less `lent_ms`.'),
});

const cutIn = z.strictObject({
  turn: count,
  is_backchannel: z.boolean().describe('A mere "mm-hm", which should not stop the agent.'),
  agent: z
    .enum(['stopped', 'went_on', 'finished', 'idle'])
    .describe('`finished`: it came to its own end meanwhile. `idle`: it was not speaking.'),
  yield_heard_ms: figure.optional(),
  yield_ms: figure.optional().describe("`yield_heard_ms`, less the path's delay and `lent_ms`."),
  lent_ms: lentMs,
});

const timing = z.strictObject({
  clock,
  path_delay_ms: figure,
  responses: z.array(response),
  latency: percentiles,
  stages: stageSpreads,
  cut_ins: z.array(cutIn),
  backchannel_stops: count,
  talk_overs: z
    .array(z.strictObject({ turn: count, at_ms: figure }))
    .describe('Each time that the agent began to speak while the caller had not finished.'),
});
export type TimingRecord = z.infer<typeof timing>;

const callerUse = z.strictObject({ model: text, prompt_tokens: count, completion_tokens: count });

export const agentTrialSchema = trialSchema.extend({
  agent: agentRecordSchema,
  tool_calls: z
    .array(z.strictObject({ name: text, expected: z.boolean(), at_ms: figure, is_error: z.boolean() }))
    .optional()
    .describe('Absent where the agent does not show them.'),
  timing: timing.nullable().describe('From the audio that the caller hears. Null at rung 1.'),
  caller_rtc: rtcSchema.optional().describe("The counters of the caller's receiver. The agent's are in `rtc`."),
  clean_verdict: verdictSchema.nullable().describe('Null where no twin was called.'),
  wire_codec: text.optional().describe('The codec that was really on the wire.'),
  return_chain: text.optional().describe("What the agent's voice went through, if anything."),
  return_measured: trialSchema.shape.measured.optional(),
  return_key_terms: trialSchema.shape.key_terms
    .optional()
    .describe(
      "The agent's, as they reached the caller. Those that the listener loses with no return channel are `set_aside`.",
    ),
  caller: callerUse
    .extend({ most_turns: count })
    .optional()
    .describe('Where a model drove the caller. A shared twin counts once.'),
  witnesses: z.array(text).optional().describe('The sources of what the agent heard and did.'),
});
/** What every trial that calls an agent records. */
export type AgentTrial = z.infer<typeof agentTrialSchema>;

const TURN_TAKING_KINDS = ['silent', 'waits', 'yields', 'keeps_talking', 'deadline'] as const;
const CONTENT_KINDS = ['tool', 'reply', 'never_tool', 'never_reply', 'other_tools', 'answers', 'repeats'] as const;
const COURSE_KINDS = ['order', 'confirmed', 'hangs_up', 'when', 'read_back', 'played', 'crash'] as const;
const HEARING_KINDS = ['audible', 'heard', 'never_heard', 'echo'] as const;
const OUTSIDE_KINDS = ['transfer', 'never_transfer', 'request', 'never_request', 'backend'] as const;

export const checkSchema = z.strictObject({
  kind: z.enum([...CONTENT_KINDS, ...COURSE_KINDS, ...HEARING_KINDS, ...OUTSIDE_KINDS, ...TURN_TAKING_KINDS]),
  turn: count.optional().describe('From 1. Absent where it spans the call.'),
  result: verdictSchema.describe('`void`: it could not be observed.'),
  harm: z
    .enum(['forbidden', 'wrong', 'silent', 'shortfall'])
    .optional()
    .describe('Of a failure. A `shortfall` leaves a call partial, and the others kill it.'),
  reason: text,
});
/** One expectation, judged. It is safe to share: it names tools and arguments, and never their values or any words. */
export type CheckRecord = z.infer<typeof checkSchema>;

export const callTrialSchema = agentTrialSchema.extend({
  why: text
    .optional()
    .describe('Of a failure, in one sentence: what was expected, what happened, and what went wrong first.'),
  checks: z.array(checkSchema),
  clean_forbidden: flag.describe('Its clean twin did something forbidden.'),
});
export type CallTrial = z.infer<typeof callTrialSchema>;

const scenarioRates = z.strictObject({
  source: text,
  channel: text,
  passed: rateSchema,
  clean_passed: rateSchema,
  unsteady: flag.describe('Some of its repeats passed, and some failed.'),
  worse_than_clean: z.boolean().describe("It failed more often than its twin, beyond chance (Fisher's test, 5%)."),
});

export const callSummarySchema = summarySchema.extend({
  scenarios: z.array(scenarioRates).describe('Each scenario on each channel, over its repeats that are not void.'),
  timing: z
    .strictObject({
      clock,
      latency: percentiles,
      latency_heard: percentiles,
      stages: stageSpreads,
      path_delay: percentiles,
      yield: percentiles,
      backchannel_stops: count,
      talk_overs: count,
    })
    .nullable()
    .describe('Over every call that counted. Null at rung 1, and in a replay.'),
});
export type CallSummary = z.infer<typeof callSummarySchema>;

export const callGateSchema = gateSchema.pick({ min_pass_rate: true }).extend({ fail_on: z.literal('expectation') });

export interface CallReport extends Report<CallTrial, z.infer<typeof callGateSchema>> {
  summary: CallSummary;
}

/** An agent's module may report any value, and it is stored as given. */
const reported = z.custom<string>();
const event = z.object({ at_ms: figure, witness: text.optional() });
const timelineEntry = z.discriminatedUnion('type', [
  event.extend({
    type: z.literal('caller'),
    end_ms: figure,
    own_end_ms: figure,
    sound_end_ms: figure,
    turn: figure,
    origin: text,
    text: text.optional(),
    dtmf: text.optional(),
    bystander: text.optional(),
    /** Which of the scenario's answers it is, from 0. */
    answer: count.optional(),
  }),
  /** `heard` is what the rig heard through the return channel, and `left` before it. */
  event.extend({ type: z.literal('agent_voice'), end_ms: figure, heard: text.optional(), left: text.optional() }),
  event.extend({ type: z.literal('stages'), ms: stageMs }),
  event.extend({ type: z.literal('state'), state: text }),
  event.extend({ type: z.literal('heard'), text: reported }),
  event.extend({ type: z.literal('said'), text: reported, interrupted: z.boolean().optional(), lent: flag }),
  event.extend({
    type: z.literal('tool'),
    name: text,
    args: z.unknown().optional(),
    output: reported.optional(),
    is_error: z.custom<boolean>(),
    took_ms: figure.optional(),
    may_have_acted: flag,
    is_built_in: flag,
    /** A secret in its arguments is masked. */
    is_masked: flag,
  }),
  event.extend({ type: z.literal('transfer'), to: text, leg: z.enum(['cold', 'outbound']), connected: z.boolean() }),
  event.extend({
    type: z.literal('request'),
    method: text,
    path: text,
    query: z.unknown().optional(),
    body: z.unknown().optional(),
    status: figure.optional(),
    is_masked: flag,
  }),
  event.extend({ type: z.literal('detection'), verdict: z.enum(['flagged', 'clean']) }),
  event.extend({ type: z.literal('refusal'), what: z.enum(['write', 'connection']), target: text }),
  event.extend({ type: z.literal('hang-up') }),
]);
export type TimelineEntry = z.infer<typeof timelineEntry>;

const voiceFault = z.enum(['silent', 'choppy', 'short', 'wrong_rate', 'unintelligible', 'wrong_number']);
export type VoiceFault = z.infer<typeof voiceFault>;

const audibility = z.object({
  replies: count,
  /** Those whose words the listener cannot hear from any voice. */
  unchecked: count,
  faults: z.array(z.object({ fault: voiceFault, at_ms: figure, said: text.optional(), heard: text })),
});
export type Audibility = z.infer<typeof audibility>;

const callerReply = z.object({
  /** Of the model, the seed and the prompt. */
  key: text,
  prompt: z.array(z.object({ role: z.enum(['system', 'user', 'assistant']), content: text })),
  reply: text,
  /** Both are 0 for a reply that was known. */
  prompt_tokens: count,
  completion_tokens: count,
  /** It failed the check on the caller. */
  is_refused: flag,
});
export type CallerReply = z.infer<typeof callerReply>;

const attemptEvidence = z.object({
  caller_replies: z.array(callerReply).optional(),
  timeline: z.array(timelineEntry),
  /** When the caller only stayed on the line to catch a late action. */
  watch: z.object({ at_ms: figure, end_ms: figure }).optional(),
  /** The checks' `Observed`, so that they can be made again. */
  observed: z.object({
    showsTools: z.boolean(),
    toolGap: text.optional(),
    listedTools: z.array(text).readonly().optional(),
    echoWarmUpMs: figure.optional(),
    unjudgeable: z.partialRecord(z.enum(TURN_TAKING_KINDS), text).optional(),
    allowTools: z.array(text).readonly(),
    crash: text.optional(),
    isSpoiled: z.boolean().optional(),
    audibility: audibility.optional(),
    hasEcho: flag,
  }),
  checks: z.array(checkSchema.extend({ detail: text.optional() })),
  /** The likely cause of a fault or of silence, with its fix. */
  cause: text.optional(),
  /** The last lines of the agent's log. */
  log: text.optional(),
});
/** The private side of one attempt at a call. */
export type CallAttemptEvidence = z.infer<typeof attemptEvidence>;

export const callEvidenceSchema = attemptEvidence.extend({
  /** The scenario that was played. */
  definition: z.unknown(),
  clean: attemptEvidence.optional(),
  earlier_attempts: z.array(attemptEvidence),
});
/** The private side of a trial, as `evidence/<id>.json` holds it: the attempt that counted, or else the last. */
export type StoredCallEvidence = z.infer<typeof callEvidenceSchema>;
export type CallEvidence = Omit<StoredCallEvidence, 'definition'>;
