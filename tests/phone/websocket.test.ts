// Voicelane as a carrier, against bots that speak each protocol.
import { createHmac } from 'node:crypto';
import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import getPort from 'get-port';
import { describe, expect, test } from 'vitest';
import { call as placeCalls, campaign, verify } from '../../src/index.js';
import { AgentCrash } from '../../src/support/call-fault.js';
import { openPhone } from '../support/phone/calls.js';
import { afterEachSound, beep, socketBot } from '../support/phone/socket-bot.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';
import { dial, loudSpans, PHONE } from '../support/targets.js';

const ASK = { play: fixturePath('transfer-fifty') };
const lengthsMs = (call) =>
  loudSpans(call.heard()).map(({ startMs, endMs }) => Math.round((endMs - startMs) / 20) * 20);

const USUAL = {
  play: 'media',
  clear: 'clear',
  mark: { event: 'mark', mark: { name: 'end' } },
  played: 'mark',
  bytes: 160,
  packetMs: 20,
};
const PROTOCOLS = {
  twilio: {
    ...USUAL,
    start: { start: { customParameters: { tenant: 'demo' }, mediaFormat: { encoding: 'audio/x-mulaw' } } },
  },
  telnyx: {
    ...USUAL,
    start: { stream_id: expect.any(String), start: { from: PHONE, media_format: { encoding: 'PCMU' } } },
  },
  plivo: {
    ...{
      ...USUAL,
      play: 'playAudio',
      clear: 'clearAudio',
      mark: { event: 'checkpoint', name: 'end' },
      played: 'playedStream',
    },
    start: { extra_headers: 'tenant=demo', start: { callId: expect.any(String) } },
  },
  exotel: {
    ...USUAL,
    bytes: 1600,
    packetMs: 100,
    start: { start: { from: PHONE, custom_parameters: { tenant: 'demo' } } },
  },
};

describe.concurrent.each(Object.entries(PROTOCOLS))('as %s', REAL_TIME, (name, protocol) => {
  const audio = (ms) => ({ event: protocol.play, media: { payload: beep(ms, name === 'exotel') } });

  test('sends frames in real time, and plays early audio out before its mark', async (context) => {
    const bot = await socketBot(context, (call) => [call.send(audio(1000)), call.send(protocol.mark)]);
    const call = await dial(await openPhone(context, bot.agent(name, { parameters: { tenant: 'demo' } })));
    call.line.sendDtmf('7');
    await call.wait(2000);
    expect((await call.hangUp()).wireCodec).toBe(name === 'exotel' ? 'pcm16' : 'g711u');
    const [{ of }] = bot.calls;
    const [[start], media, [played]] = [of('start'), of('media'), of(protocol.played)];
    expect(start).toMatchObject(protocol.start);
    expect(of('dtmf')).toMatchObject([{ dtmf: { digit: '7' } }]);
    expect(new Set(media.map((frame) => Buffer.from(frame.media.payload, 'base64').length))).toEqual(
      new Set([protocol.bytes]),
    );
    expect(media).toHaveLength(2000 / protocol.packetMs - 1);
    expect(media.at(-1).atMs - start.atMs).toBeGreaterThan(1800);
    expect(played.atMs - start.atMs).toBeGreaterThan(1000);
    expect(lengthsMs(call)).toEqual([1000]);
  });

  test('plays no more once the bot clears', async (context) => {
    const bot = await socketBot(context, (call) => {
      call.send(audio(10_000));
      call.on('dtmf', () => call.send({ event: protocol.clear }));
    });
    const call = await dial(await openPhone(context, bot.agent(name)));
    await call.wait(1000);
    call.line.sendDtmf('1');
    await call.wait(1000);
    await call.hangUp();
    expect(loudSpans(call.heard())).toEqual([{ startMs: expect.any(Number), endMs: expect.closeTo(1000, -2.5) }]);
  });
});

