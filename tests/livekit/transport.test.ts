import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { pathToFileURL } from 'node:url';
import { describe, expect, it, onTestFinished } from 'vitest';
import { quantise } from '../../src/audio/clip.js';
import { stoi } from '../../src/measure/stoi.js';
import { packagePath } from '../../src/support/paths.js';
import { openConnector } from '../../src/connectors/table.js';
import { acquireServer } from '../../src/livekit/server/acquire.js';
import { envFor, envWithoutLiveKit, noLiveKit } from '../support/livekit.js';
import { localProxy, useProxyEnv } from '../support/proxy.js';
import { allSpeech, clipOf, closedPort, correlation, fixture, whiteNoise } from '../unit/transport/helpers.js';

const speech = await fixture('transfer-fifteen');
const word = clipOf(speech.samples.slice(8000, 12_800));

async function open(options) {
  const transport = await openConnector('livekit', options);
  onTestFinished(() => transport.close());
  return transport;
}

/** As a replay does, gives a clip two more tries if the machine was too busy. */
async function carryPatiently(transport, outgoing) {
  const deliveries = await transport.carry(outgoing);
  for (let retry = 0; retry < 2; retry++) {
    const spoilt = [...deliveries.keys()].filter((i) => deliveries[i].fault);
    const again = await transport.carry(spoilt.map((i) => outgoing[i]));
    spoilt.forEach((index, i) => (deliveries[index] = again[i]));
  }
  expect(deliveries.map(({ fault }) => fault).filter(Boolean)).toEqual([]);
  return deliveries;
}

describe.skipIf(await noLiveKit())('the livekit transport', () => {
  it("reaches a remote server's API and WebSocket through the proxy", async () => {
    const [server, proxy] = [await acquireServer({ env: envWithoutLiveKit() }), await localProxy()];
    onTestFinished(() => server.release());
    useProxyEnv({ HTTP_PROXY: `http://${proxy.host}` });
    const { host, origin } = new URL(server.url.replace('127.0.0.1', 'livekit.test'));
    const transport = await open({ remote: true, env: envFor({ ...server, url: origin }) });
    const [delivery] = await carryPatiently(transport, [allSpeech(speech)]);
    expect(stoi(speech, delivery.clip)).toBeGreaterThan(0.95);
    expect(proxy.seen).toContain(`POST http://${host}/twirp/livekit.RoomService/CreateRoom`);
    expect(proxy.seen).toContain(`CONNECT ${host}`);
  });

  it('delivers each clip aligned and in order, though a proxy is set', async () => {
    const transport = await open({
      env: { ...envWithoutLiveKit(), HTTP_PROXY: `http://127.0.0.1:${await closedPort()}` },
    });
    const spoken = [speech, await fixture('yes-confirm'), await fixture('do-not-cancel')];
    const noisy = clipOf(whiteNoise(speech.samples.length, 0.2).map((noise, i) => noise + speech.samples[i]));
    const clips = [...spoken, noisy, word, clipOf(new Float32Array(8001))];
    const deliveries = await carryPatiently(transport, clips.map(allSpeech));

    expect(deliveries.map(({ clip }) => clip.samples.length)).toEqual(clips.map(({ samples }) => samples.length));
    for (const [i, clip] of spoken.entries()) {
      expect(stoi(clip, deliveries[i].clip)).toBeGreaterThan(0.95);
      expect(deliveries[i].clip).not.toEqual(quantise(clip));
      // Opus sends 50 packets a second.
      expect(deliveries[i].rtc.packets_received).toBeGreaterThanOrEqual(clip.samples.length / 320);
      expect(deliveries[i].rtc.delay_ms).toBeGreaterThan(20);
    }
    expect(correlation(noisy.samples, deliveries[3].clip.samples)).toBeGreaterThan(0.5);
    expect(correlation(word.samples, deliveries[4].clip.samples)).toBeGreaterThan(0.5);
    expect(Math.max(...deliveries[5].clip.samples.map(Math.abs))).toBeLessThan(0.005);
    expect(transport.versions.livekit_server).toMatch(/^\d+\.\d+\.\d+$/);
  });

  it('works twice in one process, prints nothing and lets the process exit', async () => {
    const script = `
      import { openConnector } from '${pathToFileURL(packagePath('dist', 'connectors', 'table.js'))}';
      for (const round of [1, 2]) {
        const transport = await openConnector('auto');
        const [{ rtc }] = await transport.carry([{ clip: { samples: new Float32Array(1600), sampleRateHz: 16000 }, speech: [] }]);
        await transport.close();
        console.log(transport.name, rtc.packets_received > 0);
      }`;
    const user = spawn(process.execPath, ['--input-type=module', '-e', script], { env: envWithoutLiveKit() });
    onTestFinished(() => user.kill('SIGKILL'));
    const outcome = await Promise.all([text(user.stdout), text(user.stderr), once(user, 'exit')]);
    expect(outcome).toEqual(['livekit true\nlivekit true\n', '', [0, null]]);
  }, 90_000);
});
