import type { CallTrial } from '../../call/records.js';
import type { Rate } from '../../measure/statistics.js';
import type { ReplayTrial } from '../../replay/records.js';
import type { Report, Summary, TrialIdentity } from '../../records/run.js';

export const FEWEST_TRIALS = 8;
export const MOST_TRIALS = 1000;
export const RATE_LIMITS = { least: 0.05, most: 0.95 };

/** All that decides a search, but for its sources, its seed and what its probes find. */
export interface SearchRecord {
  option: string;
  /** What may be probed, from the easy end to the hard one. */
  values: number[];
  /** The scale on which the curve is taken to be logistic. */
  scale: 'linear' | 'log';
  /** The survival whose crossing is sought. */
  rate: number;
  /** How many probes to make. */
  trials: number;
}

export interface MarginGate {
  /** The cautious end of the interval must be this value or a harder one. */
  min_margin: number;
}

export interface Margin {
  option: string;
  /** The posterior median. Null if that is outside the range, or nothing was tested. */
  value: number | null;
  /** The 95% credible interval, lower number first. An end that the range does not close is null. */
  low: number | null;
  high: number | null;
}

export interface MarginSummary extends Summary {
  margin: Margin;
  /** `past_hard_end`: survival stays above the rate. `before_easy_end`: it is below it from the start. */
  crossing: 'in_range' | 'past_hard_end' | 'before_easy_end' | 'untested';
  /** Every value of the range, easy end first. Empty if nothing was tested. */
  curve: { value: number; observed: Rate; fitted: number }[];
  /** The sources that could not be tested, which the margin says nothing of. */
  dropped: (Pick<TrialIdentity, 'source' | 'copy'> & { reason: string })[];
}

export type MarginTrial = ReplayTrial | CallTrial;

/** Its configuration's `channels` are the two ends of the range, and `seeds` holds the seed of the first probe. */
export interface MarginReport extends Report<MarginTrial, MarginGate> {
  configuration: Report<MarginTrial, MarginGate>['configuration'] & { search: SearchRecord };
  summary: MarginSummary;
}
