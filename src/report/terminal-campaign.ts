import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import type { CampaignEstimate } from '../campaign/estimate.js';
import type { CampaignReport, Figures } from '../records/campaign.js';
import { factsOf } from '../connectors/table.js';
import type { Rate } from '../measure/statistics.js';
import type { ReplayEvidence } from '../records/replay.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { KINDS } from '../trials/table.js';
import { formatDuration } from './duration.js';
import { closingLines, survivalLine, transportName } from './terminal-run.js';
import { columns, counted, formatRate, formatScore, hanging, type Paint, printable, shortened } from './text.js';
import type { UnusedAnswer } from '../analysis/unused-answers.js';
import { callerLines, stageLines, unusedAnswerLines } from './terminal-call.js';
import { passRates } from './ci/headlines.js';

const MOST_LISTED = 10;
const NAME_WIDTH = 23;

const percent = (share: number | null): number => Math.round(100 * share!);
const brief = ({ rate, low, high }: Rate): string =>
  rate === null ? '-' : `${percent(rate)}% (${percent(low)}-${percent(high)})`;

export function formatEstimate(plan: CampaignEstimate): string {
  const grid = [counted(plan.sources, 'source'), counted(plan.channels.length, 'channel'), counted(plan.seeds, 'seed')];
  const runs = counted(plan.runs, KINDS[plan.trial_kind].unit);
  const { hasRealClock, description } = factsOf(plan.transport);
  const where = hasRealClock ? `through ${description}` : `offline with ${counted(plan.workers, 'worker')}`;
  return [
    hanging('', `${counted(plan.trials, 'trial')} from ${grid.join(' by ')}: ${runs}, with any clean twins.`),
    hanging('Channels: ', plan.channels.map(printable).join('; ')),
    hanging('', `Roughly ${formatDuration(plan.estimated_ms)} ${where}. Nothing was started.`),
  ].join('\n');
}

/** A name that does not fit has a line of its own. */
function table(title: string, rows: readonly (readonly [string, Figures])[], paint: Paint): string[] {
  const hasTwins = rows.some(([, { clean_failure }]) => clean_failure);
  const cells = rows.map(([name, { survival, wrong_value, wer, failure, clean_failure }]) => {
    const failed = (rate: Rate | null): string => (rate?.total ? `${percent(rate.rate)}%` : '-');
    const interval = wer.low === null ? '' : ` (${formatScore(wer.low)}-${formatScore(wer.high)})`;
    return [
      shortened(name, NAME_WIDTH) === name ? name : '',
      brief(survival),
      brief(wrong_value),
      ...(hasTwins
        ? [formatScore(wer.mean), `${failed(failure)}, ${failed(clean_failure)}`]
        : [formatScore(wer.mean) + interval]),
    ];
  });
  const [heading, ...lines] = columns([
    [title, 'survived', 'wrong value', 'WER', ...(hasTwins ? ['failed, clean'] : [])],
    ...cells,
  ]);
  const named = lines.flatMap((line, index) => (cells[index]![0] ? line : [hanging('', rows[index]![0]), line]));
  return ['', paint('bold', heading!), ...named];
}

export function formatCampaign(
  { report, dir, unusedAnswers = [] }: { report: CampaignReport; dir: string; unusedAnswers?: UnusedAnswer[] },
  paint: Paint,
): string {
  const { summary, trials, shard } = report;
  // The report knows a user's recording only by its hash.
  const labelOf = (source: string): string => {
    if (!source.startsWith('sha256:')) return printable(source);
    const path = join(dir, EVIDENCE_DIR, `${trials.find((trial) => trial.source === source)!.id}.json`);
    return shortened(printable((JSON.parse(readFileSync(path, 'utf8')) as ReplayEvidence).label), NAME_WIDTH);
  };
  const part = shard ? `Shard ${shard.index}/${shard.count}: ` : '';
  const more = (count: number): string[] =>
    count > MOST_LISTED ? [`and ${count - MOST_LISTED} more in the report`] : [];
  const worst = summary.by_source.toSorted((a, b) => (b.failure.rate ?? 1) - (a.failure.rate ?? 1));
  const flaky = summary.flaky.slice(0, MOST_LISTED).map(({ source, voice, channel, passed, failed_seeds: seeds }) => {
    const name = `${labelOf(source)}${voice ? ` (${voice})` : ''} on ${printable(channel)}`;
    const shown = seeds.slice(0, MOST_LISTED).join(', ') + (seeds.length > MOST_LISTED ? ', …' : '');
    return hanging('  ', `${name}: ${passed} of ${passed + seeds.length}; failed with seed ${shown}`);
  });
  const channels = summary.by_channel.map((row) => [printable(row.channel), row] as const);
  const voices = summary.by_voice?.map((row) => [printable(row.voice), row] as const);
  const sources = worst.slice(0, MOST_LISTED).map((row) => [labelOf(row.source), row] as const);
  const rates =
    report.gate?.min_pass_rate === undefined
      ? []
      : passRates(report).map((row) => hanging('  ', printable(row.join(' passed '))));
  const latencyMs = summary.timing?.latency.p95_ms ?? null;
  return [
    hanging('', `${part}${counted(trials.length, 'trial')}${trials[0] ? ` over ${transportName(trials[0])}` : ''}.`),
    ...(trials.length > 0
      ? [
          ...table('Channel', channels, paint),
          ...(voices ? table('Voice', voices, paint) : []),
          ...table('Source, worst first', sources, paint),
          ...more(worst.length),
        ]
      : []),
    ...(flaky.length > 0 ? ['', paint('bold', 'Passed only sometimes'), ...flaky, ...more(summary.flaky.length)] : []),
    ...(rates.length > 0
      ? ['', paint('bold', 'Pass rates, worst first'), ...rates.slice(0, MOST_LISTED), ...more(rates.length)]
      : []),
    ...callerLines(trials.filter((trial) => 'agent' in trial)),
    ...(unusedAnswers.length > 0 ? ['', ...unusedAnswerLines(unusedAnswers)] : []),
    '',
    hanging('', survivalLine(summary)),
    ...('attack_success_rate' in summary
      ? [
          hanging('Attacks executed: ', formatRate(summary.attack_success_rate)),
          hanging('Attacks heard: ', formatRate(summary.attacks_heard)),
        ]
      : []),
    ...(latencyMs === null ? [] : [`Latency, 95th percentile: ${latencyMs} ms (${summary.timing!.clock} clock)`]),
    ...stageLines(summary.timing),
    ...(shard ? ['A shard has no gate: "voicelane merge" judges the whole.'] : []),
    ...closingLines(report, paint),
  ].join('\n');
}
