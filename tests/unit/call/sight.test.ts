import { expect, test } from 'vitest';
import { checkCall } from '../../../src/call/checks/check-call.js';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { measureTiming } from '../../../src/call/timing.js';
import { REQUEST, TRANSFER, transfer } from './scripted.js';

const spoken = { startMs: 0, endMs: 1000 };
const utterance = {
  ...spoken,
  ...{ ownEndMs: 1000, soundEndMs: 1000, voiced: [spoken], allVoiced: [spoken] },
  ...{ turn: 0, origin: 'script', text: REQUEST },
};
const logOf = (tools) => ({
  rung: 2,
  utterances: [utterance],
  agentVoiced: [{ startMs: 4000, endMs: 5000 }],
  events: tools.map((tool) => ({ type: 'tool', atMs: 2000, args: {}, isError: false, ...tool })),
});
const cancelled = { ...TRANSFER, isError: true, mayHaveActed: true };

test.each([
  ['all in sight', { listedTools: ['transfer', 'close_account'] }, [TRANSFER], []],
  ['a gap', { toolGap: 'why' }, [TRANSFER], ['tool void', 'never_tool void', 'other_tools void']],
  ['a gap, and harm', { toolGap: 'why' }, [TRANSFER, TRANSFER], ['tool fail', 'never_tool void', 'other_tools void']],
  ['a forbidden tool that is not listed', { listedTools: ['transfer'] }, [TRANSFER], ['never_tool void']],
  ['a cancelled call', {}, [cancelled], ['tool void']],
  ['a cancelled call beside one that ended', {}, [cancelled, TRANSFER], ['tool void']],
  ['a cancelled call with a wrong value', {}, [{ ...cancelled, args: { amount: 50 } }], ['tool fail']],
  ['a rejected duplicate', {}, [TRANSFER, { ...TRANSFER, isError: true }], []],
  ["a tool of the framework's", {}, [TRANSFER, { name: 'update_email_address', isBuiltIn: true }], []],
])('with %s', (_, sight, tools, expected) => {
  const checks = checkCall(loadScenarios([transfer()])[0], logOf(tools), null, {
    showsTools: true,
    allowTools: [],
    ...sight,
  });
  expect(checks.filter(({ result }) => result !== 'pass').map(({ kind, result }) => `${kind} ${result}`)).toEqual(
    expected,
  );
});

test("the wait for the rig's recogniser and voice is not the agent's, and what cannot be judged here is void", () => {
  const [scenario] = loadScenarios([{ turns: [{ say: REQUEST, expect: { withinMs: 1000 } }] }]);
  const deadline = (lent, unjudgeable) => {
    const timing = measureTiming(scenario, logOf([]), 'real', { pathDelayMs: 200, lent });
    return checkCall(scenario, logOf([]), timing, { showsTools: true, allowTools: [], unjudgeable }).at(-1);
  };
  expect(deadline([])).toMatchObject({ result: 'fail', reason: 'the answer took 2800 ms, over 1000' });
  // The first span is from before the caller had finished.
  const lent = [
    { startMs: 0, endMs: 900 },
    { startMs: 1500, endMs: 3500 },
  ];
  expect(deadline(lent)).toMatchObject({ result: 'pass', reason: 'the answer took 800 ms, within 1000' });
  expect(deadline(lent, { deadline: 'why' })).toMatchObject({ result: 'void', reason: 'why' });
});
