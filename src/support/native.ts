import { closeSync, existsSync, fstatSync, openSync, readdirSync, readSync } from 'node:fs';
import { createRequire } from 'node:module';
import { basename, join } from 'node:path';
import type * as DetectLibc from 'detect-libc';
import type * as Addon from '../../native/index.js';
import { causeOf, RigError } from './errors.js';
import { packagePath } from './paths.js';

export type Native = typeof Addon;

const ELF_MAGIC = '\x7fELF';
const ELF_PROCESSORS: Partial<Record<number, string>> = { 0x3e: 'x64', 0xb7: 'arm64' };

const require = createRequire(import.meta.url);
const detectLibc = (): typeof DetectLibc => require('detect-libc') as typeof DetectLibc;

let addon: Native | undefined;

/** The Rust addon, loaded on first use so that commands without audio start fast and work without it. */
export function native(): Native {
  return (addon ??= loadAddon());
}

/** The name under which a package carries the addon for this machine, such as `linux-x64-gnu` or `darwin-arm64`. */
export function platformName(): string {
  const libc = process.platform === 'linux' ? (detectLibc().familySync() === 'glibc' ? '-gnu' : '-musl') : '';
  return `${process.platform}-${process.arch}${libc}`;
}

export function buildFix(): string {
  return `Build it for this machine (needs Rust, cmake and a C++ compiler): node "${packagePath('scripts', 'build-addon.js')}"`;
}

/** Loads the addon that was built in `folder`, or else the one that was packed for this platform. */
export function loadAddon(folder = packagePath('native')): Native {
  const built = join(folder, 'voicelane.node');
  const prebuilt = join(folder, 'prebuilt');
  const path = existsSync(built) ? built : join(prebuilt, `${platformName()}.node`);
  if (!existsSync(path)) {
    const others = existsSync(prebuilt) ? readdirSync(prebuilt).map((name) => basename(name, '.node')) : [];
    const only = others.length > 0 ? `, only for ${others.join(', ')}` : '';
    throw new RigError(`This copy of Voicelane has no audio addon for ${platformName()}${only}. ${buildFix()}`);
  }
  try {
    checkElf(path);
    return require(path) as Native;
  } catch (error) {
    throw new RigError(`The audio addon does not load on ${platformName()}: ${misfit(error, path)}. ${buildFix()}`, {
      cause: error,
    });
  }
}

/** Linux's loader dies of SIGBUS on a library that is cut short, and says "no such file" of another processor's. */
function checkElf(path: string): void {
  const header = Buffer.alloc(64);
  const file = openSync(path, 'r');
  try {
    readSync(file, header);
    const is64Bit = header[4] === 2;
    if (header.toString('latin1', 0, 4) !== ELF_MAGIC || !is64Bit) return;
    const processor = ELF_PROCESSORS[header.readUInt16LE(18)];
    if (processor && processor !== process.arch) throw new Error(`it was built for an ${processor} processor`);
    const sectionTableEnd = Number(header.readBigUInt64LE(40)) + header.readUInt16LE(58) * header.readUInt16LE(60);
    if (fstatSync(file).size < sectionTableEnd) throw new Error('the file is cut short');
  } finally {
    closeSync(file);
  }
}

function misfit(error: unknown, path: string): string {
  const cause = causeOf(error).replaceAll(`${path}: `, '');
  const [, library, version] = /version .(GLIBC|GLIBCXX|CXXABI)_([\d.]+). not found/.exec(cause) ?? [];
  if (library === 'GLIBC') return `it needs glibc ${version}, and this machine has ${detectLibc().versionSync()}`;
  if (library) return `it needs a newer libstdc++ (${library}_${version})`;
  return /invalid ELF header|file too short|not a mach-o|not a valid Win32/i.test(cause)
    ? 'the file is damaged, or was built for another system'
    : cause;
}
