import type { Clip } from '../audio/clip.js';
import { factsOf } from '../connectors/table.js';
import type { FieldPath } from '../support/field-path.js';
import type { KeyTermOutcome } from '../measure/outcomes.js';
import type { Comparison } from '../measure/reference.js';
import { stoi } from '../measure/stoi.js';
import { judgeReplay } from '../measure/survival.js';
import type { ReplayTrial, StoredReplayEvidence } from '../records/replay.js';
import { judgeStored } from '../replay/stored-judgement.js';
import { type AttemptRecord, countKeyTerms } from '../records/run.js';
import { judgedTerms } from '../run/set-aside.js';
import { channelSeed } from '../run/stages.js';
import { broken, differences, fieldDifferences } from './differences.js';
import { hasCounted, stageHash } from './trial-rules.js';

/** Scores are stored to four decimals. */
const LAST_DIGIT = 1e-4;
/** STOI is native arithmetic, which differs a little from one processor to another. */
const STOI_TOLERANCE = 1e-3;

type Outcomes = KeyTermOutcome['outcome'][];

function comparison(wer: number, terms: Outcomes, added: Outcomes, differingValueCount?: number): Comparison {
  return {
    wer,
    wordCount: 1,
    errorCount: 0,
    words: [],
    keyTerms: [...terms, ...added].map((outcome) => ({ outcome })),
    termCount: terms.length,
    differingValueCount,
  };
}

/** One key term that stands for them all, as one loss weighs as much as many. */
const worstOf = ({ total = 0, kept = 0 }): Outcomes => (total === 0 ? [] : kept < total ? ['lost'] : ['kept']);

/**
 * Whether some transcripts with these figures would be judged so. The record does not say what the twin added, nor
 * whether a value beside the labels differed.
 */
function fitsFigures(trial: ReplayTrial): boolean {
  const { wer, clean_wer, key_terms, has_labels, verdict, phone_survival } = trial;
  const [judged, aside] = [worstOf(judgedTerms(trial)), worstOf(key_terms.set_aside ?? {})];
  const added: Outcomes = key_terms.added > 0 ? ['added'] : [];
  if (wer === null || clean_wer === null) return false;
  if (phone_survival.status === 'untested') return verdict === 'fail' || (judged[0] !== 'lost' && added.length === 0);
  const onTwin: Outcomes = [...judged.map(() => 'kept' as const), ...aside.map(() => 'lost' as const)];
  return [[], added].some((addedByTwin) =>
    (has_labels ? [0, 1] : [undefined]).some((differing) =>
      [-LAST_DIGIT, 0, LAST_DIGIT].some((rounding) => {
        const { status, verdict: given } = judgeReplay({
          hasSpeech: true,
          twin: comparison(clean_wer, onTwin, addedByTwin, has_labels && 0),
          trial: comparison(wer + rounding, [...judged, ...aside], added, differing),
        });
        return status === phone_survival.status && given === verdict;
      }),
    ),
  );
}

export function replayProblems(path: FieldPath, trial: ReplayTrial, rejudges: boolean): string[] {
  const { attempts, clean_attempts, verdict } = trial;
  const [source, received, twin] = ['source', 'received', 'clean_twin'].map((stage) => stageHash(trial, stage));
  const sent = trial.audio_hashes.findLast(({ stage }) => stage !== 'received' && stage !== 'clean_twin')?.sha256;
  const arrived = (tries: AttemptRecord[]): string | undefined =>
    hasCounted(tries) ? tries.at(-1)!.received_sha256 : undefined;
  const isTested = trial.phone_survival.status !== 'untested';
  return [
    ...differences([...path, 'channel_seed'], trial.channel_seed, channelSeed(trial.seed, trial.source), 'its seed'),
    ...broken(path, [
      (verdict === 'void') === (hasCounted(attempts) && hasCounted(clean_attempts)) &&
        'must be void if, and only if, it or its twin has no attempt that counted',
      trial.phone_survival.status === 'dies' && verdict === 'pass' && 'died, and passed',
      trial.has_labels && trial.text_origin === 'given' && 'has labels in place of a text, and a text',
      rejudges &&
        verdict !== 'void' &&
        !fitsFigures(trial) &&
        'has a verdict or a status that its WER and key terms do not give',
      (received !== arrived(attempts) || twin !== arrived(clean_attempts)) &&
        'lists other audio than its attempts received',
      factsOf(trial.transport).isExact &&
        ((received ?? sent) !== sent || (twin ?? source) !== source) &&
        'is offline, and received other audio than it sent',
      factsOf(trial.transport).isWebRtc &&
        isTested &&
        twin === source &&
        'claims LiveKit, and its speech arrived bit for bit',
    ]),
  ];
}

/** Matches a trial to its evidence, and with `rejudges` judges the stored transcripts again. `clipOf` gives the audio of a hash. */
export async function replayEvidenceProblems(
  path: FieldPath,
  trial: ReplayTrial,
  evidence: StoredReplayEvidence,
  clipOf: (sha256: string) => Promise<Clip>,
  rejudges: boolean,
): Promise<string[]> {
  const source = await clipOf(stageHash(trial, 'source')!);
  const received = stageHash(trial, 'received');
  const score = received ? stoi(source, await clipOf(received)) : null;
  const isSameScore =
    score === null || trial.stoi === null ? score === trial.stoi : Math.abs(score - trial.stoi) <= STOI_TOLERANCE;
  const ofAudio = broken([...path, 'stoi'], [!isSameScore && 'does not agree with its audio']);
  if (!rejudges) {
    return [
      ...differences([...path, 'key_terms'], trial.key_terms, countKeyTerms(evidence.key_terms), 'its evidence'),
      ...ofAudio,
    ];
  }
  const { scores, words, records } = judgeStored(trial, evidence, source);
  return [
    ...fieldDifferences(path, trial, { ...scores, ...records }, 'its transcripts'),
    ...fieldDifferences([...path, 'evidence'], evidence, words, 'its transcripts'),
    ...ofAudio,
  ];
}
