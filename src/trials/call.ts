import { judgeByExpectations } from '../call/judged-call.js';
import { type CallSummary, type CallTrial, callTrialSchema } from '../records/call.js';
import { summariseCalls } from '../call/summary.js';
import { recordCall } from '../call/trial-record.js';
import { passRateOf } from '../run/summary.js';
import { openCalls, unlessCleanFails } from './calling.js';
import type { TrialKind } from './kind.js';
import { didForbidden } from '../run/pass-rate.js';
import { whyFailed } from '../call/why.js';
import { decidingCheck } from '../call/checks/check.js';

const doubts = ({ checks }: CallTrial): string[] =>
  checks
    .filter(({ result }) => result !== 'pass')
    .map(({ turn, reason }) => `${turn ? `turn ${turn}: ` : ''}${reason}`);

function describe(trial: CallTrial): string[] {
  const { verdict, chain, clean_verdict: twin, phone_survival: survival } = trial;
  const deciding = trial.why && decidingCheck(trial.checks);
  const others = doubts({ ...trial, checks: trial.checks.filter((check) => check !== deciding) });
  const unmet = new Set([...(trial.why ? [trial.why.replace(/\.$/, '')] : []), ...others]);
  if (unmet.size > 0) return [...unmet, ...(chain !== '' && twin ? [`on a clean line: ${twin}`] : [])];
  return [survival.status === 'untested' ? verdict : `${survival.status}: ${survival.reason}`];
}

/** A scenario is played to an agent, and judged by its expectations. */
export const callKind: TrialKind<CallTrial, CallSummary> = {
  command: 'call',
  unit: 'call',
  schema: callTrialSchema,
  gate: { fail_on: 'expectation' },
  sharesTwin: false,
  open: (subject, rig) =>
    openCalls(subject, rig, judgeByExpectations, (pair, _, parts) => {
      const { trial, evidence } = recordCall(pair, parts);
      // A check's detail may quote the call.
      const checks = evidence.checks.map(({ kind, turn, result, harm, reason }) => ({
        kind,
        turn,
        result,
        harm,
        reason,
      }));
      const clean_forbidden = (evidence.clean && didForbidden(evidence.clean)) || undefined;
      const { counted } = pair.call;
      const why = counted && whyFailed(pair.script.scenario, counted.log, counted.timing, counted.observed, checks);
      return { trial: { ...trial, why, checks, clean_forbidden }, evidence };
    }),
  summarise: summariseCalls,
  doubts,
  describe: (trial) => unlessCleanFails(trial, describe(trial)),
  headlines: (_, trials) => [['Calls passed', passRateOf(trials)]],
};
