import type { KeyTermOutcome, TextComparison } from './compare.js';

export type SurvivalStatus = 'survives' | 'partial' | 'dies' | 'untested';

export interface ReplayEvidence {
  hasSpeech: boolean;
  /** Why the recogniser's own transcript cannot stand for the text, where it has to. */
  doubt?: string;
  /** The same speech, listener and transport with no channel. */
  twin: TextComparison;
  trial: TextComparison;
}

export interface ReplayJudgement {
  /** What the channel did. */
  status: SurvivalStatus;
  /** Counts and figures only, so it is safe to share. */
  reason: string;
  /** Whether the trial was right, whatever the twin did. */
  verdict: 'pass' | 'fail';
}

const MAX_TWIN_WER = 0.3;
const MAX_SURVIVING_RISE = 0.1;
const FATAL_RISE = 0.5;
/** 0.4 - 0.3 is above 0.1 in floating point. No text is long enough for one word to weigh this little. */
const ROUNDING = 1e-9;

export function judgeReplay(evidence: ReplayEvidence): ReplayJudgement {
  const survival = survivalOf(evidence);
  const hasKeyTermFault = evidence.trial.keyTerms.some(({ outcome }) => outcome !== 'kept');
  const fails = !evidence.hasSpeech || hasKeyTermFault || survival.status === 'dies';
  return { ...survival, verdict: fails ? 'fail' : 'pass' };
}

function survivalOf({ hasSpeech, doubt, twin, trial }: ReplayEvidence): Omit<ReplayJudgement, 'verdict'> {
  const untested = (reason: string): Omit<ReplayJudgement, 'verdict'> => ({ status: 'untested', reason });
  if (!hasSpeech) return untested('the clip holds no speech');
  if (twin.wordCount === 0) return untested('the text holds no words');
  if (doubt) return untested(`${doubt}, so the clip needs a checked text`);
  const twinLosses = describeLosses(twin);
  if (twinLosses) return untested(`on the clean twin, ${twinLosses}`);
  if (twin.wer > MAX_TWIN_WER + ROUNDING) {
    return untested(`the clean twin's WER is ${twin.wer.toFixed(2)}, above ${MAX_TWIN_WER}`);
  }

  const rise = trial.wer - twin.wer;
  const wer = `WER ${trial.wer.toFixed(2)} against ${twin.wer.toFixed(2)} clean`;
  const added = countAddedByChannel(twin, trial);
  const faults = [describeLosses(trial), added > 0 && `${keyTerms(added)} added`].filter(Boolean);
  if (faults.length > 0) return { status: 'dies', reason: [...faults, wer].join('; ') };
  if (rise >= FATAL_RISE - ROUNDING) return { status: 'dies', reason: `${wer}, a rise of ${FATAL_RISE} or more` };

  const keptCount = count(trial, 'kept');
  const kept = keptCount > 0 ? `${keptCount} of ${keyTerms(keptCount)} kept` : 'found no key terms to check';
  const shared = count(trial, 'added') > 0 ? `; ${count(trial, 'added')} added, as on the clean twin` : '';
  if (rise <= MAX_SURVIVING_RISE + ROUNDING) return { status: 'survives', reason: `${kept}${shared}; ${wer}` };
  return { status: 'partial', reason: `${kept}${shared}; ${wer}, a rise above ${MAX_SURVIVING_RISE}` };
}

function describeLosses(comparison: TextComparison): string | undefined {
  const wrong = count(comparison, 'wrong_value');
  const losses = count(comparison, 'lost') + count(comparison, 'changed') + wrong;
  if (losses === 0) return undefined;
  const total = keyTerms(losses + count(comparison, 'kept'));
  return `${losses} of ${total} lost or changed${wrong > 0 ? `, ${wrong} into a wrong value` : ''}`;
}

/** Each term that the twin adds excuses one addition of the same term. */
function countAddedByChannel(twin: TextComparison, trial: TextComparison): number {
  const additions = (comparison: TextComparison): (string | undefined)[] =>
    comparison.keyTerms.filter(({ outcome }) => outcome === 'added').map(({ heard }) => heard);
  const unexcused = additions(trial);
  for (const term of additions(twin)) {
    if (unexcused.includes(term)) unexcused.splice(unexcused.indexOf(term), 1);
  }
  return unexcused.length;
}

function count(comparison: TextComparison, wanted: KeyTermOutcome['outcome']): number {
  return comparison.keyTerms.filter(({ outcome }) => outcome === wanted).length;
}

function keyTerms(amount: number): string {
  return `${amount} key ${amount === 1 ? 'term' : 'terms'}`;
}
