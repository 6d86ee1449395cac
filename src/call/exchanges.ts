// Who answered whom. The caller goes by these, and so do the checks.
import type { ToolEvent } from '../witnesses/witness.js';
import { type CallLog, isAddressed, speechOf, toolCalls, type Utterance } from './call-log.js';
import { isFreeToCall } from './expected.js';
import { isBackchannel, type Scenario, turnOf } from './scenario/scenario.js';

/** A tool that speaks its own result is reported just after that speech. */
const TOOL_REPORT_LAG_MS = 500;

export function isAnswerDue(scenario: Scenario, utterance: Utterance): boolean {
  const turn = turnOf(scenario, utterance.turn);
  const isHum = utterance.origin === 'script' && isBackchannel(turn) && turn.expect.yields !== true;
  return isAddressed(utterance) && utterance.origin !== 'goodbye' && !turn.expect.silent && !isHum;
}

/** Whether the agent had begun to speak before the utterance did, and went on into it. */
export function cutsIn(log: CallLog, { startMs }: Utterance): boolean {
  return log.agentVoiced.some((voice) => voice.startMs < startMs && voice.endMs > startMs);
}

/** Whether new speech followed the utterance. The rest of what the agent was saying already is no answer. */
export function wasAnswered(log: CallLog, index: number): boolean {
  const [utterance, next] = [log.utterances[index]!, log.utterances[index + 1]];
  const { startMs, ownEndMs } = utterance;
  const untilMs = next?.startMs ?? Infinity;
  const said = speechOf(log).filter(({ atMs }) => atMs >= startMs);
  if (log.rung === 1) return said.some(({ atMs, interrupted }) => atMs < untilMs && !interrupted);
  const after = log.agentVoiced.filter((voice) => voice.endMs > ownEndMs && voice.startMs < untilMs);
  if (after.some((voice) => voice.startMs >= startMs)) return true;
  // With no gap between the old speech and the new, only the agent's own account tells them apart.
  return after.length > 0 && said.filter(({ atMs }) => atMs < (next?.endMs ?? Infinity)).length > 1;
}

/** The last tool call, if the agent has said nothing since. */
export function toolLeftUntold(log: CallLog, allowTools: readonly string[]): ToolEvent | undefined {
  const tool = toolCalls(log).findLast((call) => !isFreeToCall(call, allowTools));
  const lastWordMs = log.rung === 2 ? log.agentVoiced.at(-1)?.endMs : speechOf(log).at(-1)?.atMs;
  return tool && (lastWordMs ?? -Infinity) < tool.atMs - TOOL_REPORT_LAG_MS ? tool : undefined;
}
