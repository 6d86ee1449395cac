import { AgentSession } from '@livekit/protocol';
import type { LoggedTools } from '../../livekit/log-lines.js';
import type { Sight, ToolEvent } from '../witness.js';
import { type History, type Run, ToolCalls, type UnseenCall } from './tool-calls.js';
import { ToolLists } from './tool-lists.js';
import { Turns } from './turns.js';

/** What the frameworks' own `end_call` returns, unless it is given other words. */
const GOODBYE = /^"?say goodbye to the user"?$/;
/** The frameworks add it to the arguments of a tool that holds duplicates back. */
const CONFIRM_ARGUMENT = 'lk_agents_confirm_duplicate';
const OLD_PYTHON = /^python (0\.|1\.[0-5]\.|1\.6\.[0-4](?!\d))/;
const UPGRADE = 'Use livekit-agents 1.6.5 or later';

/** What is known at the end of a call. */
export interface Ending {
  /** Absent if the agent could not be asked. */
  readonly history?: History;
  /** Absent if there is no log, or it would not show tool calls. */
  readonly logged?: LoggedTools;
  readonly hasHungUp: boolean;
  /** Such as `python 1.8.10`. */
  readonly framework?: string;
}

/** Turns a session's events into tool events, and says what it may have missed. */
export class ToolWitness {
  readonly lists = new ToolLists();
  readonly turns = new Turns();
  readonly calls: ToolCalls;
  /** Called when the session has something to tell that it sends no event for. */
  onStale?: (what: 'tools' | 'history') => void;
  #agentId?: string;
  #isAgentNew = false;
  /** Calls of an `end_call` that may be the framework's or the agent's own. */
  readonly #held: ToolEvent[] = [];

