import { isReplayTrial } from '../../records/kind.js';
import type { RunReport, RunTrial } from '../../records/reports.js';
import type { TrialIdentity } from '../../records/run.js';
import { asksForEveryTerm, breaches, demands, wasTested } from '../../run/gate.js';
import { cleanVerdictOf, kindOfTrial } from '../../trials/table.js';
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
    trial.withheld !== undefined || against.has(trial) || (demands(gate) && kindOfTrial(trial).fails?.(trial) === true);
  return (trial) => {
    const { status } = trial.phone_survival;
    if (trial.verdict === 'void') return 'void';
    if (outcome.result === 'failed' && breaksGate(trial)) return 'failure';
    if (!wasTested(trial)) return 'untested';
    const failsClean = cleanVerdictOf(trial) === 'fail';
    if (trial.key_terms.set_aside && asksForEveryTerm(gate)) return 'untested';
    return trial.verdict === 'fail' || failsClean || status === 'dies' || status === 'partial' ? 'tolerated' : 'pass';
  };
}

/** One line on how the trial ended, and why. */
export function findingOf(trial: RunTrial): string {
  const kind = kindOfTrial(trial);
  if (trial.verdict === 'void') {
    return `void: ${[...new Set([trial.phone_survival.reason, ...(kind.doubts?.(trial) ?? [])])].join('; ')}`;
  }
  return [...kind.describe(trial), ...(trial.withheld ? [`withheld: ${trial.withheld.join(', ')}`] : [])].join('; ');
}

export function figuresOf(trial: RunTrial): string {
  const { key_terms: terms, wer, clean_wer, stoi } = trial;
  const hasNoText = isReplayTrial(trial) && trial.text_origin === 'clean_twin';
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
