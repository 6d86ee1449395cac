import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import getPort from 'get-port';
import { describe, expect, it, onTestFinished } from 'vitest';
import { parse } from 'yaml';
import { startChild } from '../../src/support/child-process.js';
import { stoi } from '../../src/measure/stoi.js';
import { packagePath } from '../../src/support/paths.js';
import { openConnector } from '../../src/connectors/table.js';
import { acquireServer } from '../../src/livekit/server/acquire.js';
import { findServerBinary, SERVER_VERSION } from '../../src/livekit/server/binary.js';
import { freeUdpPort, serverConfig, startServer } from '../../src/livekit/server/local-server.js';
import { checkAccess } from '../../src/livekit/server/rooms.js';
import { envFor, noLiveKit } from '../support/livekit.js';
import { clipOf, closedPort, fixture, isAlive, processes } from '../unit/transport/helpers.js';

async function start(options?) {
  const server = await startServer(options);
  onTestFinished(() => server.stop());
  return server;
}

/** The local address of each of a process's IP sockets, as Linux writes it. */
function boundAddresses(pid) {
  const open = readdirSync(`/proc/${pid}/fd`).map((fd) => readlinkSync(`/proc/${pid}/fd/${fd}`));
  return ['tcp', 'tcp6', 'udp', 'udp6']
    .flatMap((table) => readFileSync(`/proc/${pid}/net/${table}`, 'utf8').trim().split('\n'))
    .map((line) => line.trim().split(/\s+/))
    .filter((fields) => open.includes(`socket:[${fields[9]}]`))
    .map((fields) => fields[1].split(':')[0]);
}

describe.skipIf(await noLiveKit())('the local server', () => {
  it('runs beside another with its own port and keys, whatever the environment says, until stopped', async () => {
    const env = { ...process.env, LIVEKIT_KEYS: 'other: other', REDIS_HOST: `127.0.0.1:${await closedPort()}` };
    const [one, two] = await Promise.all([start({ env }), start({ env })]);
    expect(one.url).not.toBe(two.url);
    expect(processes().filter(({ command }) => command.includes(one.apiSecret))).toEqual([]);
    await expect(acquireServer({ env: envFor({ ...two, url: one.url }) })).rejects.toThrow(/refused the keys/);
    await expect(acquireServer({ env: envFor({ ...one, apiSecret: 'wrong' }) })).rejects.toThrow(/refused the keys/);

    await one.stop();
    expect([isAlive(one.pid), isAlive(two.pid)]).toEqual([false, true]);
  });

  it.runIf(process.platform === 'linux')('listens on 127.0.0.1 only', async () => {
    expect(new Set(boundAddresses((await start()).pid))).toEqual(new Set(['0100007F']));
  });

  it('takes the port that is asked for, or says that it is in use', async () => {
    const port = await closedPort();
    expect((await start({ port })).url).toBe(`ws://127.0.0.1:${port}`);
    await expect(startServer({ port })).rejects.toThrow(`Port ${port} is in use`);
    await expect(startServer({ port: 70_000 })).rejects.toThrow(/from 1 to 65535/);
  });

  it('carries speech with the settings of docker-compose.yml', async () => {
    const ports = {
      PORT: await getPort({ host: '127.0.0.1' }),
      UDP_PORT: await freeUdpPort(),
      STUN_PORT: await freeUdpPort(),
    };
    const file = readFileSync(packagePath('docker-compose.yml'), 'utf8');
    const filled = file.replace(
      /\$\{VOICELANE_LIVEKIT_(\w+):-(\w+)\}/g,
      (_, name, fallback) => ports[name] ?? fallback,
    );
    const { image, environment } = parse(filled).services.livekit;
    expect(image).toBe(`livekit/livekit-server:v${SERVER_VERSION}`);
    expect(parse(environment.LIVEKIT_CONFIG)).toEqual(serverConfig(ports.PORT, ports.UDP_PORT, ports.STUN_PORT));

    const child = startChild((await findServerBinary()).path, [], { env: { PATH: process.env.PATH, ...environment } });
    onTestFinished(() => child.stop());
    const server = { url: `ws://127.0.0.1:${ports.PORT}`, apiKey: 'devkey', apiSecret: 'secret' };
    await expect.poll(() => checkAccess(server).then(() => true), { timeout: 20_000 }).toBe(true);

    const transport = await openConnector('livekit', { env: envFor(server) });
    onTestFinished(() => transport.close());
    const clip = clipOf((await fixture('transfer-fifteen')).samples.slice(0, 24_000));
    const [delivery] = await transport.carry([{ clip, speech: [] }]);
    expect(stoi(clip, delivery.clip)).toBeGreaterThan(0.85);
  });
});
