import { setTimeout as sleep } from 'node:timers/promises';
import { RoomServiceClient } from 'livekit-server-sdk';
import { describe, expect, it, onTestFinished, vi } from 'vitest';
import { concatSamples } from '../../src/audio/clip.js';
import { openConnector } from '../../src/connectors/table.js';
import { startServer } from '../../src/livekit/server/local-server.js';
import { envFor, envWithoutLiveKit, noLiveKit } from '../support/livekit.js';
import { allSpeech, childrenOf, clipOf, fixture, isAlive } from '../unit/transport/helpers.js';

const speech = await fixture('transfer-fifteen');
const word = clipOf(speech.samples.slice(8000, 12_800));

async function open(options) {
  const transport = await openConnector('livekit', options);
  onTestFinished(() => transport.close());
  return transport;
}

/** Sends two clips on one track, and calls `upset` while the second is in flight. */
async function carryAndUpset(transport, upset) {
  const clip = clipOf(speech.samples.slice(0, 24_000));
  let upsetting;
  const onDelivered = () => (upsetting ??= sleep(400).then(upset));
  const [, delivery] = await transport.carry([allSpeech(clip), allSpeech(clip)], { streams: 1, onDelivered });
  await upsetting;
  return delivery;
}

describe.skipIf(await noLiveKit())('the livekit transport', () => {
  it("voids speech that a frozen server cut, and leaves the user's server running and empty", async () => {
    const server = await startServer();
    onTestFinished(() => server.stop());
    const transport = await open({ env: envFor(server) });
    const delivery = await carryAndUpset(transport, async () => {
      process.kill(server.pid, 'SIGSTOP');
      await sleep(300);
      process.kill(server.pid, 'SIGCONT');
    });
    expect(delivery.fault).toMatch(/^the rig concealed \d+ ms of the speech$/);
    expect(delivery.rtc.speech_concealed_ms).toBeGreaterThan(60);

    await transport.close();
    expect(await new RoomServiceClient(server.url, server.apiKey, server.apiSecret).listRooms()).toEqual([]);
  });

  it("gives a fault for every clip once the user's server has gone", async () => {
    const server = await startServer();
    const transport = await open({ env: envFor(server) });
    await server.stop();
    const onDelivered = vi.fn();
    const fault = { fault: 'the server did not open a room' };
    expect(await transport.carry([allSpeech(word), allSpeech(speech)], { onDelivered })).toEqual([fault, fault]);
    expect(onDelivered).toHaveBeenCalledTimes(2);
  });

  it('ends a carry that is closed under it, and leaves no process', async () => {
    const transport = await open({ env: envWithoutLiveKit() });
    const carried = transport.carry([allSpeech(clipOf(concatSamples(Array(20).fill(speech.samples))))]);
    await expect.poll(() => childrenOf(process.pid, /relay-main/), { timeout: 20_000 }).toHaveLength(1);
    const started = childrenOf(process.pid, /relay-main|livekit-server$/);
    await transport.close();
    expect(await carried).toEqual([{ fault: 'the transport was closed' }]);
    expect(started.map(isAlive)).toEqual([false, false]);
  });
});
