import { spokeIn } from '../call-log.js';
import { isAnswerDue, toolLeftUntold, wasAnswered } from '../exchanges.js';
import type { Caller, Phone } from './caller.js';
import { LINGER_MS, LONGEST_THOUGHT_MS } from './patience.js';
import { Replier } from './replies.js';
import type { Script } from './script.js';
import { isTaskOpen } from './task.js';
import { awaitedWords } from '../expected.js';
import { isAgentBusy, waitForAgent, waitForGreeting } from './waiting.js';
import { LONGEST_PAUSE_MS } from '../voice-activity.js';

const MOST_REPLIES_A_TURN = 16;

/** Matching words costs too much to be done at every step, and only an event can change the result. */
function oncePerEvent(call: Phone, test: () => boolean): () => boolean {
  let known: { events: number; result: boolean } | undefined;
  return () => {
    if (known?.events !== call.events.length) known = { events: call.events.length, result: test() };
    return known.result;
  };
}

async function waitToCutIn(call: Phone, cutInMs: number, patienceMs: number): Promise<void> {
  const sinceMs = call.utterances.at(-1)?.endMs ?? 0;
  const hasSpoken = (): boolean => spokeIn(call, { startMs: sinceMs, endMs: Infinity });
  await call.waitUntil(
    () => hasSpoken() || call.nowMs - sinceMs >= (isAgentBusy(call) ? LONGEST_THOUGHT_MS : patienceMs),
  );
  const onsetMs = call.agentVoiced.find(({ endMs }) => endMs > sinceMs)?.startMs ?? call.nowMs;
  await call.waitUntil(() => call.nextCueMs >= onsetMs + cutInMs);
}

/** An agent that has begun to speak again by then is heard out. */
async function pause(call: Phone, pauseMs: number): Promise<void> {
  const dueMs = (call.utterances.at(-1)?.endMs ?? 0) + pauseMs;
  await call.waitUntil(() => call.nextCueMs >= dueMs);
  if (isAgentBusy(call) || call.quietMs < LONGEST_PAUSE_MS) await waitForAgent(call, LINGER_MS, () => true);
}

/** Hears the agent out and replies to it, until the script can go on. False means that the caller gives up. */
async function converse(call: Phone, replier: Replier, turn: number, allowTools: readonly string[]): Promise<boolean> {
  const { scenario } = replier.script;
  const isLastTurn = turn === scenario.turns.length - 1;
  const { tools = [], transfer, requests } = scenario.turns[turn]?.expect ?? {};
  const words = awaitedWords(scenario).filter((it) => it.turn === turn);
  const isTimed = scenario.turns[turn + 1]?.pauseMs !== undefined && scenario.caller.improvises === false;
  const hasOwnTask =
    !isTimed && (isLastTurn || tools.length + words.length > 0 || (transfer ?? requests) !== undefined);
  const isWaiting = scenario.turns[turn + 1]?.when !== undefined;

  for (let replies = 0; replies < MOST_REPLIES_A_TURN; replies++) {
    const last = call.utterances.at(-1);
    const isDue = isWaiting || isAnswerDue(scenario, last!) || words.length > 0;
    // "One moment, please" is not the end of the agent's turn while its task is still to be done.
    const isUnfinished = (): boolean =>
      isWaiting ? replier.isHeld(turn + 1) : hasOwnTask && isTaskOpen(scenario, call, turn);
    const isWorking = oncePerEvent(call, () => isUnfinished() && !replier.choose(turn) && !replier.wasAsked());
    const owesResult = (): boolean => (toolLeftUntold(call, allowTools)?.atMs ?? -Infinity) >= last!.startMs;
    const hasAnswered = (): boolean => !last || (wasAnswered(call, call.utterances.length - 1) && !owesResult());
    await waitForAgent(call, isDue ? scenario.caller.patienceMs : LINGER_MS, () => hasAnswered() && !isWorking());

    const reply = call.hasEnded ? undefined : replier.choose(turn);
    if (!reply) break;
    if (reply.origin !== 'deny') for (const cue of reply.parts ?? [reply.cue]) replier.note(cue);
    await call.perform(reply.cue, Math.max(0, turn), reply.origin);
    if (reply.isLast) return false;
  }
  return !replier.isHeld(turn + 1);
}

/** Follows a scenario's turns. It sees tool calls and requests, as it waits until its task is done. */
export const scriptedCaller = (
  script: Script,
  allowTools: readonly string[],
  pursueGoal?: () => Promise<void>,
): Caller => ({
  sees: ['state', 'tool', 'request'],
  play: (phone) => play(phone, script, allowTools, pursueGoal),
});

/** False means that the caller gave up. */
async function playTurns(call: Phone, replier: Replier, allowTools: readonly string[]): Promise<boolean> {
  const { script } = replier;
  const { turns, caller, goal } = script.scenario;
  if (turns[0]?.when !== undefined && !(await converse(call, replier, -1, allowTools))) return false;
  for (const [turn, { cutInMs, pauseMs, when }] of turns.entries()) {
    if (cutInMs !== undefined) await waitToCutIn(call, cutInMs, caller.patienceMs);
    else if (turn === 0 && when === undefined) await waitForGreeting(call);
    if (pauseMs !== undefined) await pause(call, pauseMs);
    if (call.hasEnded) return true;
    replier.note(script.turns[turn]!.alone);
    await call.perform(script.turns[turn]!.cue, turn, 'script');
    const isModelNext = turn === turns.length - 1 && goal !== undefined && !goal.isRetry;
    if (!isModelNext && turns[turn + 1]?.cutInMs === undefined && !(await converse(call, replier, turn, allowTools)))
      return false;
  }
  return true;
}

async function play(
  call: Phone,
  script: Script,
  allowTools: readonly string[],
  pursueGoal?: () => Promise<void>,
): Promise<void> {
  const { goodbye, scenario } = script;
  const { turns, caller, goal } = scenario;
  const replier = new Replier(script, call);
  const isWhole = await playTurns(call, replier, allowTools);
  if (isWhole && (!goal?.isRetry || isTaskOpen(scenario, call, turns.length))) await pursueGoal?.();
  const awaitsHangUp = isWhole && (goodbye !== undefined || turns.at(-1)?.expect.hangsUp === true);
  if (isWhole && goodbye && call.utterances.at(-1)?.origin !== 'goodbye') {
    await waitForAgent(
      call,
      LINGER_MS,
      oncePerEvent(call, () => replier.wasAsked()),
    );
    await call.perform(goodbye, turns.length - (goal ? 0 : 1), 'goodbye');
  }
  await waitForAgent(call, awaitsHangUp ? caller.patienceMs : LINGER_MS);
}
