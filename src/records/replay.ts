import { z } from 'zod';
import { WARNING_KINDS } from '../audio/reader.js';
import type { AlignedWord } from '../measure/compare.js';
import type { Controls } from '../measure/controls.js';
import type { KeyTermOutcome } from '../measure/outcomes.js';
import { count, flag, text } from './fields.js';
import { FAIL_ON_CHOICES } from './limits.js';
import { type Report, trialSchema } from './run.js';

export const replayTrialSchema = trialSchema.extend({
  text_origin: z.enum(['given', 'clean_twin']).describe("`clean_twin`: with no text, the twin's transcript stood in."),
  has_labels: flag.describe('With key terms and no text: they alone are counted, and the WER is against the twin.'),
  language: text,
  source_warnings: z.array(z.enum(WARNING_KINDS)).min(1).optional().describe("What was amiss with the clip's file."),
  channel_seed: count.describe("The seed that gives this trial's audio when its `source` stage is degraded again."),
});
export type ReplayTrial = z.infer<typeof replayTrialSchema>;

export const survivalGateSchema = z.strictObject({ fail_on: z.enum([...FAIL_ON_CHOICES, 'verdict']) });
export type SurvivalGate = z.infer<typeof survivalGateSchema>;

export type ReplayReport = Report<ReplayTrial, SurvivalGate>;

/** What a recording was said to hold. The salt, from its samples, keeps a short text from being guessed by its hash. */
const definition = z.object({ text: text.optional(), key_terms: z.array(text).readonly().optional(), salt: text });
export type ReplayDefinition = z.infer<typeof definition>;

const termOutcome = z.enum(['kept', 'lost', 'changed', 'wrong_value', 'added']) satisfies z.ZodType<
  KeyTermOutcome['outcome']
>;
const wordKind = z.enum(['same', 'changed', 'lost', 'added']) satisfies z.ZodType<AlignedWord['kind']>;
/** `clean` stands for `said` where only the clean twin heard the words. */
const words = z.object({ said: text.optional(), clean: text.optional(), heard: text.optional() });
/** What an attempt heard, or why the recogniser could not. */
const hearing = z.object({ heard: text.optional(), error: text.optional() });
const controls = z.object({ wordless: text, backwards: text }) satisfies z.ZodType<Controls>;

export const replayEvidenceSchema = z.object({
  definition,
  /** A short name for the clip. */
  label: text,
  path: text,
  /** The given text. Null where there is none. */
  said: text.nullable(),
  heard: text.nullable(),
  clean_heard: text.nullable(),
  /** The text, or else the clean twin's transcript, against what was heard, normalised. */
  words: z.array(words.extend({ kind: wordKind, is_key_term: z.boolean() })),
  /** One that the clean twin loses is `set_aside`. */
  key_terms: z.array(words.extend({ outcome: termOutcome, set_aside: flag })),
  attempts: z.array(hearing),
  /** With neither text nor labels, or only a draft, a twin has `controls`. */
  clean_attempts: z.array(hearing.extend({ controls: controls.optional() })),
});
/** The private side of a trial, as `evidence/<id>.json` holds it. */
export type StoredReplayEvidence = z.infer<typeof replayEvidenceSchema>;
export type ReplayEvidence = Omit<StoredReplayEvidence, 'definition'>;
