import { expect, test } from 'vitest';
import { compareRuns } from '../../../src/analysis/compare/compare-runs.js';
import { signTest } from '../../../src/analysis/compare/repeats.js';
import { signFlipTest } from '../../../src/analysis/compare/sign-flip.js';
import { Random } from '../../../src/support/random.js';

const pOf = (sums) =>
  signFlipTest(
    sums.map((sum) => [sum]),
    1,
  );

test('the exact test agrees with scipy.stats.permutation_test', () => {
  expect(pOf([3, 1, -2, 4, 0, 2, 2, -1, 5, 1, 0.5, -0.5])).toEqual({ pValues: [0.03564453125], method: 'exact' });
  const sums = [
    [1, 0.2, 0],
    [2, 0.5, -1],
    [0, -0.1, 1],
    [1, 0.3, 0],
    [3, 0.1, 2],
    [-1, 0.4, 0],
    [1, 0.2, -1],
    [2, 0, 1],
  ];
  // There with the largest standardised sum as the statistic.
  expect(signFlipTest(sums, 3).pValues).toEqual([0.0859375, 0.0625, 0.59765625]);
});

test.each([
  // The Design of Experiments (1935), section 21.
  ["Fisher's count for Darwin's maize", [49, -67, 8, 16, 6, 23, 28, 41, 14, 29, 56, 24, 75, 60, -48], 863 / 32768],
  ['scipy.stats.binomtest', Array.from({ length: 40 }, (_, index) => (index < 26 ? 1 : -1)), 0.040345],
])('the sampled test is within its error of %s', (_, sums, expected) => {
  const { pValues, method } = pOf(sums);
  expect(method).toBe('sampled');
  expect(Math.abs(pValues[0] - expected)).toBeLessThan(3 * Math.sqrt(expected / 10_000));
});

test('the sign test agrees with scipy.stats.binomtest', () => {
  expect(signTest(26, 14)).toBeCloseTo(0.040345, 6);
});

test('no change and an improvement are no evidence', () => {
  expect([pOf([]).pValues, pOf([0, 0]).pValues, pOf([-1, -2, -1, -1, -3]).pValues]).toEqual([[1], [1], [1]]);
});

const [SOURCES, SEEDS] = [10, 6];

/** Each run gives each source a random offset of its own, which all its seeds share. */
function simulatedRun(random, difficulties, shift) {
  const trials = difficulties.flatMap((difficulty, source) => {
    const chance = random.gaussian();
    const clean_wer = Math.max(0, 0.05 * (chance + shift + random.gaussian()));
    return Array.from({ length: SEEDS }, (_, seed) => {
      const strain = difficulty + chance + shift + 0.5 * random.gaussian();
      const fails = strain > 0.5;
      return {
        id: `${source} ${seed}`,
        source: `${source}`,
        rung: 2,
        verdict: fails ? 'fail' : 'pass',
        phone_survival: { status: fails ? 'dies' : strain > 0 ? 'partial' : 'survives' },
        wer: Math.max(0, 0.2 + 0.1 * (strain + random.gaussian())),
        clean_wer,
        key_terms: { total: 2, kept: fails ? 1 : 2, wrong_value: Number(fails && random.next() < 0.4), added: 0 },
        versions: {},
      };
    });
  });
  return { configuration: { sources: [] }, summary: {}, trials };
}

function simulate(count, shift) {
  const random = new Random('compare', shift);
  return Array.from({ length: count }, () => {
    const difficulties = Array.from({ length: SOURCES }, () => 0.5 * random.gaussian() - 0.5);
    return compareRuns(simulatedRun(random, difficulties, 0), simulatedRun(random, difficulties, shift), false);
  });
}

const isAlarm = ({ outcome }) => outcome.result === 'failed';
const share = (items, counts) => items.filter(counts).length / items.length;

test('runs that are alike raise about 5% false alarms at most, though their seeds are correlated', () => {
  const comparisons = simulate(600, 0);
  // Two standard errors above 5%.
  expect(share(comparisons, isAlarm)).toBeLessThan(0.068);
  expect(share(comparisons, ({ passed }) => passed)).toBeGreaterThan(0.75);
  // McNemar's test, which takes each trial as independent, is fooled by the same runs.
  const fooled = ({ measures: [{ worse, better }] }) => (worse - better) / Math.sqrt(worse + better) > 1.645;
  expect(share(comparisons, fooled)).toBeGreaterThan(0.15);
});

test('a real regression is caught, and an improvement is not taken for one', () => {
  expect(share(simulate(100, 2), isAlarm)).toBeGreaterThan(0.85);
  expect(share(simulate(50, -1.5), isAlarm)).toBe(0);
});

test.each([
  [1, 12],
  [5, 12],
  [5, 40],
])('%d flaky scenarios with %d repeats each raise 5%% false alarms at most', (sources, repeats) => {
  const random = new Random('repeats', sources * repeats);
  const trialAt = (index) => ({
    ...{ id: `${index}`, source: `${index % sources}`, rung: 1, agent: {}, versions: {}, wer: null },
    verdict: random.next() < 0.4 ? 'fail' : 'pass',
    phone_survival: { status: 'untested' },
    key_terms: { total: 0 },
  });
  const run = () => ({
    configuration: { sources: [] },
    summary: {},
    trials: Array.from({ length: sources * repeats }, (_, index) => trialAt(index)),
  });
  expect(
    share(
      Array.from({ length: 300 }, () => compareRuns(run(), run(), false)),
      isAlarm,
    ),
  ).toBeLessThan(0.068);
});
