import { readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { RoomServiceClient } from 'livekit-server-sdk';
import { afterAll, afterEach, beforeAll, beforeEach, describe, expect, it, onTestFinished, vi } from 'vitest';
import { toPcm16 } from '../../src/audio/clip.js';
import { readAudio } from '../../src/audio/files.js';
import { startChild } from '../../src/support/child-process.js';
import { addFixtures } from '../../src/commands/fixture.js';
import { EndpointProcess } from '../../src/livekit/endpoint-process.js';
import { Endpoint } from '../../src/livekit/endpoint.js';
import { startServer } from '../../src/livekit/server/local-server.js';
import { createRoom, joinToken } from '../../src/livekit/server/rooms.js';
import { machineMs } from '../../src/livekit/timeline.js';
import { BIN } from '../support/cli.js';
import { noting } from '../unit/replay/conversation.js';
import { envFor, noLiveKit } from '../support/livekit.js';
import { scratchDir } from '../support/scratch.js';
import { powerAtDb, tone } from '../support/signals.js';

const SOON = { timeout: 20_000 };

describe.skipIf(await noLiveKit())('recording a room', () => {
  let server, service;
  beforeAll(async () => {
    server = await startServer();
    service = new RoomServiceClient(server.url, server.apiKey, server.apiSecret);
  });
  afterAll(() => server.stop());
  beforeEach(() => Object.entries(envFor(server)).forEach(([name, value]) => vi.stubEnv(name, value)));
  afterEach(() => vi.unstubAllEnvs());

  /** Joins, and sounds a tone for 30 s. */
  async function participant(room, identity, hz) {
    const token = await joinToken(server, room, identity);
    const endpoint = new Endpoint(
      { url: server.url, token, textTopics: [], byteTopics: [], frameMs: 20 },
      new EndpointProcess(server.url, process.env),
    );
    onTestFinished(() => endpoint.stop());
    await expect.poll(() => endpoint.hasJoined, SOON).toBe(true);
    const pcm = toPcm16(tone(hz, { seconds: 0.5 }).samples);
    const startMs = machineMs();
    for (let i = 0; i < 60; i++) endpoint.send({ type: 'play', atMs: startMs + 500 * i, pcm });
    return endpoint;
  }

  it('asks which of two, records that one alone for the duration, and leaves the room as it was', async () => {
    const [dir, room] = [scratchDir(), await createRoom(server, { maxParticipants: 2 })];
    await Promise.all([participant(room, 'agent', 400), participant(room, 'sip_+15555550100', 1000)]);
    await expect(addFixtures(dir, { record: room })).rejects.toThrow(/agent, sip_\+15555550100\. Name one/);

    const source = { record: room, participant: 'sip_+15555550100', duration: 1 };
    const { clips, manifest } = await addFixtures(dir, source, { text: 'beep' });
    expect(clips).toMatchObject([{ change: 'added', duration_ms: 1000, text: 'beep' }]);
    const clip = await readAudio(join(dir, clips[0].file));
    expect(powerAtDb(clip, 1000) - powerAtDb(clip, 400)).toBeGreaterThan(15);
    expect(readFileSync(manifest, 'utf8')).not.toMatch(/5555550100|voicelane-/);
    await expect.poll(async () => (await service.listParticipants(room)).length, SOON).toBe(2);
  });

  it('waits unseen for the first speaker, ends when they leave, and keeps the clip if the draft fails', async () => {
    const [dir, room, progress] = [scratchDir(), await createRoom(server), noting()];
    const recogniser = { name: 'broken', transcribe: () => Promise.reject(new Error('down')) };
    const failure = addFixtures(dir, { record: room }, { progress, recogniser }).catch((error) => error);
    const caller = await participant(room, 'caller', 1000);
    await expect.poll(() => progress.notices.join(), SOON).toContain('Recording caller');
    await sleep(700);
    const recorder = (await service.listParticipants(room)).find(({ identity }) => identity !== 'caller');
    expect(recorder.permission).toMatchObject({ hidden: true, canPublish: false, canPublishData: false });
    expect(caller.peerAttributes).toBeUndefined();
    await service.removeParticipant(room, 'caller');
    expect((await failure).message).toMatch(/broken failed/);
    expect(readdirSync(dir)).toEqual(['manifest.csv', expect.stringMatching(/^room-\w{8}\.wav$/)]);
  });

  it('keeps what was recorded on Ctrl-C', async () => {
    const room = await createRoom(server);
    const args = [BIN, 'fixture', 'record', room, '--out', scratchDir(), '--no-draft'];
    const command = startChild(process.execPath, args, { env: envFor(server) });
    onTestFinished(() => command.stop());
    await participant(room, 'caller', 1000);
    await expect.poll(() => command.logTail(), SOON).toContain('Recording caller');
    await sleep(700);
    command.process.kill('SIGINT');
    expect((await command.exited).code).toBe(0);
    expect(command.logTail()).toMatch(/added +room-\w{8}\.wav/);
  });

  it('gives up on a room that is not there, and does not create it', async () => {
    await expect(addFixtures(scratchDir(), { record: 'typo', wait: 0.3 })).rejects.toThrow('There is no room "typo"');
    expect(await service.listRooms(['typo'])).toEqual([]);
  });

  it('needs --remote for a server that is not on loopback', async () => {
    vi.stubEnv('LIVEKIT_URL', 'wss://livekit.invalid');
    await expect(addFixtures(scratchDir(), { record: 'support' })).rejects.toThrow('Add --remote');
  });
});
