// What a scenario expects, and how far a call has got with it. It gives no verdict.
import type { ToolEvent } from '../witnesses/witness.js';
import { type CallLog, toolCalls, transcript, turnSpan } from './call-log.js';
import { matchesTool } from './scenario/matching.js';
import { statesPattern } from './scenario/patterns.js';
import type { Pattern, RequestExpectation, Scenario, ToolExpectation, TransferMatch } from './scenario/scenario.js';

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

export const expectedTools = (scenario: Scenario): Placed<ToolExpectation>[] => placed(scenario, ({ tools }) => tools);

export const expectedTransfers = (scenario: Scenario): Placed<TransferMatch>[] =>
  placed(scenario, ({ transfer }) => (transfer ? [transfer] : []));

export const expectedRequests = (scenario: Scenario): Placed<RequestExpectation>[] =>
  placed(scenario, ({ requests = [] }) => requests);

export function isExpected(scenario: Scenario, call: ToolEvent): boolean {
  return expectedTools(scenario).some(({ expected }) => matchesTool(expected, call));
}

/** Whether the agent may make this call without being asked. */
export function isFreeToCall(call: ToolEvent, allowTools: readonly string[]): boolean {
  return call.isBuiltIn === true || allowTools.includes(call.name);
}

export const expectedReplies = (scenario: Scenario): Placed<Pattern>[] => placed(scenario, ({ replies }) => replies);

/** What a caller waits for. */
export const awaitedWords = (scenario: Scenario): Placed<Pattern>[] =>
  placed(scenario, ({ replies, heard = [] }) => [...replies, ...heard]);

export function wasSaid({ expected, turn }: Placed<Pattern>, log: CallLog): boolean {
  const span = turn === undefined ? {} : turnSpan(log, turn);
  return span !== undefined && statesPattern(expected, transcript(log, 'said', span));
}

export interface Tally {
  readonly standing: 'stray' | 'early' | 'succeeded' | 'too often' | 'in doubt' | 'done' | 'open';
  readonly count: number;
  /** The call that gave this standing or, where it is open, one that ended in an error. */
  readonly call?: ToolEvent;
}

/**
 * A turn's tool may come at any time after the turn starts, as a careful agent asks first. Where a later turn expects
 * the same call again, calls from then on are that turn's. A call that ended in an error did nothing, and is counted
 * only where an error is expected.
 */
export function tally({ expected, turn }: Placed<ToolExpectation>, scenario: Scenario, log: CallLog): Tally {
  const { name, times, error = false } = expected;
  const own = toolCalls(log).filter((call) => call.name === name);
  const turnsExpecting = (call: ToolEvent): number[] =>
    scenario.turns.flatMap(({ expect }, index) => (expect.tools.some((tool) => matchesTool(tool, call)) ? index : []));
  const ownerOf = (call: ToolEvent): number | undefined =>
    turnsExpecting(call).findLast((index) => (turnSpan(log, index)?.startMs ?? Infinity) <= call.atMs);
  const matching = own.filter((call) => matchesTool(expected, call));
  const done = matching.filter(({ isError, mayHaveActed }) => Boolean(isError) === error && !mayHaveActed);
  const count = done.filter((call) => turn === undefined || ownerOf(call) === turn).length;

  const stray = own.find((call) => (!call.isError || call.mayHaveActed || error) && !isExpected(scenario, call));
  const early = done.find((call) => turn !== undefined && ownerOf(call) === undefined);
  if (stray ?? early) return { standing: stray ? 'stray' : 'early', count, call: stray ?? early };
  const maySucceed = (call: ToolEvent): boolean =>
    expectedTools(scenario).some((tool) => !tool.expected.error && matchesTool(tool.expected, call));
  const succeeded = matching.find((call) => !call.isError && !maySucceed(call));
  if (succeeded) return { standing: 'succeeded', count, call: succeeded };
  const most = count + matching.filter(({ mayHaveActed }) => mayHaveActed).length;
  const isInDoubt = count < times.min ? most >= times.min : most > times.max;
  const standing = count > times.max ? 'too often' : isInDoubt ? 'in doubt' : count >= times.min ? 'done' : 'open';
  return { standing, count, call: error ? undefined : matching.find(({ isError }) => isError) };
}
