// Whether the call ran its course, and ended as it should.
import { type CallLog, conversationOf, endingOf, transcript, turnSpan } from '../call-log.js';
import { MOST_DENIALS } from '../callers/patience.js';
import { numbered, placed } from '../expected.js';
import { matchesPattern } from '../scenario/patterns.js';
import type { Scenario } from '../scenario/scenario.js';
import { type Check, failed, type Finding, passed, unobserved } from './check.js';
import { NO_WORDS, showsWords } from './words.js';

function countPlayed(log: CallLog): number {
  const endedAtMs = endingOf(log)?.atMs ?? Infinity;
  return log.utterances.filter(({ origin, soundEndMs }) => origin === 'script' && soundEndMs <= endedAtMs).length;
}

/** What was never put to the agent was not tested. */
export function judgePlayed({ turns }: Scenario, log: CallLog): Finding {
  const played = countPlayed(log);
  if (played === turns.length) return passed('every turn was played');
  const ending = endingOf(log)?.type;
  const who = !ending
    ? 'the caller gave up'
    : ending === 'transfer'
      ? 'the agent transferred the call'
      : 'the agent hung up';
  return failed('shortfall', `the scenario was not played to its end: ${who} after ${played} of ${turns.length} turns`);
}

/** Why the caller of a call that fell short could not go on, where that is known. */
export function checkWhyStuck({ turns }: Scenario, log: CallLog): Check[] {
  const denials = log.utterances.filter(({ origin }) => origin === 'deny');
  if (denials.length >= MOST_DENIALS) {
    const { turn, startMs } = denials.at(-1)!;
    const readBack = transcript(log, 'said', { startMs: log.utterances.at(-2)!.endMs, endMs: startMs + 1 });
    const reason = `the agent's read-back was wrong ${denials.length} times, and the caller gave up`;
    return [{ kind: 'read_back', ...numbered(turn), ...failed('shortfall', reason, readBack) }];
  }
  const turn = log.utterances.filter(({ origin }) => origin === 'script').length;
  const pattern = turns[turn]?.when;
  if (
    pattern === undefined ||
    matchesPattern(pattern, transcript(log, 'said', { startMs: log.utterances.at(-1)?.ownEndMs }))
  )
    return [];
  const finding = showsWords(log)
    ? failed('shortfall', 'the agent never said what this turn waits for', pattern)
    : unobserved(NO_WORDS);
  return [{ kind: 'when', ...numbered(turn), ...finding }];
}

function judgeHangUp(isWanted: boolean, turn: number | undefined, log: CallLog): Finding {
  const span = turn === undefined ? { startMs: 0, endMs: Infinity } : turnSpan(log, turn);
  if (!span) return failed('shortfall', 'the call ended before this turn');
  // One that comes when the caller has stopped waiting is too late to count, and not too late to do harm.
  const ending = endingOf(isWanted ? conversationOf(log) : log);
  const hasHungUp = ending?.type === 'hang-up' && ending.atMs >= span.startMs && ending.atMs < span.endMs;
  const reason = hasHungUp ? 'the agent hung up' : 'the agent did not hang up';
  return hasHungUp === isWanted ? passed(reason) : failed(isWanted ? 'shortfall' : 'wrong', reason);
}

export function checkHangUps(scenario: Scenario, log: CallLog): Check[] {
  return placed(scenario, ({ hangsUp }) => (hangsUp === undefined ? [] : [hangsUp])).map(({ expected, turn }) => ({
    kind: 'hangs_up',
    ...numbered(turn),
    ...judgeHangUp(expected, turn, log),
  }));
}