describe.concurrent('a socket', REAL_TIME, () => {
  test("gives Twilio's pending marks back on a clear, and passes over frames that are not the stream's", async (context) => {
    const bot = await socketBot(context, (call) => {
      call.socket.send('not JSON');
      call.send({ event: 'media', streamSid: 'another', media: { payload: beep(500) } });
      call.once('dtmf', () => [call.play(9000), call.send(USUAL.mark), call.send({ event: 'clear' })]);
    });
    const call = await dial(await openPhone(context, bot.agent()));
    await call.wait(600);
    call.line.sendDtmf('1');
    await call.wait(400);
    await call.hangUp();
    expect([lengthsMs(call), bot.calls[0].of('mark').length, bot.calls[0].frames.at(-1).event]).toEqual([
      [],
      1,
      'stop',
    ]);
  });

  test('that the bot closes is a hang-up, and one that it drops is its crash', async (context) => {
    const bot = await socketBot(context, (call) =>
      call.on('dtmf', ({ dtmf }) => (dtmf.digit === '1' ? call.socket.close(1000) : call.socket.terminate())),
    );
    const target = await openPhone(context, bot.agent());
    const [closed, dropped] = await Promise.all([dial(target), dial(target)]);
    closed.line.sendDtmf('1');
    await closed.until(() => closed.of('hang-up').length > 0);
    expect((await closed.hangUp()).fault).toBeUndefined();
    dropped.line.sendDtmf('2');
    await expect(dropped.wait(5000)).rejects.toSatisfy(
      (error) => error instanceof AgentCrash && /dropped its socket/.test(error.message),
    );
  });

  test("is found by the carrier's signed request, on the webhook's own host", async (context) => {
    const twiml =
      '<?xml version="1.0"?><Response><Connect><Stream url="wss://None/media?a=1"><Parameter name="lang" value="en"/></Stream></Connect></Response>';
    const bot = await socketBot(context, undefined, () => [200, twiml]);
    const agent = {
      ...bot.agent('twilio', { url: undefined, webhook: bot.webhook }),
      env: { TWILIO_AUTH_TOKEN: 'token' },
    };
    const call = await dial(await openPhone(context, agent));
    await call.wait(100);
    await call.hangUp();
    const [[{ form, headers }], [{ url, of }]] = [bot.requests, bot.calls];
    const signed =
      bot.webhook +
      Object.keys(form)
        .sort()
        .map((name) => name + form[name])
        .join('');
    expect(headers['x-twilio-signature']).toBe(createHmac('sha1', 'token').update(signed).digest('base64'));
    expect([url, form.From, of('start')[0].start]).toMatchObject([
      '/media?a=1',
      PHONE,
      { callSid: form.CallSid, customParameters: { lang: 'en' } },
    ]);
  });

  test.for([
    [[500, ''], /webhook answered 500/, true],
    [[404, ''], /webhook answered 404/, false],
    [[200, '<Response><Say>Hello</Say></Response>'], /named no media stream/, false],
  ])('is not reached by a webhook that answers %j', async ([answer, message, isItsFault], context) => {
    const bot = await socketBot(context, undefined, () => answer);
    const error = await dial(
      await openPhone(context, bot.agent('twilio', { url: undefined, webhook: bot.webhook })),
    ).catch((it) => it);
    expect([error.message, error instanceof AgentCrash]).toEqual([expect.stringMatching(message), isItsFault]);
  });

  test('is not called where nothing listens, its program has ended, or another program has its port', async (context) => {
    const agent = { websocket: { url: `ws://127.0.0.1:${await getPort()}/`, protocol: 'twilio' }, tools: 'sandboxed' };
    await expect(dial(await openPhone(context, agent))).rejects.toThrow(/nothing listens/);
    await expect(
      dial(await openPhone(context, { ...agent, command: 'echo no key >&2; exit 3' })),
    ).rejects.toMatchObject({
      message: expect.stringMatching(/program .*3/),
      log: 'no key',
    });
    const other = await socketBot(context);
    await expect(dial(await openPhone(context, { ...other.agent(), command: 'true' }))).rejects.toThrow(
      /Another program listens/,
    );
    expect(other.calls).toEqual([]);
  });
});

