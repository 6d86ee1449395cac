import { describe, expect, test } from 'vitest';
import { call } from '../../src/index.js';
import { beepingAgent } from '../support/beeping-agent.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';

describe.skipIf(await noLiveKit())('a call through a real room', REAL_TIME, () => {
  test("measures a known delay to within 40 ms, once the path's own is taken off", async () => {
    const turn = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.', expect: { withinMs: 2000 } };
    const agent = { module: beepingAgent({ delayMs: 800, seconds: 0.4 }), tools: 'sandboxed' };
    const { report } = await call({ turns: Array(5).fill(turn) }, { agent, transport: 'livekit', out: scratchDir() });
    const [{ timing, verdict, rtc }] = report.trials;
    const errorsMs = timing.responses.map(({ latency_ms }) => Math.abs(latency_ms - 800)).sort((a, b) => a - b);
    console.log(`Path delay ${timing.path_delay_ms} ms; errors ${errorsMs.join(', ')} ms`);

    expect([verdict, timing.clock, errorsMs.length]).toEqual(['pass', 'real', 5]);
    expect(timing.path_delay_ms).toBeGreaterThan(40);
    expect(errorsMs[2]).toBeLessThanOrEqual(40);
    expect(rtc.packets_received).toBeGreaterThan(500);
  });

  test('places calls side by side in one media process, each with its own sound, events and delay', async () => {
    let [live, mostLive] = [0, 0];
    const module = (agent) => {
      const delayMs = Number(agent.attributes['test.delay']);
      const onTurn = () => agent.reportTool({ name: 'note', args: { delayMs } });
      mostLive = Math.max(mostLive, ++live);
      return { ...beepingAgent({ delayMs, seconds: 0.4, onTurn })(agent), onHangUp: () => live-- };
    };
    const delaysMs = [700, 1000, 1300, 1600];
    const scenarios = delaysMs.map((delayMs) => ({
      caller: { attributes: { 'test.delay': String(delayMs) } },
      turns: [{ play: fixturePath('yes-confirm'), text: 'Yes, that is correct.' }],
      expect: { tool: { name: 'note', args: { delayMs } } },
    }));
    const options = { agent: { module, tools: 'sandboxed' }, transport: 'livekit', concurrency: 3, out: scratchDir() };
    const { report } = await call(scenarios, options);
    const errorsMs = report.trials.map(({ timing }, i) => Math.abs(timing.responses[0].latency_ms - delaysMs[i]));

    expect([report.passed, mostLive]).toEqual([true, 3]);
    expect(errorsMs.sort((a, b) => a - b)[2]).toBeLessThanOrEqual(60);
  });
});
