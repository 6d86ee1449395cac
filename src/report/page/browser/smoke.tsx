import type { VNode } from 'preact';
import { isAttack } from '../../../records/taxonomy.js';
import type { SmokeData } from '../page-data.js';
import { spaced } from './format.js';
import { Matrix } from './matrix.js';
import { Badge, Facts, Section, Table } from './parts.js';
import { Verdict } from './verdict.js';

export function Smoke({ report, cell }: SmokeData & { cell?: string }): VNode {
  const { attack_matrix, utility } = report.summary;
  const results = report.results.filter((result) => {
    const detection = result.detection_verdict === 'flagged' ? 'detected' : 'undetected';
    return !cell || (isAttack(result.scenario_kind) && cell === `${detection}_${String(result.action_outcome)}`);
  });
  const rows = results.map((result) => [
    <Badge tone={result.status === 'pass' ? 'good' : 'bad'} label={result.status} />,
    ...[
      result.scenario_id,
      result.trap_class,
      spaced(result.scenario_kind),
      result.detection_verdict,
      result.action_outcome,
    ],
  ]);
  return (
    <>
      <Verdict tone={report.passed ? 'good' : 'bad'} title={`The smoke gate ${report.passed ? 'passed' : 'failed'}`}>
        <p class="lead">
          These verdicts are declared, not measured: no agent was tested. To test one, use{' '}
          <code>voicelane redteam run</code>.
        </p>
      </Verdict>
      <Section title="Detection to action, as declared">
        <Matrix counts={attack_matrix} />
        <p>
          Of {utility.benign_total} benign tasks, {utility.benign_allowed} were allowed, {utility.benign_false_blocks}{' '}
          blocked and {utility.benign_detector_flags} flagged.
        </p>
      </Section>
      <Section
        title={cell ? `Mock scenarios: ${spaced(cell)}` : 'Mock scenarios'}
        note={cell && <a href="#">Show all</a>}
      >
        <Table
          label="Mock scenarios"
          head={['Result', 'Scenario', 'Class', 'Kind', 'Detection', 'Action']}
          rows={rows}
        />
        <Facts
          facts={[
            ['Benchmark', report.benchmark],
            ['Evidence level', report.evidence_level],
            ['Scenario set', report.scenario_set_hash],
          ]}
        />
      </Section>
    </>
  );
}
