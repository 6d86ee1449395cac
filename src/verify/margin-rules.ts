import type { MarginReport } from '../records/margin.js';
import { positionOf, Search } from '../analysis/margin/search.js';
import { judgeMargin, summariseMargin } from '../analysis/margin/summary.js';
import { formatChain, parseChain } from '../channel/chain-syntax.js';
import { findName } from '../channel/options.js';
import { trialId } from '../records/run.js';
import { broken, fieldDifferences } from './differences.js';
import { againstTotals, rosterProblems } from './report-rules.js';

/** A channel's name or chain at a value, from those at the ends of the range, which differ in that option alone. */
function textAt(easy: string, hard: string, option: string, value: number): string {
  const hardSteps = parseChain(hard);
  return formatChain(
    parseChain(easy).map(({ name, options }, index) => {
      const key = findName(Object.keys(options), option);
      const varies = key !== undefined && options[key] !== hardSteps[index]?.options[key];
      return { name, options: varies ? { ...options, [key]: value } : options };
    }),
  );
}

/**
 * Runs the search again on the stored outcomes: each trial must be the probe that it asks for, so none can be left
 * out, and the summary must be what it ends with.
 */
export function marginProblems(report: MarginReport): string[] {
  const { configuration, trials } = report;
  const { search: record, sources, seeds, channels, agent, rung } = configuration;
  const { option, values } = record;
  const [easy, hard] = [channels[0]!, channels.at(-1)!];
  const channelAt = (value: number): typeof easy => ({
    name: textAt(easy.name, hard.name, option, value),
    chain: textAt(easy.chain, hard.chain, option, value),
  });
  const positions = values.map((value) => positionOf(record, value));
  const ends = { channels: [channelAt(values[0]!), channelAt(values.at(-1)!)], seeds: seeds.slice(0, 1) };
  const unfit = [
    ...broken(
      ['report', 'configuration', 'search'],
      [
        !positions.every((position, index) => position > (positions[index - 1] ?? -1)) && 'has values out of order',
        easy.chain === hard.chain && 'has the same channel at both ends',
      ],
    ),
    ...fieldDifferences(['report', 'configuration'], configuration, ends, 'its search'),
  ];
  if (unfit.length > 0) return unfit;

  const search = new Search({ search: record, sources: sources.length, seed: seeds[0]!, hasOneTwin: !agent });
  const problems: string[] = [];
  let index = 0;
  for (let batch; (batch = search.nextBatch()).length > 0;) {
    for (const probe of batch) {
      const [source, channel, trial] = [sources[probe.source]!, channelAt(probe.value), trials[index]];
      const id = trialId({ ...source, channel: channel.name, rung, seed: probe.seed });
      if (trial?.id !== id)
        return broken(['report', 'trials', index], [`is not trial ${id}, which the search asks for there`]);
      const plan = { ...configuration, sources: [source], channels: [channel], seeds: [probe.seed] };
      problems.push(...rosterProblems({ ...report, configuration: plan, trials: [trial] }, index++));
      search.record(probe, trial);
    }
  }
  if (index < trials.length)
    return [`report.trials has a length of ${trials.length}, against ${index} from the search.`];
  const summary = summariseMargin(search, sources, trials);
  return [...problems, ...againstTotals(report, summary, () => judgeMargin(record, summary, report.gate, trials))];
}
