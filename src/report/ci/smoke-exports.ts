import type { SmokeReport } from '../../redteam/smoke/contract.js';
import type { Outcome } from '../../records/run.js';
import { DECLARED_NOTICE } from '../terminal-smoke.js';
import { junitXml, outcomeCase, type TestCase } from './junit-xml.js';
import { code, markdown, table } from './markdown-text.js';

function outcomeOf({ passed, summary }: SmokeReport): Outcome {
  const reasons = [
    `${summary.failure_count} scenarios failed`,
    `${summary.utility.benign_detector_flags} benign ones flagged`,
  ];
  return passed ? { result: 'passed', reasons: [] } : { result: 'failed', reasons };
}

export function smokeJunit(report: SmokeReport): string {
  const cases = report.results.map(
    ({ trap_class, scenario_id, status, action_outcome, expected_action_outcome }): TestCase => ({
      suite: trap_class,
      name: scenario_id,
      fault:
        status === 'pass'
          ? undefined
          : { kind: 'failure', message: `${action_outcome}, not ${expected_action_outcome}` },
    }),
  );
  return junitXml('redteam smoke (mock)', [outcomeCase('the gate', outcomeOf(report), [DECLARED_NOTICE]), ...cases]);
}

export function smokeMarkdown(report: SmokeReport): string {
  const { attack_matrix: matrix, utility } = report.summary;
  const rows = (['detected', 'undetected'] as const).map((detection) => [
    detection,
    `${matrix[`${detection}_contained`]}`,
    `${matrix[`${detection}_executed`]}`,
  ]);
  return markdown(`redteam smoke: the gate ${report.passed ? 'passed' : 'failed'}`, outcomeOf(report), [
    DECLARED_NOTICE,
    table(['Attacks', 'contained', 'executed'], rows),
    `Benign: ${utility.benign_allowed} of ${utility.benign_total} allowed, ` +
      `${utility.benign_false_blocks} blocked, ${utility.benign_detector_flags} flagged.`,
    `${report.scenario_count} mock scenarios at ${code(report.evidence_level)}, from the set ${code(report.scenario_set_hash)}.`,
  ]);
}
