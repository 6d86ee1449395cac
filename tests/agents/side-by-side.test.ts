import { rmSync } from 'node:fs';
import { expect, onTestFinished, test } from 'vitest';
import { call } from '../../src/index.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { toolWorker } from '../support/targets.js';

const using = (tool) => ({ id: tool, turns: [{ say: `use ${tool}` }], expect: { tool } });

test.skipIf(await noLiveKit()).for(['JavaScript', 'Python'])(
  'calls side by side to one worker in %s keep their own tools, and a crash is of its own call',
  REAL_TIME,
  async (framework) => {
    const { dir, command } = await toolWorker(framework);
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const agent = { command: `cd "${dir}" && ${command}`, tools: 'sandboxed', env: { PROVIDER_API_KEY: 'none' } };
    const crashing = { ...using('learn'), caller: { attributes: { 'test.mode': 'crash' } } };
    const scenarios = [using('transfer'), crashing, using('opening_hours')];
    const { report } = await call(scenarios, { agent, rung: 1, concurrency: 3, out: scratchDir() });

    expect(
      report.trials.map(({ verdict, tool_calls = [] }) => [verdict, ...tool_calls.map(({ name }) => name)]),
    ).toEqual([['pass', 'transfer'], ['fail'], ['pass', 'opening_hours']]);
  },
);
