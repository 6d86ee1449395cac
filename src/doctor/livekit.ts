import { execFile } from 'node:child_process';
import { promisify } from 'node:util';
import { platformName } from '../support/native.js';
import { type Progress, silentProgress } from '../support/progress.js';
import { acquireServer, givenServer } from '../livekit/server/acquire.js';
import { cachedServerPath, findServerBinary, SERVER_VERSION } from '../livekit/server/binary.js';
import { startServer } from '../livekit/server/local-server.js';
import { type DoctorCheck, fail, failFrom, FETCH_FIX, ok, warning } from './check.js';
import { probe } from './probe.js';

export interface ServerCheckOptions {
  readonly remote?: boolean;
  readonly fetch?: boolean;
  readonly progress?: Progress;
}

/** The release's archive and the program in it. */
export const SERVER_BYTES = 100e6;
const OLDEST_VERSION = '1.11.0';
const ANSWER_LIMIT_MS = 10_000;

async function versionOf(program: string, flag: string): Promise<string | undefined> {
  const options = { env: { PATH: process.env.PATH }, timeout: ANSWER_LIMIT_MS };
  const answer = await promisify(execFile)(program, [flag], options).catch(() => undefined);
  return /\d+\.\d+\.\d+/.exec(answer?.stdout ?? '')?.[0];
}

/** Whether a server can be started with no download. */
export async function hasServerBinary(): Promise<boolean> {
  for (const program of ['livekit-server', cachedServerPath()]) {
    const version = await versionOf(program, '--version');
    if (version && version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0) return true;
  }
  return false;
}

/** Asks the server of LIVEKIT_URL, or starts and stops one of our own. */
export async function checkServer({ remote, fetch, progress }: ServerCheckOptions): Promise<DoctorCheck> {
  try {
    if (fetch) await findServerBinary({ progress });
    let ignored: string | undefined;
    const given = givenServer({ remote, progress: { ...silentProgress, notice: (text) => (ignored = text) } });
    if (given) {
      await acquireServer({ remote });
      return ok('server', `${given.url} answers, and accepts the keys.`);
    }
    const own = await checkOwnServer();
    if (!ignored) return own;
    const { found, mend } = failFrom('server', ignored, '');
    const status = own.status === 'fail' ? 'fail' : 'warning';
    return { ...own, status, found: `${found} ${own.found}`, mend: `${mend} ${own.mend ?? ''}`.trim() };
  } catch (error) {
    return failFrom('server', error, `Install livekit-server ${SERVER_VERSION}, or set LIVEKIT_URL and its keys.`);
  }
}

async function checkOwnServer(): Promise<DoctorCheck> {
  if (await hasServerBinary()) {
    const server = await startServer();
    await server.stop();
    return ok('server', `livekit-server ${server.version} starts on loopback.`);
  }
  const found = `No working livekit-server ${OLDEST_VERSION} or later is on PATH or in the cache`;
  if (/^linux-(x64|arm64)/.test(platformName()))
    return warning('server', `${found}. It will come from github.com on first use.`, FETCH_FIX);
  if (await versionOf('go', 'version')) return warning('server', `${found}. Go will build it on first use.`, FETCH_FIX);
  const install = process.platform === 'darwin' ? 'Run "brew install livekit"' : 'Put it on PATH';
  return fail('server', `${found}.`, `${install}, install Go, or set LIVEKIT_URL.`);
}

/** LiveKit's client has native code of its own, which npm picks by platform. */
export async function checkClient(): Promise<DoctorCheck> {
  const { fault, crash } = await probe('client');
  if (!fault && !crash) return ok('client', "LiveKit's client loads.");
  return fail(
    'client',
    `LiveKit's client does not load on ${platformName()} (${fault ?? crash}).`,
    platformName().endsWith('-musl')
      ? 'It has no build for musl: use a glibc system such as Debian, or --transport offline.'
      : 'Install again with "npm install --include=optional", or use --transport offline.',
  );
}
