// What the sandbox refused, from strace's lines for calls that failed.
import { NAME_SERVER, SCRATCH } from './policy.js';

export interface Refusal {
  readonly what: 'write' | 'connection';
  readonly target: string;
}

const OPENING = 'open,openat,openat2';
const CHANGING =
  'creat,mkdir,mkdirat,rmdir,unlink,unlinkat,rename,renameat,renameat2,link,linkat,symlink,symlinkat,truncate,chmod,fchmodat';
/** The `?` lets pass a call that this processor lacks. */
export const TRACED_CALLS = `connect,${OPENING},${CHANGING}`.replace(/\w+/g, '?$&');

const FAILED = /^(?:\[pid +\d+\] |\d+ +)?(\w+)\((.*)\) += -1 (\w+)/;

/** `isServed` tells whether anything inside listens there. */
export function refusalIn(line: string, isServed: (address: string, port: number) => boolean): Refusal | undefined {
  const [, call = '', args = '', error] = FAILED.exec(line) ?? [];
  if (call === 'connect') {
    const [, port, address = ''] = /sin6?_port=htons\((\d+)\).*?"([^"]+)"/.exec(args) ?? [];
    if (address === NAME_SERVER) return { what: 'connection', target: 'the look-up of a host that is not allowed' };
    // WebRTC connects UDP sockets only to learn its routes.
    const isRefused = port !== undefined && /^\d+<(socket:\[)?TCP/.test(args) && !isServed(address, Number(port));
    return isRefused ? { what: 'connection', target: `${address}:${port}` } : undefined;
  }
  const target = [...args.matchAll(/"((?:[^"\\]|\\.)*)"/g)].at(-1)?.[1] ?? '';
  const isChange =
    CHANGING.split(',').includes(call) || (OPENING.split(',').includes(call) && /O_(WRONLY|RDWR|CREAT)/.test(args));
  // What is not bound does not exist inside.
  const isOutside =
    error === 'ENOENT' &&
    /^(\/|\.\.\/)/.test(target) &&
    ![SCRATCH, '/dev', '/proc', '/sys'].some((own) => target.startsWith(`${own}/`));
  return isChange && (error === 'EROFS' || isOutside) ? { what: 'write', target } : undefined;
}
