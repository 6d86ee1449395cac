import { expect, test } from 'vitest';
import { faultInAgent } from '../../../../src/connectors/livekit/causes.js';
import { AgentCrash } from '../../../../src/support/call-fault.js';
import { JS, PYTHON, recorded } from './recorded.js';

function evidenceOf(framework, call, edit = undefined) {
  const { events, log } = recorded(framework, call, edit);
  return { errors: events.map(({ event }) => event.value.message), log };
}

test.each([
  [PYTHON, 'crash', 'KeyError', "KeyError: 'tenant ***'"],
  [PYTHON, 'model', 'KeyError', "KeyError: 'tenant'"],
  [PYTHON, 'node', 'ValueError', 'ValueError: no such prompt'],
  [JS, 'crash', 'RangeError', 'RangeError: tenant ***'],
  [JS, 'node', 'RangeError', 'RangeError: no such prompt'],
  [JS, 'job', 'TypeError', "TypeError: Cannot read properties of undefined (reading 'tenant')"],
])("in %s, an exception of the agent's own (%s) is a crash, and is shown", (framework, call, type, detail) => {
  const { errors, log } = evidenceOf(framework, call);
  const fault = faultInAgent(errors, log);
  expect(fault).toBeInstanceOf(AgentCrash);
  expect(fault).toMatchObject({ message: `the agent's own code threw ${type}`, detail });
});

test("without a log, a Python session shows the exception of the agent's own model", () => {
  const fault = faultInAgent(evidenceOf(PYTHON, 'model').errors, []);
  expect([fault instanceof AgentCrash, fault.detail]).toEqual([true, "KeyError('tenant')"]);
});

const replacing = (from, to) => (text) => text.replaceAll(from, to);

test.each([
  ['a 503', PYTHON, 'provider', undefined, /provider failed/],
  ['an error with no cause', JS, 'model', undefined, /model or provider failed/],
  ["an HTTP client's error in a node", PYTHON, 'node', replacing('ValueError', 'httpx.ReadTimeout'), /provider failed/],
  ['a failed fetch in a node', JS, 'node', replacing('no such prompt', 'fetch failed'), /provider failed/],
  ['a lost room in the entry function', PYTHON, 'crash', replacing('KeyError', 'ConnectError'), /provider failed/],
  [
    "a plugin's bug",
    PYTHON,
    'model',
    replacing('/app/worker.py', '/app/site-packages/x.py'),
    /a plugin threw KeyError/,
  ],
])('%s is no crash', (_, framework, call, edit, message) => {
  const { errors, log } = evidenceOf(framework, call, edit);
  const fault = faultInAgent(errors, log);
  expect(fault).not.toBeInstanceOf(AgentCrash);
  expect(fault.message).toMatch(message);
});

test('an exception that comes with a failure of the provider is no crash', () => {
  const fault = faultInAgent(evidenceOf(PYTHON, 'provider').errors, evidenceOf(PYTHON, 'node').log);
  expect(fault.message).toBe("the agent's provider failed");
});

test.each([JS, PYTHON])("a tool's exception in %s is no fault", (framework) => {
  expect(faultInAgent([], recorded(framework, 'updates').log)).toBeUndefined();
});

test('the shareable message holds no type that could be anything else', () => {
  const { log } = evidenceOf(PYTHON, 'node', replacing('ValueError', 'Acme_4155'));
  expect(faultInAgent([], log).message).toBe("the agent's own code threw an exception");
});
