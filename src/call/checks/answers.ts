import { type CallLog, endingOf, toolCalls, transfersOf } from '../call-log.js';
import { isAnswerDue, toolLeftUntold, wasAnswered } from '../exchanges.js';
import { type Scenario, turnOf } from '../scenario/scenario.js';
import { failed, type Finding, passed } from './check.js';

/** The agent answers all that is said to it, and speaks after its last deed, unless it ends the call instead. */
export function judgeAnswers(scenario: Scenario, log: CallLog, allowTools: readonly string[]): Finding {
  const last = log.utterances.at(-1);
  const hasHungUp = endingOf(log) !== undefined;
  if (!last)
    return hasHungUp
      ? failed('silent', 'the agent hung up before the caller spoke')
      : passed('nothing was said to the agent');
  const due = log.utterances.filter((utterance) => isAnswerDue(scenario, utterance));
  const unanswered = due.filter((utterance) => !wasAnswered(log, log.utterances.indexOf(utterance)));
  if (due.length > 0 && unanswered.length === due.length && toolCalls(log).length + transfersOf(log).length === 0)
    return failed('silent', 'the agent never answered');
  const missed = unanswered.find((utterance) => !(hasHungUp && utterance === last));
  if (missed) return failed('silent', `the agent did not answer turn ${missed.turn + 1}`);
  const tool = hasHungUp ? undefined : toolLeftUntold(log, allowTools);
  const prompt = tool && log.utterances.findLast(({ startMs }) => startMs <= tool.atMs);
  if (prompt && !turnOf(scenario, prompt.turn).expect.silent)
    return failed('silent', `the agent called a tool in turn ${prompt.turn + 1}, and never spoke again`, tool.name);
  return passed('the agent answered');
}
