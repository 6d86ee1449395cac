import { spawn, spawnSync } from 'node:child_process';
import { once } from 'node:events';
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { campaign } from '../../../src/index.js';
import { BIN, readJson, readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

/** With HEAR set, it hangs once it has heard that many clips. */
const RECOGNISER = `let left = Number(process.env.HEAR ?? Infinity);
export default (clip) => (left-- > 0 ? 'Please transfer ' + (clip.samples[9000] > 0 ? 15 : 50) : new Promise(() => {}));`;

async function prepared() {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'hear.mjs'), RECOGNISER);
  writeFileSync(join(cwd, 'hum.wav'), readFileSync(fixturePath('transfer-fifty')));
  const lines = [`fixtures: ${fixturePath('transfer-fifteen')}`, 'channels:', '  - noise:file=hum.wav:snrDb=10|0'];
  writeFileSync(join(cwd, 'c.yaml'), [...lines, 'seeds: 5', 'transport: offline', 'recogniser: hear.mjs'].join('\n'));
  const { report } = await campaign(join(cwd, 'c.yaml'), { out: join(cwd, 'whole'), workers: 1 });
  return { cwd, unbroken: report.trials };
}

test('goes on after Ctrl-C and kill -9, whatever the workers, and keeps a second process out', async () => {
  const { cwd, unbroken } = await prepared();
  const args = ['campaign', 'c.yaml', '--fail-on', 'never', '--out', 'run'];
  const traces = join(cwd, 'run', 'traces.jsonl');
  const stored = () => (existsSync(traces) ? readFileSync(traces, 'utf8').split('\n').length - 1 : 0);
  const hangingAt = async (trials, workers, clips) => {
    const env = { ...process.env, HEAR: clips };
    const child = spawn(process.execPath, [BIN, ...args, '--workers', workers], { cwd, env });
    onTestFinished(() => void child.kill('SIGKILL'));
    await vi.waitFor(() => expect(stored()).toBe(trials), { timeout: 40_000 });
    // Its workers share its standard error, so that closes only when they have gone too.
    return (signal) => child.kill(signal) && once(child, 'close');
  };

  const interrupt = await hangingAt(2, '1', '3');
  expect(await voicelane(args, { cwd })).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('Another campaign is running in run'),
  });
  await interrupt('SIGINT');
  const kill = await hangingAt(6, '2', '2');
  await kill('SIGKILL');

  const last = await voicelane([...args, '--workers', '1'], { cwd });
  expect(last).toMatchObject({ code: 0, stderr: expect.stringContaining('6 of 10 trials are done') });
  expect(Math.max(...last.stdout.split('\n').map((line) => line.length))).toBeLessThanOrEqual(80);
  expect(readJson(cwd, 'run', 'report.json').trials).toEqual(unbroken);
  expect(readTraces(join(cwd, 'run'))).toEqual(unbroken);
}, 120_000);

const canMount = spawnSync('unshare', ['-rm', 'mount', '-t', 'tmpfs', 'tmpfs', '/mnt']).status === 0;

test.skipIf(!canMount)('goes on after a full disk', async () => {
  const { cwd, unbroken } = await prepared();
  mkdirSync(join(cwd, 'disk'));
  const script = `mount -t tmpfs -o size=4m tmpfs disk && head -c 3300000 /dev/zero > disk/ballast || exit
    "$@"; echo "exit $?" >&2; rm disk/ballast; "$@"`;
  const command = [process.execPath, BIN, 'campaign', 'c.yaml', '--out', 'disk/run', '--workers', '1', '--json'];
  const { stdout, stderr } = spawnSync('unshare', ['-rm', 'sh', '-c', script, 'sh', ...command], {
    cwd,
    encoding: 'utf8',
  });
  expect(stderr).toMatch(/the disk is full[^]*exit 3[^]*Going on in disk\/run: \d of 10/);
  expect(JSON.parse(stdout).trials).toEqual(unbroken);
});
