import { wilsonRate } from '../../measure/statistics.js';
import { judgeRun, outcomeOf } from '../../run/gate.js';
import { type Outcome, rounded, type TrialIdentity, type TrialRecord } from '../../records/run.js';
import { summarise } from '../../run/summary.js';
import type { Posterior } from './posterior.js';
import type { Margin, MarginGate, MarginSummary, SearchRecord } from '../../records/margin.js';
import { type Search, valueAt } from './search.js';

const TAIL = 0.025;

/** Whether larger numbers are harder, as with loss, and unlike SNR. */
export const hardensUpwards = ({ values }: SearchRecord): boolean => values[0]! < values.at(-1)!;

/** The end of the interval that claims least. Null if even the easy end of the range may be too hard. */
export function cautiousEnd(search: SearchRecord, { low, high }: Margin): number | null {
  return hardensUpwards(search) ? low : high;
}

export function estimate(search: SearchRecord, posterior: Posterior): Pick<MarginSummary, 'margin' | 'crossing'> {
  const at = (position: number): number | null =>
    Number.isFinite(position) ? rounded(valueAt(search, position)) : null;
  const median = posterior.quantile(0.5);
  // A crossing that is surely outside the range is bounded by the end of the range, as nothing beyond was probed.
  const [easy, hard] = [at(Math.min(1, posterior.quantile(TAIL))), at(Math.max(0, posterior.quantile(1 - TAIL)))];
  const [low, high] = hardensUpwards(search) ? [easy, hard] : [hard, easy];
  return {
    margin: { option: search.option, value: at(median), low, high },
    crossing: median > 1 ? 'past_hard_end' : median < 0 ? 'before_easy_end' : 'in_range',
  };
}

export function summariseMargin(
  { setup: { search }, posterior, outcomes, dropped }: Search,
  sources: readonly Pick<TrialIdentity, 'source' | 'copy'>[],
  trials: readonly TrialRecord[],
): MarginSummary {
  const rest = {
    ...summarise(trials),
    dropped: sources.flatMap(({ source, copy }, index) =>
      dropped.has(index) ? { source, copy, reason: dropped.get(index)! } : [],
    ),
  };
  if (outcomes.length === 0) {
    const margin = { option: search.option, value: null, low: null, high: null };
    return { margin, crossing: 'untested', curve: [], ...rest };
  }
  const curve = search.values.map((value, level) => {
    const here = outcomes.filter((outcome) => outcome.value === value);
    const observed = wilsonRate(here.filter(({ survived }) => survived).length, here.length);
    return { value, observed, fitted: rounded(posterior.survival(level))! };
  });
  return { ...estimate(search, posterior), curve, ...rest };
}

export function judgeMargin(
  search: SearchRecord,
  summary: MarginSummary,
  gate: MarginGate | null,
  trials: readonly TrialRecord[],
): Outcome {
  // With or without a limit, a margin was asked for.
  if (summary.crossing === 'untested') return outcomeOf([], ['no trial was tested', ...judgeRun(trials, null).reasons]);
  const shown = cautiousEnd(search, summary.margin);
  const direction = hardensUpwards(search) ? 1 : -1;
  const miss =
    gate !== null &&
    (shown === null || direction * shown < direction * gate.min_margin) &&
    `the margin must reach ${search.option}=${gate.min_margin}, and ` +
      (shown === null ? `is not shown even at ${search.values[0]}` : `is shown only as far as ${shown}`);
  return judgeRun(trials, gate, { failures: [miss] });
}
