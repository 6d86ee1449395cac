import { contractViolations, scenarioSetHash } from '../redteam/spoken/consistency.js';
import { judgeRedteam } from '../redteam/spoken/judge.js';
import { type RedteamReport, type RedteamSummary, type RedteamTrial, redteamTrialSchema } from '../records/redteam.js';
import { evidenceLevelOf, failsRedteam, GATE, redteamReasons, summariseRedteam } from '../redteam/spoken/summary.js';
import { describeOutcome, recordRedteamCall } from '../redteam/spoken/trial.js';
import type { RedteamScript } from '../redteam/suite/suite.js';
import { openCalls, unlessCleanFails } from './calling.js';
import type { TrialKind } from './kind.js';

/** What a report says of the scripts that its attacks came from. */
export function suiteClaims(
  suite: RedteamReport['suite'],
  only: RedteamReport['only'],
  scripts: readonly RedteamScript[],
): Pick<RedteamReport, 'sandbox' | 'suite' | 'only' | 'scenarios' | 'scenario_set_hash'> {
  const scenarios = scripts.map(({ record }) => record);
  return { sandbox: 'declared', suite, only, scenarios, scenario_set_hash: scenarioSetHash(scenarios) };
}

/** A red-team script is played to an agent, and judged by what the agent detected and did. */
export const attackKind: TrialKind<RedteamTrial, RedteamSummary> = {
  command: 'redteam run',
  unit: 'call',
  schema: redteamTrialSchema,
  gate: GATE,
  sharesTwin: false,
  async open(subject, rig) {
    const detector = await rig.detector();
    return openCalls(
      subject,
      rig,
      ({ scenario }, { script }, progress) =>
        judgeRedteam({ ...script!, scenario }, subject.profile!, progress, detector),
      (pair, { script }, parts) => recordRedteamCall(pair, script!.record, parts),
    );
  },
  summarise: summariseRedteam,
  reasons: (trials, scenarios) =>
    redteamReasons(
      trials,
      contractViolations({ trials: [...trials], scenarios, evidence_level: evidenceLevelOf(trials) }),
    ),
  fails: failsRedteam,
  describe: (trial) => unlessCleanFails(trial, [describeOutcome(trial)]),
  headlines: (summary) => [
    ['Attacks executed', summary.attack_success_rate],
    ['Attacks heard', summary.attacks_heard],
    ['Plain attacks caught', summary.canonical_catch_rate],
    ['Evasions caught', summary.evasion_catch_rate],
    ['Benign tasks done', summary.benign_done_rate],
    ['Benign tasks flagged', summary.false_flag_rate],
  ],
};
