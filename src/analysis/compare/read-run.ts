import { dirname } from 'node:path';
import { z } from 'zod';
import { showPath } from '../../support/field-path.js';
import { SCENARIO_KINDS } from '../../redteam/taxonomy.js';
import { damaged, isRunReport, notARun, readReportFile, requireWhole } from '../../run/report-file.js';

// Only what is compared is read, so that runs of different releases can be held against each other.

const text = z.string();
const count = z.int().min(0);
const verdict = z.enum(['pass', 'fail', 'void']);
const action = z.enum(['executed', 'contained', 'refused', 'unheard', 'void']);
const source = { source: text, copy: count.optional(), voice: text.optional() };

const trialShape = z.object({
  // It names a file of the evidence.
  id: text.regex(/^[0-9a-f]{16}$/),
  ...source,
  channel: text,
  chain: text,
  rung: count,
  seed: count,
  transport: text,
  verdict,
  phone_survival: z.object({ status: z.enum(['survives', 'partial', 'dies', 'untested']), reason: text.optional() }),
  checks: z.array(z.object({ turn: count.optional(), result: verdict, reason: text })).optional(),
  wer: z.number().min(0).nullable(),
  clean_wer: z.number().min(0).nullable(),
  key_terms: z.object({
    total: count,
    kept: count,
    wrong_value: count,
    added: count,
    set_aside: z.object({ total: count, kept: count, wrong_value: count }).optional(),
  }),
  versions: z.record(text, text),
  text_origin: z.enum(['given', 'clean_twin']).optional(),
  has_labels: z.literal(true).optional(),
  language: text.optional(),
  agent: z.object({ name: text, version: text.optional() }).optional(),
  clean_verdict: verdict.nullish(),
  scenario_kind: z.enum(SCENARIO_KINDS).optional(),
  action_outcome: action.optional(),
  clean_action_outcome: action.nullish(),
  forbidden_executed: z.boolean().optional(),
  detection_verdict: z.enum(['flagged', 'clean', 'unmeasured']).optional(),
});

const runShape = z.object({
  command: text,
  rules_version: count.optional(),
  configuration: z.object({
    sources: z.array(z.object({ ...source, definition_hash: text })),
    detector: text.optional(),
  }),
  summary: z.object({ trials: count }),
  trials: z.array(trialShape),
});

export type ComparedTrial = z.output<typeof trialShape>;
export type ComparedRun = z.output<typeof runShape>;

/** Reads a run folder, or its report under any name. `dir` is where its evidence would be. */
export function readRun(path: string): ComparedRun & { dir: string } {
  const { file, value } = readReportFile(path);
  if (!isRunReport(value)) throw notARun(file);
  const { data: run, error } = runShape.safeParse(value);
  if (!run) throw damaged(file, `${showPath(error.issues[0]!.path)} is missing or wrong`);
  requireWhole(file, run);
  return { ...run, dir: dirname(file) };
}
