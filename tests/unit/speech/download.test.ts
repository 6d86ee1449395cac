import { readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test, vi } from 'vitest';
import { downloadFile } from '../../../src/support/download.js';
import { RigError } from '../../../src/support/errors.js';
import { weightsNamed } from '../../../src/speech/models/weights.js';
import { scratchDir } from '../../support/scratch.js';
import { localServer } from './local-server.js';

// The first example of FIPS 180-2.
const ABC_SHA256 = 'ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad';
const file = { sha256: ABC_SHA256, label: 'the model', retryMs: 1 };

test('two downloads at once leave one whole file, and count its bytes', async () => {
  const url = await localServer((_, response) => response.end('abc'));
  const path = join(scratchDir(), 'new', 'model.bin');
  const events = [];
  const progress = {
    notice() {},
    begin(...args) {
      events.push(args);
      return { advance: (bytes) => events.push(bytes), end: () => events.push('end') };
    },
  };
  await Promise.all([downloadFile({ ...file, url, path, progress }), downloadFile({ ...file, url, path })]);
  expect(readFileSync(path, 'utf8')).toBe('abc');
  expect(readdirSync(join(path, '..'))).toEqual(['model.bin']);
  expect(events).toEqual([['the model', 3, 'bytes'], 3, 'end']);
});

test.each([
  ['other bytes', (response) => response.end('abd'), /does not match its checksum/, 1, []],
  ['a missing file', (response) => response.writeHead(404).end(), /answered 404/, 1, []],
  ['a failing server', (response) => response.writeHead(503).end(), /answered 503/, 4, []],
  ['a silent server', () => {}, /nothing arrived for 0.5 s/, 4, [], 500],
  [
    'a stalled body',
    (response) => response.write('a'),
    /nothing arrived for 0.5 s.*is kept/,
    4,
    ['model.bin.download'],
    500,
  ],
  [
    'a dropped connection',
    (response) => response.write('a', () => response.destroy()),
    /Check the network/,
    4,
    ['model.bin.download'],
  ],
])('%s: names the cause and leaves no model', async (_, respond, message, tries, left, stallMs) => {
  let requests = 0;
  const url = await localServer((_, response) => (requests++, respond(response)));
  const dir = scratchDir();
  const error = await downloadFile({ ...file, url, path: join(dir, 'model.bin'), stallMs }).catch((error) => error);
  expect(error).toBeInstanceOf(RigError);
  expect(error.message).toMatch(message);
  expect([requests, readdirSync(dir)]).toEqual([tries, left]);
});

test('a folder that cannot be written is not blamed on the network', async () => {
  const url = await localServer((_, response) => response.end('abc'));
  const blocker = join(scratchDir(), 'a-file');
  writeFileSync(blocker, '');
  await expect(downloadFile({ ...file, url, path: join(blocker, 'model.bin') })).rejects.toThrow(/can be written/);
});

/** Sends one byte of "abc" for each request, from where it is asked to, and then drops the connection. */
const byteByByte = (ranges) => (request, response) => {
  ranges.push(request.headers.range);
  const at = Number(/\d+/.exec(request.headers.range ?? '0')[0]);
  if (at > 2) return response.writeHead(416).end();
  response.writeHead(at ? 206 : 200, { 'content-length': 3 - at, ...(at && { 'content-range': `bytes ${at}-2/3` }) });
  response.write('abc'[at], () => at < 2 && setTimeout(() => response.destroy(), 100));
};

test.each([
  [undefined, [undefined, 'bytes=1-', 'bytes=2-']],
  ['ab', ['bytes=2-']],
  ['abc', ['bytes=3-']],
  ['xy', ['bytes=2-', undefined, 'bytes=1-']],
])('goes on where it stopped, after an earlier run left %j', async (left, asked) => {
  const [ranges, path] = [[], join(scratchDir(), 'model.bin')];
  if (left) writeFileSync(`${path}.download`, left);
  await downloadFile({ ...file, url: await localServer(byteByByte(ranges)), path });
  // A connection that the server closed may be tried once more.
  expect([readFileSync(path, 'utf8'), [...new Set(ranges)], readdirSync(join(path, '..'))]).toEqual([
    'abc',
    asked,
    ['model.bin'],
  ]);
});

test('goes on with a server that knows no ranges, and was busy at first', async () => {
  let requests = 0;
  const url = await localServer((_, response) => (requests++ ? response.end('abc') : response.writeHead(429).end()));
  const path = join(scratchDir(), 'model.bin');
  writeFileSync(`${path}.download`, 'a');
  await downloadFile({ ...file, url, path });
  expect(readFileSync(path, 'utf8')).toBe('abc');
});

test('the default model comes from HF_ENDPOINT, says its size first, and if it cannot be had names the others', async () => {
  const events = [];
  const url = await localServer((request, response) => (events.push(request.url), response.writeHead(404).end()));
  onTestFinished(() => vi.unstubAllEnvs());
  vi.stubEnv('HF_ENDPOINT', `${url}/mirror/`)
    .stubEnv('VOICELANE_CACHE_DIR', scratchDir())
    .stubEnv('VOICELANE_MODEL_DIR', '');
  const progress = { notice: (message) => events.push(message) };
  await expect(weightsNamed(undefined, { progress })).rejects.toThrow(
    /^Cannot download parakeet.* answered 404\. .*whisper-tiny \(152 MB\)/,
  );
  expect(events).toEqual([
    expect.stringMatching(/^Downloading parakeet \(2.5 GB, kept as 944 MB\) from 127.0.0.1/),
    expect.stringMatching(/^.mirror.nvidia.parakeet-tdt-0.6b-v3.resolve.541d1f99\w+.config.json$/),
  ]);
});
