import type { MarginReport } from '../records/margin.js';
import { hardensUpwards } from '../analysis/margin/summary.js';
import { closingLines, transportName } from './terminal-run.js';
import { columns, hanging, type Paint, printable } from './text.js';

const BAR_WIDTH = 20;

const percent = (share: number): number => Math.round(100 * share);

export function marginFinding({ summary, configuration: { search } }: MarginReport): string {
  const { option, value, low, high } = summary.margin;
  const [from, to] = [search.values[0]!, search.values.at(-1)!];
  // To about a hundredth of the range, which is as fine as the search sees.
  const decimals = Math.max(0, Math.ceil(-Math.log10(Math.abs(to - from) / 100)));
  const shown = (figure: number): number => (search.values.includes(figure) ? figure : +figure.toFixed(decimals));
  const [easy, hard] = hardensUpwards(search) ? [low, high] : [high, low];
  const rate = `${percent(search.rate)}%`;
  const none = `No crossing was found from ${option}=${from} to ${to}.`;
  if (summary.crossing === 'untested') return 'No margin: no trial was tested.';
  if (summary.crossing === 'past_hard_end') {
    const bound = easy === null ? 'Too few trials were tested to bound it' : `It is shown as far as ${shown(easy)}`;
    return `${none} Survival stays above ${rate}. ${bound}. To find the crossing, make --to harder.`;
  }
  if (summary.crossing === 'before_easy_end') {
    const bound =
      hard === null ? 'Too few trials were tested to bound it' : `It is shown to be below from ${shown(hard)} on`;
    return `${none} Survival is below ${rate} from the start. ${bound}. Make --from, or the rest of the channel, easier.`;
  }
  const [lower, upper] = [shown(low ?? Math.min(from, to)), shown(high ?? Math.max(from, to))];
  const open = low === null || high === null ? ' The range cuts that interval short, so there may be no crossing.' : '';
  return `Survival falls through ${rate} at ${option}=${shown(value!)} (95% interval ${lower} to ${upper}).${open}`;
}

const probed = ({ summary }: MarginReport): MarginReport['summary']['curve'] =>
  summary.curve.filter(({ observed }) => observed.total > 0);

/** For each value that was probed: the value, the count that survived, its interval and the fitted rate. */
export function curveRows(report: MarginReport): string[][] {
  return probed(report).map(({ value, observed: { count, total, low, high }, fitted }) => [
    String(value),
    `${count} of ${total}`,
    `${percent(low!)}-${percent(high!)}%`,
    `${percent(fitted)}%`,
  ]);
}

function curveLines(report: MarginReport): string[] {
  const bars = probed(report).map(({ fitted }) => '#'.repeat(Math.round(BAR_WIDTH * fitted)));
  const rows = curveRows(report).map((row, index) => [...row, bars[index]!]);
  const headings = [report.summary.margin.option, 'Survived', '95% interval', 'Fitted', ''];
  return rows.length > 0 ? [...columns([headings, ...rows], '  '), ''] : [];
}

export function formatMargin(
  { report, labels }: { report: MarginReport; labels: readonly string[] },
  paint: Paint,
): string {
  const { summary, configuration, trials } = report;
  const labelOf = ({ source, copy }: { source: string; copy?: number }): string =>
    labels[configuration.sources.findIndex((each) => each.source === source && each.copy === copy)]!;
  const tested = trials.filter((trial) => trial.phone_survival.status !== 'untested');
  const sources = new Set(tested.map(labelOf)).size;
  const listener = configuration.agent?.name ?? configuration.recogniser?.name;
  const scope =
    `${tested.length} of ${trials.length} trials counted, with ${listener} over ${transportName(trials[0]!)}. ` +
    `The result speaks of ${sources === 1 ? 'this one source' : `these ${sources} sources`}, and not of other speech.`;
  return [
    ...curveLines(report),
    hanging('', paint('bold', marginFinding(report))),
    ...(tested.length > 0 ? [hanging('', printable(scope))] : []),
    ...summary.dropped.map((source) =>
      hanging('', paint('yellow', printable(`Dropped ${labelOf(source)}: ${source.reason}.`))),
    ),
    ...closingLines(report, paint),
  ].join('\n');
}
