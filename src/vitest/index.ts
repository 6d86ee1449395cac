// `voicelane/vitest`. Importing it adds the matchers.

import { afterAll, expect } from 'vitest';
import { checked } from '../api/checked.js';
import { callers, definition, options, rig, text } from '../api/shapes.js';
import type { ChannelSpec } from '../channel/channel.js';
import { requireAllAwaited } from './awaiting.js';
import { createTest as createUncheckedTest, defaultRig } from './fixture.js';
import { toHaveCalledTool, toRespondWithin, toSurvive, toYieldWithin } from './matchers.js';
import type { RigOptions, SurviveOptions } from './rig.js';
import type { TimingOptions } from './timing-claims.js';

export type { Rig } from './fixture.js';
export type { RigCallOptions, RigOptions, SurviveOptions } from './rig.js';
export type { TimingOptions } from './timing-claims.js';

export const createTest = checked(createUncheckedTest, {
  options: options<RigOptions>({ ...rig, ...callers, agent: definition, language: text }),
});

// The assertions of vitest 3, 4 and 5 extend this global interface. Its own module would be the wrong copy where the package is linked.
declare global {
  // eslint-disable-next-line @typescript-eslint/no-namespace
  namespace Chai {
    interface Assertion {
      /** The words of a recording, of every one in a folder, or of a `Clip` survive the channel. It must be awaited. */
      toSurvive(channel: ChannelSpec, options?: SurviveOptions): Promise<void>;
      /** The agent called the tool with these arguments, and perhaps others. They match as a scenario's do. */
      toHaveCalledTool(name: string, args?: Readonly<Record<string, unknown>>): void;
      /** Every answer began within this long of the caller's last sound. Only a call on LiveKit can pass. */
      toRespondWithin(limitMs: number, options?: TimingOptions): void;
      /** The agent stopped speaking within this long of every barge-in. Only a call on LiveKit can pass. */
      toYieldWithin(limitMs: number, options?: TimingOptions): void;
    }
  }
}

expect.extend({ toSurvive, toHaveCalledTool, toRespondWithin, toYieldWithin });

const NO_TIME_LIMIT = 0;
afterAll(async () => {
  await defaultRig.close();
  requireAllAwaited();
}, NO_TIME_LIMIT);
