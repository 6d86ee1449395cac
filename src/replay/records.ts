import { z } from 'zod';
import { WARNING_KINDS } from '../audio/reader.js';
import { count, text, trial } from '../records/trial.js';
import type { AudioWarning } from '../audio/reader.js';
import type { TextComparison } from '../measure/compare.js';
import type { Controls } from '../measure/controls.js';
import type { Attributed } from '../measure/reference.js';
import type { SurvivalGate } from '../run/gate.js';
import type { Report, TrialRecord } from '../records/run.js';

export interface ReplayTrial extends TrialRecord {
  /** `clean_twin`: no text was given, so the clean twin's transcript stood in. */
  text_origin: 'given' | 'clean_twin';
  /** With key terms and no text: they alone are counted in `key_terms`, and only the WER is against the twin. */
  has_labels?: true;
  language: string;
  /** What was amiss with the recording's file, if anything, such as `cut-short`. */
  source_warnings?: AudioWarning['kind'][];
  /** The seed that gives this trial's audio when its `source` stage is degraded again. */
  channel_seed: number;
}

export type ReplayReport = Report<ReplayTrial, SurvivalGate>;

/** What a recording was said to hold. The salt, from its samples, keeps a short text from being guessed by its hash. */
export interface ReplayDefinition {
  text?: string;
  key_terms?: readonly string[];
  salt: string;
}

/** The private side of a trial, as `evidence/<id>.json` holds it. */
export interface ReplayEvidence {
  /** A short name for the clip. */
  label: string;
  path: string;
  /** The given text. Null where there is none. */
  said: string | null;
  heard: string | null;
  clean_heard: string | null;
  /** The text, or else the clean twin's transcript, against what was heard, normalised. */
  words: Attributed<{
    kind: TextComparison['words'][number]['kind'];
    said?: string;
    heard?: string;
    is_key_term: boolean;
  }>[];
  /** One that the clean twin loses is `set_aside`. */
  key_terms: Attributed<TextComparison['keyTerms'][number] & { set_aside?: true }>[];
  /** What each attempt heard, or why the recogniser could not. */
  attempts: { heard?: string; error?: string }[];
  /** With neither text nor labels, or only a draft, a twin has `controls`. */
  clean_attempts: { heard?: string; error?: string; controls?: Controls }[];
}

export const replayTrialSchema = trial.extend({
  text_origin: z.enum(['given', 'clean_twin']),
  has_labels: z.literal(true).optional(),
  language: text,
  source_warnings: z.array(z.enum(WARNING_KINDS)).min(1).optional(),
  channel_seed: count,
}) satisfies z.ZodType<ReplayTrial>;
