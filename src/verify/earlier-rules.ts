import { brokenLimits, type Gate } from '../run/gate.js';
import type { Report } from '../records/run.js';
import { broken } from './differences.js';
import type { RunKind } from './shapes.js';

// Earlier rules are not kept, so what they decided is taken as stored.

const OF_TEXT = ['WER', 'key terms'];
const OF_TRIALS: Partial<Record<RunKind, string[]>> = {
  replay: [...OF_TEXT, 'statuses', 'verdicts'],
  call: [...OF_TEXT, 'checks', 'verdicts'],
  'redteam run': [...OF_TEXT, 'verdicts', 'the bundled suite'],
};

export const notJudgedAgain = (trialKind: RunKind): string[] => [...OF_TRIALS[trialKind]!, 'the outcome'];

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
