import { once } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { join } from 'node:path';
import { afterEach, beforeEach, expect, onTestFinished, test, vi } from 'vitest';
import { checkCache } from '../../../src/doctor/cache.js';
import { checkServer } from '../../../src/doctor/livekit.js';
import { checkSound } from '../../../src/doctor/machine.js';
import { checkRecogniser, checkVoices } from '../../../src/doctor/models.js';
import { checkProxy } from '../../../src/doctor/network.js';
import { doctor } from '../../../src/index.js';
import { scratchDir } from '../../support/scratch.js';

let cache;

beforeEach(() => {
  cache = scratchDir();
  mkdirSync(join(cache, 'models'));
  vi.stubEnv('VOICELANE_CACHE_DIR', cache);
  for (const name of ['VOICELANE_MODEL_DIR', 'LIVEKIT_URL', 'LIVEKIT_API_KEY', 'LIVEKIT_API_SECRET'])
    vi.stubEnv(name, '');
  // No livekit-server of this machine is to be found.
  vi.stubEnv('PATH', cache);
});
afterEach(() => {
  vi.unstubAllEnvs();
  vi.restoreAllMocks();
});

const check = (status, found, mend) => ({
  status,
  found: expect.stringMatching(found),
  mend: expect.stringMatching(mend),
});

async function listen(status) {
  const server = createServer((_, response) => response.writeHead(status).end()).listen(0, '127.0.0.1');
  await once(server, 'listening');
  onTestFinished(() => void server.close());
  return { server, host: `127.0.0.1:${server.address().port}` };
}

test.runIf(process.platform === 'linux')('an empty cache fails nothing, and nothing is downloaded', async () => {
  const fetch = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('no download is due'));
  const { checks } = await doctor();
  expect(Object.fromEntries(checks.map((each) => [each.name, each]))).toMatchObject({
    addon: { status: 'ok' },
    client: { status: 'ok' },
    cache: { status: 'ok' },
    recogniser: check('warning', /2.5 GB .*huggingface\.co/, /doctor --fetch/),
    voices: check('warning', /128 MB .*huggingface\.co/, /doctor --fetch/),
    server: check('warning', /github\.com/, /doctor --fetch/),
  });
  expect(fetch).not.toHaveBeenCalled();
});

test.each([
  [checkRecogniser, 'parakeet-3a2026366188c8c6.gguf'],
  [checkVoices, 'en_US-john-medium.onnx'],
])('a damaged model fails, and only --fetch replaces it (%#)', async (checkModel, name) => {
  const path = join(cache, 'models', name);
  writeFileSync(path, 'the start of a model');
  expect(await checkModel({}, true)).toMatchObject(check('fail', name, /doctor --fetch/));
  expect(existsSync(path)).toBe(true);

  vi.spyOn(globalThis, 'fetch').mockResolvedValue(new Response(null, { status: 403 }));
  expect(await checkModel({ fetch: true }, true)).toMatchObject(check('fail', /Cannot download .*403/, /network/));
  expect(existsSync(path)).toBe(false);
});

test('a model folder must hold a recogniser, and need hold no voice', async () => {
  const modelDir = scratchDir();
  expect(await checkRecogniser({ modelDir }, true)).toMatchObject(
    check('fail', /lacks parakeet/, /^Add parakeet.gguf/),
  );
  expect(await checkVoices({ modelDir })).toMatchObject(check('warning', /lacks the voice/, /^Add en_US/));
});

test('a cache fails if it lacks room or cannot be written', async () => {
  expect(await checkCache(1e18)).toMatchObject(check('fail', /free, and needs/, /Make room/));
  writeFileSync(join(cache, 'file'), '');
  vi.stubEnv('VOICELANE_CACHE_DIR', join(cache, 'file', 'cache'));
  expect(await checkCache(0)).toMatchObject(check('fail', /cannot be written/, /VOICELANE_CACHE_DIR/));
});

test('a server program that does not start fails', async () => {
  const script = '#!/bin/sh\n[ "$1" = --version ] && echo 1.13.5 || echo "bad config"\n';
  writeFileSync(join(cache, 'livekit-server'), script, { mode: 0o755 });
  expect(await checkServer({})).toMatchObject(check('fail', /livekit-server/, /\w/));
});

test('LIVEKIT_URL fails without keys, with the wrong ones and with no server, and no key is shown', async () => {
  const { server, host } = await listen(401);
  vi.stubEnv('LIVEKIT_URL', `ws://${host}`);
  expect(await checkServer({})).toMatchObject(check('fail', /without LIVEKIT_API_KEY/, /^Give the server's keys/));
  vi.stubEnv('LIVEKIT_API_KEY', 'hidden-key');
  vi.stubEnv('LIVEKIT_API_SECRET', 'hidden-secret');
  const refused = await checkServer({});
  expect(refused).toMatchObject(check('fail', /refused the keys/, /^Check LIVEKIT_API_KEY/));
  await once(server.close(), 'close');
  const unreached = await checkServer({});
  expect(unreached).toMatchObject(check('fail', /Cannot reach/, /^Start it/));
  expect(JSON.stringify([refused, unreached])).not.toContain('hidden');
});

test.runIf(process.platform === 'linux')('a LIVEKIT_URL off loopback is left alone without --remote', async () => {
  const fetch = vi.spyOn(globalThis, 'fetch').mockRejectedValue(new Error('no request is due'));
  vi.stubEnv('LIVEKIT_URL', 'wss://livekit.invalid');
  expect(await checkServer({})).toMatchObject(check('warning', /not on loopback/, /--remote/));
  expect(fetch).not.toHaveBeenCalled();
});

test('a proxy fails only if it stands before the server and is dead, and its password is not shown', async () => {
  const { server, host } = await listen(200);
  const env = { https_proxy: `http://me:hidden@${host}` };
  const remote = 'wss://livekit.invalid';
  const alive = await checkProxy(remote, env);
  await once(server.close(), 'close');
  const [dead, local] = [await checkProxy(remote, env), await checkProxy(undefined, env)];
  expect(alive).toMatchObject(check('warning', /through https_proxy/, /NO_PROXY/));
  expect(dead).toMatchObject(check('fail', /no proxy answers/, /Correct https_proxy/));
  expect(local).toMatchObject(check('warning', /Set: https_proxy/, /Unset/));
  expect((await checkProxy(remote, { ...env, NO_PROXY: 'livekit.invalid' })).status).toBe('warning');
  expect(JSON.stringify([alive, dead, local])).not.toContain('hidden');
  expect((await checkProxy(remote, { NO_PROXY: '*', HTTP_PROXY: '' })).status).toBe('ok');
});

test.runIf(process.platform === 'linux')('no sound device is a warning', async () => {
  vi.stubEnv('ALSA_CONFIG_PATH', '/dev/null');
  expect(await checkSound()).toMatchObject(check('warning', /sound device|Web Audio/, /voicelane play/));
});
