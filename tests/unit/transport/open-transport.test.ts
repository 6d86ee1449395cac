import { describe, expect, it, vi } from 'vitest';
import { InputError, RigError } from '../../../src/support/errors.js';
import { clientEnv, NoServerError, proxyHint, requireNetworkInterface } from '../../../src/livekit/network.js';
import { openConnector } from '../../../src/connectors/table.js';
import { givenServer } from '../../../src/livekit/server/acquire.js';
import { allSpeech, clipOf, closedPort, keptNotices, serve } from './helpers.js';

const envOf = (url) => ({ LIVEKIT_URL: url, LIVEKIT_API_KEY: 'the-key', LIVEKIT_API_SECRET: 'the-secret' });

describe('openConnector', () => {
  it('offline hands over the 16-bit samples', async () => {
    const transport = await openConnector('offline');
    const onDelivered = vi.fn();
    const deliveries = await transport.carry([allSpeech(clipOf(Float32Array.of(0.5, 1e-6, -2)))], { onDelivered });
    expect(deliveries).toEqual([{ clip: clipOf(Float32Array.of(0.5, 0, -1)) }]);
    expect(onDelivered).toHaveBeenCalledOnce();
  });

  it('refuses an unknown transport', async () => {
    await expect(openConnector('webrtc')).rejects.toThrow(/"webrtc": choose auto, livekit, offline/);
  });

  it.each([
    ['is down', closedPort, /^Cannot reach .*ECONNREFUSED.*unset LIVEKIT_URL/],
    ['never answers', () => serve(() => {}), /^Cannot reach .*no answer/],
    ['is a web page', () => serve((_, response) => response.end('<html>')), /not a working LiveKit server/],
    ['has no such page', () => serve((_, response) => response.writeHead(404).end()), /not a working LiveKit server/],
  ])('auto does not fall back from a given server that %s', async (_, port, message) => {
    const error = await openConnector('auto', { env: envOf(`ws://127.0.0.1:${await port()}`) }).catch((error) => error);
    expect(error).toBeInstanceOf(RigError);
    expect(error.message).toMatch(message);
    expect(error.message).not.toMatch(/\n|the-key|the-secret/);
  });
});

describe('LIVEKIT_URL', () => {
  it.each([
    ['ws://127.0.0.1:7880', 'ws://127.0.0.1:7880'],
    [' http://LOCALHOST:7880/\r', 'ws://localhost:7880'],
    ['https://user:password@[::1]:7880/livekit?token=x', 'wss://[::1]:7880/livekit'],
    ['ws://127.8.0.1', 'ws://127.8.0.1'],
  ])('%j is on loopback', (typed, url) => {
    expect(givenServer({ env: envOf(typed) })).toEqual({ url, apiKey: 'the-key', apiSecret: 'the-secret' });
  });

  it.each([
    'wss://voice.example.com',
    'ws://127.0.0.1.example.com',
    'ws://localhost.example.com',
    'ws://192.0.2.7:7880',
  ])('%s is used only with remote', (url) => {
    const { notices, progress } = keptNotices();
    expect(givenServer({ env: envOf(url), progress })).toBeUndefined();
    expect(notices).toEqual([expect.stringMatching(/^Ignoring LIVEKIT_URL.*--remote/)]);
    expect(givenServer({ env: envOf(url), remote: true }).url).toBe(url);
  });

  it.each([
    [{ env: envOf('localhost:7880') }, /not an address such as ws:/],
    [{ env: { ...envOf('ws://localhost'), LIVEKIT_API_SECRET: '' } }, /without LIVEKIT_API_SECRET:/],
    [{ env: {}, remote: true }, /--remote needs LIVEKIT_URL/],
  ])('refuses %j', (options, message) => {
    expect(() => givenServer(options)).toThrow(InputError);
    expect(() => givenServer(options)).toThrow(message);
  });
});

describe('the network', () => {
  it('needs an interface besides loopback', () => {
    const lo = [{ internal: true }];
    expect(() => requireNetworkInterface({ lo })).toThrow(NoServerError);
    expect(() => requireNetworkInterface({ lo, eth0: [{ internal: false }] })).not.toThrow();
  });

  it('drops a proxy for loopback and for NO_PROXY, and names it otherwise', () => {
    const env = { http_proxy: 'http://proxy.example.com', HOME: '/home' };
    expect(clientEnv('ws://localhost', env)).toEqual({ HOME: '/home' });
    expect(clientEnv('ws://voice.example.com', { ...env, NO_PROXY: 'example.com' })).not.toHaveProperty('http_proxy');
    expect(clientEnv('ws://voice.example.com', { ...env, NO_PROXY: 'other.test' })).toHaveProperty('http_proxy');
    expect(proxyHint('ws://localhost', env)).toBe('');
    expect(proxyHint('ws://voice.example.com', env)).toMatch(/http_proxy is set/);
  });
});
