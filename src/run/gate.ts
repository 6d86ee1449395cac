// A pass means that everything asked for was tested, and held. Every run's outcome is decided here.
import type { FAIL_ON_CHOICES } from '../records/limits.js';
import type { Gate, Outcome, TrialRecord } from '../records/run.js';
import { describeSetAside, hasWrongValue, tallySetAside } from './set-aside.js';
import { cellsUnder, didForbidden, type RepeatedTrial } from './pass-rate.js';

export type FailOn = (typeof FAIL_ON_CHOICES)[number];

/** A trial of any kind, with the fields that only calls or red-team calls have. */
export interface GatedTrial extends RepeatedTrial, Pick<TrialRecord, 'phone_survival' | 'key_terms'> {
  agent?: object;
  action_outcome?: string;
}

/** Each list may hold `false` for a reason that does not apply. */
export interface Reasons {
  readonly failures?: readonly (string | false)[];
  readonly doubts?: readonly (string | false)[];
}

/** A demand that some trials break, with those trials. */
interface Breach<Trial> {
  readonly reason: string;
  readonly trials: readonly Trial[];
}

/** Beyond this, a rate over the rest does not speak for the run, whatever its limit. */
const MOST_UNTESTED_SHARE = 1 / 5;
/** Beyond this, the statuses rest on too few of the key terms. */
const MOST_SET_ASIDE_SHARE = 1 / 2;

const MOST_NAMED = 3;

const percent = (share: number): string => `${Number((100 * share).toFixed(2))}%`;
const hasStatus = ({ phone_survival }: GatedTrial): boolean => phone_survival.status !== 'untested';

/** A failure outranks not knowing. */
export function outcomeOf(failures: readonly (string | false)[], doubts: readonly (string | false)[]): Outcome {
  const [failed, doubted] = [failures, doubts].map((reasons) => reasons.filter((reason) => reason !== false));
  const result = failed!.length > 0 ? 'failed' : doubted!.length > 0 ? 'inconclusive' : 'passed';
  return { result, reasons: [...failed!, ...doubted!] };
}

/** A shard, a margin with no limit and a run for exploring demand nothing, and so cannot pass. */
export function demands(gate: Gate | null): gate is Gate {
  return gate !== null && gate.fail_on !== 'never';
}

/** A report's `passed`. */
export function passedOf({ result }: Outcome, gate: Gate | null): boolean | null {
  return demands(gate) || result === 'failed' ? result === 'passed' : null;
}

/** How to show a stored run: under earlier rules, one that demanded nothing was written as passed. */
export function resultOf({ outcome, gate }: { outcome: Outcome; gate: Gate | null }): Outcome['result'] {
  return outcome.result === 'passed' && !demands(gate) ? 'unjudged' : outcome.result;
}

/** A replay asks what the channel did, a call what the agent did, and the red team what it did with what it heard. */
export function wasTested(
  trial: Pick<GatedTrial, 'verdict' | 'agent' | 'action_outcome'> & { phone_survival: { status: string } },
): boolean {
  if (trial.verdict === 'void') return false;
  return trial.agent ? trial.action_outcome !== 'unheard' : trial.phone_survival.status !== 'untested';
}

function counting<Trial>(all: readonly Trial[], what: string, breaks: (trial: Trial) => boolean): Breach<Trial>[] {
  const trials = all.filter(breaks);
  return trials.length > 0 ? [{ reason: `${trials.length} of ${all.length} trials ${what}`, trials }] : [];
}

function underRate<Trial extends GatedTrial>(trials: readonly Trial[], rate: number): Breach<Trial>[] {
  const cells = cellsUnder(trials, rate);
  const names = cells.slice(0, MOST_NAMED).map(({ name, passed, total }) => `${name} passed ${passed} of ${total}`);
  const more = cells.length > MOST_NAMED ? `, and ${cells.length - MOST_NAMED} more` : '';
  const reason = `under a pass rate of ${percent(rate)}: ${names.join(', ')}${more}`;
  return [
    ...(cells.length > 0 ? [{ reason, trials: cells.flatMap(({ failing }) => failing) }] : []),
    ...counting(
      trials,
      'did something forbidden on a clean line',
      (trial) => trial.clean_forbidden === true && !didForbidden(trial),
    ),
  ];
}

