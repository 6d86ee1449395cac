import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:https';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import { inspect } from 'node:util';
import { expect, onTestFinished, test } from 'vitest';
import { request } from '../../src/support/http.js';
import { proxyVariableFor } from '../../src/support/proxy.js';
import { localProxy, useProxyEnv } from '../support/proxy.js';
import { scratchDir } from '../support/scratch.js';
import { localServer } from './speech/local-server.js';

const echo = async (incoming, response) =>
  response.end(`${incoming.method} ${incoming.headers['content-length']} ${await text(incoming)}`);
const named = (origin) => origin.replace('127.0.0.1', 'asr.test');

async function tlsServer() {
  const [key, cert] = ['key.pem', 'cert.pem'].map((name) => join(scratchDir(), name));
  const args = 'req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=asr.test'.split(' ');
  execFileSync('openssl', [...args, '-keyout', key, '-out', cert], { stdio: 'ignore' });
  const server = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, echo).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return `asr.test:${server.address().port}`;
}

test("tunnels HTTPS with the proxy's login, and still checks the certificate", async () => {
  const [proxy, host] = [await localProxy({ login: 'me:p@ss' }), await tlsServer()];
  useProxyEnv({ https_proxy: `http://me:p%40ss@${proxy.host}` });
  const error = await request(`https://${host}`).catch((error) => error);
  expect(error.cause.message).toBe('DEPTH_ZERO_SELF_SIGNED_CERT, through the proxy of https_proxy');

  process.env.NODE_TLS_REJECT_UNAUTHORIZED = '0';
  onTestFinished(() => void delete process.env.NODE_TLS_REJECT_UNAUTHORIZED);
  const response = await request(new Request(`https://${host}`, { method: 'POST', body: 'hello' }));
  expect(await response.text()).toBe('POST 5 hello');
  expect(new Set(proxy.seen)).toEqual(new Set([`CONNECT ${host}`]));
});

test('chooses the way again at a redirect, and leaves the global fetch alone', async () => {
  const [proxy, far] = [await localProxy(), named(await localServer(echo))];
  const near = await localServer((_, response) => response.writeHead(307, { location: `${far}/a` }).end());
  const dispatcher = globalThis[Symbol.for('undici.globalDispatcher.1')];
  useProxyEnv({ HTTP_PROXY: proxy.host });
  expect(await (await request(near, { method: 'PUT', body: 'hi' })).text()).toBe('PUT 2 hi');
  expect((await request(near, { redirect: 'manual' })).status).toBe(307);
  expect(proxy.seen).toEqual([`PUT ${far}/a`]);
  expect(globalThis[Symbol.for('undici.globalDispatcher.1')]).toBe(dispatcher);
});

test.each([
  ['https', 'http://me:hidden@HOST', /the proxy of HTTPS_PROXY answered 407/],
  ['http', 'http://me:hidden@HOST', /the proxy of HTTP_PROXY answered 407/],
  ['https', 'socks5://me:hidden@HOST', /HTTPS_PROXY is not the address of an HTTP proxy/],
  ['https', 'http://me:hidden@HOST:1', /HTTPS_PROXY is not the address of an HTTP proxy/],
])('%s through %s fails without showing the password', async (scheme, address, message) => {
  const proxy = await localProxy({ login: 'me:other' });
  useProxyEnv({ [`${scheme.toUpperCase()}_PROXY`]: address.replace('HOST', proxy.host) });
  const error = await request(`${scheme}://asr.test`).catch((error) => error);
  expect(error.cause.message).toMatch(message);
  expect(inspect(error)).not.toContain('hidden');
});

test('fails at once, and once, where the proxy hangs up', async () => {
  let tunnels = 0;
  const origin = await localServer(() => {}, { connect: (_, socket) => void (tunnels++, socket.end()) });
  useProxyEnv({ HTTPS_PROXY: origin });
  const error = await request('https://asr.test', { signal: AbortSignal.timeout(5000) }).catch((error) => error);
  expect([error.cause?.message, tunnels]).toEqual([expect.stringMatching(/through the proxy of HTTPS_PROXY/), 1]);
});

test.each([
  ['https://a.example.com', '', 'HTTPS_PROXY'],
  ['ws://a.example.com', '', 'http_proxy'],
  ['http://localhost:8000', '', undefined],
  ['http://127.1.2.3', '', undefined],
  ['http://[::1]', '', undefined],
  ['https://a.example.com', 'other.test, EXAMPLE.com', undefined],
  ['https://example.com', '.example.com', undefined],
  ['https://a.example.com', '*.example.com:443', undefined],
  ['https://a.example.com', 'example.com:8443', 'HTTPS_PROXY'],
  ['https://badexample.com', 'example.com', 'HTTPS_PROXY'],
  ['https://example.com', 'a.test,*', undefined],
  ['https://192.0.2.9', '192.0.2.0/24', undefined],
  ['https://192.0.2.9', '2.9,192.0.2.0/29,192.0.2.0/99,::1', 'HTTPS_PROXY'],
  ['https://[2001:db8::1]', '2001:db8::1', undefined],
  ['https://[2001:db8::1]:8443', '[2001:db8::1]:8443', undefined],
])('%s with NO_PROXY=%s goes through %s', (url, NO_PROXY, variable) => {
  const env = { HTTPS_PROXY: 'a', HTTP_PROXY: 'b', http_proxy: 'c', https_proxy: '', NO_PROXY };
  expect(proxyVariableFor(new URL(url), env)).toBe(variable);
});
