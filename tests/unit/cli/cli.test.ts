import { copyFileSync, existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { describe, expect, test } from 'vitest';
import { resample } from '../../../src/audio/resample.js';
import { channels, readAudio, writeWav } from '../../../src/index.js';
import { readJson, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { bestLag, fixture, fixturePath } from '../../support/signals.js';

const CLIP = fixturePath('transfer-fifteen');

/** A folder with a recogniser that hears the clean twin rightly, and then `heard`. */
function workspace(heard = 'Please transfer $50 to account 4155.') {
  const cwd = scratchDir();
  const answers = JSON.stringify(['Please transfer $15 to account 4155.', heard]);
  writeFileSync(
    join(cwd, 'asr.mjs'),
    `const answers = ${answers}; export default () => (console.log('chatter'), answers.shift());`,
  );
  writeFileSync(join(cwd, 'empty.wav'), '');
  writeFileSync(join(cwd, 'text.wav'), 'not audio');
  return cwd;
}
const REPLAY = ['replay', CLIP, '--transport', 'offline', '--recogniser', 'asr.mjs'];

test('channels shows every preset with its chain, and every option, within 80 columns', async () => {
  const { stdout } = await voicelane(['channels']);
  const { presets, operators } = channels();
  for (const { name, chain } of presets)
    expect(stdout.replace(/,\n +/g, ',')).toMatch(new RegExp(`  ${name} .*\\n *${chain}`));
  for (const { name } of operators.flatMap(({ options }) => options)) expect(stdout).toContain(`    ${name} `);
  expect(stdout.split('\n').filter((line) => line.length > 80)).toEqual([]);
  expect(JSON.parse((await voicelane(['channels', '--json'])).stdout)).toEqual(channels());
});

describe('degrade', () => {
  test("keeps the input's rate, length and timing, with no model and no cache", async () => {
    const cwd = scratchDir();
    const input = resample(await fixture(), 44_100);
    await writeWav(join(cwd, 'in.wav'), input);
    const args = ['degrade', 'in.wav', 'out.wav', '--channel', 'noise:snrDb=20,g722', '--json'];
    const { code, stdout } = await voicelane(args, { cwd, env: { VOICELANE_CACHE_DIR: join(cwd, 'cache') } });
    const output = await readAudio(join(cwd, 'out.wav'));
    expect([code, output.sampleRateHz, output.samples.length]).toEqual([0, 44_100, input.samples.length]);
    expect(Math.abs(bestLag(input.samples, output.samples, 50))).toBeLessThanOrEqual(1);
    expect(JSON.parse(stdout).files[0].measured.snr_db).toBeCloseTo(20, 1);
    expect(existsSync(join(cwd, 'cache'))).toBe(false);
  });

  test('mirrors a folder, also into a folder inside it, twice', async () => {
    const cwd = scratchDir();
    mkdirSync(join(cwd, 'day 1'));
    for (const name of ['a.WAV', 'day 1/b.wav']) copyFileSync(CLIP, join(cwd, name));
    for (let time = 0; time < 2; time++) await voicelane(['degrade', '.', 'out', '--channel', 'clean'], { cwd });
    expect(readdirSync(join(cwd, 'out'), { recursive: true }).sort()).toEqual([
      'a.wav',
      'day 1',
      join('day 1', 'b.wav'),
    ]);
    expect(readFileSync(join(cwd, 'out', 'a.wav')).equals(readFileSync(CLIP))).toBe(true);
  });

  test('says when samples were clipped', async () => {
    const { stderr } = await voicelane(['degrade', CLIP, 'out.wav', '--channel', 'gain:db=30'], { cwd: scratchDir() });
    expect(stderr).toMatch(/\d+ samples passed full scale/);
  });
});

describe('replay', () => {
  test('shows the lost words, and exits 1 unless it is only exploring', async () => {
    const { code, stdout } = await voicelane(REPLAY, { cwd: workspace() });
    expect(code).toBe(1);
    expect(stdout).toMatch(/transfer-fifteen +dies/);
    expect(stdout).toMatch(/said +please transfer \[15\] dollars.*\n +heard +please transfer \[50\] dollars/);
    expect(stdout).toContain('offline transport');
    const exploring = await voicelane([...REPLAY, '--fail-on', 'never', '--json'], { cwd: workspace() });
    expect([exploring.code, JSON.parse(exploring.stdout).passed]).toEqual([0, null]);
  });

  test('exits 3 if it tested nothing', async () => {
    const { code, stdout } = await voicelane([...REPLAY, '--text', 'Never on the ninth.'], { cwd: workspace() });
    expect([code, stdout]).toEqual([3, expect.stringContaining('1 of 1 trials untested')]);
  });

  test("--json prints the report alone, even if the user's module prints", async () => {
    const cwd = workspace();
    const { stdout, stderr } = await voicelane([...REPLAY, '--json', '--out', 'run'], { cwd });
    expect(JSON.parse(stdout)).toEqual(readJson(cwd, 'run', 'report.json'));
    expect(stderr).toContain('chatter');
  });

  test("a transcript or a file's name cannot steer the terminal", async () => {
    const cwd = workspace('\u001b[2J\u001b]0;owned\u0007');
    copyFileSync(CLIP, join(cwd, 'a\u001b[31m.wav'));
    writeFileSync(join(cwd, 'a\u001b[31m.txt'), 'Please transfer $15 to account 4155.');
    const { stdout } = await voicelane(REPLAY.with(1, 'a\u001b[31m.wav'), { cwd });
    expect(stdout).toContain('dies');
    expect(stdout).not.toContain('\u001b');
  });
});

const closedPort = await getPort({ host: '127.0.0.1' });
const deadServer = {
  LIVEKIT_URL: `ws://127.0.0.1:${closedPort}`,
  LIVEKIT_API_KEY: 'key',
  LIVEKIT_API_SECRET: 'secret',
};

test.each([
  [['replay', 'nowhere.wav'], 2, 'does not exist'],
  [['replay', 'empty.wav'], 2, 'it is empty'],
  [['replay', 'text.wav'], 2, 'ffmpeg'],
  [['replay', CLIP, '--channel', 'caffe'], 2, 'Did you mean "cafe"'],
  [['replay', CLIP, '--channel', 'noise:snrDb=loud'], 2, 'snrDb must be a number from -40 to 100'],
  [['replay', CLIP, '--chanel', 'pstn'], 2, 'Did you mean --channel'],
  [['replay', CLIP, '--seed', '1.5'], 2, 'whole number'],
  [['replay', CLIP, '--fail-on', 'anything'], 2, 'partial, dies, never'],
  [['replay', CLIP, '--expect', 'sixty'], 2, 'is not in the text'],
  [[...REPLAY, '--out', 'text.wav'], 2, 'Cannot write text.wav'],
  [['degrade', CLIP, 'out.wav'], 2, '--channel'],
  [['degrade', 'text.wav', 'text.wav', '--channel', 'pstn'], 2, 'would replace an input'],
  [['degrade', CLIP, 'out.mp3', '--channel', 'pstn'], 2, 'name it out.wav'],
  [REPLAY.with(3, 'livekit'), 3, 'LIVEKIT_URL', deadServer],
  [REPLAY.with(3, 'auto'), 3, 'LIVEKIT_URL', deadServer],
])('%j exits %i with one line', async (args, expectedCode, message, env) => {
  const cwd = workspace();
  const { code, stdout, stderr } = await voicelane(args, { cwd, env });
  expect([code, stdout]).toEqual([expectedCode, '']);
  expect(stderr).toMatch(/^voicelane: .*\n$/);
  expect(stderr).toContain(message);
  expect(existsSync(join(cwd, 'voicelane-runs'))).toBe(false);
});
