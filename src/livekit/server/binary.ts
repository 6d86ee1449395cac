import { execFile } from 'node:child_process';
import { mkdir, rename, rm } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import { text } from 'node:stream/consumers';
import { promisify } from 'node:util';
import { describeExit, lastLogLine, startChild } from '../../support/child-process.js';
import { downloadBytes } from '../../support/download-bytes.js';
import { downloadFile } from '../../support/download.js';
import { causeOf, errorCode } from '../../support/errors.js';
import { withFileLock } from '../../support/lock.js';
import { cachePath } from '../../support/paths.js';
import { type Progress, silentProgress } from '../../support/progress.js';
import { withTemporaryPath } from '../../support/temporary-paths.js';
import { unwritable } from '../../support/user-files.js';
import { withDeadline } from '../../support/deadline.js';
import { NoServerError } from '../network.js';

/** The release that Voicelane fetches. Some other tags cannot be built by `go install`. */
export const SERVER_VERSION = '1.13.5';
/** Older servers refuse `agents.target_load`. */
const OLDEST_VERSION = '1.11.0';
const RELEASE_URL = `https://github.com/livekit/livekit/releases/download/v${SERVER_VERSION}`;
const GO_PACKAGE = `github.com/livekit/livekit-server/cmd/server@v${SERVER_VERSION}`;
const RELEASE_ARCHITECTURES: Partial<Record<string, string>> = { x64: 'amd64', arm64: 'arm64' };
const RELEASE_SUFFIXES: Partial<Record<string, string>> = { linux: 'linux_*.tar.gz', win32: 'windows_*.zip' };
const EXE = process.platform === 'win32' ? '.exe' : '';
const PROGRAM = `livekit-server${EXE}`;
const ANSWER_LIMIT_MS = 10_000;
const BUILD_LIMIT_MS = 30 * 60_000;

export interface ServerBinary {
  /** A path, or the bare name of a program on PATH. */
  readonly path: string;
  readonly version: string;
}

export interface BinaryOptions {
  readonly progress?: Progress;
  /** Stands in for `process.env`. */
  readonly env?: NodeJS.ProcessEnv;
  /** A folder of release assets and their `checksums.txt`, in place of GitHub's. */
  readonly releaseUrl?: string;
}

export function cachedServerPath(): string {
  return cachePath('livekit-server', `v${SERVER_VERSION}`, PROGRAM);
}

/** Finds livekit-server on PATH or in the cache, or else downloads or builds it. Throws NoServerError. */
export async function findServerBinary(options: BinaryOptions = {}): Promise<ServerBinary> {
  const { progress = silentProgress, env = process.env, releaseUrl = RELEASE_URL } = options;
  for (const path of [PROGRAM, cachedServerPath()]) {
    const version = await versionOf(path, env);
    if (!version) continue;
    if (version.localeCompare(OLDEST_VERSION, 'en', { numeric: true }) >= 0) return { path, version };
    progress.notice(`Passing over livekit-server ${version}: Voicelane needs ${OLDEST_VERSION} or later.`);
  }

  const sources = {
    download: (folder: string) => downloadRelease(folder, releaseUrl, progress),
    'go install': (folder: string) => buildWithGo(folder, env, progress),
  };
  const failures: string[] = [];
  for (const [name, obtain] of Object.entries(sources)) {
    try {
      return await installInCache(obtain, env, progress);
    } catch (error) {
      // No other source can help, and a run that fell back to `offline` would hide it.
      const diskFull = [error, (error as Error).cause].find((cause) => errorCode(cause) === 'ENOSPC');
      if (diskFull) throw unwritable(cachedServerPath(), diskFull);
      failures.push(`${name}: ${causeOf(error).replace(/\.$/, '')}`);
    }
  }
  const fix = process.platform === 'darwin' ? 'run `brew install livekit`' : 'put it on PATH, install Go';
  throw new NoServerError(`No livekit-server could be had (${failures.join('; ')}): ${fix}, or set LIVEKIT_URL.`);
}

