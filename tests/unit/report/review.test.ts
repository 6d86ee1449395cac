// What a reviewer gets, and whether it can be acted on.
import { mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';

function project() {
  const cwd = scratchDir();
  for (const dir of ['desk', 'private-calls']) mkdirSync(join(cwd, dir));
  const agent =
    "export default (call) => ({ onText() { call.reportTool({ name: 'book', args: { day: 'Monday' } }); return call.say('All set.'); } });";
  writeFileSync(join(cwd, 'desk', 'desk.mjs'), agent);
  writeFileSync(join(cwd, 'desk', 'agent.yaml'), 'module: desk.mjs\ntools: sandboxed');
  writeFileSync(
    join(cwd, 'private-calls', 'ann.yaml'),
    'id: booking\nturns: [{ say: Thursday please. }]\nexpect: { tool: { name: book, args: { day: Thursday } } }',
  );
  const run = (line) => voicelane(line.split(' '), { cwd });
  return { cwd, run, read: (name) => readFileSync(join(cwd, name), 'utf8') };
}
const CALL = 'call private-calls --agent desk/agent.yaml --rung 1';
const commandIn = (text) => /^voicelane (.*)$/m.exec(text)[1];

test('exports name the wrong argument and give a command that runs, and quote only when asked', async () => {
  const { run, read } = project();
  await run(`${CALL} --out run --junit plain.xml --markdown plain.md`);
  await run('report run --quote --junit quoted.xml --markdown quoted.md');
  for (const name of ['plain.xml', 'plain.md']) {
    expect(read(name)).toContain('book was called with other arguments: day');
    expect(read(name)).not.toMatch(/Monday|Thursday|All set|private-calls|ann\.yaml/);
  }
  for (const name of ['quoted.xml', 'quoted.md']) {
    for (const part of [
      /day was \S*Monday\S*, not \S*Thursday/,
      /Thursday please/,
      /All set/,
      /private-calls\/ann\.yaml/,
    ])
      expect(read(name)).toMatch(part);
  }
  expect(commandIn(read('quoted.md'))).toContain('private-calls/ann.yaml --agent desk/agent.yaml --rung');
  for (const name of ['plain.md', 'quoted.md']) {
    expect(await run(commandIn(read(name)))).toMatchObject({
      code: 1,
      stdout: expect.stringContaining('other arguments: day'),
    });
  }
});

test('a name that two files hold, or none, is refused', async () => {
  const { cwd, run, read } = project();
  writeFileSync(join(cwd, 'copy.yaml'), read('private-calls/ann.yaml'));
  expect(await run('call booking --agent desk --find --rung 1')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/Both copy\.yaml and/),
  });
  expect(await run('call booking --agent nobody --find --rung 1')).toMatchObject({
    code: 2,
    stderr: expect.stringMatching(/No file under/),
  });
});

test('runs that differ in their channel pair across it, and a comparison with no pairs says so', async () => {
  const { run } = project();
  const CALLS = 'call transfer --agent reference-naive --rung 1 --repeat 7';
  await run(`${CALLS} --out old`);
  await run(`${CALLS} --channel mishear:numbersPercent=100 --out new`);
  await run(`${CALLS} --channel mishear:numbersPercent=100 --channel mishear --out both`);
  const outcomeOf = async (flags) => JSON.parse((await run(`compare old new --json${flags}`)).stdout);
  expect((await outcomeOf('')).outcome).toMatchObject({
    result: 'inconclusive',
    reasons: [expect.stringContaining('--across channel')],
  });
  expect(await outcomeOf(' --across channel')).toMatchObject({
    pairs: 7,
    across: [{ old: 'clean' }],
    outcome: { result: 'failed' },
  });
  expect((await run('compare old both --across channel')).code).toBe(2);
});
