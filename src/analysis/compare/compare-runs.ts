import { outcomeOf, wasTested } from '../../run/gate.js';
import { rounded } from '../../records/run.js';
import { groupBy } from '../../run/summary.js';
import { changesOf, MEASURES, sharesText } from './measures.js';
import {
  type ComparedRun,
  type ComparedTrial,
  type Comparison,
  COMPARISON_FORMAT,
  type Decline,
  type Measure,
  type TrialChange,
  type TrialState,
} from './records.js';
import { declines } from './repeats.js';
import { setupDifferences } from './setup-differences.js';
import { signFlipTest } from './sign-flip.js';
import { channelPairs, type ChannelPairs, pairTrials } from './pairing.js';

const ALPHA = 0.05;
/** With n sources, the smallest p-value is 1 in 2^n. */
const FEWEST_SOURCES = Math.ceil(-Math.log2(ALPHA));
const MOST_NAMED = 3;

interface Pair {
  readonly old: ComparedTrial;
  readonly next: ComparedTrial;
  readonly changes: Partial<Record<Measure, number>>;
}

const total = (pairs: readonly Pair[], measure: Measure): number =>
  rounded(pairs.reduce((sum, { changes }) => sum + (changes[measure] ?? 0), 0))!;

function testMeasures(pairs: readonly Pair[]): Pick<Comparison, 'test' | 'measures'> {
  const sources = [...groupBy(pairs, ({ old }) => old.source)].sort(([a], [b]) => (a < b ? -1 : 1));
  const sums = sources.map(([, group]) => MEASURES.map((measure) => total(group, measure)));
  const { pValues, method } = signFlipTest(sums, MEASURES.length);
  return {
    test: {
      method,
      alpha: ALPHA,
      sources: sources.length,
      changed_sources: sums.filter((row) => row.some((sum) => sum !== 0)).length,
      fewest_sources: FEWEST_SOURCES,
    },
    measures: MEASURES.flatMap((measure, index) => {
      const changes = pairs.flatMap((pair) => pair.changes[measure] ?? []);
      if (changes.length === 0) return [];
      return {
        measure,
        pairs: changes.length,
        worse: changes.filter((change) => change > 0).length,
        better: changes.filter((change) => change < 0).length,
        mean_change: rounded(total(pairs, measure) / changes.length)!,
        p_value: pValues[index]!,
        regressed: pValues[index]! <= ALPHA,
      };
    }),
  };
}

function stateOf(trial: ComparedTrial): TrialState {
  const { verdict, wer, clean_wer, key_terms, clean_verdict, action_outcome, detection_verdict } = trial;
  const { status } = trial.phone_survival;
  return { verdict, status, wer, clean_wer, key_terms, clean_verdict, action_outcome, detection_verdict };
}

function causeOf({ checks = [], action_outcome, phone_survival, rung }: ComparedTrial): string | undefined {
  const failed = checks.find(({ result }) => result === 'fail');
  if (failed) return `${failed.turn ? `turn ${failed.turn}: ` : ''}${failed.reason}`;
  return action_outcome ?? (rung === 2 ? phone_survival.reason : undefined);
}

/** Names the first few. The comparison lists them all. */
function named(some: readonly Decline[]): string {
  const names = some.slice(0, MOST_NAMED).map(({ example: { source, channel, cause }, worse, pairs }) => {
    const name = `${source.replace(/^(sha256:.{12})\w*/, '$1')} on ${channel}`;
    return `${name} got worse in ${worse} of ${pairs}${cause ? ` (${cause})` : ''}`;
  });
  return names.join(', ') + (some.length > MOST_NAMED ? `, and ${some.length - MOST_NAMED} more` : '');
}

function tooFew(unsettled: readonly Decline[]): string | false {
  const repeats = unsettled.reduce((most, decline) => Math.max(most, decline.repeats!), 0);
  const fix = `${repeats} repeats in both runs would settle it (--repeat ${repeats}, or seeds: ${repeats} in a campaign)`;
  return unsettled.length > 0 && `too few pairs to tell, and ${fix}: ${named(unsettled)}`;
}

