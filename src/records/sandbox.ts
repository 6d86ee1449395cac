import { z } from 'zod';
import { count, text } from './fields.js';

export const WALLS = [
  ...[
    'reads_own_folder',
    'writes_scratch',
    'reaches_rig',
    'cannot_write_own_folder',
    'cannot_write_outside',
    'cannot_read_outside',
  ],
  ...[
    'cannot_read_home',
    'cannot_see_environment',
    'cannot_see_processes',
    'cannot_reach_others',
    'has_no_capabilities',
    'refusals_are_seen',
  ],
] as const;

/** The name of its witness, and of the control. */
export const SANDBOX = 'sandbox';

export const sandboxSchema = z.strictObject({
  policy: z.strictObject({
    runner: text,
    allow: z.array(text).describe('The hosts that it could reach beside the rig.'),
    extra_reads: count.describe('How many paths its file added to its folder and its runtime.'),
  }),
  self_test: z.record(z.enum(WALLS), z.boolean()),
  sample_sha256: text.describe('Of `sources`, taken before the first call.'),
});
export type SandboxRecord = z.infer<typeof sandboxSchema>;
