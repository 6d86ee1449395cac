// Real calls to SIPp and baresip.
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort from 'get-port';
import { describe, expect, test, vi } from 'vitest';
import { call as placeCalls, verify } from '../../src/index.js';
import { AgentCrash } from '../../src/support/call-fault.js';
import { openPhone, sipWiring } from '../support/phone/calls.js';
import { sdp, sipp, sippAgent, startBaresip } from '../support/phone/peers.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath, powerAtDb } from '../support/signals.js';
import { dial, loudSpans } from '../support/targets.js';

const { answers, asks, isHungUpOn, replies, takes, takesLogin, waits } = sipp;
const CHALLENGE = [
  replies('401 Unauthorized', {
    header: 'WWW-Authenticate: Digest realm="test", nonce="47ebe028", algorithm=MD5, qop="auth"',
  }),
  takes('ACK'),
];

async function openSipp(context, steps, { transport, env } = {}) {
  const dir = scratchDir(context);
  const target = await openPhone(context, { ...(await sippAgent(dir, steps, transport)), env });
  const errors = () =>
    readdirSync(dir).flatMap((name) => (name.endsWith('.log') ? readFileSync(join(dir, name), 'utf8') : []));
  const passed = () => vi.waitFor(() => expect(existsSync(join(dir, 'passed')), errors().join()).toBe(true), 10_000);
  return { target, passed };
}

/** Where SIPp may ask for the audio, so that each packet can be read as it was sent. */
async function rtpSink({ onTestFinished }) {
  const [socket, packets] = [createSocket('udp4'), []];
  socket.on('message', (data) =>
    packets.push({
      type: data[1] & 0x7f,
      sequence: data.readUInt16BE(2),
      timestamp: data.readUInt32BE(4),
      payload: data.subarray(12),
    }),
  );
  await once(socket.bind(0, '127.0.0.1'), 'listening');
  onTestFinished(() => socket.close());
  return { port: socket.address().port, packets };
}

describe.concurrent.each(['udp', 'tcp'])('SIPp over %s', REAL_TIME, (transport) => {
  test('checks the login, echoes the audio, moves it, transfers and hangs up', async (context) => {
    const sink = await rtpSink(context);
    const steps = [
      ...[...CHALLENGE, takesLogin('alice', 'open sesame'), answers(), waits(1500)],
      ...[
        asks('INVITE', 1, { body: sdp({ types: '8', port: sink.port }) }),
        takes(200, 'RTP/AVP 8'),
        asks('ACK', 1),
        waits(300),
      ],
      ...[
        asks('REFER', 2, { header: 'Refer-To: <sip:+15555550142@pbx.test>' }),
        takes(202),
        takes('NOTIFY', 'SIP/2.0 200 OK'),
        replies('200 OK'),
      ],
      ...[asks('BYE', 3), takes(200)],
    ];
    const env = { VOICELANE_SIP_USERNAME: 'alice', VOICELANE_SIP_PASSWORD: 'open sesame' };
    const { target, passed } = await openSipp(context, steps, { transport, env });
    const call = await dial(target);
    await call.wait(200);
    await call.play(440, 600);
    await call.until(() => call.of('hang-up').length > 0);
    expect((await call.hangUp()).fault).toBeUndefined();
    await passed();
    const [echo] = loudSpans(call.heard());
    expect(echo.endMs - echo.startMs).toBeCloseTo(600, -2);
    expect(new Set(sink.packets.map(({ type }) => type))).toEqual(new Set([8]));
    expect(call.of('transfer')).toMatchObject([{ to: 'sip:+15555550142@pbx.test', connected: true }]);
  });

  test('refuses a wrong password, which voids the call', async (context) => {
    const env = { VOICELANE_SIP_USERNAME: 'alice', VOICELANE_SIP_PASSWORD: 'wrong' };
    const { target } = await openSipp(context, [...CHALLENGE, takesLogin('alice', 'right'), answers()], {
      transport,
      env,
    });
    const error = await dial(target).catch((it) => it);
    expect([error.message, error instanceof AgentCrash]).toEqual(['the call was refused: SIP 403', false]);
  });
});

