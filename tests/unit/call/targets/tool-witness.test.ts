import { AgentSession } from '@livekit/protocol';
import { describe, expect, test } from 'vitest';
import { loggedTools } from '../../../../src/livekit/log-lines.js';
import { ToolWitness } from '../../../../src/witnesses/livekit/tool-witness.js';
import { JS, OLD_PYTHON, PYTHON, recorded } from './recorded.js';

const outcomeOf = ({ name, args, isError, mayHaveActed }) =>
  [name, args.how, mayHaveActed ? 'unknown' : isError ? 'error' : 'done'].filter(Boolean).join(' ');

function witness(events, ending, infos = []) {
  const tools = [];
  const seen = new ToolWitness(
    () => 0,
    (event) => tools.push(event),
  );
  for (const info of infos) seen.lists.readInfo({ chatCtx: [], ...info });
  for (const event of events) seen.read(event);
  const sight = seen.settle({ hasHungUp: false, ...ending });
  return { ...sight, tools, outcomes: tools.map(outcomeOf).sort() };
}

function replay(framework, call, ending = {}, edit = undefined) {
  const { events, history, log } = recorded(framework, call, edit);
  return witness(events, { history, logged: loggedTools(log), framework, hasHungUp: call === 'hang_up', ...ending });
}

const event = (json) => AgentSession.AgentSessionEvent.fromJson(json);
const callOf = (name, args = {}, callId = name) => ({ callId, name, arguments: JSON.stringify(args) });
const executed = (call, output = 'ok') =>
  event({ functionToolsExecuted: { functionCalls: [call], functionCallOutputs: [{ callId: call.callId, output }] } });
const started = (functionCall) => event({ toolExecutionUpdated: { started: { functionCall } } });
const ended = (callId, status, message = '') => event({ toolExecutionUpdated: { ended: { callId, status, message } } });
const handOff = (newAgentId) => event({ conversationItemAdded: { item: { agentHandoff: { newAgentId } } } });
const message = (role, interrupted = false) =>
  event({ conversationItemAdded: { item: { message: { role, interrupted } } } });
const thinking = event({ agentStateChanged: { newState: 'AS_THINKING' } });
const CURRENT = { history: [], framework: PYTHON };

describe('a tool that reports progress', () => {
  const outcomes = (failed, quiet) => [
    `book fail ${failed}`,
    'book never unknown',
    'book ok done',
    'book ok error',
    `book quiet ${quiet}`,
  ];

  test.each([
    [PYTHON, 'done'],
    [OLD_PYTHON, 'unknown'],
    [JS, 'unknown'],
  ])('is done only if %s shows that it succeeded', (framework, quiet) => {
    const seen = replay(framework, 'updates');
    expect(seen.outcomes).toEqual(outcomes('error', quiet));
    expect(seen.tools.find(({ isError }) => !isError).output).toBe('booked');
    expect(seen.toolGap).toBeUndefined();
  });

  test('may have acted where only a log would show its failure', () => {
    expect(replay(JS, 'updates', { logged: undefined }).outcomes).toEqual(outcomes('unknown', 'unknown'));
  });

  const reworded = (text) => text.replaceAll('has updated, message', 'says').replaceAll('Same tool', 'Busy:');

  test('is followed by Python however the agent words the notices', () => {
    expect(replay(PYTHON, 'updates', {}, reworded).outcomes).toEqual(outcomes('error', 'done'));
  });

  test.each([JS, OLD_PYTHON])('leaves a gap if it fails in %s behind a notice in other words', (framework) => {
    expect(replay(framework, 'updates', {}, reworded).toolGap).toMatch(/only reported progress/);
  });
});

describe('an interrupted turn', () => {
  test.each([JS, PYTHON])('shows its tool in %s', (framework) => {
    expect(replay(framework, 'interrupted')).toMatchObject({ outcomes: ['transfer done'], toolGap: undefined });
  });

  test.each([
    ['python 1.5.0', true],
    ['python 1.5.17', true],
    ['python 1.6.4', true],
    [undefined, true],
    ['python 1.6.5', false],
    ['python 1.6.10', false],
    ['python 1.10.0', false],
  ])('in %s leaves a gap: %s', (framework, isGap) => {
    const { toolGap } = replay(OLD_PYTHON, 'interrupted', { framework, logged: undefined });
    expect(toolGap !== undefined).toBe(isGap);
  });

  test.each([
    ['its speech is cut', [thinking, message('ASSISTANT', true)], true],
    ['the agent drops it for another', [thinking, thinking, message('ASSISTANT')], true],
    [
      'its second round is cut',
      [thinking, executed(callOf('a')), message('USER'), thinking, message('ASSISTANT')],
      true,
    ],
    ['only a greeting is cut', [message('ASSISTANT', true), message('USER'), thinking, message('ASSISTANT')], false],
    ['its tool has nothing to say', [thinking, executed(callOf('a'), ''), message('USER')], false],
  ])('of an unknown framework, where %s', (_, events, isGap) => {
    expect(witness(events, { history: [] }).toolGap !== undefined).toBe(isGap);
  });
});

