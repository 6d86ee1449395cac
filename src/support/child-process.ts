import { type ChildProcess, type ChildProcessWithoutNullStreams, spawn, spawnSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { createInterface } from 'node:readline';
import { causeOf } from './errors.js';

export interface ChildOptions {
  readonly cwd?: string;
  /** The child's whole environment; ours by default. */
  readonly env?: NodeJS.ProcessEnv;
  /** Runs `command` as a line of the system's shell. */
  readonly shell?: boolean;
  /** Opens Node's message channel, which carries typed arrays. */
  readonly ipc?: boolean;
  /** The caller reads standard output itself, and it stays out of the log. */
  readonly readsStdout?: boolean;
  /** How long `stop` waits after SIGTERM before it kills. */
  readonly graceMs?: number;
  /** Also ends descendants that left the process group. They are known by a mark in their environment. */
  readonly endsStrays?: boolean;
  /** Called with each line of the log. */
  readonly onLine?: (line: string) => void;
}

export interface ChildExit {
  readonly code: number | null;
  readonly signal: NodeJS.Signals | null;
  /** Set if the program could not be started. */
  readonly error?: Error;
}

export interface Child {
  readonly process: ChildProcessWithoutNullStreams;
  /** Resolves, and never rejects, when the child has ended and its log is complete. */
  readonly exited: Promise<ChildExit>;
  /** The end of what the child printed. */
  logTail(): string;
  /** Ends the child and everything in its process group. May be called again. */
  stop(): Promise<void>;
}

const LOG_TAIL_CHARACTERS = 16_384;
const DEFAULT_GRACE_MS = 2000;
/** A descendant that left the process group can hold the pipes open for ever. */
const PIPE_DRAIN_MS = 500;
/** Windows has no process groups, but ends a Node process's children with it. */
const HAS_GROUPS = process.platform !== 'win32';

/** The second `read` returns when the system closes our end of the pipe, however we died. */
const WATCHDOG_SCRIPT = `
read group mark || exit
read _
kill -s KILL -- "-$group"
[ -n "$mark" ] || exit
for pass in 1 2 3; do
  if [ -d /proc/self ]; then strays=$(grep -lsF "$mark=" /proc/[0-9]*/environ | cut -d/ -f3)
  else strays=$(ps -AEww -o pid= -o command= | awk "/$mark"'[=]/ { print $1 }'); fi
  [ -n "$strays" ] || exit
  kill -s KILL $strays
done`;

/** Starts a long-lived program that cannot outlive this process. No signal handler is installed. */
export function startChild(command: string, args: readonly string[] = [], options: ChildOptions = {}): Child {
  const watchdog = HAS_GROUPS ? startWatchdog() : undefined;
  const mark = options.endsStrays ? `VOICELANE_CHILD_${randomBytes(12).toString('hex')}` : '';
  let child: ChildProcessWithoutNullStreams;
  try {
    child = spawn(command, args, {
      cwd: options.cwd,
      env: mark ? { ...(options.env ?? process.env), [mark]: '1' } : options.env,
      shell: options.shell,
      detached: HAS_GROUPS,
      stdio: ['pipe', 'pipe', 'pipe', ...(options.ipc ? (['ipc'] as const) : [])],
      serialization: 'advanced',
    }) as ChildProcessWithoutNullStreams;
  } catch (error) {
    watchdog?.kill('SIGKILL');
    throw error;
  }
  if (child.pid !== undefined) watchdog?.stdin?.write(`${child.pid} ${mark}\n`);

  let log = '';
  for (const stream of options.readsStdout ? [child.stderr] : [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => (log = (log + text).slice(-LOG_TAIL_CHARACTERS)));
    if (options.onLine) createInterface({ input: stream }).on('line', options.onLine);
  }
  // A write to a child that has died fails; `exited` tells the story.
  child.stdin.on('error', () => {});

  let state: 'running' | 'stopping' | 'killed' | 'ended' = 'running';
  let timer: NodeJS.Timeout | undefined;
  const kill = (): void => {
    if (state === 'killed' || state === 'ended') return;
    state = 'killed';
    clearTimeout(timer);
    signalGroup(child, 'SIGKILL');
    timer = setTimeout(() => child.stdio.forEach((pipe) => pipe?.destroy()), PIPE_DRAIN_MS);
  };

  const exited = new Promise<ChildExit>((resolve) => {
    let error: Error | undefined;
    child.on('error', (cause) => {
      if (child.pid === undefined) error = cause;
    });
    // While stopping, a shell dies at once and the program under it is still owed its grace.
    child.once('exit', () => state === 'running' && kill());
    child.once('close', (code, signal) => {
      kill();
      state = 'ended';
      clearTimeout(timer);
      void dismiss(watchdog, mark !== '').then(() =>
        resolve(error ? { code: null, signal: null, error } : { code, signal }),
      );
    });
  });

  return {
    process: child,
    exited,
    logTail: () => log,
    async stop() {
      if (state === 'running') {
        state = 'stopping';
        signalGroup(child, 'SIGTERM');
        timer = setTimeout(kill, options.graceMs ?? DEFAULT_GRACE_MS);
      }
      await exited;
    },
  };
}

/** Sets whether Node waits for the child before it exits. */
export function keepsNodeAlive({ process: child }: Child, isWaitedFor: boolean): void {
  // Its pipes are sockets.
  const handles = [
    child,
    child.stdin,
    child.stdout,
    child.stderr,
    child.channel,
  ] as unknown as (NodeJS.RefCounted | null)[];
  for (const handle of handles) handle?.[isWaitedFor ? 'ref' : 'unref']();
}

/** How a child ended, to follow its name in a message: "exited with code 1". */
export function describeExit(exit: ChildExit): string {
  if (exit.error) return `could not be started (${causeOf(exit.error)})`;
  return exit.signal ? `was ended by ${exit.signal}` : `exited with code ${exit.code}`;
}

/** The last line that a child printed, which is where programs say why they gave up. */
export function lastLogLine(child: Child): string {
  return child.logTail().trim().split('\n').at(-1)?.trim() ?? '';
}

function startWatchdog(): ChildProcess {
  // Detached, so that a Ctrl-C or a hang-up meant for us does not reach it.
  const watchdog = spawn('/bin/sh', ['-c', WATCHDOG_SCRIPT], { detached: true, stdio: ['pipe', 'ignore', 'ignore'] });
  watchdog.on('error', () => {}).unref();
  watchdog.stdin.on('error', () => {});
  return watchdog;
}

async function dismiss(watchdog: ChildProcess | undefined, sweepsFirst: boolean): Promise<void> {
  if (watchdog?.pid === undefined || watchdog.exitCode !== null || watchdog.signalCode !== null) return;
  if (!sweepsFirst) return void watchdog.kill('SIGKILL');
  watchdog.ref();
  watchdog.stdin?.end();
  await new Promise((resolve) => watchdog.once('exit', resolve));
}

function signalGroup(child: ChildProcess, signal: NodeJS.Signals): void {
  if (child.pid === undefined) return;
  try {
    if (HAS_GROUPS) process.kill(-child.pid, signal);
    else if (child.exitCode === null) spawnSync('taskkill', ['/pid', String(child.pid), '/t', '/f']);
  } catch {
    // The group is already empty.
  }
}
