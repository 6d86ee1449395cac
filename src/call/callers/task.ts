import { matchesRoute } from '../../witnesses/stand-ins.js';
import { type CallLog, requestsOf, toolCalls, transfersOf, turnSpan } from '../call-log.js';
import { awaitedWords, expectedRequests, expectedTools, expectedTransfers, tally, wasSaid } from '../expected.js';
import { since } from '../outside.js';
import type { Scenario } from '../scenario/scenario.js';

/** Whether the caller is still waiting for something that the turns so far, or the whole call, should bring. */
export function isTaskOpen(scenario: Scenario, log: CallLog, upToTurn: number): boolean {
  const isDue = ({ turn = 0 }: { turn?: number }): boolean => turn <= upToTurn;
  const tools = expectedTools(scenario).filter(isDue);
  const standings = tools.map((tool) => tally(tool, scenario, log).standing);
  if (standings.some((standing) => ['stray', 'early', 'succeeded', 'too often'].includes(standing))) return false;
  const lacksTransfer = expectedTransfers(scenario).some(
    (it) => isDue(it) && since(transfersOf(log), log, it.turn).length === 0,
  );
  const lacksRequest = expectedRequests(scenario)
    .filter(isDue)
    .some(
      ({ expected: { name, times }, turn }) =>
        since(requestsOf(log), log, turn).filter((it) => matchesRoute(name, it)).length < times.min,
    );
  if (standings.includes('open') || lacksTransfer || lacksRequest) return true;
  // Asking again for words that did not come could make the agent do its deed twice.
  const hasActed = toolCalls(log).some(({ atMs }) => atMs >= (turnSpan(log, upToTurn)?.startMs ?? 0));
  const replies = awaitedWords(scenario).filter(({ turn = upToTurn }) => turn === upToTurn);
  return !hasActed && replies.some((reply) => !wasSaid(reply, log));
}
