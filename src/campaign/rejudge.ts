import { join } from 'node:path';
import { readAudio } from '../audio/files.js';
import { isReplayTrial } from '../records/kind.js';
import type { ReplayDefinition, ReplayEvidence, ReplayTrial } from '../replay/records.js';
import { judgeStored } from '../replay/stored-judgement.js';
import { canonicalJson } from '../run/canonical.js';
import { evidenceNames, evidenceText } from '../run/evidence.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { requireInside } from '../run/plain-files.js';
import type { Parcel } from '../run/store.js';
import { sha256Hex } from '../support/hash.js';
import type { CampaignTrial } from './records.js';

/** Of a trial that `readTrials` gave, and so whose evidence has been checked. */
export function replayWords(dir: string, { id }: ReplayTrial): ReplayEvidence & { definition: ReplayDefinition } {
  return JSON.parse(requireInside(dir, EVIDENCE_DIR, `${id}.json`).toString()) as ReturnType<typeof replayWords>;
}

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
  const { files } = withEvidence(dir, stored);
  const { sha256 } = stored.audio_hashes[0]!;
  if (sha256Hex(files[`${sha256}.wav`]!) !== sha256) return undefined;
  const evidence = replayWords(dir, stored);
  const clean = await readAudio(join(dir, EVIDENCE_DIR, `${sha256}.wav`));
  const { scores, words, records } = judgeStored(stored, evidence, clean);
  const { attempts, clean_attempts } = stored;
  if (canonicalJson(records) !== canonicalJson({ attempts, clean_attempts })) return undefined;
  const text = evidenceText({ ...evidence, ...words });
  const trial: ReplayTrial = { ...stored, ...scores, evidence_sha256: sha256Hex(text) };
  return { trials: [trial], files: { ...files, [`${trial.id}.json`]: Buffer.from(text) } };
}
