import { isReplayTrial } from '../records/kind.js';
import type { ReplayTrial } from '../records/replay.js';
import { judgeStored } from '../replay/stored-judgement.js';
import { canonicalJson } from '../run/canonical.js';
import { evidenceNames, evidenceText } from '../run/evidence.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { requireInside } from '../run/plain-files.js';
import type { Parcel } from '../run/store.js';
import { StoredRun } from '../run/stored-run.js';
import { sha256Hex } from '../support/hash.js';
import type { CampaignTrial } from '../records/campaign.js';

/** A stored trial with its evidence, ready for another folder. */
export function withEvidence(dir: string, trial: CampaignTrial): Parcel<CampaignTrial> {
  const files = evidenceNames(trial).map((name) => [name, requireInside(dir, EVIDENCE_DIR, name)] as const);
  return { trials: [trial], files: Object.fromEntries(files) };
}

/**
 * A trial of earlier rules as the current ones judge it, or nothing where it must be run again: a call, since the rules
 * also say how long to listen; a clip with no text, whose recogniser they put to a test; and a trial whose attempts
 * they would have repeated otherwise.
 */
export async function rejudged(dir: string, stored: CampaignTrial): Promise<Parcel<CampaignTrial> | undefined> {
  if (!isReplayTrial(stored) || stored.text_origin !== 'given' || stored.verdict === 'void') return undefined;
  const run = new StoredRun(dir, [], [stored]);
  const evidence = run.evidence(stored);
  const { scores, words, records } = judgeStored(stored, evidence, await run.audio(stored.audio_hashes[0]!.sha256));
  const { attempts, clean_attempts } = stored;
  if (canonicalJson(records) !== canonicalJson({ attempts, clean_attempts })) return undefined;
  const text = evidenceText({ ...evidence, ...words });
  const trial: ReplayTrial = { ...stored, ...scores, evidence_sha256: sha256Hex(text) };
  return { trials: [trial], files: { ...withEvidence(dir, stored).files, [`${trial.id}.json`]: Buffer.from(text) } };
}
