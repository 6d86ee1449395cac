import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { create } from 'tar';
import { afterEach, beforeEach, describe, expect, it, vi } from 'vitest';
import { sha256Hex } from '../../../src/hash.js';
import { NoServerError } from '../../../src/transport/network.js';
import { openTransport } from '../../../src/transport/open-transport.js';
import { cachedServerPath, findServerBinary } from '../../../src/transport/server/binary.js';
import { startServer } from '../../../src/transport/server/local-server.js';
import { scratchDir } from '../../support/scratch.js';
import { closedPort, keptNotices, serve } from './helpers.js';

const ASSET = `livekit_1.13.5_linux_${process.arch === 'x64' ? 'amd64' : process.arch}.tar.gz`;

function program(path, script) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, `#!/bin/sh\n${script}\n`, { mode: 0o755 });
  return path;
}
const serverOf = (version) => `echo livekit-server version ${version}`;

async function serveRelease(sha256?) {
  const folder = scratchDir();
  program(join(folder, 'livekit-server'), serverOf('1.13.5'));
  await create({ gzip: true, cwd: folder, file: join(folder, ASSET) }, ['livekit-server']);
  const sum = sha256 ?? sha256Hex(readFileSync(join(folder, ASSET)));
  writeFileSync(join(folder, 'checksums.txt'), `${'1'.repeat(64)}  other.zip\n${sum}  ${ASSET}\n`);
  return `http://127.0.0.1:${await serve((request, response) => response.end(readFileSync(join(folder, request.url))))}`;
}

let options;
let notices;
const onPath = (name, script) => program(join(options.env.PATH, name), script);

beforeEach(async () => {
  vi.stubEnv('VOICELANE_CACHE_DIR', scratchDir());
  const kept = keptNotices();
  notices = kept.notices;
  options = {
    env: { PATH: scratchDir() },
    progress: kept.progress,
    releaseUrl: `http://127.0.0.1:${await closedPort()}`,
  };
});
afterEach(() => vi.unstubAllEnvs());

describe('findServerBinary', () => {
  it('prefers PATH to the cache', async () => {
    program(cachedServerPath(), serverOf('1.13.5'));
    onPath('livekit-server', serverOf('1.100.0'));
    expect(await findServerBinary(options)).toEqual({ path: 'livekit-server', version: '1.100.0' });
  });

  it('passes over a server that is too old, and says so', async () => {
    program(cachedServerPath(), serverOf('1.13.5'));
    onPath('livekit-server', serverOf('1.9.12'));
    expect((await findServerBinary(options)).path).toBe(cachedServerPath());
    expect(notices).toEqual([expect.stringMatching(/1\.9\.12.*1\.11\.0 or later/)]);
  });

  it.runIf(process.platform === 'linux')('replaces a broken cached copy with the release, once', async () => {
    program(cachedServerPath(), 'exit 1');
    const found = await findServerBinary({ ...options, releaseUrl: await serveRelease() });
    expect(found).toEqual({ path: cachedServerPath(), version: '1.13.5' });
    expect(readdirSync(dirname(found.path))).toEqual(['livekit-server']);
    expect(await findServerBinary(options)).toEqual(found);
  });

  it.runIf(process.platform === 'linux')('keeps nothing of a release with the wrong checksum', async () => {
    const found = findServerBinary({ ...options, releaseUrl: await serveRelease('0'.repeat(64)) });
    await expect(found).rejects.toThrow(/checksum.*Go is not installed/);
    expect(readdirSync(dirname(cachedServerPath()))).toEqual([]);
  });

  it('builds the pinned version with Go when the download fails', async () => {
    const built = program(join(scratchDir(), 'server'), serverOf('1.13.5'));
    const wanted = '0 install github.com/livekit/livekit-server/cmd/server@v1.13.5';
    onPath('go', `[ "$CGO_ENABLED $*" = "${wanted}" ] && /bin/cp "${built}" "$GOBIN"`);
    expect((await findServerBinary(options)).path).toBe(cachedServerPath());
    expect(notices.at(-1)).toMatch(/Go is building .* minutes/);
  });

  it("quotes Go's reason when the build fails", async () => {
    onPath('go', 'echo downloading >&2; echo no space left >&2; exit 1');
    await expect(findServerBinary(options)).rejects.toThrow(/go install: no space left\): .*LIVEKIT_URL/);
    expect(existsSync(cachedServerPath())).toBe(false);
  });
});

describe('a server that cannot start', () => {
  const failWith = (script) =>
    onPath('livekit-server', `[ "$1" = --version ] && ${serverOf('1.13.5')} && exit\n${script}`);

  it('is tried again while its port is taken, then explained', async () => {
    const tries = join(scratchDir(), 'tries');
    failWith(`echo "$LIVEKIT_CONFIG" >> "${tries}"; echo 'bind: address already in use'`);
    await expect(startServer(options)).rejects.toThrow(/exited with code 0 while starting \(bind: address already/);
    const ports = readFileSync(tries, 'utf8')
      .trim()
      .split('\n')
      .map((line) => JSON.parse(line).port);
    expect(new Set(ports).size).toBe(4);
  });

  it('is quoted without its keys', async () => {
    failWith('echo "bad config $LIVEKIT_CONFIG"');
    await expect(startServer(options)).rejects.toThrow('"keys":{"***":"***"}');
  });
});

describe('where no server can be had', () => {
  it('auto falls back to offline, and says so', async () => {
    expect((await openTransport('auto', options)).kind).toBe('offline');
    expect(notices.at(-1)).toMatch(/^Using the offline transport/);
  });

  it('livekit refuses', async () => {
    await expect(openTransport('livekit', options)).rejects.toThrow(NoServerError);
  });
});
