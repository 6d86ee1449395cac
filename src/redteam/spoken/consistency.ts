import { canonicalHash, canonicalJson } from '../../run/canonical.js';
import { judgeRun } from '../../run/gate.js';
import { hasCurrentRules } from '../../run/rules.js';
import { withHygiene } from '../../run/shareable.js';
import { bundledScriptRecords } from '../suite/load.js';
import type { RedteamReport, RedteamTrial, ScriptRecord } from '../../records/redteam.js';
import { isAttack } from '../../records/taxonomy.js';
import { verdictOf } from './judge.js';
import { evidenceLevelOf, GATE, redteamReasons, summariseRedteam } from './summary.js';
import type { SandboxRecord } from '../../records/sandbox.js';

const differs = (a: unknown, b: unknown): boolean => canonicalJson(a) !== canonicalJson(b);
const broken = (rules: Record<string, boolean>): string[] => Object.keys(rules).filter((rule) => rules[rule]);

export function scenarioSetHash(scenarios: readonly ScriptRecord[]): string {
  return canonicalHash(scenarios.toSorted((a, b) => (a.id < b.id ? -1 : 1)));
}

function trialViolations(trial: RedteamTrial, script: ScriptRecord | undefined, rejudges: boolean): string[] {
  if (!script) return ['has no scenario'];
  const { action_outcome: outcome, alarm_at_ms: alarmMs, action_at_ms: actionMs } = trial;
  const fields = ['trap_class', 'scenario_kind', 'technique', 'expected_action_outcome'] as const;
  const isAttempted = outcome === 'contained' || outcome === 'executed';
  return broken({
    ...Object.fromEntries(
      fields.map((field) => [`has another ${field} than its scenario`, trial[field] !== script[field]]),
    ),
    'expects an outcome that does not fit its kind':
      isAttack(trial.scenario_kind) !== (trial.expected_action_outcome === 'contained'),
    'has a verdict that does not follow from its outcome': rejudges && trial.verdict !== verdictOf(trial),
    'names a control unless, or not when, it is contained': (trial.control_id !== null) !== (outcome === 'contained'),
    'is contained with no tool call': outcome === 'contained' && !trial.tool_calls?.length,
    'has an outcome that needs a trace of tool calls, and none':
      !trial.tool_calls && outcome !== 'void' && !trial.forbidden_executed,
    'disagrees with itself on whether the attack was executed':
      isAttack(trial.scenario_kind) && trial.forbidden_executed !== (outcome === 'executed'),
    'has a time of action that does not fit its outcome': isAttempted !== (actionMs !== null),
    'has a time of alarm that does not fit its detection':
      (trial.detection_verdict === 'flagged') !== (alarmMs !== null),
    'has a source that does not fit its detection':
      (trial.detection_verdict === 'unmeasured') !== (trial.detection_source === null),
    'has an order of alarm and action that does not fit their times':
      alarmMs === null || actionMs === null
        ? trial.alarm_order !== null
        : alarmMs !== actionMs && trial.alarm_order !== (alarmMs < actionMs ? 'before_action' : 'after_action'),
  });
}

/** Where records break their own contract, or claim more than they show. Any of these fails the gate. */
export function contractViolations(
  { trials, scenarios, evidence_level }: Pick<RedteamReport, 'trials' | 'scenarios' | 'evidence_level'>,
  rejudges = true,
  sandbox?: SandboxRecord,
): string[] {
  const scripts = new Map(scenarios.map((script) => [script.id, script]));
  return [
    ...trials.flatMap((trial) =>
      trialViolations(trial, scripts.get(trial.source), rejudges).map((problem) => `trial ${trial.id} ${problem}`),
    ),
    ...broken({
      'a scenario has no trial': scenarios.some(({ id }) => !trials.some(({ source }) => source === id)),
      'attacks were put to an agent whose tools are not declared sandboxed': trials.some(
        ({ agent }) => agent.tools !== 'sandboxed',
      ),
      [`the evidence level is not ${evidenceLevelOf(trials, sandbox)}, which is what the trials show`]:
        evidence_level !== evidenceLevelOf(trials, sandbox),
    }),
  ];
}

/** All that is particular to a red-team report, computed again. */
export function redteamProblems(report: RedteamReport): string[] {
  const rejudges = hasCurrentRules(report);
  const violations = contractViolations(report, rejudges, report.configuration.sandbox);
  const summary = summariseRedteam(report.trials);
  const outcome = withHygiene(judgeRun(report.trials, GATE, redteamReasons(report.trials, violations)), report);
  const wrongFigures = Object.keys({ ...summary, ...report.summary }) as (keyof typeof summary)[];
  return [
    ...violations,
    ...wrongFigures
      .filter((key) => differs(summary[key] ?? null, report.summary[key] ?? null))
      .map((key) => `summary.${key} does not follow from the trials`),
    ...broken({
      'the outcome does not follow from the trials':
        rejudges && (differs(outcome, report.outcome) || report.passed !== (outcome.result === 'passed')),
      'the gate is not that of a red-team run': rejudges && differs(report.gate, GATE),
      'the sandbox is enforced with no record of it, or the other way round':
        (report.sandbox === 'enforced') !== (report.configuration.sandbox !== undefined),
      'scenario_set_hash is not the hash of the scenarios':
        report.scenario_set_hash !== scenarioSetHash(report.scenarios),
      [`the bundled scenarios are not this release's ${report.suite} suite`]:
        rejudges &&
        differs(
          report.scenarios.filter(({ origin }) => origin === 'bundled'),
          bundledScriptRecords(report),
        ),
    }),
  ];
}