describe.concurrent('SIPp', REAL_TIME, () => {
  async function sendThrough(context, chain, act) {
    const [sink, { wire }] = [await rtpSink(context), await sipWiring(chain)];
    const { target, passed } = await openSipp(context, [answers({ port: sink.port }), isHungUpOn()]);
    const call = await dial(target, 2, {}, { wire });
    await act(call);
    const { measured } = await call.hangUp();
    await passed();
    return { measured, packets: sink.packets };
  }

  test('never gets the packets that the channel loses', async (context) => {
    const chain = 'g711u:lossPercent=20:burstMs=40';
    const { packets, measured } = await sendThrough(context, chain, (call) => call.play(440, 3000));
    const { wire } = await sipWiring(chain);
    const kept = Array.from({ length: 149 }, (_, at) => (wire.next().isLost ? [] : at)).flat();
    expect(packets.map(({ sequence }) => sequence - packets[0].sequence + kept[0])).toEqual(kept);
    expect(packets.map(({ timestamp }) => (timestamp - packets[0].timestamp) / 160 + kept[0])).toEqual(kept);
    expect(kept.length).toBeLessThan(135);
    expect(measured.loss_percent).toBeCloseTo(100 * (1 - kept.length / 149), 1);
  });

  test('gets packets out of order under jitter, as many as were measured', async (context) => {
    const { packets, measured } = await sendThrough(context, 'g711u,jitter:ms=30:reorderPercent=10', (call) =>
      call.wait(3000),
    );
    const late = packets.filter(({ sequence }, at) =>
      packets.slice(0, at).some((earlier) => earlier.sequence > sequence),
    );
    expect(late.length).toBeGreaterThan(5);
    expect(measured.reordered_percent).toBeCloseTo((100 * late.length) / packets.length, 1);
  });

  test('that is busy has failed the call', async (context) => {
    const { target } = await openSipp(context, [replies('486 Busy Here'), takes('ACK')]);
    await expect(dial(target)).rejects.toSatisfy(
      (error) => error instanceof AgentCrash && /SIP 486/.test(error.message),
    );
  });

  test('gets no audio on a machine that it names, without --remote', async (context) => {
    const { target, passed } = await openSipp(context, [answers({ address: 'media.invalid' }), isHungUpOn()]);
    await expect(dial(target)).rejects.toThrow(/audio on another machine/);
    await passed();
  });

  test('is not reached where nothing listens', async (context) => {
    const target = await openPhone(context, { sip: `sip:agent@127.0.0.1:${await getPort()}`, tools: 'sandboxed' });
    await expect(dial(target)).rejects.toThrow(/nothing listens/);
  });
});

describe('baresip', REAL_TIME, () => {
  async function started(context, rateHz) {
    const baresip = await startBaresip(scratchDir(context), rateHz);
    context.onTestFinished(baresip.stop);
    return baresip;
  }

  test.concurrent.for([
    ['g711u', 8000, 1000],
    ['g711a', 8000, 1000],
    ['g722', 16_000, 5000],
  ])('decodes %s, codes it back, and reads the keys', async ([codec, rateHz, hz], context) => {
    const baresip = await started(context, rateHz);
    const call = await dial(
      await openPhone(context, baresip.agent),
      2,
      {},
      await sipWiring(codec).then(({ wire }) => ({ wire })),
    );
    await call.wait(400);
    await call.play(hz, 1000);
    for (const key of '5#') call.line.sendDtmf(key);
    await call.wait(1000);
    expect(await call.hangUp()).toMatchObject({ wireCodec: codec, fault: undefined });
    const [{ startMs, endMs }] = loudSpans(call.heard());
    const middle = {
      samples: call.heard().subarray(16 * Math.round(startMs + 200), 16 * Math.round(startMs + 300)),
      sampleRateHz: 16_000,
    };
    expect(endMs - startMs).toBeCloseTo(1000, -2.3);
    expect(powerAtDb(middle, hz) - powerAtDb(middle, hz + 500)).toBeGreaterThan(25);
    expect([...baresip.log().matchAll(/received event: '(.)' \(end=0\)/g)].map(([, key]) => key).join('')).toBe('5#');
  });

  test('is in a record that names the wire, with the loss that was real', async (context) => {
    const { agent } = await started(context);
    const turns = [{ play: fixturePath('yes-confirm'), text: 'Yes, that is correct.' }];
    const recogniser = { name: 'deaf', version: '1', transcribe: async () => '' };
    const { report, dir } = await placeCalls(
      { turns },
      { agent, recogniser, channels: ['bandpass,g711a:lossPercent=20'], out: scratchDir(), page: false },
    );
    const trial = report.trials.at(-1);
    expect(trial).toMatchObject({
      transport: 'sip',
      wire_codec: 'g711a',
      phone_survival: { tier: 'channel_simulated' },
    });
    expect(trial.measured.loss_percent).toBeGreaterThan(10);
    expect((await verify(dir)).problems).toEqual([]);
  });
});
