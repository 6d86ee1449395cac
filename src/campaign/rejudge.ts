import { sha256Hex } from '../hash.js';
import type { ReplayTrial } from '../replay/records.js';
import { judgeStored } from '../replay/stored-judgement.js';
import { canonicalJson } from '../run/canonical.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { requireInside } from '../run/plain-files.js';
import { evidenceText } from '../run/run-folder.js';
import { StoredRun } from './blame/stored-run.js';
import type { JobResult } from './jobs.js';
import { evidenceNames } from './pack.js';
import type { CampaignTrial } from './records.js';

/** A stored trial with its evidence, ready for another folder. */
export function withEvidence(dir: string, trial: CampaignTrial): Pick<JobResult, 'trials' | 'files'> {
  const files = evidenceNames(trial).map((name) => [name, requireInside(dir, EVIDENCE_DIR, name)] as const);
  return { trials: [trial], files: Object.fromEntries(files) };
}

/**
 * A trial of earlier rules as the current ones judge it, or nothing where it must be run again: a call, since the rules
 * also say how long to listen; a clip with no text, whose recogniser they put to a test; and a trial whose attempts
 * they would have repeated otherwise.
 */
export async function rejudged(
  dir: string,
  stored: CampaignTrial,
): Promise<Pick<JobResult, 'trials' | 'files'> | undefined> {
  if (!('text_origin' in stored) || stored.text_origin !== 'given' || stored.verdict === 'void') return undefined;
  const run = new StoredRun(dir, [], [stored]);
  const evidence = run.evidence(stored);
  const { scores, words, records } = judgeStored(stored, evidence, await run.audio(stored.audio_hashes[0]!.sha256));
  const { attempts, clean_attempts } = stored;
  if (canonicalJson(records) !== canonicalJson({ attempts, clean_attempts })) return undefined;
  const text = evidenceText({ ...evidence, ...words });
  const trial: ReplayTrial = { ...stored, ...scores, evidence_sha256: sha256Hex(text) };
  return { trials: [trial], files: { ...withEvidence(dir, stored).files, [`${trial.id}.json`]: Buffer.from(text) } };
}
