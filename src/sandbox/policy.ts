// What an agent in the sandbox may read and reach, as bubblewrap's arguments.
import { existsSync, lstatSync, readlinkSync, realpathSync } from 'node:fs';
import { isIPv4 } from 'node:net';
import { homedir } from 'node:os';
import { basename, delimiter, dirname, join, resolve } from 'node:path';
import { InputError } from '../support/errors.js';
import { isWithin } from '../support/folder-walk.js';
import { packagePath } from '../support/paths.js';

export const SCRATCH = '/scratch';
/** Nothing answers here, and a look-up that is sent to it can be seen. */
export const NAME_SERVER = '192.0.2.53';
export const HOST_AND_PORT = /^([a-z\d](?:[a-z\d.-]*[a-z\d])?)(?::(\d{1,5}))?$/i;

const SYSTEM = ['/usr', '/bin', '/sbin', '/lib', '/lib32', '/lib64'];
const OF_ETC = [
  'alternatives',
  'ca-certificates',
  'ld.so.cache',
  'localtime',
  'pki/tls/certs',
  'pki/ca-trust',
  'ssl/certs',
  'ssl/cert.pem',
  'ssl/openssl.cnf',
];
const PACKAGE_FOLDERS = ['node_modules', '.venv', 'venv'];
const RUNTIMES = ['node', 'python3', 'python'];

/** What an agent's file says under `sandbox`. */
export interface SandboxSettings {
  /** Each is a host, with a port unless that is 443. */
  readonly allow: readonly string[];
  /** Absolute. */
  readonly read: readonly string[];
}

/** `inside` is where the agent connects, and `host` where that leads. */
export interface Route {
  readonly inside: string;
  readonly host: string;
  readonly port: number;
}

export function routesOf({ allow }: SandboxSettings): Route[] {
  const parts = allow.map((entry) => HOST_AND_PORT.exec(entry.toLowerCase())!);
  const hosts = [...new Set(parts.map(([, host]) => host))];
  return parts.map(([, host = '', port = '443']) => ({
    inside: isIPv4(host) ? host : host === 'localhost' ? '127.0.0.1' : `127.1.0.${1 + hosts.indexOf(host)}`,
    host,
    port: Number(port),
  }));
}

/** The files of `/etc` that the sandbox has in place of the machine's. */
export const ownEtc = (routes: readonly Route[]): Record<string, string> => ({
  hosts: ['127.0.0.1 localhost sandbox', ...routes.map(({ inside, host }) => `${inside} ${host}`), ''].join('\n'),
  'resolv.conf': `nameserver ${NAME_SERVER}\noptions attempts:1 timeout:1\n`,
  'nsswitch.conf': 'hosts: files dns\n',
  passwd: `agent:x:1000:1000::${SCRATCH}:/bin/sh\n`,
});

/** The installation that holds an interpreter, by each name on the way from its link to its file. */
function installationsOf(path: string): string[] {
  if (!existsSync(path)) return [];
  const next = lstatSync(path).isSymbolicLink() ? installationsOf(resolve(dirname(path), readlinkSync(path))) : [];
  const prefix = dirname(dirname(path));
  // A prefix such as ~/.local holds much else.
  const parts =
    basename(dirname(path)) === 'bin' ? [dirname(path), join(prefix, 'lib'), join(prefix, 'pyvenv.cfg')] : [path];
  return [...parts, ...next];
}

/** The agent's folder, its packages and the interpreters that it may run. */
export function readablePaths(dir: string, { read }: SandboxSettings, searchPath = ''): string[] {
  const packages = PACKAGE_FOLDERS.map((name) => join(dir, name)).filter((path) => existsSync(path));
  const onPath = RUNTIMES.flatMap(
    (name) =>
      searchPath
        .split(delimiter)
        .filter(Boolean)
        .map((folder) => resolve(folder, name))
        .find((path) => existsSync(path)) ?? [],
  );
  const interpreters = [
    process.execPath,
    ...onPath,
    ...packages.map((folder) => join(realpathSync(folder), 'bin', 'python')),
  ];
  const wanted = [
    dir,
    ...read,
    packagePath('assets'),
    ...packages.map((path) => realpathSync(path)),
    ...interpreters.flatMap(installationsOf),
  ];
  const paths = [...new Set(wanted)].filter(
    (path) => existsSync(path) && !SYSTEM.some((system) => isWithin(system, path)),
  );
  const home = paths.find((path) => isWithin(realpathSync(path), homedir()));
  if (home)
    throw new InputError(
      `The sandbox would let the agent read ${home}, which holds your home folder. Give the agent a folder of its own.`,
    );
  return paths.filter((path) => !paths.some((other) => other !== path && isWithin(other, path)));
}

/** The network is the keeper's, which has no way out. */
export function bubblewrapArgs(dir: string, readable: readonly string[], etcDir: string): string[] {
  const system = SYSTEM.filter((path) => existsSync(path)).flatMap((path) =>
    lstatSync(path).isSymbolicLink() ? ['--symlink', readlinkSync(path), path] : ['--ro-bind', path, path],
  );
  return [
    ...[
      '--unshare-user',
      '--unshare-pid',
      '--unshare-ipc',
      '--unshare-uts',
      '--unshare-cgroup-try',
      '--hostname',
      'sandbox',
    ],
    ...['--uid', '1000', '--gid', '1000', '--cap-drop', 'ALL', '--die-with-parent', '--new-session'],
    ...system,
    ...OF_ETC.flatMap((name) => ['--ro-bind-try', `/etc/${name}`, `/etc/${name}`]),
    ...Object.keys(ownEtc([])).flatMap((name) => ['--ro-bind', join(etcDir, name), `/etc/${name}`]),
    ...[
      '--proc',
      '/proc',
      '--dev',
      '/dev',
      '--ro-bind-try',
      '/sys/devices/system/cpu',
      '/sys/devices/system/cpu',
      '--tmpfs',
      SCRATCH,
    ],
    ...readable.flatMap((path) => ['--ro-bind', path, path]),
    // Otherwise a write beside a bind would succeed, into memory.
    ...['--remount-ro', '/', '--chdir', dir],
  ];
}
