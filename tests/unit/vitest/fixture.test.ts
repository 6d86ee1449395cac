import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test as plainTest, vi } from 'vitest';
import { openAgent } from '../../../src/call/open-agent.js';
import { verify } from '../../../src/commands/verify.js';
import { silentProgress } from '../../../src/support/progress.js';
import { openRecogniser } from '../../../src/speech/open-recogniser.js';
import { openConnector } from '../../../src/connectors/table.js';
import { createTest } from '../../../src/vitest/index.js';
import { TestRig } from '../../../src/vitest/rig.js';
import { TEXT, TRANSFER, usingTools } from '../verify/runs.js';
import { fileDir, secondOfSpeech } from './support.js';

// These still do their work, and are only counted.
vi.mock('../../../src/call/open-agent.js', { spy: true });
vi.mock('../../../src/speech/open-recogniser.js', { spy: true });
vi.mock('../../../src/connectors/table.js', { spy: true });
const openings = () => [
  // Each replay also checks the open recogniser that it is handed, through the same function.
  openRecogniser.mock.calls.filter(([spec]) => spec === recogniser).length,
  openConnector.mock.calls.filter(([, { agent }]) => !agent).length,
  openAgent.mock.calls.length,
];

const clip = await secondOfSpeech();
const scenario = { turns: [{ say: TEXT }] };
let [listening, mostListening] = [0, 0];
const recogniser = {
  name: 'slow',
  close: vi.fn(),
  async transcribe() {
    mostListening = Math.max(mostListening, ++listening);
    await new Promise((resolve) => setTimeout(resolve, 20));
    listening--;
    return TEXT;
  },
};
const agent = { module: usingTools(TRANSFER), tools: 'sandboxed' };
const settings = { transport: 'offline', recogniser, agent, out: fileDir(), progress: silentProgress };
const test = createTest(settings);

test('nothing opens until it is used', () => expect(openings()).toEqual([0, 0, 0]));

describe.concurrent('concurrent tests', () => {
  test.for([1, 2, 3])('seed %i', async (seed, { voicelane }) => {
    await expect(clip).toSurvive('pstn', { seed, text: TEXT });
    expect(await voicelane.call(scenario, { rung: 1, seed })).toHaveCalledTool('transfer');
    await expect(clip).toSurvive('g711a', { seed, text: TEXT });
  });
});

test('they took turns on a rig that opened once, and each run verifies', async () => {
  expect([...openings(), mostListening]).toEqual([1, 1, 1, 1]);
  const runs = readdirSync(settings.out).filter((name) => name !== 'clips');
  expect(runs).toHaveLength(9);
  for (const run of runs) expect((await verify(join(settings.out, run))).problems).toEqual([]);
});

plainTest("closing ends every part but the user's recogniser, and a later run cleans up after itself", async () => {
  const rig = new TestRig(settings);
  const watch = (open) => vi.spyOn(open.mock.settledResults.at(-1).value, 'close');
  await rig.replay(clip, 'pstn', {});
  const closers = [watch(openConnector)];
  await rig.call(scenario, { rung: 1 });
  closers.push(watch(openAgent));
  const waiting = expect(rig.replay(clip, 'pstn', {})).rejects.toThrow('ended before');
  await rig.close();
  await waiting;
  expect([...closers, recogniser.close].map((close) => close.mock.calls.length)).toEqual([1, 1, 0]);

  const close = vi.fn();
  openAgent.mockImplementationOnce(async (...args) => ({ ...(await openAgent(...args)), close }));
  await rig.call(scenario, { rung: 1 });
  expect(close).toHaveBeenCalledOnce();
});
