import { describe, expect, test } from 'vitest';
import { voicelane } from '../support/cli.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';

describe.skipIf(await noLiveKit())('the reference agent in a real room', REAL_TIME, () => {
  test("the README's call works with nothing set up", async () => {
    const args = ['call', 'scenarios/transfer.yaml', '--agent', 'reference', '--channel', 'cafe', '--json'];
    const [trial] = JSON.parse((await voicelane(args, { cwd: scratchDir() })).stdout).trials;
    // Whether the cafe lets the words through varies from one real-time call to the next. The clean line must.
    expect(trial).toMatchObject({ transport: 'livekit', rung: 2, clean_verdict: 'pass' });
    expect(['survives', 'partial']).toContain(trial.phone_survival.status);
  });
});
