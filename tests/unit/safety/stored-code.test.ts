import { appendFileSync, existsSync, readdirSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { callCommand } from '../../../src/analysis/blame/call-command.js';
import { recogniserArgs } from '../../../src/analysis/blame/run-recogniser.js';
import { readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const GRAPH = `import { writeFileSync } from 'node:fs';
writeFileSync('ran', '');
export default (context, input) => input;`;
/** Noise in the silence before the speech changes the word. */
const LISTENER = `export const name = 'scripted';
export default ({ samples }) => (samples.subarray(0, 800).some((it) => Math.abs(it) > 0.01) ? 'no' : 'yes');`;
const LISTEN = ['--recogniser', './hear.mjs'];
const CHANNEL = 'webAudio:module=graph.mjs,noise:snrDb=0,g711u:lossPercent=10';

test("a stored module is never run, and the user's own copy is", async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'graph.mjs'), GRAPH);
  writeFileSync(join(cwd, 'hear.mjs'), LISTENER);
  const run = async (...args) => {
    rmSync(join(cwd, 'ran'), { force: true });
    return { ...(await voicelane(args, { cwd })), ran: existsSync(join(cwd, 'ran')) };
  };
  const clip = [fixturePath('yes-confirm'), '--text', 'yes', '--transport', 'offline'];
  const own = await run('replay', ...clip, ...LISTEN, '--channel', CHANNEL, '--blame', '--out', 'run', '--json');
  expect(JSON.parse(own.stdout).blame.trials[0].blamed).toMatchObject({ stage: 'noise' });
  const [{ id }] = readTraces(join(cwd, 'run'));

  const again = ['replay', '--from', 'run', '--trial', id, ...LISTEN];
  const blame = ['blame', 'run', ...LISTEN];
  for (const args of [again, blame, [...blame, '--trial', id, '--shrink'], [...blame, '--trial', id, '--slide']]) {
    expect(await run(...args)).toMatchObject({
      code: 2,
      ran: false,
      stderr: expect.stringMatching(/never run.*--file/s),
    });
  }
  for (const args of [
    ['report', 'run'],
    ['verify', 'run'],
    ['fixture', 'trial', 'run', id],
  ]) {
    expect(await run(...args)).toMatchObject({ code: 0, ran: false });
  }
  expect(await run(...blame, '--file', 'graph.mjs')).toMatchObject({ code: 0, ran: true });
  expect(await run(...again, '--file', 'graph.mjs', '--blame', '--fail-on', 'dies')).toMatchObject({
    code: 1,
    ran: true,
  });
  appendFileSync(join(cwd, 'graph.mjs'), '// Changed.');
  expect(await run(...again, '--file', 'graph.mjs')).toMatchObject({ code: 2, ran: false });
}, 120_000);

test('a merge copies a stored module, and does not run it', async () => {
  const cwd = scratchDir();
  writeFileSync(join(cwd, 'graph.mjs'), GRAPH);
  writeFileSync(join(cwd, 'hear.mjs'), LISTENER);
  const plan = { fixtures: fixturePath('yes-confirm'), channels: [CHANNEL], transport: 'offline' };
  writeFileSync(join(cwd, 'c.yaml'), JSON.stringify(plan));
  await voicelane(['campaign', 'c.yaml', ...LISTEN, '--shard', '1/1', '--out', 'shard'], { cwd });
  rmSync(join(cwd, 'ran'));
  await voicelane(['merge', 'shard', '--out', 'whole'], { cwd });
  expect(readdirSync(join(cwd, 'whole', 'evidence'))).toContainEqual(expect.stringMatching(/\.mjs$/));
  expect(existsSync(join(cwd, 'ran'))).toBe(false);
}, 60_000);

test.each(['whisper-/../run/evidence/x.mjs', 'whisper-tiny.mjs', 'command:sh x', './x.mjs'])(
  'a stored recogniser named %s is not put in a command to paste',
  (recogniser) => {
    expect(recogniserArgs({ versions: { recogniser } }, {})).toEqual(['--recogniser', 'YOUR_RECOGNISER']);
  },
);

test.each([
  ['webAudio:module=run/evidence/x.mjs', 'CHANNEL'],
  ['WEBAUDIO:module=sha256-0123456789abcdef', 'CHANNEL'],
  ['run/evidence/x.yaml', 'CHANNEL'],
  ['x y.yaml', 'CHANNEL'],
  ['noise:file=/home/me/private.wav', 'CHANNEL'],
  ['noise:snrDb=10', 'noise:snrDb=10'],
])('a stored chain %s is pasted as %s', async (chain, shown) => {
  const trial = { agent: {}, source: 's', channel: 'c', chain, rung: 2, seed: 1, transport: 'offline', versions: {} };
  expect(await callCommand(trial, { chain })).toContain(` --channel ${shown} --seed`);
});