describe('a tool that is running as the agent hangs up', () => {
  test.each([JS, OLD_PYTHON])('is done if the log of %s shows it, and else leaves a gap', (framework) => {
    expect(replay(framework, 'hang_up')).toMatchObject({ outcomes: ['hang_up done'], toolGap: undefined });
    expect(replay(framework, 'hang_up', { logged: undefined }).toolGap).toBeDefined();
  });

  test('is done though that cancels it, and one of an earlier turn is not', () => {
    const events = [started(callOf('pay')), message('USER'), started(callOf('bye')), ended('bye', 'TC_CANCELLED')];
    const ending = { framework: PYTHON, hasHungUp: true };
    expect(witness(events, ending)).toMatchObject({ outcomes: ['bye done', 'pay unknown'], toolGap: undefined });
    expect(witness(events.slice(0, 2), ending).outcomes).toEqual(['pay unknown']);
  });
});

test('a tool call counts once however it shows, and twice if it ran twice under one id', () => {
  const calls = [callOf('pay', { n: 1 }, 'a'), callOf('pay', { n: 2 }, 'a'), callOf('pay', {}, 'b'), callOf('c')];
  [calls[2].arguments, calls[3].arguments] = ['not JSON', ''];
  const events = [
    ...[started(calls[0]), ended('a', 'TC_ERROR', 'no'), executed(calls[0])],
    ...[started(calls[1]), ended('a', 'TC_DONE', 'ok'), executed(calls[1]), started(calls[2])],
  ];
  const history = [...calls, callOf('pay', {}, 'a_final')].map((functionCall) =>
    AgentSession.ChatContext_ChatItem.fromJson({ functionCall }),
  );
  const { tools } = witness(events, { history });
  expect(tools.map(({ args, output, isError, mayHaveActed }) => [args, output, isError, mayHaveActed])).toEqual([
    [{ n: 1 }, 'no', true, undefined],
    [{ n: 2 }, 'ok', false, undefined],
    ['not JSON', undefined, true, true],
    [{}, undefined, true, true],
  ]);
});

const orders = (items) =>
  items.length === 0 ? [[]] : items.flatMap((item, i) => orders(items.toSpliced(i, 1)).map((rest) => [item, ...rest]));

test.each([
  ['first', ['a']],
  ['second', ['a', 'b']],
])("a tool's %s call is done once, in whatever order its signs come", (_, ids) => {
  const calls = ids.map((id) => callOf('pay', {}, id));
  const history = calls.map((functionCall) => AgentSession.ChatContext_ChatItem.fromJson({ functionCall }));
  const signsOf = (call) => [started(call), ended(call.callId, 'TC_DONE', 'ok'), executed(call)];
  for (const order of orders([...signsOf(calls.at(-1)), history])) {
    const tools = [];
    const seen = new ToolWitness(
      () => 0,
      (event) => tools.push(outcomeOf(event)),
    );
    for (const sign of [...calls.slice(0, -1).flatMap(signsOf), ...order]) {
      if (sign === history) seen.calls.readHistory(history, 0);
      else seen.read(sign);
    }
    expect(seen.calls.isRunning).toBe(false);
    seen.settle({ history, hasHungUp: false });
    expect(tools).toEqual(ids.map(() => 'pay done'));
  }
});

test('an agent that does not give its history may have run anything', () => {
  expect(witness([], { framework: JS })).toMatchObject({ toolGap: expect.stringMatching(/history/), listedTools: [] });
});

describe("the framework's own tools", () => {
  const ADDRESS_TOOLS = ['update_address', 'confirm_address', 'decline_address_capture'];
  const infos = [
    { id: 'desk', tools: ['confirm_address', 'cancel_task', 'tool_search', 'call_tool'] },
    { id: 'home_address_task', tools: ADDRESS_TOOLS },
  ];

  test.each([
    ['home_address_task', 'confirm_address', true],
    ['get_address_task', 'update_address', true],
    ['desk', 'confirm_address', undefined],
    ['desk', 'cancel_task', undefined],
    ['desk', 'out_of_scope', undefined],
    ['desk', 'lk_agents_cancel_task', true],
  ])('in %s, %s is one: %s', (agentId, name, isBuiltIn) => {
    expect(witness([handOff(agentId), executed(callOf(name))], CURRENT, infos).tools[0].isBuiltIn).toBe(isBuiltIn);
  });

  test.each([
    [{}, true, true],
    [{}, false, undefined],
    [{ refund: 5 }, true, undefined],
  ])('end_call with %j, where the agent hangs up (%s), is one: %s', (args, hasHungUp, isBuiltIn) => {
    const { tools } = witness([executed(callOf('end_call', args))], { ...CURRENT, hasHungUp });
    expect(tools.map((tool) => tool.isBuiltIn)).toEqual([isBuiltIn]);
  });

  test('a proxy does not hide the tool that it calls', () => {
    const call = callOf('call_tool', { name: 'refund', parameters: { how: 'cash' } });
    expect(witness([executed(call)], CURRENT, infos).outcomes).toEqual(['refund cash done']);
  });
});
