import { existsSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test, vi } from 'vitest';
import * as api from '../../../src/index.js';
import { downloadFile } from '../../../src/support/download.js';
import { withRig } from '../../../src/trials/rig.js';
import { readTraces } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath, tone } from '../../support/signals.js';
import { scripted, transfer, TRANSFER } from '../call/scripted.js';

const TEXT = 'Please transfer fifteen dollars to account four one five five.';
const CLIP = fixturePath('transfer-fifteen');
const GRID = { fixtures: CLIP, channels: ['gain:db=-1|-2'], seeds: 2, transport: 'offline' };
const ABORTED = { name: 'AbortError', code: 'ABORT_ERR', cause: 'enough' };
const hearing = (text) => ({ name: 'scripted', transcribe: async () => text });

/** A recogniser that hears so many clips, and then aborts and never answers. */
function abortingAfter(clips) {
  const controller = new AbortController();
  const transcribe = async () => {
    if (clips-- > 0) return TEXT;
    controller.abort('enough');
    return new Promise(() => {});
  };
  return { signal: controller.signal, recogniser: { name: 'scripted', transcribe } };
}

test.each([
  ['replay', [CLIP]],
  ['replayTrial', ['run', 'abc']],
  ['call', ['transfer']],
  ['redteamRun', []],
  ['campaign', [GRID]],
  ['margin', [CLIP]],
  ['blame', ['run']],
  ['merge', [['run']]],
  ['degrade', [CLIP, 'heard.wav']],
  ['addFixtures', ['clips', { speak: 'Hello.' }]],
  ['checkFixtures', ['audio-fixtures']],
  ['play', [CLIP]],
  ['verify', ['run']],
  ['report', ['run']],
  ['doctor', []],
  ['server', []],
])('%s starts nothing with a signal that has aborted', async (name, args) => {
  const out = scratchDir();
  await expect(
    api[name](...args, { out, agent: 'reference', channel: 'pstn', signal: AbortSignal.abort('enough') }),
  ).rejects.toMatchObject(ABORTED);
  expect(readdirSync(out)).toEqual([]);
});

test.each([
  ['replay', { channels: ['gain:db=-1', 'gain:db=-2'] }],
  ['margin', { channel: 'noise:snrDb=?' }],
])('%s stops in the middle of a clip, with no void trial and no report', async (name, options) => {
  const out = scratchDir();
  const running = api[name](CLIP, { ...options, out, transport: 'offline', ...abortingAfter(2) });
  await expect(running).rejects.toMatchObject(ABORTED);
  expect(readFileSync(join(out, 'traces.jsonl'), 'utf8')).not.toContain('"verdict":"void"');
  expect(existsSync(join(out, 'report.json'))).toBe(false);
});

test('blame, a trial again and the drafts of fixtures stop in the middle of a clip', async () => {
  const options = { out: scratchDir(), transport: 'offline', page: false, recogniser: hearing('Hello.') };
  const { dir, report } = await api.replay(CLIP, options);
  const { id } = report.trials[0];
  await expect(api.blame(dir, { trials: [id], ...abortingAfter(0) })).rejects.toMatchObject(ABORTED);
  await expect(api.replayTrial(dir, id, { out: scratchDir(), ...abortingAfter(0) })).rejects.toMatchObject(ABORTED);
  const [wordless, clips] = [join(scratchDir(), 'a.wav'), scratchDir()];
  writeFileSync(wordless, readFileSync(CLIP));
  await expect(api.addFixtures(clips, { import: [wordless] }, abortingAfter(0))).rejects.toMatchObject(ABORTED);
  expect(readdirSync(clips)).toEqual([]);
});

test('a run of calls keeps those that ended, and places no more', async () => {
  const [out, controller] = [scratchDir(), new AbortController()];
  let calls = 0;
  const module = (agent) => {
    if (++calls === 2) controller.abort('enough');
    return scripted([TRANSFER, 'Done.'])(agent);
  };
  const options = { agent: { module, tools: 'sandboxed' }, rung: 1, repeat: 5, out, signal: controller.signal };
  await expect(api.call(transfer(), options)).rejects.toMatchObject(ABORTED);
  expect([calls, readTraces(out).map(({ verdict }) => verdict)]).toEqual([2, ['pass']]);
});

test('a campaign lets go of its folder, and goes on to the trials of an unbroken one', async () => {
  const out = scratchDir();
  await expect(api.campaign(GRID, { out, ...abortingAfter(2) })).rejects.toMatchObject(ABORTED);
  expect(readTraces(out).map(({ verdict }) => verdict)).toEqual(['pass']);
  const [resumed, unbroken] = [
    await api.campaign(GRID, { out, page: false, recogniser: hearing(TEXT) }),
    await api.campaign(GRID, { out: scratchDir(), page: false, recogniser: hearing(TEXT) }),
  ];
  expect(resumed.report.trials).toEqual(unbroken.report.trials);
  expect((await api.verify(out)).problems).toEqual([]);
});

test("a campaign's processes have ended when it rejects", async () => {
  const [dir, pids, controller] = [scratchDir(), scratchDir(), new AbortController()];
  const recogniser = join(dir, 'deaf.mjs');
  writeFileSync(
    recogniser,
    `import { writeFileSync } from 'node:fs';
    export default () => new Promise(() => writeFileSync(${JSON.stringify(pids)} + '/' + process.pid, ''));`,
  );
  const running = api.campaign(
    { ...GRID, recogniser },
    { out: join(dir, 'run'), workers: 2, signal: controller.signal },
  );
  await vi.waitFor(() => expect(readdirSync(pids)).toHaveLength(1), { timeout: 100_000 });
  controller.abort('enough');
  await expect(running).rejects.toMatchObject(ABORTED);
  expect(() => process.kill(Number(readdirSync(pids)[0]), 0)).toThrow('ESRCH');
}, 120_000);

test('degrade stops within a file, and leaves no part of it', async () => {
  const [input, dir, controller] = [join(scratchDir(), 'long.wav'), scratchDir(), new AbortController()];
  await api.writeWav(input, tone(300, { seconds: 70 }));
  const progress = { notice() {}, begin: () => ({ advance: () => controller.abort('enough'), end() {} }) };
  const options = { channel: 'gain:db=-1', progress, signal: controller.signal };
  await expect(api.degrade(input, join(dir, 'heard.wav'), options)).rejects.toMatchObject(ABORTED);
  expect(readdirSync(dir)).toEqual([]);
});

test('a download stops, and keeps what has arrived', async () => {
  const [path, controller] = [join(scratchDir(), 'model'), new AbortController()];
  const url = `data:application/octet-stream,${'a'.repeat(100)}`;
  async function* abortingBetween(source) {
    yield* source(0);
    controller.abort('enough');
    yield* source(0);
  }
  const running = withRig({ signal: controller.signal }, ({ progress }) =>
    downloadFile({ url, path, progress, sha256: '', label: 'a model' }, abortingBetween),
  );
  await expect(running).rejects.toMatchObject(ABORTED);
  expect(readFileSync(`${path}.download`)).toHaveLength(100);
});
