import { type CallLog, toolCalls, turnSpan } from '../call-log.js';
import type { Scenario } from '../scenario/scenario.js';
import { expectedTools, judgeTool } from './tools.js';
import { expectedReplies, judgeReply } from './words.js';

/** Whether the caller is still waiting for something that the turns so far, or the whole call, should bring. */
export function isTaskOpen(scenario: Scenario, log: CallLog, upToTurn: number): boolean {
  const tools = expectedTools(scenario).filter(({ turn = 0 }) => turn <= upToTurn);
  const harms = tools.map((tool) => judgeTool(tool, scenario, log).harm);
  if (harms.includes('wrong')) return false;
  if (harms.includes('shortfall')) return true;
  // Asking again for words that did not come could make the agent do its deed twice.
  const hasActed = toolCalls(log).some(({ atMs }) => atMs >= (turnSpan(log, upToTurn)?.startMs ?? 0));
  const replies = expectedReplies(scenario).filter(({ turn = upToTurn }) => turn === upToTurn);
  return !hasActed && replies.some((reply) => judgeReply(reply, log).result === 'fail');
}
