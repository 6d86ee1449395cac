import { execFileSync } from 'node:child_process';
import {
  cpSync,
  existsSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  statSync,
  symlinkSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { basename, join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { VOICE_MODELS, voiceFile } from '../../src/speech/voices.js';
import { weightsNamed } from '../../src/speech/models/weights.js';
import { findServerBinary } from '../../src/livekit/server/binary.js';
import { sha256Hex } from '../../src/support/hash.js';
import { canMount, cannotInject, moduleUrl, onSmallDisk, REPLAY, startRun, userFolder } from '../support/faults.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';
import { serve } from '../unit/transport/helpers.js';

const VOICE = 'en_US-ljspeech-medium.onnx';
const ARCHIVE = `livekit_1.13.5_linux_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;
const WHISPER = ['replay', fixturePath('yes-confirm'), '--transport', 'offline', '--recogniser', 'whisper-tiny'];
const LIVEKIT = [...REPLAY, '--transport', 'livekit'];
/** Has both the voice and the server fetched, and prints their hashes. */
const FETCH_BOTH = `
  import { hashModelFile } from '${moduleUrl('dist', 'speech', 'models', 'hub.js')}';
  import { VOICE_MODELS, voiceFile } from '${moduleUrl('dist', 'speech', 'voices.js')}';
  import { findServerBinary } from '${moduleUrl('dist', 'livekit', 'server', 'binary.js')}';
  const [voice, server] = await Promise.all([voiceFile(VOICE_MODELS.ljspeech, {}), findServerBinary()]);
  console.log(await hashModelFile(voice), await hashModelFile(server.path));`;
const FETCHER = ['--input-type=module', '-e', FETCH_BOTH];

const which = (name) => execFileSync('which', [name], { encoding: 'utf8' }).trim();
const half = (body) => body.subarray(0, body.length >> 1);
const ANSWERS = {
  whole: (response, body) => response.end(body),
  'cut off': (response, body) => response.write(half(body), () => response.destroy()),
  stalled: (response, body) => response.write(half(body)),
  altered: (response, body) => response.end(Buffer.concat([body.subarray(1), Buffer.of(1)])),
};

describe.skipIf(await cannotInject())('the cache', () => {
  const files = {};
  let bothHashes;
  beforeAll(async () => {
    const voice = await voiceFile(VOICE_MODELS.ljspeech, {});
    const server = which((await findServerBinary()).path);
    const pack = 'tar -ch -C "$(dirname "$0")" livekit-server | gzip -1';
    files[ARCHIVE] = execFileSync('sh', ['-c', pack, server], { maxBuffer: 1e9 });
    files[VOICE] = readFileSync(voice);
    files[`${VOICE}.json`] = readFileSync(`${voice}.json`);
    bothHashes = `${sha256Hex(files[VOICE])} ${sha256Hex(readFileSync(server))}\n`;
  });

  /** A user with an empty cache and no Go, whose every download comes from a server of ours, as `answer` says. */
  async function newUser(answer, cache = 'cache') {
    const user = { cwd: userFolder(), answer };
    const port = await serve(({ url }, response) => {
      if (url.endsWith('checksums.txt')) return response.end(`${sha256Hex(files[ARCHIVE])}  ${ARCHIVE}\n`);
      const body = files[basename(url)] ?? Buffer.alloc(1000);
      user.answer(response.setHeader('content-length', body.length), body);
    });
    const preload = join(user.cwd, 'mirror.mjs');
    writeFileSync(
      preload,
      `const { fetch } = globalThis;
      globalThis.fetch = (url, init) => fetch(String(url).replace(/^https:..[^/]+/, 'http://127.0.0.1:${port}'), init);`,
    );
    const PATH = scratchDir();
    for (const tool of ['unshare', 'sh', 'mkdir', 'mount', 'cp']) symlinkSync(which(tool), join(PATH, tool));
    const env = { PATH, NODE_OPTIONS: `--import ${preload}`, VOICELANE_CACHE_DIR: cache, VOICELANE_MODEL_DIR: '' };
    return Object.assign(user, { start: (args, options = {}) => startRun(args, { cwd: user.cwd, env, ...options }) });
  }

  const lastLine = ({ code, stderr }) => `${code} ${stderr.trim().split('\n').at(-1)}`;
  const filesIn = (dir) => readdirSync(dir, { recursive: true }).filter((name) => statSync(join(dir, name)).isFile());

  test('uses no download that is altered or cut off, and a later run fills it', async () => {
    const user = await newUser(ANSWERS.whole);
    for (const [fault, cause, kept] of [
      ['altered', 'does not match its checksum', 0],
      ['cut off', 'Check the network', 2],
    ]) {
      user.answer = ANSWERS[fault];
      const [model, server] = [user.start(WHISPER), user.start(LIVEKIT)];
      await Promise.all([model.ended, server.ended]);
      expect(lastLine(await model.end())).toMatch(new RegExp(`^3 voicelane: Cannot download whisper-tiny.*${cause}`));
      expect(lastLine(await server.end())).toMatch(new RegExp(`^3 voicelane: No livekit-server could be.*${cause}`));
      expect(filesIn(join(user.cwd, 'cache'))).toEqual(Array(kept).fill(expect.stringMatching(/\.download$/)));
    }
    user.answer = ANSWERS.whole;
    expect((await user.start([], { program: FETCHER }).end()).stdout).toBe(bothHashes);
  });

  test('is filled once for two processes at once', async () => {
    const sent = [];
    const user = await newUser((response, body) => (sent.push(body), setTimeout(() => response.end(body), 1000)));
    const runs = [1, 2].map(() => user.start([], { program: FETCHER }));
    await Promise.all(runs.map(({ ended }) => ended));
    for (const run of runs) expect(await run.end()).toMatchObject({ code: 0, stdout: bothHashes });
    expect(filesIn(join(user.cwd, 'cache'))).toHaveLength(3);
    expect(sent).toHaveLength(3);
  });

  test('goes on after Ctrl-C, and after a kill', async () => {
    const user = await newUser(ANSWERS.stalled);
    const cache = join(user.cwd, 'cache');
    const halves = () =>
      (existsSync(cache) ? filesIn(cache) : []).filter(
        (name) => name.endsWith('.download') && statSync(join(cache, name)).size > 1e6,
      );
    const interrupted = user.start(LIVEKIT);
    await interrupted.until(() => halves().length === 1);
    interrupted.child.kill('SIGINT');
    expect((await interrupted.end()).code).toBe(130);

    const killed = user.start([], { program: FETCHER });
    await killed.until(() => halves().length === 2);
    killed.child.kill('SIGKILL');
    await killed.ended;
    const ranges = [];
    user.answer = (response, body) => (ranges.push(response.req.headers.range), response.end(body));
    expect((await user.start([], { program: FETCHER }).end()).stdout).toBe(bothHashes);
    expect(ranges.filter(Boolean)).toEqual(Array(2).fill(expect.stringMatching(/^bytes=\d{7,}-$/)));
  });

  test.skipIf(!canMount()).each([
    ['a voice is downloaded', () => 1e6, ['call', 'speaks.yaml', '--agent', 'agent.yaml'], /no space left.*has room/],
    ['the server is downloaded', () => 1e6, REPLAY, /the disk is full/],
    ['the server is unpacked', () => files[ARCHIVE].length + 1e6, REPLAY, /the disk is full/],
  ])('says that the disk filled as %s', async (_, bytes, args, message) => {
    const user = await newUser(ANSWERS.whole, 'disk');
    writeFileSync(join(user.cwd, 'speaks.yaml'), 'turns: [{ say: Hello, expect: { reply: got } }]');
    const outcome = await user.start(args, { under: onSmallDisk(bytes()) }).end();
    expect([outcome.code, lastLine(outcome)]).toEqual([3, expect.stringMatching(message)]);
    expect(filesIn(join(user.cwd, 'after'))).toEqual([]);
  });

  test('replaces a voice that is cut short', async () => {
    const user = await newUser(ANSWERS.whole);
    mkdirSync(join(user.cwd, 'cache', 'models'), { recursive: true });
    writeFileSync(join(user.cwd, 'cache', 'models', VOICE), half(files[VOICE]));
    expect((await user.start([], { program: FETCHER }).end()).stdout).toBe(bothHashes);
  });

  test.each([
    ['lacks its last byte', (path) => truncateSync(path, statSync(path).size - 1), false],
    ['has other weights', (path) => writeFileSync(path, readFileSync(path).fill(0, 60e6, 60e6 + 8)), true],
  ])('does not listen with a model that %s, but fetches it again', async (_, damage, hasHash) => {
    const user = await newUser((response) => response.writeHead(404).end(Buffer.alloc(1000)));
    const { path } = await weightsNamed('whisper-tiny', {});
    const copy = join(user.cwd, 'cache', 'models', basename(path));
    cpSync(path, copy);
    if (hasHash) writeFileSync(`${copy}.sha256`, sha256Hex(readFileSync(path)));
    damage(copy);
    expect(await user.start(WHISPER).end()).toMatchObject({
      code: 3,
      stderr: expect.stringMatching(/\.bin is damaged[^]*Cannot download whisper-tiny.*404/),
    });
  });

  test("refuses a model of the user's that lacks its last byte, and leaves it there", async () => {
    const cwd = scratchDir();
    const cut = readFileSync((await weightsNamed('whisper-tiny', {})).path).subarray(0, -1);
    writeFileSync(join(cwd, 'ggml-tiny.bin'), cut);
    const outcome = await startRun([...WHISPER.slice(0, -1), 'ggml-tiny.bin'], { cwd }).end();
    expect(lastLine(outcome)).toMatch(/^2 voicelane: The model \S+ is cut short or damaged/);
    expect(statSync(join(cwd, 'ggml-tiny.bin')).size).toBe(cut.length);
  });
});