async function versionOf(path: string, env: NodeJS.ProcessEnv): Promise<string | undefined> {
  try {
    const { stdout } = await promisify(execFile)(path, ['--version'], {
      env: { PATH: env.PATH },
      timeout: ANSWER_LIMIT_MS,
    });
    return /\d+\.\d+\.\d+/.exec(stdout)?.[0];
  } catch {
    return undefined;
  }
}

/** The cache only ever holds a whole program that has been seen to run. */
function installInCache(
  obtain: (folder: string) => Promise<string>,
  env: NodeJS.ProcessEnv,
  progress: Progress,
): Promise<ServerBinary> {
  const path = cachedServerPath();
  const install = async (folder: string): Promise<ServerBinary> => {
    await mkdir(folder);
    const program = await obtain(folder);
    const version = await versionOf(program, env);
    if (!version) throw new Error('the program does not run here');
    await rename(program, path);
    return { path, version };
  };
  const onWait = (): void => progress.notice('Waiting for another run, which is fetching livekit-server.');
  return withFileLock(path, onWait, async () => {
    const isThere = (await versionOf(path, env)) === SERVER_VERSION;
    return isThere ? { path, version: SERVER_VERSION } : withTemporaryPath(path, install);
  });
}

async function downloadRelease(folder: string, releaseUrl: string, progress: Progress): Promise<string> {
  const architecture = RELEASE_ARCHITECTURES[process.arch];
  const suffix = RELEASE_SUFFIXES[process.platform];
  if (!suffix || !architecture) throw new Error(`none for ${process.platform} ${process.arch}`);
  const asset = `livekit_${SERVER_VERSION}_${suffix.replace('*', architecture)}`;
  progress.notice(`Downloading livekit-server ${SERVER_VERSION}, once. This usually takes under a minute.`);

  const checksums = await text(
    downloadBytes(`${releaseUrl}/checksums.txt`, { stallMs: ANSWER_LIMIT_MS, retryMs: 250 }),
  ).catch((error: unknown) => Promise.reject(new Error(`${new URL(releaseUrl).host}, ${causeOf(error)}`)));
  const sha256 = checksums
    .split('\n')
    .map((line) => line.trim().split(/\s+/))
    .find(([, name]) => name === asset)?.[0];
  if (!sha256) throw new Error(`checksums.txt does not list ${asset}`);

  const archive = join(dirname(folder), asset);
  await downloadFile({
    url: `${releaseUrl}/${asset}`,
    path: archive,
    sha256,
    label: 'livekit-server',
    progress,
  });
  await unpack(archive, folder).finally(() => rm(archive, { force: true }));
  return join(folder, PROGRAM);
}

async function unpack(archive: string, folder: string): Promise<unknown> {
  // Windows has a tar of its own, which reads zip files. The one that Git puts on PATH does not.
  const windowsTar = join(process.env.SystemRoot ?? 'C:\\Windows', 'System32', 'tar.exe');
  if (archive.endsWith('.zip')) return promisify(execFile)(windowsTar, ['-xf', archive, '-C', folder, PROGRAM]);
  // Otherwise a failed write is only a warning, and a program that lacks its end may still start.
  return (await import('tar')).extract({ file: archive, cwd: folder, strict: true }, [PROGRAM]);
}

async function buildWithGo(folder: string, env: NodeJS.ProcessEnv, progress: Progress): Promise<string> {
  const go = startChild('go', ['install', GO_PACKAGE], {
    cwd: folder,
    // The server asks for a newer Go than most machines have; `auto` lets Go fetch it.
    env: { GOTOOLCHAIN: 'auto', ...env, CGO_ENABLED: '0', GOBIN: folder },
  });
  go.process.once('spawn', () =>
    progress.notice(
      `The release could not be downloaded, so Go is building livekit-server ${SERVER_VERSION}, once. This takes about 5 minutes on two cores.`,
    ),
  );
  try {
    const exit = await withDeadline(go.exited, BUILD_LIMIT_MS, `not done in ${BUILD_LIMIT_MS / 60_000} minutes`);
    if (errorCode(exit.error) === 'ENOENT') throw new Error('Go is not installed');
    if (exit.code !== 0) throw new Error(lastLogLine(go) || `go ${describeExit(exit)}`);
    return join(folder, `server${EXE}`);
  } finally {
    await go.stop();
  }
}
