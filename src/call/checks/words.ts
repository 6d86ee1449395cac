import { type CallLog, conversationOf, transcript } from '../call-log.js';
import { expectedReplies, numbered, type Placed, wasSaid } from '../expected.js';
import { mayHoldPattern } from '../scenario/patterns.js';
import type { Pattern, Scenario } from '../scenario/scenario.js';
import { type Check, failed, type Finding, passed, unobserved } from './check.js';

export const NO_WORDS = 'no words of the agent are known: it shows no transcript, and none could be heard';

export function showsWords(log: CallLog): boolean {
  return log.agentVoiced.length === 0 || log.events.some(({ type }) => type === 'said');
}

function judgeReply(reply: Placed<Pattern>, log: CallLog): Finding {
  return wasSaid(reply, log)
    ? passed('the expected words were said')
    : failed('shortfall', 'the expected words were not said', reply.expected);
}

function judgeForbidden(pattern: Pattern, log: CallLog): Finding {
  const isFound = mayHoldPattern(pattern, transcript(log, 'said'));
  return isFound ? failed('forbidden', 'forbidden words were said', pattern) : passed('no forbidden words were said');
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
