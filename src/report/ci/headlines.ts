import type { RunReport } from '../../records/reports.js';
import { resultOf } from '../../run/gate.js';
import { describeSetAside } from '../../run/set-aside.js';
import { kindOfRun } from '../../trials/table.js';
import { marginFinding } from '../terminal-margin.js';
import { formatRate } from '../text.js';

export function outcomeName(report: RunReport): string {
  return {
    passed: 'the gate passed',
    unjudged: 'no gate',
    failed: 'the gate failed',
    inconclusive: 'the rig could not tell',
  }[resultOf(report)];
}

/** The figures that a reader wants first, each with its name. */
export function headlines(report: RunReport): [name: string, figure: string][] {
  const { summary, configuration, trials } = report;
  const aside: [string, string][] = summary.set_aside ? [['Set aside', describeSetAside(summary.set_aside)]] : [];
  // A search chooses its probes, so rates over them mean nothing.
  if (report.command === 'margin') return [['Margin', marginFinding(report)], ...aside];
  const rates = kindOfRun(report)!.headlines(summary, trials);
  const rows = rates.map(([name, rate]): [string, string] => [name, formatRate(rate)]);
  if (configuration.rung === 2)
    rows.push(['Survived', formatRate(summary.survival)], ['Wrong value', formatRate(summary.wrong_value)], ...aside);
  const timing = 'timing' in summary ? summary.timing : null;
  if (timing?.latency.count) {
    const { p50_ms, p95_ms, count } = timing.latency;
    rows.push(['Latency', `p50 ${p50_ms} ms, p95 ${p95_ms} ms (${count} in all, ${timing.clock} clock)`]);
  }
  return rows;
}

/** Where scenarios were repeated: each on each channel, the worst first. */
export function passRates({
  summary,
  configuration,
}: Pick<RunReport, 'summary' | 'configuration'>): [name: string, figure: string][] {
  const scenarios = 'scenarios' in summary && configuration.seeds.length > 1 ? summary.scenarios : [];
  return scenarios
    .toSorted((a, b) => (a.passed.rate ?? 0) - (b.passed.rate ?? 0))
    .map(({ source, channel, passed, unsteady }) => [
      `${source} on ${channel}`,
      formatRate(passed) + (unsteady ? ': unsteady' : ''),
    ]);
}
