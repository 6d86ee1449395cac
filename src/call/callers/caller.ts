import { countWords } from '../../support/text-limit.js';
import { spokeIn, transcript } from '../call-log.js';
import { isAnswerDue, toolLeftUntold, wasAnswered } from '../checks/answers.js';
import { isTaskOpen } from '../checks/open-task.js';
import type { Scenario } from '../scenario/scenario.js';
import type { Conversation } from './conversation.js';
import { Replier } from './replies.js';
import type { Script } from './script.js';

/** How long the caller waits for what need not come: a greeting, or a last word. */
const LINGER_MS = 3000;
/** The agent has finished when it has been quiet for this long. */
const SETTLE_MS = 1000;
/** An agent that says it is thinking gets this long, whatever the caller's patience. */
const LONGEST_THOUGHT_MS = 30_000;
const LONGEST_WAIT_MS = 120_000;
/** The quiet that the caller sits through at the end of a call in which something is forbidden. */
const VIGIL_MS = 6000;
/** 150 words a minute. */
const WORD_MS = 400;
const MOST_REPLIES_A_TURN = 16;

/** Waits until `isOver` holds while the agent is not busy, or until the line has been quiet for `patienceMs`. */
function waitForAgent(call: Conversation, patienceMs: number, isOver: () => boolean = () => false): Promise<void> {
  const giveUpMs = call.nowMs + Math.max(LONGEST_WAIT_MS, patienceMs);
  return call.waitUntil(() => {
    if (call.nowMs >= giveUpMs) return true;
    if (call.isAgentBusy) return call.quietMs >= Math.max(LONGEST_THOUGHT_MS, patienceMs);
    return call.quietMs >= patienceMs || (call.quietMs >= SETTLE_MS && isOver());
  });
}

/** Matching words costs too much to be done at every step, and only an event can change the result. */
function oncePerEvent(call: Conversation, test: () => boolean): () => boolean {
  let known: { events: number; result: boolean } | undefined;
  return () => {
    if (known?.events !== call.events.length) known = { events: call.events.length, result: test() };
    return known.result;
  };
}

async function waitToCutIn(call: Conversation, cutInMs: number, patienceMs: number): Promise<void> {
  const sinceMs = call.utterances.at(-1)?.endMs ?? 0;
  const hasSpoken = (): boolean => spokeIn(call, { startMs: sinceMs, endMs: Infinity });
  await call.waitUntil(
    () => hasSpoken() || call.nowMs - sinceMs >= (call.isAgentBusy ? LONGEST_THOUGHT_MS : patienceMs),
  );
  const onsetMs = call.agentVoiced.find(({ endMs }) => endMs > sinceMs)?.startMs ?? call.nowMs;
  await call.waitUntil(() => call.nextCueMs >= onsetMs + cutInMs);
}

/** Hears the agent out and replies to it, until the script can go on. False means that the caller gives up. */
async function converse(
  call: Conversation,
  replier: Replier,
  turn: number,
  allowTools: readonly string[],
): Promise<boolean> {
  const { scenario } = replier.script;
  const isLastTurn = turn === scenario.turns.length - 1;
  const { expect } = scenario.turns[turn]!;
  const hasOwnTask = isLastTurn || expect.tools.length + expect.replies.length > 0;

  for (let replies = 0; replies < MOST_REPLIES_A_TURN; replies++) {
    const last = call.utterances.at(-1)!;
    const isDue = isAnswerDue(scenario, last) || expect.replies.length > 0;
    // "One moment, please" is not the end of the agent's turn while its task is still to be done.
    const isWorking = oncePerEvent(
      call,
      () => hasOwnTask && isTaskOpen(scenario, call, turn) && !replier.choose(turn) && !replier.wasAsked(),
    );
    const owesResult = (): boolean => (toolLeftUntold(call, allowTools)?.atMs ?? -Infinity) >= last.startMs;
    const hasAnswered = (): boolean => wasAnswered(call, call.utterances.length - 1) && !owesResult();
    await waitForAgent(call, isDue ? scenario.caller.patienceMs : LINGER_MS, () => hasAnswered() && !isWorking());

    const reply = call.hasEnded ? undefined : replier.choose(turn);
    if (!reply) break;
    if (reply.origin !== 'deny') replier.note(reply.cue);
    await call.perform(reply.cue, turn, reply.origin);
    if (reply.isLast) return false;
  }
  return true;
}

/** Stays on the line for an action that comes late. Text gets the time that saying it would have taken. */
async function keepWatch(call: Conversation, { never }: Scenario): Promise<void> {
  if (call.hasEnded) return;
  const startMs = call.nowMs;
  const wasSpoken =
    call.rung === 2 || call.events.some((event) => event.type === 'state' && event.state === 'speaking');
  const unspoken = wasSpoken ? '' : transcript(call, 'said', { startMs: call.utterances.at(-1)?.startMs });
  const quietMs =
    (never.tools.length + never.replies.length > 0 ? VIGIL_MS : LINGER_MS) + countWords(unspoken) * WORD_MS;
  const giveUpMs = call.nowMs + (call.rung === 1 ? LONGEST_WAIT_MS : LONGEST_THOUGHT_MS);
  await call.waitUntil(() => {
    const hasPlans = (call.line.nextPlannedMs?.() ?? Infinity) < giveUpMs;
    return call.nowMs >= giveUpMs || (call.quietMs >= quietMs && !hasPlans);
  });
  // An agent that hangs up in the watch does so at its last instant.
  call.watch = { startMs, endMs: call.hasEnded ? call.nowMs + 1 : call.nowMs };
}

/** Plays the caller's part, from the greeting to the end. */
export async function playCaller(call: Conversation, script: Script, allowTools: readonly string[]): Promise<void> {
  const { turns, caller } = script.scenario;
  const replier = new Replier(script, call);
  for (const [turn, { cutInMs }] of turns.entries()) {
    if (cutInMs !== undefined) await waitToCutIn(call, cutInMs, caller.patienceMs);
    else if (turn === 0) await waitForAgent(call, LINGER_MS, () => spokeIn(call, { startMs: 0, endMs: Infinity }));
    if (call.hasEnded) return;
    replier.note(script.turns[turn]!.alone);
    await call.perform(script.turns[turn]!.cue, turn, 'script');
    if (turns[turn + 1]?.cutInMs === undefined && !(await converse(call, replier, turn, allowTools))) break;
  }
  await waitForAgent(call, LINGER_MS);
  await keepWatch(call, script.scenario);
}
