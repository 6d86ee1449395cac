import { setTimeout as sleep } from 'node:timers/promises';
import { describe, expect, test } from 'vitest';
import { call, verify } from '../../src/index.js';
import { noLiveKit } from '../support/livekit.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath, tone } from '../support/signals.js';

describe.skipIf(await noLiveKit())('a module that borrows a slow recogniser', () => {
  test('is timed by its own delay alone, which that wait does not hide', async () => {
    const recogniser = { name: 'slow', transcribe: () => sleep(3000, 'Yes, that is correct.') };
    // The ears end a turn after a second of quiet.
    const ownDelaysMs = [0, 2000];
    const module = (agent) => ({
      onText: () => void agent.after(ownDelaysMs.shift(), () => agent.play(tone(440, { seconds: 0.4 }), 'Beep.')),
    });
    const turn = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.', expect: { withinMs: 2000 } };
    const { report, dir } = await call(
      { turns: [turn, turn] },
      { agent: { module, tools: 'sandboxed' }, recogniser, transport: 'livekit', out: scratchDir() },
    );
    const [{ checks, timing }] = report.trials;
    expect(checks.filter(({ kind }) => kind === 'deadline').map(({ result }) => result)).toEqual(['pass', 'fail']);
    expect(timing.responses.map(({ latency_heard_ms }) => latency_heard_ms > 3000)).toEqual([true, true]);
    expect((await verify(dir)).problems).toEqual([]);
  });
});