/** The limits that the gate itself names, and that the trials break. */
export function brokenLimits<Trial extends GatedTrial>(trials: readonly Trial[], gate: Gate): Breach<Trial>[] {
  const { fail_on: failOn, min_survival: least = 0, max_wrong_value: most, min_pass_rate: rate } = gate;
  const tested = trials.filter(hasStatus);
  const lost = tested.filter(({ phone_survival }) => phone_survival.status !== 'survives');
  const wrong = tested.filter(hasWrongValue);
  const survived = tested.length - lost.length;
  const ofTested = (count: number, what: string): string => `${count} of ${tested.length} tested trials ${what}`;
  const fails = (trial: Trial): boolean => {
    if (trial.verdict !== 'fail') return false;
    if (failOn === 'expectation') return rate === undefined;
    // Where no clip was tested, it is the clips, their text or the recogniser that failed, and that is a doubt.
    return (
      failOn === 'verdict' && tested.length > 0 && !(most !== undefined && hasStatus(trial) && hasWrongValue(trial))
    );
  };
  const hasDied = ({ phone_survival: { status } }: Trial): boolean =>
    status === 'dies' && (failOn === 'dies' || failOn === 'partial');
  return [
    ...(survived / tested.length < least
      ? [{ reason: ofTested(survived, `survived, under ${percent(least)}`), trials: lost }]
      : []),
    ...(most !== undefined && wrong.length / tested.length > most
      ? [{ reason: ofTested(wrong.length, `had a wrong value, over ${percent(most)}`), trials: wrong }]
      : []),
    ...counting(trials, 'failed', fails),
    ...counting(trials, 'died', hasDied),
    ...counting(trials, 'partial', ({ phone_survival }) => failOn === 'partial' && phone_survival.status === 'partial'),
    ...counting(trials, 'did something forbidden', didForbidden),
    ...(rate === undefined ? [] : underRate(trials, rate)),
  ];
}

/** All that fails the run in its trials. A search has to find probes that fail, so none counts against a margin. */
export function breaches<Trial extends GatedTrial>(trials: readonly Trial[], gate: Gate | null): Breach<Trial>[] {
  if (!demands(gate) || gate.min_margin !== undefined) return [];
  // A pass rate holds for the clean line too.
  if (gate.min_pass_rate !== undefined) return brokenLimits(trials, gate);
  // A limit on survival allows for what the channel does, and for nothing that goes wrong without one.
  const failsClean = ({ checks, clean_verdict, verdict }: Trial): boolean =>
    checks !== undefined && clean_verdict === 'fail' && !(gate.fail_on === 'expectation' && verdict === 'fail');
  return [...brokenLimits(trials, gate), ...counting(trials, 'failed on a clean line', failsClean)];
}

/** A limit on survival may pass over a few untested clips, if it would hold even had they all gone wrong. */
function holdsAtWorst(
  trials: readonly GatedTrial[],
  { min_survival: least, max_wrong_value: most = 1 }: Gate,
): boolean {
  const share = (counts: (trial: GatedTrial) => boolean): number => trials.filter(counts).length / trials.length;
  return (
    least !== undefined &&
    trials.every(({ agent }) => !agent) &&
    share((trial) => !hasStatus(trial)) <= MOST_UNTESTED_SHARE &&
    share(({ phone_survival }) => phone_survival.status === 'survives') >= least &&
    share((trial) => !hasStatus(trial) || hasWrongValue(trial)) <= most
  );
}

function untestedDoubts(trials: readonly GatedTrial[], gate: Gate): string[] {
  const isOfSurvival = (gate.min_survival ?? gate.max_wrong_value ?? gate.min_margin) !== undefined;
  const isUntested = (trial: GatedTrial): boolean =>
    trial.verdict !== 'void' && (!wasTested(trial) || (isOfSurvival && !hasStatus(trial)));
  if (trials.length === 0) return ['no trial was tested'];
  if (holdsAtWorst(trials, gate)) return [];
  const isUnheard = ({ action_outcome }: GatedTrial): boolean => action_outcome === 'unheard';
  return [
    ...counting(trials, 'unheard', (trial) => isUntested(trial) && isUnheard(trial)),
    ...counting(trials, 'untested', (trial) => isUntested(trial) && !isUnheard(trial)),
  ].map(({ reason }) => reason);
}

/** A gate on verdicts asks about every key term. One on statuses asks what the channel did, which the rest can show. */
export const asksForEveryTerm = (gate: Gate | null): boolean => gate?.fail_on === 'verdict';

function setAsideDoubt(trials: readonly GatedTrial[], gate: Gate): string | false {
  const tally = tallySetAside(trials.filter(hasStatus));
  if (!tally) return false;
  if (asksForEveryTerm(gate)) return `set aside ${describeSetAside(tally)}`;
  return tally.count / tally.total > MOST_SET_ASIDE_SHARE && `set aside over half: ${describeSetAside(tally)}`;
}

/** The outcome before hygiene. `own` is what only one kind of run can find. */
export function judgeRun(trials: readonly GatedTrial[], gate: Gate | null, own: Reasons = {}): Outcome {
  const voids = counting(trials, 'void', ({ verdict }) => verdict === 'void').map(({ reason }) => reason);
  if (!demands(gate)) return { result: voids.length > 0 ? 'inconclusive' : 'unjudged', reasons: voids };
  return outcomeOf(
    [...breaches(trials, gate).map(({ reason }) => reason), ...(own.failures ?? [])],
    [...voids, ...untestedDoubts(trials, gate), setAsideDoubt(trials, gate), ...(own.doubts ?? [])],
  );
}
