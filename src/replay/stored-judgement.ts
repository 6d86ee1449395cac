import type { Clip } from '../audio/clip.js';
import { hasLabels } from '../measure/reference.js';
import { hasSpeech, speechAmount } from '../audio/speech-presence.js';
import { attemptRecords } from '../run/attempts.js';
import type { AttemptRecord } from '../records/run.js';
import { ClipJudge, type Conclusion } from './clip-judge.js';
import type { Hearing } from './listening.js';
import type { ReplayDefinition, ReplayEvidence, ReplayTrial } from '../records/replay.js';

/** Judges a stored trial's transcripts by the current rules. `source` is its audio at that stage. */
export function judgeStored(
  trial: ReplayTrial,
  evidence: ReplayEvidence & { definition: ReplayDefinition },
  source: Clip,
): Conclusion & { records: Pick<ReplayTrial, 'attempts' | 'clean_attempts'> } {
  const hearings = (records: AttemptRecord[], words: ReplayEvidence['clean_attempts']): Hearing[] =>
    records.map(({ reason, rtc, received_sha256 }, index) => {
      const { heard, error, controls } = words[index]!;
      return { fault: reason, rtc, receivedSha256: received_sha256, heard, error, controls };
    });
  const attempts = hearings(trial.attempts, evidence.attempts);
  const twinAttempts = hearings(trial.clean_attempts, evidence.clean_attempts);
  const { text, key_terms: keyTerms } = evidence.definition;
  // A draft is known by the controls that were heard for it.
  const isUnchecked = text === undefined ? !hasLabels({ keyTerms }) : twinAttempts.some(({ controls }) => controls);
  const amount = isUnchecked ? speechAmount(source) : undefined;
  const judge = new ClipJudge({ text, keyTerms, language: trial.language, hasSpeech: hasSpeech(source), amount });
  const conclusion = judge.conclude(attempts, twinAttempts);
  const records = {
    attempts: attemptRecords(attempts, conclusion.counted),
    clean_attempts: attemptRecords(twinAttempts, conclusion.twin),
  };
  return { ...conclusion, records };
}
