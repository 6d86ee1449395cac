import type { Scenario } from '../scenario/scenario.js';

/** An expectation with its place. `turn` is an index, and is absent for the whole call. */
export interface Placed<T> {
  readonly expected: T;
  readonly turn?: number;
}

export function placed<T>(scenario: Scenario, pick: (expect: Scenario['expect']) => readonly T[]): Placed<T>[] {
  return [
    ...scenario.turns.flatMap(({ expect }, turn) => pick(expect).map((expected) => ({ expected, turn }))),
    ...pick(scenario.expect).map((expected) => ({ expected })),
  ];
}

/** Records count turns from 1. */
export const numbered = (turn?: number): { turn?: number } => (turn === undefined ? {} : { turn: turn + 1 });
