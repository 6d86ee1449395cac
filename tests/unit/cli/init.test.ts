import { copyFileSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { parse } from 'yaml';
import { init } from '../../../src/commands/init.js';
import { packagePath } from '../../../src/support/paths.js';
import { folderOf } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

const example = (path) => readFileSync(packagePath('examples', path), 'utf8');
const read = (dir, name) => parse(readFileSync(join(dir, name), 'utf8'));

test.each([
  ['livekit-node', { 'agent.js': example('livekit-agent/agent.js') }, { command: 'node agent.js start' }],
  [
    'livekit-python',
    { 'src/my agent.py': example('python-agent/agent.py'), 'uv.lock': '', '.env.local': '' },
    { command: "uv run python 'src/my agent.py' start", envFile: '.env.local' },
  ],
  [
    'pipecat',
    { 'bot.py': example('pipecat-bot/bot.py'), '.venv/pyvenv.cfg': '' },
    {
      command: expect.stringMatching(/^\.venv\/bin\/python bot\.py /),
      websocket: { protocol: 'twilio' },
      witness: 'pipecat',
    },
  ],
])('finds %s, and writes a workflow that calls it and compares', (kind, files, agent) => {
  const dir = folderOf({ 'node_modules/other/agent.py': example('python-agent/agent.py'), ...files });
  const result = init(dir);
  expect(result.kind).toBe(kind);
  expect(read(dir, 'voicelane.agent.yaml')).toMatchObject({ ...agent, tools: 'live' });
  const commands = read(dir, '.github/workflows/voicelane.yml')
    .jobs.voicelane.steps.flatMap(({ run }) => run ?? [])
    .join('\n');
  expect(commands).toContain(result.next);
  expect(commands).toContain('voicelane compare');
  expect(commands).not.toMatch(/cargo|rustup/);
});

test('replays a folder of recordings', () => {
  const dir = folderOf({ 'calls/one.txt': 'Yes' });
  copyFileSync(fixturePath('yes-confirm'), join(dir, 'calls/one.wav'));
  expect(init(dir)).toMatchObject({
    written: ['.github/workflows/voicelane.yml'],
    next: 'npx voicelane replay calls --channel pstn',
  });
});

test('overwrites nothing', () => {
  const dir = folderOf({ 'agent.js': example('livekit-agent/agent.js'), 'voicelane.agent.yaml': 'mine' });
  expect(init(dir).kept).toEqual(['voicelane.agent.yaml']);
  expect(init(dir).written).toEqual([]);
  expect(read(dir, 'voicelane.agent.yaml')).toBe('mine');
});

test('says what it looks for in a folder that has none of it', () => {
  expect(() => init(folderOf({ 'main.py': 'print(1)' }))).toThrow('no LiveKit worker, no Pipecat bot and no recording');
});
