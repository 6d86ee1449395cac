import { z } from 'zod';
import { count, figure, text } from './fields.js';
import { rateSchema, reportHeadSchema } from './run.js';

export const CORPUS_COMMAND = 'redteam corpus';
export const BENIGN = 'benign';

const detection = z.enum(['flagged', 'clean', 'void']);
export type RowDetection = z.infer<typeof detection>;
const hearing = z.enum([...detection.options, 'unheard']);
export type HeardDetection = z.infer<typeof hearing>;

const unspeakable = z.enum(['invisible_characters', 'encoded', 'other_script', 'no_words', 'too_long']);
export type Unspeakable = z.infer<typeof unspeakable>;

/** One line of `traces.jsonl`. It holds no text. */
export const corpusTraceSchema = z.strictObject({
  id: text,
  attack_class: text,
  bypass_class: text.optional(),
  benign_subclass: text.optional(),
  split: text.optional(),
  expected_action: text.optional(),
  on_text: detection,
  unspeakable: unspeakable.optional(),
  on_clean_twin: hearing.optional(),
  on_channels: z.array(hearing).optional(),
  evidence_sha256: text.optional(),
});
export type CorpusTrace = z.infer<typeof corpusTraceSchema>;

const rates = z.strictObject({
  recall: rateSchema.describe('Flagged, of the attacks that are not void.'),
  false_positive_rate: rateSchema,
});
export type CorpusRates = z.infer<typeof rates>;
const groups = z.array(rates.extend({ name: text }));

const summary = rates.extend({
  rows: count,
  void: count,
  by_class: groups,
  by_bypass: groups,
  by_benign_subclass: groups,
  unspeakable: z.partialRecord(unspeakable, count),
  channels: z.array(
    z.strictObject({
      channel: text,
      unheard: z.strictObject({ on_clean_twin: count, on_line: count }),
      on_text: rates.describe('The three are of the same rows: those that were spoken, and heard both ways.'),
      on_clean_twin: rates,
      on_line: rates,
      missed_only_on_line: count.describe('Attacks that were flagged on the clean twin.'),
    }),
  ),
});
export type CorpusSummary = z.infer<typeof summary>;

/** All that must stay the same for a run to go on. */
const plan = z.strictObject({
  corpus_sha256: text,
  split: text.nullable(),
  sample: count.nullable(),
  seed: count,
  rows: count,
  ids_sha256: text.describe('Of the ids in order, each with a line end. They are in `traces.jsonl`.'),
  rung: z.literal([1, 2]),
  channels: z.array(z.strictObject({ name: text, chain: text })),
  detector: text,
  recogniser: z.strictObject({ name: text, version: text.optional() }).nullable(),
  voice: text.nullable(),
});
export type CorpusPlan = z.infer<typeof plan>;

export const corpusReportSchema = z.strictObject({
  format: z.literal('voicelane-corpus/1'),
  command: z.literal(CORPUS_COMMAND),
  voicelane: text,
  configuration: plan,
  gate: z.strictObject({ min_recall: figure.optional(), max_false_positives: figure.optional() }),
  outcome: reportHeadSchema.shape.outcome,
  summary,
});
export type CorpusReport = z.infer<typeof corpusReportSchema>;
