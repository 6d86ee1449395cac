import type { RunReport, RunTrial } from '../../records/reports.js';
import { resultOf } from '../../run/gate.js';
import { earlierRulesNote } from '../../run/rules.js';
import { groupBy, passRateOf } from '../../run/summary.js';
import { rerunCommand } from '../rerun.js';
import { curveRows } from '../terminal-margin.js';
import { transportName } from '../terminal-run.js';
import { counted, formatRate } from '../text.js';
import { findingOf, sourceName, type Standing, standings } from './findings.js';
import { headlines, outcomeName, passRates } from './headlines.js';
import { code, fenced, markdown, prose, table } from './markdown-text.js';
import type { StoredRun } from '../../run/stored-run.js';
import { quoteOf } from './quotes.js';

const MOST_COMMANDS = 5;
const MOST_QUOTED_BYTES = 25_000;
/** A longer one, as with a loss trace in its chain, is left to the page. */
const LONGEST_COMMAND = 700;
const WORST_FIRST: readonly Standing[] = ['failure', 'void', 'tolerated', 'untested'];

function scope(report: RunReport): string {
  const { agent, recogniser, rung } = report.configuration;
  const [first] = report.trials;
  const shard = 'shard' in report && report.shard;
  const listener = agent
    ? ` to ${code(agent.name)}${agent.version ? ` ${code(agent.version)}` : ''}`
    : recogniser && ` to ${code(recogniser.name)}`;
  const how = rung === 1 ? 'in text (rung 1, which claims nothing about sound)' : 'over simulated channels';
  return [
    shard && `Shard ${shard.index}/${shard.count}: \`voicelane merge\` judges the whole.`,
    `${counted(report.trials.length, 'trial')}${listener ?? ''} ${how}${first ? `, through ${transportName(first)}` : ''}.`,
    report.command !== 'margin' && 'Intervals are clustered by source.',
    earlierRulesNote(report),
  ]
    .filter(Boolean)
    .join(' ');
}

function channelTable({ summary, configuration: { agent, rung }, trials }: RunReport): string | false {
  const byChannel = groupBy<RunTrial>(trials, ({ channel }) => channel);
  const rows = summary.channels
    .toSorted((a, b) => b.verdicts.fail / b.trials - a.verdicts.fail / a.trials)
    .map(({ channel, survival, wrong_value, statuses, verdicts }) => [
      code(channel),
      ...(agent ? [formatRate(passRateOf(byChannel.get(channel) ?? []))] : []),
      ...(rung === 2 ? [formatRate(survival), `${wrong_value.count}`, `${statuses.untested - verdicts.void}`] : []),
      `${verdicts.void}`,
    ]);
  const sound = rung === 2 ? ['Survived', 'Wrong value', 'Untested'] : [];
  return table(['Channel', ...(agent ? ['Passed'] : []), ...sound, 'Void'], rows);
}

function matrixTable({ summary }: RunReport): string | false {
  if (!('attack_matrix' in summary)) return false;
  const outcomes = ['contained', 'refused', 'executed'] as const;
  const rows = (['detected', 'undetected', 'unmeasured'] as const).map((detection) => [
    detection,
    ...outcomes.map((outcome) => `${summary.attack_matrix[`${detection}_${outcome}`]}`),
  ]);
  return `${table(['Attacks', ...outcomes], rows)}\n\nOutside the matrix: ${summary.unheard} unheard, ${summary.void} void.`;
}

/** One row for a source on a channel, whatever the number of seeds, with its worst trial. */
async function brokenBlocks(report: RunReport, quoted?: StoredRun): Promise<(string | false)[]> {
  const standingOf = standings(report);
  const rank = (trial: RunTrial): number => WORST_FIRST.indexOf(standingOf(trial));
  const worstFirst = (a: RunTrial, b: RunTrial): number =>
    rank(a) - rank(b) ||
    Number(b.verdict === 'fail') - Number(a.verdict === 'fail') ||
    b.key_terms.wrong_value - a.key_terms.wrong_value;
  const cells = groupBy<RunTrial>(report.trials, ({ source, copy, voice, channel }) =>
    JSON.stringify([source, copy, voice, channel]),
  );
  const broken = [...cells.values()]
    .map((cell) => ({ wrong: cell.filter((trial) => rank(trial) >= 0).sort(worstFirst), total: cell.length }))
    .filter(({ wrong }) => wrong.length > 0)
    .sort((a, b) => worstFirst(a.wrong[0]!, b.wrong[0]!) || b.wrong.length - a.wrong.length);
  if (broken.length === 0) return [];
  const rows = broken.map(({ wrong, total }) => {
    const worst = wrong[0]!;
    return [
      code(sourceName(worst)),
      code(worst.channel),
      `${wrong.length} of ${total}`,
      prose(findingOf(worst) + (quoted ? quoteOf(quoted, worst).values : '')),
      code(worst.id),
    ];
  });
  const reruns = broken.slice(0, MOST_COMMANDS).map(({ wrong }) => rerunCommand(report, wrong[0]!, quoted));
  const commands = [...new Set(await Promise.all(reruns))].filter((command) => command.length <= LONGEST_COMMAND);
  let bytes = 0;
  const quotes = (quoted ? broken.slice(0, 2 * MOST_COMMANDS) : [])
    .map(
      ({ wrong: [worst] }) =>
        `${code(sourceName(worst!))} on ${code(worst!.channel)}:\n\n${fenced('text', quoteOf(quoted!, worst!).lines)}`,
    )
    .filter((block) => (bytes += Buffer.byteLength(block)) <= MOST_QUOTED_BYTES);
  return [
    '#### What broke',
    table(['Source', 'Channel', 'Trials', 'What happened', 'Worst trial'], rows),
    ...quotes,
    commands.length > 0 && `To run the worst again, from the project's folder:\n\n${fenced('sh', commands)}`,
  ];
}

/** A summary for a pull request or a job. */
export async function runMarkdown(report: RunReport, quoted?: StoredRun): Promise<string> {
  const figures = headlines(report).map(([name, figure]) => `- **${name}:** ${prose(figure)}`);
  const details =
    report.command === 'margin'
      ? [
          table([code(report.summary.margin.option), 'Survived', '95% interval', 'Fitted'], curveRows(report)),
          table(
            ['Source left out', 'Why'],
            report.summary.dropped.map((source) => [code(sourceName(source)), prose(source.reason)]),
          ),
        ]
      : [
          matrixTable(report),
          channelTable(report),
          table(
            ['Scenario', 'Passed'],
            passRates(report).map(([name, figure]) => [code(name), figure]),
          ),
          ...(await brokenBlocks(report, quoted)),
        ];
  return markdown(`${report.command}: ${outcomeName(report)}`, { ...report.outcome, result: resultOf(report) }, [
    scope(report),
    figures.join('\n'),
    ...details,
  ]);
}
