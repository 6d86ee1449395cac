// The test across sources cannot see one source break, however often it does. That is asked here, of its own repeats.
import { groupBy } from '../../run/summary.js';
import type { Decline, Measure, TrialChange } from './records.js';

/** A WER moves a little in every live run. One that matters also moves a status, a verdict or a key term. */
const WOBBLING: readonly Measure[] = ['wer', 'clean_wer'];
/** Among enough repeats, a net loss of this share that is not beyond chance is taken for chance. */
const CHANCE_SHARE = 1 / 5;
/** Fewer pairs than this cannot show what chance does to a run. */
const FEWEST_PAIRS = 20;
const MOST_REPEATS = 1000;

const counts = (measures: readonly Measure[]): boolean => measures.some((measure) => !WOBBLING.includes(measure));
const isWorse = ({ worse }: TrialChange): boolean => counts(worse);
const isBetter = (change: TrialChange): boolean => !isWorse(change) && counts(change.better);
const netLoss = (changes: readonly TrialChange[]): number =>
  changes.filter(isWorse).length - changes.filter(isBetter).length;

/** The chance of at least `worse` heads in `worse + better` tosses: an exact, one-sided sign test. */
export function signTest(worse: number, better: number): number {
  const tosses = worse + better;
  let [logTerm, tail] = [-tosses * Math.LN2, 0];
  for (let tails = 0; tails <= better; tails++) {
    tail += Math.exp(logTerm);
    logTerm += Math.log((tosses - tails) / (tails + 1));
  }
  return Math.min(1, tail);
}

/** The fewest repeats at which these shares of worse and better pairs would be beyond chance. */
function repeatsToSettle(pairs: number, worse: number, better: number, level: number): number {
  const scaled = (count: number, repeats: number): number => Math.round((count * repeats) / pairs);
  let repeats = pairs + 1;
  while (repeats < MOST_REPEATS && signTest(scaled(worse, repeats), scaled(better, repeats)) > level) repeats++;
  return repeats;
}

/** Whether enough sources moved, and in both directions, for the test across sources to answer for each of them. */
function showsChance(changes: readonly TrialChange[], fewestSources: number): boolean {
  const losses = [...groupBy(changes, ({ source }) => source).values()].map(netLoss);
  const [broke, healed] = [losses.filter((loss) => loss > 0).length, losses.filter((loss) => loss < 0).length];
  return changes.length >= FEWEST_PAIRS && broke + healed >= fewestSources && 2 * healed >= broke;
}

/** Each source that got worse on a channel, and that chance does not explain. `alpha` is shared among them all. */
export function declines(changes: readonly TrialChange[], alpha: number, fewestSources: number): Decline[] {
  const cells = groupBy(changes, ({ source, copy, voice, channel }) => JSON.stringify([source, copy, voice, channel]));
  const level = alpha / cells.size;
  const fewestRepeats = Math.ceil(-Math.log2(level));
  const isNoisy = showsChance(changes, fewestSources);
  return [...cells.values()].flatMap((cell) => {
    const [pairs, worse, better] = [cell.length, cell.filter(isWorse).length, cell.filter(isBetter).length];
    if (worse <= better) return [];
    const pValue = signTest(worse, better);
    const regressed = pValue <= level;
    const isChance = isNoisy || (pairs >= fewestRepeats && worse - better <= CHANCE_SHARE * pairs);
    if (isChance && !regressed) return [];
    return {
      example: cell.find(isWorse)!,
      ...{ pairs, worse, better, regressed },
      p_value: Math.min(1, pValue * cells.size),
      repeats: regressed ? null : repeatsToSettle(pairs, worse, better, level),
    };
  });
}
