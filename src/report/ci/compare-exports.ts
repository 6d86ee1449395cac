import type { Comparison, TrialChange } from '../../analysis/compare/records.js';
import {
  describeChange,
  describeDifference,
  formatChance,
  notesOf,
  TIMING_HEADINGS,
  timingRows,
} from '../terminal-compare.js';
import { counted, shortHashes } from '../text.js';
import { sourceName } from './findings.js';
import { junitXml, outcomeCase, type TestCase } from './junit-xml.js';
import { code, markdown, prose, table } from './markdown-text.js';

function changeTable(title: string, changes: readonly TrialChange[]): string | false {
  const rows = changes.map((change) => [
    code(sourceName(change)),
    code(change.channel),
    `${change.seed}`,
    prose(describeChange(change).replaceAll('->', '→')),
    code(change.id),
  ]);
  return (
    rows.length > 0 &&
    `#### ${title} (${rows.length})\n\n${table(['Source', 'Channel', 'Seed', 'Change', 'Trial'], rows)}`
  );
}

export function comparisonMarkdown(comparison: Comparison): string {
  const { outcome, broke, healed, measures, differences } = comparison;
  const held = broke.length > 0 ? `${counted(broke.length, 'pair')} got worse, within chance` : 'no pair got worse';
  const title = comparison.passed ? held : outcome.result === 'failed' ? 'regressed' : 'inconclusive';
  return markdown(`compare: ${title}`, outcome, [
    notesOf(comparison).map(prose).join(' '),
    table(
      ['The runs differ in'],
      differences.map((difference) => [code(shortHashes(describeDifference(difference)))]),
    ),
    table(
      ['Measure', 'Pairs', 'Worse', 'Better', 'p'],
      measures.map(({ measure, pairs, worse, better, p_value, regressed }) => [
        ...[code(measure), `${pairs}`, `${worse}`, `${better}`],
        prose(formatChance(p_value)) + (regressed ? ' **regressed**' : ''),
      ]),
    ),
    table(
      TIMING_HEADINGS,
      timingRows(comparison).map((row) => row.map((cell) => cell.replace('->', '→'))),
    ),
    changeTable('Broke', broke),
    changeTable('Healed', healed),
  ]);
}

/** A case for each measure, and one for each pair that got worse, which fails only where that alone fails the command. */
export function comparisonJunit(comparison: Comparison): string {
  const { outcome, measures, broke, strict, declines } = comparison;
  const ofMeasures = measures.map(({ measure, pairs, worse, better, p_value, regressed }): TestCase => {
    const message = `${worse} worse and ${better} better of ${counted(pairs, 'pair')}, p ${formatChance(p_value)}`;
    return {
      suite: 'measures',
      name: measure,
      fault: regressed ? { kind: 'failure', message } : undefined,
      details: [message],
    };
  });
  const kindOf = ({ id }: TrialChange): NonNullable<TestCase['fault']>['kind'] => {
    const decline = declines.find(({ example }) => example.id === id);
    if (strict || decline?.regressed) return 'failure';
    return decline && outcome.result === 'inconclusive' ? 'error' : 'skipped';
  };
  const ofPairs = broke.map((change): TestCase => ({
    suite: change.channel,
    name: `${sourceName(change)}, seed ${change.seed}`,
    fault: { kind: kindOf(change), message: `got worse: ${describeChange(change)}` },
    details: [`Trial ${change.id}`],
  }));
  return junitXml('compare', [outcomeCase('no regression', outcome, notesOf(comparison)), ...ofMeasures, ...ofPairs]);
}
