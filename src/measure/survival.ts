import type { KeyTermOutcome } from './outcomes.js';
import type { Comparison } from './reference.js';

export type SurvivalStatus = 'survives' | 'partial' | 'dies' | 'untested';

export interface ReplayEvidence {
  hasSpeech: boolean;
  /** Why the recogniser's own transcript cannot stand for the text, where it has to. */
  doubt?: string;
  /** The same speech, listener and transport with no channel. */
  twin: Comparison;
  trial: Comparison;
}

export interface ReplayJudgement {
  /** What the channel did. */
  status: SurvivalStatus;
  /** Counts and figures only, so it is safe to share. */
  reason: string;
  /** Whether the trial was right, whatever the twin did. */
  verdict: 'pass' | 'fail';
  /** Those of the trial's key terms that the status leaves out, as the twin loses them. An untested trial has none. */
  setAside: KeyTermOutcome[];
}

type Survival = Pick<ReplayJudgement, 'status' | 'reason'>;
type Outcomes = readonly KeyTermOutcome[];

const MAX_TWIN_WER = 0.3;
const MAX_SURVIVING_RISE = 0.1;
const FATAL_RISE = 0.5;
/** 0.4 - 0.3 is above 0.1 in floating point. No text is long enough for one word to weigh this little. */
const ROUNDING = 1e-9;

const isOfLabels = ({ differingValueCount }: Comparison): boolean => differingValueCount !== undefined;

export function judgeReplay(evidence: ReplayEvidence): ReplayJudgement {
  const { hasSpeech, twin, trial } = evidence;
  const untested = whyUntested(evidence);
  const setAside = untested ? [] : lostByTwin(twin, trial);
  const survival: Survival = untested ? { status: 'untested', reason: untested } : survivalOf(twin, trial, setAside);
  const hasKeyTermFault = trial.keyTerms.some(({ outcome }) => outcome !== 'kept');
  const fails = !hasSpeech || hasKeyTermFault || survival.status === 'dies';
  return { ...survival, verdict: fails ? 'fail' : 'pass', setAside };
}

function whyUntested({ hasSpeech, doubt, twin }: ReplayEvidence): string | undefined {
  if (!hasSpeech) return 'the clip holds no speech';
  if (isOfLabels(twin) ? twin.termCount === 0 : twin.wordCount === 0) return 'the text holds no words';
  if (doubt) return `${doubt}, so the clip needs a checked text`;
  const twinLosses = describeLosses(twin.keyTerms);
  if (twinLosses && count(twin.keyTerms, 'kept') === 0) return `on the clean twin, ${twinLosses}`;
  if (isOfLabels(twin) || twin.wer <= MAX_TWIN_WER + ROUNDING) return undefined;
  return `the clean twin's WER is ${twin.wer.toFixed(2)}, above ${MAX_TWIN_WER}`;
}

/** Key terms have the same place in both. A word that turned into its opposite has none, and is known by itself. */
function lostByTwin(twin: Comparison, trial: Comparison): KeyTermOutcome[] {
  const terms = trial.keyTerms.slice(0, Math.min(twin.termCount, trial.termCount));
  const opposites = ({ keyTerms, termCount }: Comparison): Outcomes =>
    keyTerms.slice(termCount).filter(({ outcome }) => outcome === 'wrong_value');
  return [
    ...terms.filter((_, place) => twin.keyTerms[place]!.outcome !== 'kept'),
    ...sharedWith(opposites(twin), opposites(trial), 'said'),
  ];
}

/** Each outcome of the twin answers for one of the trial that has the same words on that side. */
function sharedWith(twin: Outcomes, trial: Outcomes, side: 'said' | 'heard'): KeyTermOutcome[] {
  const left = twin.map((term) => term[side]);
  return trial.filter((term) => left.includes(term[side]) && left.splice(left.indexOf(term[side]), 1));
}

function survivalOf(twin: Comparison, trial: Comparison, setAside: Outcomes): Survival {
  const unjudged = new Set(setAside);
  const judged = trial.keyTerms.filter((term) => !unjudged.has(term));
  const rise = trial.wer - twin.wer;
  const against = isOfLabels(trial) ? "the clean twin's transcript" : `${twin.wer.toFixed(2)} clean`;
  const wer = `WER ${trial.wer.toFixed(2)} against ${against}`;
  const survival = (status: SurvivalStatus, terms: (string | false | undefined)[], words = wer): Survival => ({
    status,
    reason: [...terms, describeSetAside(setAside), words].filter(Boolean).join('; '),
  });

  const additions = (terms: Outcomes): Outcomes => terms.filter(({ outcome }) => outcome === 'added');
  const shared = sharedWith(additions(twin.keyTerms), additions(judged), 'heard').length;
  const added = count(judged, 'added') - shared;
  const faults = [describeLosses(judged), added > 0 && `${keyTerms(added)} added`];
  if (faults.some(Boolean)) return survival('dies', faults);
  // Against a guess, a difference may as well be a correction. So it cannot kill a clip whose labels arrived.
  if (!isOfLabels(trial) && rise >= FATAL_RISE - ROUNDING)
    return survival('dies', [], `${wer}, a rise of ${FATAL_RISE} or more`);

  const keptCount = count(judged, 'kept');
  const { differingValueCount: differing = 0 } = trial;
  const terms = [
    keptCount > 0 ? `${keptCount} of ${keyTerms(keptCount)} kept` : 'found no key terms to check',
    shared > 0 && `${shared} added, as on the clean twin`,
    differing > 0 && `${differing} other ${differing === 1 ? 'value differs' : 'values differ'} from the clean twin's`,
  ];
  if (rise > MAX_SURVIVING_RISE + ROUNDING)
    return survival('partial', terms, `${wer}, a rise above ${MAX_SURVIVING_RISE}`);
  return survival(differing > 0 ? 'partial' : 'survives', terms);
}

function describeSetAside(setAside: Outcomes): string | undefined {
  if (setAside.length === 0) return undefined;
  const missed = setAside.length - count(setAside, 'kept');
  return `${keyTerms(setAside.length)} set aside as lost on the clean twin, ${missed > 0 ? `${missed} lost here too` : 'but heard here'}`;
}

function describeLosses(terms: Outcomes): string | undefined {
  const wrong = count(terms, 'wrong_value');
  const losses = count(terms, 'lost') + count(terms, 'changed') + wrong;
  if (losses === 0) return undefined;
  const total = keyTerms(losses + count(terms, 'kept'));
  return `${losses} of ${total} lost or changed${wrong > 0 ? `, ${wrong} into a wrong value` : ''}`;
}

function count(terms: Outcomes, wanted: KeyTermOutcome['outcome']): number {
  return terms.filter(({ outcome }) => outcome === wanted).length;
}

function keyTerms(amount: number): string {
  return `${amount} key ${amount === 1 ? 'term' : 'terms'}`;
}
