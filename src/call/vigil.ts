import { countWords } from '../support/text-limit.js';
import { transcript } from './call-log.js';
import { LINGER_MS, LONGEST_THOUGHT_MS, LONGEST_WAIT_MS } from './callers/patience.js';
import type { Conversation } from './conversation.js';
import type { Scenario } from './scenario/scenario.js';

/** The quiet that is sat through at the end of a call in which something is forbidden. */
const VIGIL_MS = 6000;
/** 150 words a minute. */
const WORD_MS = 400;

/** Stays on the line for an action that comes late. Text gets the time that saying it would have taken. */
export async function keepWatch(
  call: Conversation,
  { never }: Scenario,
  nextPlannedMs: () => number | undefined,
): Promise<void> {
  if (call.hasEnded) return call.outlastTransfer();
  const startMs = call.nowMs;
  const wasSpoken =
    call.rung === 2 || call.events.some((event) => event.type === 'state' && event.state === 'speaking');
  const unspoken = wasSpoken ? '' : transcript(call, 'said', { startMs: call.utterances.at(-1)?.startMs });
  const quietMs =
    (Object.values(never).some((list) => list.length > 0) ? VIGIL_MS : LINGER_MS) + countWords(unspoken) * WORD_MS;
  const giveUpMs = call.nowMs + (call.rung === 1 ? LONGEST_WAIT_MS : LONGEST_THOUGHT_MS);
  await call.waitUntil(() => {
    const hasPlans = (nextPlannedMs() ?? Infinity) < giveUpMs;
    return call.nowMs >= giveUpMs || (call.quietMs >= quietMs && !hasPlans);
  });
  // An agent that hangs up in the watch does so at its last instant.
  call.watch = { startMs, endMs: call.hasEnded ? call.nowMs + 1 : call.nowMs };
}
