import { writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { expect, test } from 'vitest';
import { naiveAgent, referenceAgent } from '../../../src/call/reference/agents.js';
import { loadAgent } from '../../../src/call/agent/agent-file.js';
import { loadModule } from '../../../src/connectors/module-host/load.js';
import { InputError } from '../../../src/support/errors.js';
import { packageVersion } from '../../../src/support/paths.js';
import { scratchDir } from '../../support/scratch.js';

function write(text, others = {}) {
  const dir = scratchDir();
  for (const [name, content] of Object.entries({ 'bank.yaml': text, ...others }))
    writeFileSync(join(dir, name), content);
  return join(dir, 'bank.yaml');
}

test('a command, with env over envFile and values as typed', () => {
  const file = write(
    'command: python agent.py start\ntools: Sandboxed\nenv_file: .env\nenv: { PIN: 0192, Debug: true, B: over }\nversion: 1.10\nreset: true',
    { '.env': '\uFEFFA="one two"\r\n# note\r\nexport B=under\r\nC=3\r\n' },
  );
  expect(loadAgent(file)).toStrictEqual({
    runs: { kind: 'command', command: 'python agent.py start' },
    label: 'bank',
    file,
    tools: 'sandboxed',
    dir: dirname(file),
    env: { A: 'one two', B: 'over', C: '3', PIN: '0192', Debug: 'true' },
    allowTools: [],
    version: '1.10',
    reset: 'true',
  });
});

test.each([
  ['name: a', 'may make real bookings'],
  ['tools: live', 'one of command, name, module, websocket, sip and connector'],
  ['name: a\ncommand: b\ntools: live', 'line 1: name stands beside command'],
  ['name: a\ntools: live\nenvFile: gone', 'line 3: envFile did not load'],
  ['name: a\ntool: live', 'Did you mean "tools"?'],
])('refuses %j', (text, message) => {
  expect(() => loadAgent(write(text))).toThrow(message);
});

test.each([
  'env: KEY=hunter2',
  'env:\n  - KEY=hunter2',
  'env: { KEY:hunter2 }',
  'env: { KEY: a,hunter2 }',
  'env:\n  KEY: *hunter2',
  'env:\n  KEY: !hunter2',
  'env:\n  KEY: |hunter2',
  'env:\n  KEY: "hunter2',
  'env:\n  KEY: [hunter2]',
  'env:\n  KEY=hunter2: x',
  'env:\n  KEY: a\n  OTHER=hunter2',
  'KEY: hunter2',
  'KEY=hunter2: x',
])('refuses %j without quoting the value', (text) => {
  const load = () => loadAgent(write(`name: a\ntools: live\n${text}`));
  expect(load).toThrow(InputError);
  expect(load).toThrow(/^(?!.*hunter2).*line \d.*$/);
});

test('a module loads when it is asked for', async () => {
  const load = (code) =>
    loadModule(
      loadAgent(
        write('module: ./a.mjs\ntools: live\nenv: { BANK_KEY: hunter2, LIVEKIT_X: zz }', code && { 'a.mjs': code }),
      ),
    );
  const loaded = await load('export default () => [process.env.BANK_KEY, process.env.LIVEKIT_X]');
  expect(loaded.module()).toEqual(['hunter2', undefined]);
  loaded.unload();
  await expect(load('export const agent = 1')).rejects.toThrow('has no default function');
  await expect(load('throw new Error("bad key hunter2")')).rejects.toThrow('did not load (Error: bad key …)');
  await expect(load(undefined)).rejects.toThrow('does not exist');
  expect(process.env.BANK_KEY).toBeUndefined();
  const module = () => ({});
  expect(await loadAgent({ module, tools: 'sandboxed' }).runs.load()).toBe(module);
});

test('the bundled agents', async () => {
  expect(loadAgent('reference')).toMatchObject({ label: 'reference', tools: 'sandboxed', version: packageVersion() });
  expect(await loadAgent('reference').runs.load()).toBe(referenceAgent);
  expect(await loadAgent('reference-naive').runs.load()).toBe(naiveAgent);
  expect(() => loadAgent('refrence')).toThrow('Did you mean "reference"?');
});
