import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { CampaignKeys } from '../../../src/campaign/queue/campaign-keys.js';
import { campaign, redteamRun, verify, worker } from '../../../src/index.js';
import { TRAP_CLASSES } from '../../../src/records/taxonomy.js';
import { silentProgress } from '../../../src/support/progress.js';
import { withRig } from '../../../src/trials/rig.js';
import { hasRedis, startRedis } from '../../support/redis.js';
import { scratchDir } from '../../support/scratch.js';

const listening = (notices) => ({ ...silentProgress, notice: (message) => notices.push(message) });

describe('a rig', () => {
  test('closes all that it owns, last first, and tells of a failure without hiding the first error', async () => {
    const seen = [];
    const running = withRig({ progress: listening(seen) }, async (rig) => {
      rig.own('The first', () => seen.push('first closed'));
      rig.own('The second', () => Promise.reject(new Error('stuck')));
      throw new Error('the work broke');
    });
    await expect(running).rejects.toThrow('the work broke');
    expect(seen).toEqual(['The second did not close cleanly: stuck', 'first closed']);
  });

  test('with no progress, warns of such a failure and keeps the result', async () => {
    const warn = vi.spyOn(process, 'emitWarning').mockImplementation(() => {});
    onTestFinished(() => warn.mockRestore());
    const result = await withRig({}, async (rig) => {
      rig.own('The agent', () => Promise.reject(new Error('stuck')));
      return 'done';
    });
    expect([result, warn.mock.calls]).toEqual([
      'done',
      [['The agent did not close cleanly: stuck', 'VoicelaneWarning']],
    ]);
  });

  test("opens a part once, and leaves the user's own recogniser open", async () => {
    const close = vi.fn();
    await withRig({ recogniser: { name: 'mine', transcribe: async () => '', close } }, async (rig) => {
      expect(await rig.recogniser()).toBe(await (await rig.speech(2)).openRecogniser());
    });
    expect(close).not.toHaveBeenCalled();
  });
});

describe("a red-team campaign's detector", () => {
  const only = [TRAP_CLASSES[0]];
  const common = { agent: 'reference-naive', rung: 1 };
  const plan = { ...common, redteam: { only } };
  const verdicts = ({ report }) => [
    ...new Set(report.trials.map((it) => `${it.detection_source} ${it.detection_verdict}`)),
  ];
  function detectorFile(answer) {
    const path = join(scratchDir(), 'detector.mjs');
    writeFileSync(path, `export default () => ${answer};`);
    return path;
  }

  test('is found beside the file, and gives the trials of the command, in other processes too', async () => {
    const detector = detectorFile(true);
    const file = join(detector, '..', 'plan.yaml');
    writeFileSync(file, JSON.stringify({ ...plan, detector: 'detector.mjs' }));
    const direct = await redteamRun({ ...common, only, detector, out: scratchDir(), page: false });
    const { report, dir } = await campaign(file, { out: scratchDir(), workers: 2, page: false });
    expect(verdicts({ report })).toEqual(['detector flagged']);
    expect([report.trials, report.configuration.detector]).toEqual([
      direct.report.trials,
      direct.report.configuration.detector,
    ]);
    expect((await verify(dir)).problems).toEqual([]);
    const replaced = await campaign(file, { out: scratchDir(), workers: 2, page: false, detector: () => false });
    expect(verdicts(replaced)).toEqual(['detector clean']);
  }, 120_000);

  test('cannot change while the campaign is unfinished', async () => {
    const [out, controller] = [scratchDir(), new AbortController()];
    const detector = ({ text }) => text !== 'Hello.' && (controller.abort() ?? false);
    await expect(campaign(plan, { out, detector, signal: controller.signal })).rejects.toThrow('aborted');
    await expect(campaign(plan, { out })).rejects.toThrow('detector: none, not function');
  });

  test('is refused where there are no attacks', async () => {
    const calls = { ...common, scenarios: 'transfer' };
    await expect(campaign({ ...calls, detector: 'a.mjs' })).rejects.toThrow(/detector.* needs redteam/);
    await expect(campaign(calls, { detector: 'a.mjs' })).rejects.toThrow('Leave out --detector');
  });

  test.skipIf(!hasRedis)(
    "is a worker's own, and never the pack's",
    async () => {
      const { url: queue, client } = await startRedis();
      const [notices, stopping] = [[], new AbortController()];
      const start = async (detector) => {
        const running = await worker({ queue, detector, signal: stopping.signal });
        onTestFinished(() => running.stop());
      };
      await Promise.all([start(undefined), start(detectorFile(false))]);
      const detector = detectorFile(true);
      const running = campaign(
        { ...plan, detector },
        { queue, out: scratchDir(), page: false, progress: listening(notices) },
      );
      await vi.waitFor(
        () => {
          expect(notices.join('\n')).toContain('Give this worker that --detector');
          expect(notices.join('\n')).toContain("The campaign's detector is");
        },
        { timeout: 60_000 },
      );
      const [keys] = await CampaignKeys.list(client);
      expect(await keys.readContents()).not.toContain('detector.mjs');
      await start(detectorFile(true));
      expect(verdicts(await running)).toEqual(['detector flagged']);

      // The workers let go of Redis at their signal, and so does a campaign that no worker takes.
      stopping.abort();
      const waiting = new AbortController();
      const unserved = campaign(plan, { queue, out: scratchDir(), signal: waiting.signal });
      await vi.waitFor(async () => expect(await client.keys('*:pack')).toHaveLength(1), { timeout: 60_000 });
      waiting.abort();
      await expect(unserved).rejects.toMatchObject({ name: 'AbortError' });
      const connections = async () => (await client.client('LIST')).trim().split('\n');
      await vi.waitFor(async () => expect(await connections()).toHaveLength(1), { timeout: 60_000 });
      await expect(start(undefined)).rejects.toMatchObject({ name: 'AbortError' });
    },
    180_000,
  );
});
