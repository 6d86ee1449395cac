import { brokenLimits } from '../run/gate.js';
import type { Gate, Report } from '../records/run.js';
import type { TrialKind } from '../records/kind.js';
import { broken } from './differences.js';

// Earlier rules are not kept, so what they decided is taken as stored.

const OF_TEXT = ['WER', 'key terms'];
const OF_TRIALS: Record<TrialKind, string[]> = {
  replay: [...OF_TEXT, 'statuses', 'verdicts'],
  call: [...OF_TEXT, 'checks', 'verdicts'],
  redteam: [...OF_TEXT, 'verdicts', 'the bundled suite'],
};

export const notJudgedAgain = (trialKind: TrialKind): string[] => [...OF_TRIALS[trialKind], 'the outcome'];

/** Under no rules does a run pass with a void trial, an executed attack or figures that break its own gate. */
export function storedOutcomeProblems({ outcome, gate, trials }: Report): string[] {
  if (outcome.result !== 'passed') return [];
  const limits: Gate | null = gate;
  const isGated = limits !== null && limits.min_margin === undefined;
  const isExecuted = trials.some((trial) => 'forbidden_executed' in trial && trial.forbidden_executed);
  return broken(
    ['report', 'outcome'],
    [
      trials.some(({ verdict }) => verdict === 'void') && 'is a pass, with a void trial',
      isGated &&
        (isExecuted || brokenLimits(trials, limits).length > 0) &&
        'is a pass, with trials that break its gate',
    ],
  );
}
