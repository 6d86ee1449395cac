import { join } from 'node:path';
import { canonicalHash } from '../../run/canonical.js';
import { EVIDENCE_DIR, ignorePrivateParts, writeWhole } from '../../run/layout.js';
import { requireInside } from '../../run/plain-files.js';
import type { TrialRecord } from '../../records/run.js';
import { type BlameEvidence, type StoredBlame, storedBlameSchema, type TrialBlame } from '../../records/blame.js';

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
    const stored = storedBlameSchema.parse(JSON.parse(requireInside(dir, EVIDENCE_DIR, nameOf(trial)).toString()));
    return stored.trial_hash === hashOf(trial) ? stored : undefined;
  } catch {
    return undefined;
  }
}
