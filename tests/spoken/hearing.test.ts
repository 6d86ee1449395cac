// Real workers with sound both ways: where their time goes, and what their voice says.
import { cpSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call, verify } from '../../src/index.js';
import { installExample } from '../support/examples.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';
import { toolWorker } from '../support/targets.js';

const YES = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.' };

async function callTimed(framework, turns, env) {
  const { dir, command } = await toolWorker(framework, 'timed-agent');
  onTestFinished(() => rmSync(dir, { recursive: true }));
  const agent = { command: `cd '${dir}' && ${command}`, tools: 'sandboxed', env };
  const result = await call({ turns: Array(turns).fill(YES) }, { agent, out: scratchDir(), page: false });
  expect((await verify(result.dir)).problems).toEqual([]);
  return result.report;
}

describe.skipIf(await noLiveKit())('a worker with sound both ways', REAL_TIME, () => {
  test.each(['JavaScript', 'Python'])(
    'in %s has each stage of its delay measured to within 30 ms',
    async (framework) => {
      const { trials, summary } = await callTimed(framework, 4);
      const errorsMs = trials[0].timing.responses.flatMap(({ stages_ms: measured }, at) => {
        const known = {
          end_of_speech: 550,
          recognition: 300,
          language_model: 400,
          synthesis: 250,
          ...(at % 2 && { language_model: 800, tools: 700 }),
        };
        return Object.entries(known).map(([stage, ms]) => Math.abs(measured[stage] - ms));
      });
      const medianMs = errorsMs.toSorted((a, b) => a - b)[errorsMs.length >> 1];
      console.log(
        `${framework}: median error ${medianMs} ms, worst ${Math.max(...errorsMs)} ms`,
        summary.timing.stages,
      );
      expect([trials[0].verdict, errorsMs.filter(Number.isFinite).length]).toEqual(['pass', 18]);
      expect(medianMs).toBeLessThan(30);
    },
  );

  test('in JavaScript fails when its voice is choppy and its transcript whole', async () => {
    const { trials } = await callTimed('JavaScript', 1, { BROKEN_VOICE: 1 });
    expect(trials[0].why).toMatch(
      /^Expected a reply that can be heard in turn 1, but the agent's reply was choppy; .* inaudible\.$/,
    );
  });

  test('in Python fails when its synthesiser says another amount', async () => {
    const [example, dir] = [await installExample('python-agent'), scratchDir()];
    cpSync(join(example, 'agent.yaml'), join(dir, 'agent.yaml'));
    symlinkSync(join(example, '.venv'), join(dir, '.venv'));
    writeFileSync(
      join(dir, 'agent.py'),
      readFileSync(join(example, 'agent.py'), 'utf8').replace(
        'self.input_text.encode()',
        'self.input_text.replace("15", "70").encode()',
      ),
    );
    const { report } = await call('transfer', { agent: join(dir, 'agent.yaml'), out: scratchDir(), page: false });
    expect(report.trials[0].why).toContain('spoke another number than its text holds');
  });
});