function trialChange({ old, next, changes }: Pair): TrialChange {
  const { id, source, copy, voice, channel, seed } = next;
  const worse = MEASURES.filter((measure) => (changes[measure] ?? 0) > 0);
  // With no text in common, nothing shows that the new transcript is the better one.
  const better = sharesText(old, next) ? MEASURES.filter((measure) => (changes[measure] ?? 0) < 0) : [];
  return {
    id,
    source,
    copy,
    voice,
    channel,
    seed,
    worse,
    better,
    old: stateOf(old),
    new: stateOf(next),
    cause: causeOf(next),
  };
}

function weight(measures: readonly Measure[]): number {
  const has = (measure: Measure): number => Number(measures.includes(measure));
  return (2 * has('executed') + has('verdict')) * MEASURES.length + measures.length;
}

export function compareRuns(
  oldRun: ComparedRun,
  newRun: ComparedRun,
  strict: boolean,
  across?: ChannelPairs,
): Comparison {
  const { matches, missing } = pairTrials(oldRun, newRun, across);
  const matched = matches.length;
  const wouldPair =
    missing > 0 && !across && pairTrials(oldRun, newRun, channelPairs(oldRun, newRun)).matches.length > matched;
  const hint = wouldPair ? ': they differ in their channel, so pair them with --across channel' : '';
  const pairs: Pair[] = [];
  const voids = { old: 0, new: 0, both: 0 };
  for (const { old, next } of matches) {
    if (old.verdict === 'void') voids[next.verdict === 'void' ? 'both' : 'old']++;
    else if (next.verdict === 'void') voids.new++;
    else pairs.push({ old, next, changes: changesOf(old, next) });
  }
  const { test, measures } = testMeasures(pairs);
  const changes = pairs.map(trialChange);
  const broke = changes.filter(({ worse }) => worse.length > 0).sort((a, b) => weight(b.worse) - weight(a.worse));
  const healed = changes
    .filter(({ worse, better }) => worse.length === 0 && better.length > 0)
    .sort((a, b) => weight(b.better) - weight(a.better));
  const regressed = measures.filter((result) => result.regressed).map(({ measure }) => measure);
  const withoutText = pairs.filter(({ old, next }) => !sharesText(old, next)).length;
  const untested = pairs.filter(({ next }) => !wasTested(next)).length;
  const declined = declines(changes, ALPHA, FEWEST_SOURCES);
  const shown = declined.filter((decline) => decline.regressed);
  const isFailed = regressed.length > 0 || shown.length > 0 || (strict && broke.length > 0);
  const ofMatched = (count: number, what: string): string | false =>
    count > 0 && `${count} of ${matched} pairs ${what}`;
  const [before, after] = [oldRun.summary.timing, newRun.summary.timing];
  const outcome = outcomeOf(
    [
      regressed.length > 0 && `worse beyond chance in ${regressed.join(', ')}`,
      regressed.length === 0 && shown.length > 0 && `beyond chance, ${named(shown)}`,
      strict && broke.length > 0 && `${broke.length} of ${pairs.length} pairs got worse`,
    ],
    [
      matched === 0 && `the runs have no trial in common${hint}`,
      matched > 0 &&
        missing > 0 &&
        `the new run lacks ${missing} of the old run's ${oldRun.trials.length} trials${hint}`,
      ofMatched(voids.new + voids.both, 'void in the new run'),
      ofMatched(voids.old, 'void in the old run'),
      ofMatched(untested, 'untested in the new run'),
      ofMatched(withoutText, 'not held to one text'),
      !isFailed && tooFew(declined),
    ],
  );
  return {
    format: COMPARISON_FORMAT,
    passed: outcome.result === 'passed',
    outcome,
    strict,
    ...(across && { across }),
    pairs: pairs.length,
    pairs_without_text: withoutText,
    pairs_untested: untested,
    unpaired: { old: oldRun.trials.length - matched, new: newRun.trials.length - matched },
    void: voids,
    differences: setupDifferences(oldRun, newRun),
    test,
    measures,
    ...(before?.latency.count && after?.latency.count ? { timing: { old: before, new: after } } : {}),
    declines: declined,
    broke,
    healed,
  };
}
