import { expect, test } from 'vitest';
import { Posterior } from '../../../src/analysis/margin/posterior.js';
import { positionOf, Search } from '../../../src/analysis/margin/search.js';
import { estimate } from '../../../src/analysis/margin/summary.js';
import { Random } from '../../../src/support/random.js';

const SEARCHES = 200;
const SOURCES = 4;
const SNR = {
  option: 'snrDb',
  values: Array.from({ length: 41 }, (_, step) => 30 - step),
  scale: 'linear',
  rate: 0.5,
  trials: 64,
};
const GRID_DB = [30, 25, 20, 15, 10, 5, 0, -5, -10];

/** Each source follows a Gumbel curve, which is lopsided where the model's is not, round a threshold of its own. */
function listener(seed) {
  const random = new Random(seed, 'listener');
  const between = (low, high) => low + (high - low) * random.next();
  const [centreDb, tenToNinetyDb, lapse] = [between(-2, 20), between(2, 8), between(0, 0.05)];
  const thresholdsDb = Array.from({ length: SOURCES }, () => centreDb + 2 * random.gaussian());
  const chance = (source, snrDb) =>
    (1 - lapse) * (1 - Math.exp(-Math.exp((3.08 * (snrDb - thresholdsDb[source])) / tenToNinetyDb)));
  let [low, high] = [-50, 70];
  while (high - low > 1e-6) {
    const middle = (low + high) / 2;
    const mean = thresholdsDb.reduce((sum, _, source) => sum + chance(source, middle), 0) / SOURCES;
    [low, high] = mean < SNR.rate ? [middle, high] : [low, middle];
  }
  return { truth: low, survives: (source, snrDb) => random.next() < chance(source, snrDb) };
}

const finding = (status, verdict = 'pass') => ({ verdict, phone_survival: { status, reason: 'why' } });

function run(search, seed, findingOf, more) {
  const state = new Search({ search, sources: SOURCES, seed, hasOneTwin: true, ...more });
  const probes = [];
  for (let batch; (batch = state.nextBatch()).length > 0; probes.push(...batch))
    for (const probe of batch) state.record(probe, findingOf(probe));
  return { ...estimate(search, state.posterior), state, probes };
}

const adaptive = (search, seed, survives) =>
  run(search, seed, ({ source, value }) => finding(survives(source, value) ? 'survives' : 'dies'));

function score(results) {
  const ends = results.map(({ truth, margin: { low, high } }) => ({ truth, low: low ?? -10, high: high ?? 30 }));
  return {
    covered: ends.filter(({ truth, low, high }) => low <= truth && truth <= high).length,
    meanWidthDb: ends.reduce((sum, { low, high }) => sum + high - low, 0) / ends.length,
  };
}

function searched(search, count) {
  return score(
    Array.from({ length: count }, (_, seed) => {
      const { truth, survives } = listener(seed);
      return { truth, margin: adaptive(search, seed, survives).margin };
    }),
  );
}

/** The same listeners and the same estimator, with the sources in turn at every value of the grid. */
function gridded(trials) {
  const prior = Posterior.prior(
    GRID_DB.map((value) => positionOf(SNR, value)),
    SNR.rate,
  );
  return score(
    Array.from({ length: SEARCHES }, (_, seed) => {
      const { truth, survives } = listener(seed);
      let posterior = prior;
      for (const [level, snrDb] of GRID_DB.entries()) {
        // The trials that are left over go to the middle, where they help the grid most.
        const repeats =
          Math.floor(trials / GRID_DB.length) + Number(level >= 3 && level < 3 + (trials % GRID_DB.length));
        for (let turn = 0; turn < repeats; turn++)
          posterior = posterior.after(level, survives((level + turn) % SOURCES, snrDb));
      }
      return { truth, margin: estimate(SNR, posterior).margin };
    }),
  );
}

test('the interval covers a known threshold, and a grid of three times the trials is no narrower', () => {
  const search = searched(SNR, SEARCHES);
  const grid = gridded(3 * SNR.trials);
  expect(search.covered).toBeGreaterThanOrEqual(0.9 * SEARCHES);
  expect(search.meanWidthDb).toBeLessThanOrEqual(grid.meanWidthDb);
}, 120_000);

test.each([
  ['always survives', true, 'past_hard_end', { low: null, high: -10 }],
  ['never survives', false, 'before_easy_end', { low: 30, high: null }],
])('a listener that %s has no crossing, and one bound', (_, survives, crossing, bounds) => {
  expect(adaptive(SNR, 1, () => survives)).toMatchObject({ crossing, margin: { value: null, ...bounds } });
});

test('a sharp edge is bracketed on a log scale that hardens upwards', () => {
  const values = [100, 150, 220, 330, 500, 750, 1100, 1700];
  const { margin } = adaptive({ ...SNR, values, scale: 'log' }, 1, (_, rt60Ms) => rt60Ms < 600);
  expect(margin.low).toBeGreaterThanOrEqual(500);
  expect(margin.high).toBeLessThanOrEqual(750);
  expect(margin.value).toBeGreaterThan(margin.low);
});

test.each([
  ['a clip that fails clean', true, 'fail', 1],
  ['a clip whose trials are void', true, 'void', 3],
  ['a scenario that keeps failing clean', false, 'fail', 3],
])('%s is dropped, and does not count', (_, hasOneTwin, verdict, turns) => {
  const findingOf = ({ source }) => (source === 2 ? finding('untested', verdict) : finding('survives'));
  const { state, probes, crossing } = run(SNR, 1, findingOf, { hasOneTwin });
  expect([...state.dropped.keys()]).toEqual([2]);
  expect(probes.filter(({ source }) => source === 2)).toHaveLength(turns);
  expect([state.outcomes.length, crossing]).toEqual([SNR.trials - turns, 'past_hard_end']);
});
