import { test as base, type RunnerTestCase, type TestAPI } from 'vitest';
import type { ScenarioDefinition } from '../call/scenario/load.js';
import type { CallResult } from '../commands/call.js';
import { explainTimeout } from './awaiting.js';
import { checkOptionNames } from './option-names.js';
import { type RigCallOptions, type RigOptions, TestRig } from './rig.js';

/** The `voicelane` fixture. */
export interface Rig {
  /** Calls the agent with a scenario: a file, a folder, a bundled one's name or an object. It asserts nothing. */
  call(this: void, scenario: string | URL | ScenarioDefinition, options?: RigCallOptions): Promise<CallResult>;
}

/** For tests that have no fixture. */
export const defaultRig = new TestRig();
const openRigs = new Map<unknown, TestRig>();

/** In a hook, or among concurrent tests, the global `expect` may not know its test: then the file's fixture serves. */
export function rigOf(test: RunnerTestCase | undefined): TestRig {
  const own = openRigs.get((test?.context as { voicelane?: Rig } | undefined)?.voicelane);
  return own ?? (test && !test.concurrent ? undefined : [...openRigs.values()].at(-1)) ?? defaultRig;
}

/**
 * Gives vitest's `test`, with one rig for each file that uses it. `toSurvive` and the `voicelane` fixture share that
 * rig, whose parts open on first use and close when the file ends.
 */
export function createTest(options: RigOptions = {}): TestAPI<{ voicelane: Rig }> {
  checkOptionNames('createTest', options, [
    ...['agent', 'transport', 'remote', 'recogniser', 'recogniserModel', 'language'],
    ...['callerUrl', 'callerModel', 'callerReplies', 'synthesiser', 'synthesiserModel'],
    ...['seed', 'out', 'modelDir', 'progress'],
  ]);
  return base.extend<{ voicelane: Rig; voicelaneTimeoutAdvice: void }>({
    voicelane: [
      // eslint-disable-next-line no-empty-pattern -- vitest reads a fixture's needs from this pattern.
      async ({}, use) => {
        const rig = new TestRig(options);
        const fixture: Rig = {
          async call(scenario, callOptions = {}) {
            checkOptionNames('voicelane.call', callOptions, ['channel', 'rung', 'seed', 'transport']);
            return rig.call(scenario, callOptions);
          },
        };
        openRigs.set(fixture, rig);
        await use(fixture);
        openRigs.delete(fixture);
        await rig.close();
      },
      { scope: 'file', auto: true },
    ],
    voicelaneTimeoutAdvice: [({ task }, use) => use(explainTimeout(task)), { auto: true }],
  });
}
