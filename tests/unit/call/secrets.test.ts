import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { readJson, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { run, scripted } from './scripted.js';

const SECRETS = ['env-held-value', 'hunter2', 'sk-abcdefghijklmnop1234', '987654321', 'pa55word'];

test("a secret in a tool's arguments or output reaches neither the terminal, the page nor the evidence", async () => {
  const cwd = scratchDir();
  const args = {
    user: 'morgan',
    keyword: 'savings',
    note: 'uses env-held-value',
    login: { password: 'hunter2' },
    headers: ['sk-abcdefghijklmnop1234'],
    accessToken: 987654321,
  };
  const tool = JSON.stringify({ name: 'login', args, output: 'db://admin:pa55word@db refused hunter2' });
  writeFileSync(
    join(cwd, 'a.mjs'),
    `export default (c) => ({ onText: () => (c.reportTool(${tool}), c.say('Done.')) });`,
  );
  writeFileSync(join(cwd, 'a.yaml'), 'module: ./a.mjs\ntools: sandboxed\nenv: { CRM_KEY: env-held-value }');
  writeFileSync(join(cwd, 's.yaml'), 'turns: [{ say: Hi., expect: { tool: { name: login, args: { note: none } } } }]');
  const { code, stdout, stderr } = await voicelane(
    ['call', 's.yaml', '--agent', 'a.yaml', '--rung', '1', '--out', 'run'],
    { cwd },
  );
  expect([code, stdout]).toEqual([1, expect.stringContaining('"user":"morgan","keyword":"savings"')]);
  const files = ['report.html', ...readdirSync(join(cwd, 'run', 'evidence')).map((name) => `evidence/${name}`)];
  const written = [
    stdout.replace(/\n */g, ''),
    stderr,
    ...files.map((name) => readFileSync(join(cwd, 'run', name), 'utf8')),
  ];
  expect(SECRETS.filter((secret) => written.some((text) => text.includes(secret)))).toEqual([]);
  const { id } = readJson(cwd, 'run', 'report.json').trials[0];
  expect(readJson(cwd, 'run', 'evidence', `${id}.json`).checks[0].detail).toBe('note was uses ***, not none');
  expect((await voicelane(['verify', 'run'], { cwd })).code).toBe(0);
});

test('the call is judged on the real value', async () => {
  const login = (password) => ({ name: 'login', args: { password } });
  const scenario = { turns: [{ say: 'Hi.', expect: { tool: login('hunter2') } }] };
  expect((await run(scenario, scripted([login('hunter2'), 'Done.']))).failures).toEqual([]);
  const { evidence } = await run(scenario, scripted([login('hunter3'), 'Done.']));
  expect(evidence.checks[0]).toMatchObject({ result: 'fail', detail: 'password was ***, not ***' });
});
