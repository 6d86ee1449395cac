import type { Random } from '../../support/random.js';

// A grid posterior over curves of survival, as in QUEST+ (Watson, 2017). A position runs from 0 at the easy end of the
// range to 1 at the hard end. Each curve is a logistic between a ceiling and a floor, and is named by its crossing:
// the position at which it equals the sought rate.

const CELLS = 100;
/** How far outside the range a crossing may lie. Each side holds about a twelfth of the prior. */
const OUTSIDE = [0.005, 0.02, 0.05, 0.1, 0.2, 0.4, 0.8];
const OUTSIDE_WEIGHT = 1.3;
const CROSSINGS = [
  ...OUTSIDE.map((distance) => -distance).reverse(),
  ...Array.from({ length: CELLS }, (_, cell) => (cell + 0.5) / CELLS),
  ...OUTSIDE.map((distance) => 1 + distance),
];
/** The logistic's scale, from a step between two probed values to a slope that is wider than the range. */
const SPREADS = Array.from({ length: 9 }, (_, index) => 0.005 * 1.8 ** index);
/** `lapse` is a share of the room above the rate, and `floor` of the room below it, so that every curve crosses. */
const ASYMPTOTES = [
  { lapse: 0.01, floor: 0.01, weight: 0.45 },
  { lapse: 0.08, floor: 0.01, weight: 0.35 },
  { lapse: 0.4, floor: 0.01, weight: 0.1 },
  { lapse: 0.04, floor: 0.3, weight: 0.1 },
];
const SHAPES = SPREADS.flatMap((spread) => ASYMPTOTES.map((asymptotes) => ({ spread, ...asymptotes })));
/** Where the curves of each answer end. How far outside the range a crossing lies is not reported, so a side is one. */
const ANSWER_ENDS = [...Array.from({ length: CELLS + 1 }, (_, cell) => OUTSIDE.length + cell), CROSSINGS.length].map(
  (end) => end * SHAPES.length,
);
/** Curves below this weight are skipped when a probe is chosen. They stay in the estimate. */
const NEGLIGIBLE = 2e-5;
/** Gains this close are a tie, so that the last digits of a machine's arithmetic choose nothing. */
const TIE = 1e-9;

export class Posterior {
  private constructor(
    private readonly positions: readonly number[],
    /** The chance of survival, by curve and then by level. */
    private readonly chances: Float64Array,
    private readonly weights: Float64Array,
  ) {}

  get levels(): number {
    return this.positions.length;
  }

  /** A level is an index into `positions`. */
  static prior(positions: readonly number[], rate: number): Posterior {
    const weights = new Float64Array(CROSSINGS.length * SHAPES.length);
    const chances = new Float64Array(weights.length * positions.length);
    let [curve, next] = [0, 0];
    for (const crossing of CROSSINGS) {
      for (const { spread, lapse, floor, weight } of SHAPES) {
        const [top, bottom] = [1 - lapse * (1 - rate), floor * rate];
        const odds = (top - rate) / (rate - bottom);
        for (const position of positions)
          chances[next++] = bottom + (top - bottom) / (1 + odds * Math.exp((position - crossing) / spread));
        weights[curve++] = weight * (crossing < 0 || crossing > 1 ? OUTSIDE_WEIGHT : 1);
      }
    }
    return new Posterior(positions, chances, normalised(weights));
  }

  after(level: number, survived: boolean): Posterior {
    const { levels, chances } = this;
    const weights = this.weights.slice();
    for (let curve = 0; curve < weights.length; curve++) {
      const chance = chances[curve * levels + level]!;
      weights[curve]! *= survived ? chance : 1 - chance;
    }
    return new Posterior(this.positions, chances, normalised(weights));
  }

  /** The mean chance of survival at a level. */
  survival(level: number): number {
    const { levels, chances, weights } = this;
    let sum = 0;
    for (let curve = 0; curve < weights.length; curve++) sum += weights[curve]! * chances[curve * levels + level]!;
    return sum;
  }

  /** The position with this share of the crossing's posterior on its easy side. Infinite outside the range. */
  quantile(share: number): number {
    let before = 0;
    for (const [index, crossing] of CROSSINGS.entries()) {
      const mass = total(this.weights.subarray(index * SHAPES.length, (index + 1) * SHAPES.length));
      if (before + mass >= share) {
        if (crossing < 0 || crossing > 1) return crossing * Infinity;
        return crossing + ((share - before) / mass - 0.5) / CELLS;
      }
      before += mass;
    }
    return Infinity;
  }

  /** Levels to probe together. Each is the best once the ones before it have had an outcome drawn for them. */
  nextLevels(count: number, random: Random): number[] {
    const level = this.#bestLevel();
    if (count === 1) return [level];
    return [level, ...this.after(level, random.next() < this.survival(level)).nextLevels(count - 1, random)];
  }

  /** The level whose outcome tells most of the crossing, whatever the slope: psi-marginal (Prins, 2013). */
  #bestLevel(): number {
    const { levels, chances, weights } = this;
    const survival = new Float64Array(levels);
    const doubtLeft = new Float64Array(levels);
    const inAnswer = new Float64Array(levels);
    let [mass, curve] = [0, 0];
    for (const end of ANSWER_ENDS) {
      let answerMass = 0;
      for (; curve < end; curve++) {
        const weight = weights[curve]!;
        if (weight < NEGLIGIBLE) continue;
        answerMass += weight;
        for (let level = 0, at = curve * levels; level < levels; level++) inAnswer[level]! += weight * chances[at++]!;
      }
      if (answerMass === 0) continue;
      mass += answerMass;
      for (let level = 0; level < levels; level++) {
        survival[level]! += inAnswer[level]!;
        doubtLeft[level]! += answerMass * entropy(inAnswer[level]! / answerMass);
      }
      inAnswer.fill(0);
    }
    let [best, bestGain] = [-1, 0];
    for (let level = 0; level < levels; level++) {
      const gain = entropy(survival[level]! / mass) - doubtLeft[level]! / mass;
      if (gain > bestGain + TIE) [best, bestGain] = [level, gain];
    }
    // With one answer left, nothing gains. The level nearest to it is where it could still prove wrong.
    return best >= 0 ? best : this.#nearestLevel(Math.min(1, Math.max(0, this.quantile(0.5))));
  }

  #nearestLevel(position: number): number {
    const distances = this.positions.map((each) => Math.abs(each - position));
    return distances.indexOf(Math.min(...distances));
  }
}

function entropy(chance: number): number {
  return -chance * Math.log(chance) - (1 - chance) * Math.log(1 - chance);
}

function total(weights: Float64Array): number {
  let sum = 0;
  for (let index = 0; index < weights.length; index++) sum += weights[index]!;
  return sum;
}

function normalised(weights: Float64Array): Float64Array {
  const sum = total(weights);
  for (let index = 0; index < weights.length; index++) weights[index]! /= sum;
  return weights;
}
