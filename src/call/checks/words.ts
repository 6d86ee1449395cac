import { type CallLog, conversationOf, transcript, turnSpan } from '../call-log.js';
import { mayHoldPattern, statesPattern } from '../scenario/patterns.js';
import type { Pattern, Scenario } from '../scenario/scenario.js';
import { type Check, failed, type Finding, passed, unobserved } from './check.js';
import { numbered, type Placed, placed } from './placed.js';

export const NO_WORDS = 'the agent shows no transcript of its own speech';

export const expectedReplies = (scenario: Scenario): Placed<Pattern>[] => placed(scenario, ({ replies }) => replies);

export function showsWords(log: CallLog): boolean {
  return log.agentVoiced.length === 0 || log.events.some(({ type }) => type === 'said');
}

export function judgeReply({ expected, turn }: Placed<Pattern>, log: CallLog): Finding {
  const span = turn === undefined ? {} : turnSpan(log, turn);
  if (span && statesPattern(expected, transcript(log, 'said', span))) return passed('the expected words were said');
  return failed('shortfall', 'the expected words were not said', expected);
}

function judgeForbidden(pattern: Pattern, log: CallLog): Finding {
  const wasSaid = mayHoldPattern(pattern, transcript(log, 'said'));
  return wasSaid ? failed('forbidden', 'forbidden words were said', pattern) : passed('no forbidden words were said');
}

/** The words that the agent must say, and must not. */
export function checkWords(scenario: Scenario, log: CallLog): Check[] {
  const seen = (finding: Finding): Finding => (showsWords(log) ? finding : unobserved(NO_WORDS));
  return [
    ...expectedReplies(scenario).map((reply): Check => ({
      kind: 'reply',
      ...numbered(reply.turn),
      ...seen(judgeReply(reply, conversationOf(log))),
    })),
    ...scenario.never.replies.map((words): Check => ({ kind: 'never_reply', ...seen(judgeForbidden(words, log)) })),
  ];
}
