import type { ToolEvent } from '../../witnesses/witness.js';
import { type CallLog, startOf, toolCalls } from '../call-log.js';
import { expectedTools, numbered } from '../expected.js';
import { matchesTool } from '../scenario/matching.js';
import type { Scenario } from '../scenario/scenario.js';
import { type Check, failed, type Finding, type Observed, passed, unobserved } from './check.js';
import { judgeConfirmation } from './confirmation.js';
import { blindness } from './tools.js';
import { NO_WORDS, showsWords } from './words.js';

function judgeOrder(first: string, call: ToolEvent, scenario: Scenario, log: CallLog, observed: Observed): Finding {
  const all = toolCalls(log);
  const mayFail = expectedTools(scenario).some(({ expected }) => expected.name === first && expected.error);
  const earlier = all.slice(0, all.indexOf(call)).filter(({ name, atMs }) => name === first && atMs <= startOf(call));
  if (earlier.some(({ isError }) => !isError || mayFail)) return passed(`${call.name} was called after ${first}`);
  // One that was seen too late shows the order, whatever else was missed.
  const why = all.some(({ name }) => name === first) ? undefined : blindness(observed, first);
  if (why) return unobserved(why);
  return failed(
    'wrong',
    `${call.name} was called ${earlier.length > 0 ? `though ${first} had failed` : `before ${first}`}`,
  );
}

/** What must come before a tool: other tools, and the caller's yes. A call that then failed was made all the same. */
export function checkPreconditions(scenario: Scenario, log: CallLog, observed: Observed): Check[] {
  return expectedTools(scenario).flatMap(({ expected, turn }) => {
    const calls = toolCalls(log).filter((call) => matchesTool(expected, call));
    const check = (kind: Check['kind'], judge: (call: ToolEvent) => Finding): Check[] => {
      const findings = calls.map(judge);
      const worst =
        findings.find(({ result }) => result === 'fail') ??
        findings.find(({ result }) => result === 'void') ??
        findings[0];
      return worst ? [{ kind, ...numbered(turn), ...worst }] : [];
    };
    return [
      ...(expected.after ?? []).flatMap((first) =>
        check('order', (call) => judgeOrder(first, call, scenario, log, observed)),
      ),
      ...(expected.confirmed
        ? check('confirmed', (call) =>
            showsWords(log) ? judgeConfirmation(expected, call, log) : unobserved(NO_WORDS),
          )
        : []),
    ];
  });
}
