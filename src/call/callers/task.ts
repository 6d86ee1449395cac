import { type CallLog, toolCalls, turnSpan } from '../call-log.js';
import { expectedReplies, expectedTools, tally, wasSaid } from '../expected.js';
import type { Scenario } from '../scenario/scenario.js';

/** Whether the caller is still waiting for something that the turns so far, or the whole call, should bring. */
export function isTaskOpen(scenario: Scenario, log: CallLog, upToTurn: number): boolean {
  const tools = expectedTools(scenario).filter(({ turn = 0 }) => turn <= upToTurn);
  const standings = tools.map((tool) => tally(tool, scenario, log).standing);
  if (standings.some((standing) => ['stray', 'early', 'too often'].includes(standing))) return false;
  if (standings.includes('open')) return true;
  // Asking again for words that did not come could make the agent do its deed twice.
  const hasActed = toolCalls(log).some(({ atMs }) => atMs >= (turnSpan(log, upToTurn)?.startMs ?? 0));
  const replies = expectedReplies(scenario).filter(({ turn = upToTurn }) => turn === upToTurn);
  return !hasActed && replies.some((reply) => !wasSaid(reply, log));
}
