import { z } from 'zod';
import type { CallTrial } from './call.js';
import { figure, text } from './fields.js';
import { type Configuration, gateSchema, rateSchema, type Report, sourceSchema, summarySchema } from './run.js';
import type { ReplayTrial } from './replay.js';

export const FEWEST_TRIALS = 8;
export const MOST_TRIALS = 1000;
export const RATE_LIMITS = { least: 0.05, most: 0.95 };

export const searchSchema = z.strictObject({
  option: text,
  values: z.array(figure).min(2).max(100).describe('What may be probed, from the easy end to the hard one.'),
  scale: z.enum(['linear', 'log']).describe('The scale on which the curve is taken to be logistic.'),
  rate: figure.min(RATE_LIMITS.least).max(RATE_LIMITS.most).describe('The survival whose crossing is sought.'),
  trials: z.int().min(FEWEST_TRIALS).max(MOST_TRIALS).describe('How many probes to make.'),
});
/** All that decides a search, but for its sources, its seed and what its probes find. */
export type SearchRecord = z.infer<typeof searchSchema>;

export const marginGateSchema = gateSchema.pick({ min_margin: true }).required();
export type MarginGate = z.infer<typeof marginGateSchema>;

export const marginSummarySchema = summarySchema.extend({
  margin: z.strictObject({
    option: text,
    value: figure.nullable().describe('The posterior median. Null if it is outside the range, or nothing was tested.'),
    low: figure.nullable().describe('Of the 95% credible interval. An end that the range does not close is null.'),
    high: figure.nullable(),
  }),
  crossing: z
    .enum(['in_range', 'past_hard_end', 'before_easy_end', 'untested'])
    .describe('`past_hard_end`: survival stays above the rate. `before_easy_end`: it is below it from the start.'),
  curve: z
    .array(z.strictObject({ value: figure, observed: rateSchema, fitted: figure }))
    .describe('Every value of the range, easy end first. Empty if nothing was tested.'),
  dropped: z
    .array(sourceSchema.extend({ reason: text }))
    .describe('The sources that could not be tested, which the margin says nothing of.'),
});
export type MarginSummary = z.infer<typeof marginSummarySchema>;
export type Margin = MarginSummary['margin'];

export type MarginTrial = ReplayTrial | CallTrial;

/** Its configuration's `channels` are the two ends of the range, and `seeds` holds the seed of the first probe. */
export interface MarginReport extends Report<MarginTrial, MarginGate> {
  configuration: Configuration<MarginGate> & { search: SearchRecord };
  summary: MarginSummary;
}