  constructor(
    nowMs: () => number,
    readonly emit: (event: ToolEvent) => void,
  ) {
    this.calls = new ToolCalls(
      () => ({ seenAtMs: nowMs(), agentId: this.#agentId }),
      (run, outcome, atMs) => this.#report(run, { ...outcome, atMs }),
    );
  }

  read({ event, createdAt }: AgentSession.AgentSessionEvent): void {
    const sentAtMs = createdAt && Number(createdAt.seconds) * 1000 + createdAt.nanos / 1e6;
    if (event.case === 'agentStateChanged') {
      if (event.value.newState === AgentSession.AgentState.AS_THINKING) this.turns.note('thinks', sentAtMs);
      // An agent's toolsets are set up after the hand-off is told.
      if (this.#isAgentNew) this.onStale?.('tools');
      this.#isAgentNew = false;
      if (this.calls.needsHistory) this.onStale?.('history');
    } else if (event.case === 'userStateChanged') {
      // JavaScript strikes an interrupted hand-off from its history, and never tells of it.
      if (this.turns.isUnderWay && !this.calls.areTracked) this.onStale?.('history');
    } else if (event.case === 'functionToolsExecuted') {
      const { functionCalls, functionCallOutputs } = event.value;
      this.calls.executed(functionCalls, functionCallOutputs);
      this.turns.note(functionCallOutputs.some(({ output }) => output) ? 'ran' : 'ends', sentAtMs);
      this.onStale?.('tools');
    } else if (event.case === 'toolExecutionUpdated') this.#readUpdate(event.value);
    else if (event.case === 'conversationItemAdded' && event.value.item) this.#readItem(event.value.item, sentAtMs);
  }

  /** Reports what is still open. */
  settle({ history, logged, hasHungUp, framework }: Ending): Pick<Sight, 'toolGap' | 'listedTools'> {
    const { calls, turns } = this;
    calls.readHistory(history ?? []);
    this.lists.readHistory(history ?? []);
    const isOld = !calls.areTracked && (!framework || OLD_PYTHON.test(framework));
    const unseen = logged ? calls.unseenOf(logged) : [];
    // An old framework says nothing of what became of a call that it lost, unless that call ended the line.
    const isLost = ({ isLast }: UnseenCall): boolean => isOld && !(isLast && hasHungUp);
    const kept = unseen.filter((call) => !isLost(call));
    const hasToolHungUp = calls.settle(kept, logged?.failures ?? [], hasHungUp);
    for (const event of this.#held.splice(0)) this.emit({ ...event, ...(hasHungUp && { isBuiltIn: true }) });
    if (hasToolHungUp || (hasHungUp && logged)) turns.note('ends');

    const gaps: [boolean, string][] = [
      [
        unseen.some(isLost) || (isOld && turns.mayHideTools),
        framework
          ? `livekit-agents ${framework.split(' ')[1]} does not show the tool calls of a turn that is cut short. ${UPGRADE}`
          : `a turn was cut short, and a framework that does not give its version may not show that turn's tool calls. ${UPGRADE}`,
      ],
      [calls.hasMisread, 'a tool that seemed done had only reported progress, and did not end well'],
      [!history && !hasHungUp, 'the agent did not give its history at the end of the call'],
      [
        hasHungUp && turns.isUnderWay,
        'the agent hung up in the middle of a turn, whose tool calls only the log of a command: shows',
      ],
    ];
    return { toolGap: gaps.find(([isGap]) => isGap)?.[1], listedTools: this.lists.names };
  }

  #readUpdate({ update }: AgentSession.AgentSessionEvent_ToolExecutionUpdated): void {
    if (update.case === 'started' && update.value.functionCall) this.calls.started(update.value.functionCall);
    else if (update.case === 'callUpdated') this.calls.updated(update.value.callId);
    else if (update.case === 'ended') this.calls.ended(update.value.callId, update.value.status, update.value.message);
  }

  #readItem({ item }: AgentSession.ChatContext_ChatItem, sentAtMs?: number): void {
    if (item.case === 'agentHandoff') {
      this.#agentId = item.value.newAgentId;
      this.#isAgentNew = true;
      this.onStale?.('tools');
    }
    if (item.case !== 'message') return;
    if (item.value.role === AgentSession.ChatRole.ASSISTANT)
      this.turns.note(item.value.interrupted ? 'is-cut' : 'ends', sentAtMs);
    if (item.value.role !== AgentSession.ChatRole.USER) return;
    this.turns.note('heard', sentAtMs);
    this.calls.callerSpoke();
  }

  #report({ call, agentId, seenAtMs }: Run, outcome: Omit<ToolEvent, 'type' | 'name' | 'args'>): void {
    const { name, args } = this.#unwrap(call.name, parseArguments(call.arguments));
    const tookMs = Math.floor(outcome.atMs - seenAtMs);
    const event: ToolEvent = { type: 'tool', name, args, ...outcome, ...(tookMs > 0 && { tookMs }) };
    if (!outcome.isError) this.lists.add(name);
    const argumentNames = Object.keys(args ?? {});
    const mayBeEndCall = name === 'end_call' && argumentNames.length === 0;
    if (mayBeEndCall ? GOODBYE.test(outcome.output ?? '') : this.lists.isBuiltIn(name, argumentNames, agentId)) {
      this.emit({ ...event, isBuiltIn: true });
    } else if (mayBeEndCall && !outcome.isError) this.#held.push(event);
    else this.emit(event);
  }

  /** Python's proxy toolset runs each of its tools through one, `call_tool`. */
  #unwrap(name: string, args: unknown): { name: string; args: unknown } {
    const inner = Object(args) as { name?: unknown; parameters?: unknown };
    if (name !== 'call_tool' || typeof inner.name !== 'string' || !this.lists.names.includes('tool_search')) {
      return { name, args };
    }
    const { parameters = {} } = inner;
    return { name: inner.name, args: typeof parameters === 'string' ? parseArguments(parameters) : parameters };
  }
}

/** Arguments that are not JSON stay text. */
function parseArguments(text: string): unknown {
  try {
    const args: unknown = JSON.parse(text.trim() || '{}');
    Reflect.deleteProperty(Object(args) as object, CONFIRM_ARGUMENT);
    return args;
  } catch {
    return text;
  }
}
