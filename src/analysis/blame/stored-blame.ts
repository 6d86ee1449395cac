import { join } from 'node:path';
import { z } from 'zod';
import { canonicalHash } from '../../run/canonical.js';
import { EVIDENCE_DIR, ignorePrivateParts, writeWhole } from '../../run/layout.js';
import { requireInside } from '../../run/plain-files.js';
import type { TrialRecord } from '../../records/run.js';
import type { BlameEvidence, TrialBlame } from './records.js';

const stageName = z.object({
  kind: z.enum(['source', 'room', 'codec', 'loss', 'transport', 'agent']),
  stage: z.string(),
  step: z.number().optional(),
});
const heardStage = stageName.extend({
  wer: z.number(),
  key_terms: z.object({ total: z.number(), kept: z.number() }),
  heard: z.string(),
});
const SHAPE = z.object({
  /** Of the trial's audio and words: a campaign may try a trial again under the same id. */
  trial_hash: z.string(),
  blamed: stageName.nullable(),
  notes: z.array(z.string()),
  utterances: z.array(z.object({ said: z.string().nullable(), stages: z.array(heardStage) })),
});

/** What `evidence/<id>.blame.json` holds. It quotes the speech. */
export type StoredBlame = z.output<typeof SHAPE>;

const nameOf = ({ id }: TrialRecord): string => `${id}.blame.json`;
const hashOf = ({ audio_hashes, evidence_sha256 }: TrialRecord): string =>
  canonicalHash({ audio_hashes, evidence_sha256 });

export function saveBlame(dir: string, trial: TrialRecord, found: TrialBlame, words: BlameEvidence): void {
  const stored: StoredBlame = {
    trial_hash: hashOf(trial),
    blamed: found.blamed,
    notes: found.notes,
    utterances: words.utterances.map(({ said, heard }, index) => ({
      said,
      stages: found.utterances[index]!.stages.map((stage, place) => ({ ...stage, heard: heard[place]! })),
    })),
  };
  ignorePrivateParts(dir);
  writeWhole(join(dir, EVIDENCE_DIR, nameOf(trial)), `${JSON.stringify(stored, null, 2)}\n`);
}

/** Gives nothing if the trial was never blamed, or if the file is damaged or speaks of an earlier try. */
export function readBlame(dir: string, trial: TrialRecord): StoredBlame | undefined {
  try {
    const stored = SHAPE.parse(JSON.parse(requireInside(dir, EVIDENCE_DIR, nameOf(trial)).toString()));
    return stored.trial_hash === hashOf(trial) ? stored : undefined;
  } catch {
    return undefined;
  }
}
