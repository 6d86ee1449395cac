import { z } from 'zod';
import type { TrialRecord } from './run.js';

export const count = z.int().min(0);
export const figure = z.number();
export const text = z.string();
/** Hashes and ids become the names of files, so they hold nothing but hexadecimal digits. */
export const sha256 = text.regex(/^[0-9a-f]{64}$/, 'must be 64 hexadecimal digits');
export const id = text.regex(/^[0-9a-f]{16}$/, 'must be 16 hexadecimal digits');
export const labelledHash = text.regex(/^sha256:[0-9a-f]{64}$/, 'must be "sha256:" and 64 hexadecimal digits');
export const verdict = z.enum(['pass', 'fail', 'void']);
export const rung = z.literal([1, 2]);
export const transport = text;
export const conditions = z.record(text, figure);
export const withheld = z.array(text).min(1).optional();
export const source = { source: text, copy: z.int().min(2).optional(), voice: text.optional() };

export const rtc = z.strictObject({
  packets_received: figure,
  packets_lost: figure,
  jitter_ms: figure,
  delay_ms: figure,
  concealed_ms: figure,
  speech_concealed_ms: figure,
  speech_stretched_ms: figure,
});

export const attempts = z
  .array(
    z.strictObject({
      outcome: z.enum(['counted', 'repeated', 'void']),
      reason: text.optional(),
      rtc: rtc.optional(),
      received_sha256: sha256.optional(),
    }),
  )
  .max(3);

export const agent = z.strictObject({
  name: text,
  runs: z.enum(['command', 'name', 'module']),
  tools: z.enum(['sandboxed', 'live']),
  version: text.optional(),
});

export const trial = z.strictObject({
  id,
  ...source,
  channel: text,
  rung,
  seed: count,
  transport,
  verdict,
  phone_survival: z.strictObject({
    status: z.enum(['survives', 'partial', 'dies', 'untested']),
    tier: z.enum(['channel_simulated', 'transcript_level']),
    reason: text,
  }),
  wer: figure.min(0).nullable(),
  clean_wer: figure.min(0).nullable(),
  stoi: figure.min(-1).max(1).nullable(),
  key_terms: z.strictObject({
    total: count,
    kept: count,
    wrong_value: count,
    added: count,
    set_aside: z.strictObject({ total: count.min(1), kept: count, wrong_value: count }).optional(),
  }),
  chain: text,
  asked: conditions,
  measured: conditions,
  rtc: rtc.optional(),
  versions: z.record(text, text),
  audio_hashes: z.array(z.strictObject({ stage: text, sha256 })),
  attempts: attempts.min(1),
  clean_attempts: attempts,
  evidence_sha256: sha256,
  withheld,
}) satisfies z.ZodType<TrialRecord>;
