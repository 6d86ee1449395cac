import { failsRedteam } from '../../redteam/spoken/summary.js';
import { asksForEveryTerm, breaches, demands, wasTested } from '../../run/gate.js';
import type { TrialIdentity } from '../../records/run.js';
import type { RunReport, RunTrial } from '../../records/reports.js';
import { describeOutcome } from '../terminal-redteam.js';
import { formatScore, shortHashes } from '../text.js';

// What the exports say of a trial. It comes from the report alone, and never from the evidence.

/**
 * `failure`: it counts against a gate that failed. `tolerated`: it went wrong, and no gate failed for it.
 * `untested`: a replay whose clean twin already failed, or lost a key term that the gate asks for, or a red-team script that was not heard.
 */
export type Standing = 'pass' | 'failure' | 'tolerated' | 'untested' | 'void';

export function sourceName({ source, copy, voice }: Pick<TrialIdentity, 'source' | 'copy' | 'voice'>): string {
  return [shortHashes(source), copy && `copy ${copy}`, voice].filter(Boolean).join(', ');
}

/** Gives the standing of each of the report's trials. */
export function standings({ trials, gate, outcome }: RunReport): (trial: RunTrial) => Standing {
  const against = new Set(breaches<RunTrial>(trials, gate).flatMap((breach) => breach.trials));
  const breaksGate = (trial: RunTrial): boolean =>
    trial.withheld !== undefined ||
    against.has(trial) ||
    (demands(gate) && 'action_outcome' in trial && failsRedteam(trial));
  return (trial) => {
    const { status } = trial.phone_survival;
    if (trial.verdict === 'void') return 'void';
    if (outcome.result === 'failed' && breaksGate(trial)) return 'failure';
    if (!wasTested(trial)) return 'untested';
    const failsClean = 'clean_verdict' in trial && trial.clean_verdict === 'fail';
    if (trial.key_terms.set_aside && asksForEveryTerm(gate)) return 'untested';
    return trial.verdict === 'fail' || failsClean || status === 'dies' || status === 'partial' ? 'tolerated' : 'pass';
  };
}

/** One line on how the trial ended, and why. */
export function findingOf(trial: RunTrial): string {
  const { status, reason } = trial.phone_survival;
  const checks = ('checks' in trial ? trial.checks : [])
    .filter(({ result }) => result !== 'pass')
    .map((check) => `${check.turn ? `turn ${check.turn}: ` : ''}${check.reason}`);
  const withheld = trial.withheld ? [`withheld: ${trial.withheld.join(', ')}`] : [];
  if (trial.verdict === 'void') return `void: ${[...new Set([reason, ...checks])].join('; ')}`;
  const failsCleanAlone = trial.verdict === 'pass' && 'clean_verdict' in trial && trial.clean_verdict === 'fail';
  if (failsCleanAlone) return ['pass; on a clean line: fail', ...withheld].join('; ');
  if ('action_outcome' in trial) return [describeOutcome(trial), ...withheld].join('; ');
  if (checks.length > 0) {
    const twin = 'clean_verdict' in trial && trial.chain !== '' && trial.clean_verdict;
    const line = twin ? [`on a clean line: ${twin}`] : [];
    return [...new Set(checks), ...line, ...withheld].join('; ');
  }
  return ['agent' in trial && status === 'untested' ? trial.verdict : `${status}: ${reason}`, ...withheld].join('; ');
}

export function figuresOf(trial: RunTrial): string {
  const { key_terms: terms, wer, clean_wer, stoi } = trial;
  const hasNoText = 'text_origin' in trial && trial.text_origin === 'clean_twin';
  return [
    terms.total > 0 && `key terms kept ${terms.kept} of ${terms.total}`,
    terms.set_aside && `set aside ${terms.set_aside.total}`,
    terms.wrong_value > 0 && `wrong values ${terms.wrong_value}`,
    wer !== null &&
      `WER ${formatScore(wer)} (${hasNoText ? 'against the clean twin' : `clean ${formatScore(clean_wer)}`})`,
    stoi !== null && `STOI ${formatScore(stoi)}`,
  ]
    .filter(Boolean)
    .join(', ');
}
