/** What it costs the delay to move between two windows: `jump` for moving at all, and `step` for each unit. */
export interface MoveCost {
  readonly jump: number;
  readonly step: number;
}

/**
 * Viterbi's search for one lag a window, among the `width` lags from that window's first. `fillCosts` gives the costs
 * of those lags, in order.
 */
export function cheapestPath(
  firstLags: Int32Array,
  width: number,
  moveInto: (window: number) => MoveCost,
  fillCosts: (window: number, costs: Float64Array) => void,
): Int32Array {
  const cameFrom = new Uint16Array(firstLags.length * width);
  const sources = new Int32Array(width);
  let totals = new Float64Array(width);
  let next = new Float64Array(width);
  for (const [window, firstLag] of firstLags.entries()) {
    const move = moveInto(window);
    const shift = firstLag - (firstLags[window - 1] ?? firstLag);
    findCheapestSources(totals, move.step, sources);
    fillCosts(window, next);
    for (let state = 0; state < width; state++) {
      const same = state + shift;
      const source = sources[Math.max(0, Math.min(width - 1, same))]!;
      const moving = totals[source]! + move.jump + move.step * Math.abs(same - source);
      const staying = same >= 0 && same < width ? totals[same]! : Infinity;
      cameFrom[window * width + state] = staying <= moving ? same : source;
      next[state]! += staying <= moving ? staying : moving;
    }
    [totals, next] = [next, totals];
  }

  const path = new Int32Array(firstLags.length);
  let state = totals.indexOf(Math.min(...totals));
  for (let window = path.length - 1; window >= 0; window--) {
    path[window] = firstLags[window]! + state;
    state = cameFrom[window * width + state]!;
  }
  return path;
}

/** For each state, the state from which it is cheapest to move there. One sweep each way finds them all. */
function findCheapestSources(totals: Float64Array, step: number, sources: Int32Array): void {
  for (let state = 0, source = 0; state < totals.length; state++) {
    if (totals[state]! <= totals[source]! + step * (state - source)) source = state;
    sources[state] = source;
  }
  for (let state = totals.length - 2; state >= 0; state--) {
    const held = sources[state]!;
    const offered = sources[state + 1]!;
    if (totals[offered]! + step * Math.abs(state - offered) < totals[held]! + step * (state - held)) {
      sources[state] = offered;
    }
  }
}
