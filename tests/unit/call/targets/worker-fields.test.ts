import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { loadAgent } from '../../../../src/call/agent/agent-file.js';
import { unjudgeableOffCloud } from '../../../../src/connectors/livekit/hosting.js';
import { scratchDir } from '../../../support/scratch.js';

function load(lines, runs = 'command: python agent.py start') {
  const path = join(scratchDir(), 'agent.yaml');
  writeFileSync(path, `${runs}\ntools: sandboxed\n${lines}\n`);
  return loadAgent(path);
}

const both = (text) => ({ job: text, room: text });

test.each([
  ['acme', both('acme')],
  ['007', both('007')],
  [`'{"tenant": "acme"}'`, both('{"tenant": "acme"}')],
  [
    '{ tenant: acme, seats: 3, phone: +15555550100, vip: true }',
    both('{"tenant":"acme","seats":3,"phone":"+15555550100","vip":true}'),
  ],
  ['\n  tags: [a]\n  note:', both('{"tags":["a"],"note":null}')],
  ['{ job: { tenant: acme }, room: desk }', { job: '{"tenant":"acme"}', room: 'desk' }],
  ['{ room: desk }', { room: 'desk' }],
  ['{ room: 12, guest: Ada }', both('{"room":12,"guest":"Ada"}')],
])('metadata: %s', (typed, metadata) => {
  expect(load(`metadata: ${typed}`).metadata).toEqual(metadata);
});

test.each([
  ['metadata: acme', 'module: agent.js', /line 3: metadata is for a LiveKit worker: a module has no job/],
  ['hosted: livekit-cloud', 'module: agent.js', /line 3: hosted is for a LiveKit worker/],
  ['metadata: [a]', undefined, /must be text, or fields/],
  ['hosted: cloud', undefined, /livekit-cloud/],
])('%s is refused', (line, runs, message) => {
  expect(() => load(line, runs)).toThrow(message);
});

test.each([
  ["{'enabled': True, 'min_duration': 0.5}", true, ['keeps_talking', 'yields', 'waits', 'deadline']],
  ["{'enabled': True, 'mode': 'vad'}", true, ['keeps_talking', 'waits', 'deadline']],
  ['{"enabled":true,"mode":"vad"}', false, ['keeps_talking']],
  [undefined, false, ['keeps_talking', 'yields', 'waits', 'deadline']],
])(
  'off LiveKit Cloud, with %s and a turn detector (%s), %j cannot be judged',
  (interruption, usesTurnDetector, kinds) => {
    expect(Object.keys(unjudgeableOffCloud({ interruption, usesTurnDetector }))).toEqual(kinds);
  },
);
