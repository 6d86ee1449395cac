// An unmodified Pipecat bot, over its carrier's socket and over SIP.
import { cpSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { beforeAll, describe, expect, test } from 'vitest';
import { call, verify } from '../../src/index.js';
import { packagePath } from '../../src/support/paths.js';
import { installExample } from '../support/examples.js';
import { openPhone } from '../support/phone/calls.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { dial, loudSpans } from '../support/targets.js';

let example;
beforeAll(async () => void (example = await installExample('pipecat-bot')));

const botCommand = (dir, protocol, port) =>
  `cd '${dir}' && .venv/bin/python bot.py --transport ${protocol} --host 127.0.0.1 --port ${port}`;

async function book(agent) {
  const { report, evidence, dir } = await call(join(example, 'booking.yaml'), {
    agent,
    out: scratchDir(),
    page: false,
  });
  expect((await verify(dir)).problems).toEqual([]);
  const [{ id, verdict, why, transport, timing }] = report.trials;
  const tools = evidence[id].timeline.filter(({ type }) => type === 'tool');
  return { verdict, why, transport, tools, stages: Object.keys(timing.responses.at(-1).stages_ms) };
}

const BOOKED = {
  verdict: 'pass',
  tools: [{ name: 'book_table', args: { people: 4, day: 'Friday' }, witness: 'pipecat' }],
  stages: expect.arrayContaining(['end_of_speech', 'recognition', 'tools', 'synthesis']),
};

describe('the Pipecat example', REAL_TIME, () => {
  test("books over Twilio's socket, with its tool call seen", async () => {
    expect(await book(join(example, 'agent.yaml'))).toMatchObject({ ...BOOKED, transport: 'websocket' });
  });

  test('gives the same verdict over SIP', async () => {
    const [port, sipPort] = [await getPort(), await getPort()];
    const gateway = `'${process.execPath}' '${packagePath('tests', 'support', 'phone', 'gateway.js')}' ${sipPort} ws://127.0.0.1:${port}/ws`;
    const agent = {
      command: `${gateway} & ${botCommand(example, 'twilio', port)}`,
      sip: `sip:agent@127.0.0.1:${sipPort}`,
    };
    expect(await book({ ...agent, witness: 'pipecat', tools: 'sandboxed' })).toMatchObject({
      ...BOOKED,
      transport: 'sip',
    });
  });

  test.for(['telnyx', 'plivo', 'exotel'])(
    'greets a caller from %s, with no account there',
    async (protocol, context) => {
      const port = await getPort();
      const address =
        protocol === 'exotel' ? { url: `ws://127.0.0.1:${port}/ws` } : { webhook: `http://127.0.0.1:${port}/` };
      const agent = {
        command: botCommand(example, protocol, port),
        websocket: { protocol, ...address },
        tools: 'sandboxed',
      };
      const phone = await dial(await openPhone(context, agent));
      await phone.until(() => loudSpans(phone.heard()).length > 1);
      expect((await phone.hangUp()).log).not.toMatch(/ERROR|Traceback/);
    },
  );
});

test.for(['', '"$VOICELANE_LAUNCHER"'])(
  "a bot's .env brings back neither its keys nor its carrier, with python %s",
  async (launcher, context) => {
    const dir = scratchDir();
    symlinkSync(join(example, '.venv'), join(dir, '.venv'));
    cpSync(packagePath('tests', 'support', 'phone', 'probe.py'), join(dir, 'bot.py'));
    writeFileSync(
      join(dir, '.env'),
      'TWILIO_AUTH_TOKEN=real\nOPENAI_BASE_URL=http://model.invalid/v1\nGREETING=hello\n',
    );
    const command = `cd '${dir}' && ${launcher && 'PYTHONPATH='} .venv/bin/python ${launcher} bot.py`;
    const websocket = { url: `ws://127.0.0.1:${await getPort()}/`, protocol: 'twilio' };
    await expect(
      dial(await openPhone(context, { command, websocket, witness: 'llm', tools: 'sandboxed' })),
    ).rejects.toThrow(/program/);
    expect(JSON.parse(readFileSync(join(dir, 'found.json'), 'utf8'))).toEqual({
      token: 'voicelane',
      model: expect.stringMatching(/^http:\/\/127\.0\.0\.1:/),
      greeting: 'hello',
      hangsUpByApi: false,
      lookUp: expect.stringContaining('Voicelane keeps'),
    });
  },
);