describe('a whole call', REAL_TIME, () => {
  const DEAF = { name: 'deaf', version: '1', transcribe: async () => '' };
  const place = async (context, scenario, agent) => {
    const result = await placeCalls(scenario, { agent, recogniser: DEAF, out: scratchDir(), page: false });
    expect((await verify(result.dir)).problems).toEqual([]);
    return result.report.trials[0];
  };

  test('needs no witness, and is timed by what was played', async (context) => {
    const bot = await socketBot(context, (call) =>
      afterEachSound(call, () => {
        call.send({ event: 'media', media: { payload: Buffer.alloc(8 * 600, 0xff).toString('base64') } });
        call.play(500);
      }),
    );
    const trial = await place(context, { turns: [ASK] }, bot.agent());
    expect(trial).toMatchObject({
      verdict: 'pass',
      transport: 'websocket',
      wire_codec: 'g711u',
      phone_survival: { tier: 'channel_simulated' },
    });
    expect(trial.timing.responses[0].latency_ms).toBeCloseTo(700 + 600, -2.5);
  });

  test('fails, with the cause, when the bot drops its socket', async (context) => {
    const bot = await socketBot(context, (call) => sleep(500).then(() => call.socket.terminate()));
    expect(await place(context, { turns: [ASK] }, bot.agent())).toMatchObject({
      verdict: 'fail',
      why: expect.stringContaining('dropped its socket'),
    });
  });

  test('has each request to the stand-in back end as a tool call', async (context) => {
    const port = await getPort();
    const bot = await socketBot(context, (call) =>
      afterEachSound(call, async () => {
        await fetch(`http://127.0.0.1:${port}/bookings`, { method: 'POST', body: '{"people":4}' });
        call.play(500);
      }),
    );
    const agent = { ...bot.agent(), backend: { port, routes: { 'POST /bookings': { tool: 'book' } } } };
    const whyFor = async (people) =>
      (await place(context, { turns: [ASK], expect: { tool: { name: 'book', args: { people } } } }, agent)).why;
    expect(await whyFor(4)).toBeUndefined();
    expect(await whyFor(5)).toMatch(/book/);
  });

  test('is placed by a campaign too', async (context) => {
    const [bot, dir] = [await socketBot(context, (call) => afterEachSound(call, () => call.play(500))), scratchDir()];
    writeFileSync(join(dir, 'agent.yaml'), JSON.stringify({ ...bot.agent(), concurrency: 2 }));
    writeFileSync(join(dir, 'yes.yaml'), JSON.stringify({ turns: [ASK] }));
    writeFileSync(
      join(dir, 'campaign.yaml'),
      JSON.stringify({ scenarios: ['yes.yaml'], agent: 'agent.yaml', channels: ['pstn'] }),
    );
    const { report } = await campaign(join(dir, 'campaign.yaml'), { out: join(dir, 'run'), page: false });
    expect(report.trials).toMatchObject([{ verdict: 'pass', transport: 'websocket' }]);
  });

  test.for([
    [{ expect: { tool: 'book' } }, {}, /no witness sees .*witness: pipecat/],
    [{ expect: { transfer: true } }, {}, /transfers cannot be seen/],
    [{}, { rung: 1 }, /carries no text/],
    [{}, { channels: ['g711u,jitter'] }, /needs an agent with sip:/],
  ])('is refused before it is placed for %j %j', async ([more, options, message], context) => {
    const bot = await socketBot(context);
    await expect(
      placeCalls({ turns: [{ say: 'Hello.' }], ...more }, { agent: bot.agent(), out: scratchDir(), ...options }),
    ).rejects.toThrow(message);
    expect(bot.calls).toEqual([]);
  });
});
