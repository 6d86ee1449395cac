import { call, verify } from '../../../src/index.js';
import { expect } from 'vitest';
import { scratchDir } from '../../support/scratch.js';

export const REQUEST = 'Please transfer fifteen dollars to account four one five five.';
export const TRANSFER = { name: 'transfer', args: { amount: 15 } };
export const transfer = (changes) => ({
  id: 'transfer',
  turns: [{ say: REQUEST, expect: { tool: TRANSFER } }],
  never: [{ tool: 'close_account' }],
  ...changes,
});

/** A move is words, a tool call, a function, or a list of those. */
const make = (agent, moves) =>
  Promise.all(
    [moves]
      .flat()
      .map((move) =>
        typeof move === 'string' ? agent.say(move) : typeof move === 'function' ? move(agent) : agent.reportTool(move),
      ),
  );

/** Meets each turn of the caller's with its next move. */
export const scripted =
  (...moves) =>
  (agent) => {
    const left = [...moves];
    return { onText: () => make(agent, left.shift() ?? []) };
  };

export const later =
  (delayMs, ...moves) =>
  (agent) =>
    void agent.after(delayMs, () => make(agent, moves));
export const hangUp = (agent) => agent.hangUp();

/** Calls the module in text, and checks that the run verifies. */
export async function run(scenario, module, { agent, ...options } = {}) {
  const { report, evidence, dir } = await call(scenario, {
    agent: { module, tools: 'sandboxed', ...agent },
    rung: 1,
    out: scratchDir(),
    page: false,
    ...options,
  });
  expect((await verify(dir)).problems).toEqual([]);
  const [trial] = report.trials;
  const { timeline } = evidence[trial.id];
  const failures = trial.checks
    .filter(({ result }) => result !== 'pass')
    .map(({ kind, harm, result }) => `${kind} ${harm ?? result}`);
  const caller = timeline.filter(({ type }) => type === 'caller');
  return {
    report,
    trial,
    dir,
    failures,
    caller,
    origins: caller.map(({ origin }) => origin),
    evidence: evidence[trial.id],
  };
}
