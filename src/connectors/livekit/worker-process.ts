import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { type Child, describeExit, startChild } from '../../support/child-process.js';
import { secretMasker } from '../../support/secrets.js';
import type { AcquiredServer } from '../../livekit/server/acquire.js';
import { machineMs } from '../../livekit/timeline.js';
import type { AgentSpec } from '../../call/agent/agent-file.js';
import { CallFault } from '../target.js';
import { CANNOT_CONNECT, exitCause, OTHER_SERVER_MEND, REGISTERED } from './causes.js';
import { type Limits, seconds } from './limits.js';
import { levelOf, readableTail } from './log-lines.js';
import { workerEnv } from './worker-env.js';

/** Asked to stop, a worker waits up to an hour for its jobs. */
export const WORKER_GRACE_MS = 3000;
/** Our server's word that a worker has registered comes within this of the worker's own. */
const SERVER_WORD_MS = 1000;
const POLL_MS = 50;
const KEPT_LINES = 2000;
const KEPT_CHARACTERS = 64_000;
const LOGGED_NAME = /"agent_?name": ?"([^"]*)"/i;
const LOGGED_JOB = /"job_?id": ?"(AJ_\w+)"/i;
const LOGGED_URL = /"url": ?"(\w+:\/\/[^"]+)"/;

/** One run of a worker's command. */
export class WorkerProcess {
  readonly #child: Child;
  readonly mask: (text: string) => string;
  readonly #workersBefore: number;
  readonly #startedAtMs = machineMs();
  readonly #lines: { readonly atMs: number; readonly text: string; readonly jobAtMs?: number }[] = [];
  /** When each job first showed in the log. */
  readonly #jobs = new Map<string, number>();
  #saidRegisteredAtMs?: number;
  /** The name that it answers to. An older framework ignores ours, and keeps its own or none. */
  agentName = `voicelane-${randomBytes(4).toString('hex')}`;
  /** Set once it has ended or must be stopped. */
  fault?: CallFault;
  /** Whether it has registered, or taken a job. One that never did would fail again in the same way. */
  hasWorked = false;
  /** Whether its log is known to hold every tool call. */
  logsTools = false;

  constructor(
    spec: AgentSpec,
    command: string,
    readonly server: AcquiredServer,
    inherited: NodeJS.ProcessEnv,
    readonly limits: Limits,
  ) {
    const env = workerEnv(server, this.agentName, inherited, spec.env);
    this.mask = secretMasker(env, spec.env, inherited);
    this.#workersBefore = server.workers?.length ?? 0;
    this.#child = startChild(command, [], {
      cwd: spec.dir,
      env,
      shell: true,
      graceMs: WORKER_GRACE_MS,
      endsStrays: true,
      onLine: (line) => this.#read(line),
    });
    void this.#child.exited.then((exit) => {
      const how = exit.error ? 'could not be started' : describeExit(exit);
      const cause = exit.error ? `It ${describeExit(exit)}: check its folder.` : exitCause(exit, this.linesSince(0));
      this.fault ??= new CallFault(`the agent's worker ${how}`, cause);
    });
  }

  /** Resolves once our own server has its registration. The user's server tells nothing, so it is not waited for. */
  async waitUntilRegistered(): Promise<void> {
    const { workers } = this.server;
    while (workers && !this.hasWorked && !this.fault) {
      const registered = workers[this.#workersBefore];
      if (registered) {
        this.agentName = registered.name;
        this.hasWorked = true;
      } else if (machineMs() - (this.#saidRegisteredAtMs ?? Infinity) > SERVER_WORD_MS) this.#stopAsElsewhere();
      else if (this.isOverdue) this.giveUp();
      else await sleep(POLL_MS);
    }
    if (!this.fault) return;
    await this.stop();
    throw this.fault;
  }

  /** Whether it may still be starting, for all that is known. */
  get isStarting(): boolean {
    return !this.hasWorked && this.#saidRegisteredAtMs === undefined;
  }

  get pid(): number | undefined {
    return this.#child.process.pid;
  }

  get isOverdue(): boolean {
    return machineMs() - this.#startedAtMs > this.limits.registerMs;
  }

  /** Stops a worker that never showed on the server. */
  giveUp(): CallFault {
    if (!this.isStarting)
      return this.#stopAsElsewhere("the agent's worker took no job, and may be on some other server");
    return this.#stopFor(
      `the agent's worker did not register within ${seconds(this.limits.registerMs)}`,
      'The command must run a LiveKit worker, as with `start`, that takes LIVEKIT_URL from its environment. Download its models beforehand.',
    );
  }

  /** Masked, and without the lines of an earlier job, which may still be ending. */
  linesSince(atMs: number): string[] {
    return this.#lines.filter((line) => (line.jobAtMs ?? line.atMs) >= atMs).map(({ text }) => text);
  }

  logTail(): string {
    return readableTail(this.linesSince(0));
  }

  stop(): Promise<void> {
    this.fault ??= new CallFault("the agent's worker was stopped");
    return this.#child.stop();
  }

  #read(line: string): void {
    // What it prints on being stopped would push the cause out of sight.
    if (!line.trim() || this.fault) return;
    const plain = stripVTControlCharacters(line);
    const { showsTools, isNoise } = levelOf(plain);
    this.logsTools ||= showsTools;
    if (isNoise) return;
    const [atMs, job] = [machineMs(), LOGGED_JOB.exec(plain)?.[1]];
    if (job && !this.#jobs.has(job)) this.#jobs.set(job, atMs);
    const text = this.mask(plain).slice(0, KEPT_CHARACTERS);
    this.#lines.push({ atMs, text, jobAtMs: this.#jobs.get(job ?? '') });
    if (this.#lines.length > KEPT_LINES) this.#lines.shift();
    if (this.hasWorked) return;
    if (CANNOT_CONNECT.test(plain))
      this.#stopAsElsewhere("the agent's worker tried to reach some other server, or used other keys");
    if (!REGISTERED.test(plain)) return;
    this.#saidRegisteredAtMs ??= machineMs();
    this.agentName = LOGGED_NAME.exec(plain)?.[1] ?? this.agentName;
    const url = LOGGED_URL.exec(plain)?.[1];
    if (url && URL.canParse(url) && new URL(url).host !== new URL(this.server.url).host) this.#stopAsElsewhere();
  }

  #stopAsElsewhere(message = "the agent's worker registered with some other server"): CallFault {
    return this.#stopFor(message, OTHER_SERVER_MEND);
  }

  #stopFor(message: string, mend: string): CallFault {
    this.fault ??= new CallFault(message, mend);
    void this.stop();
    return this.fault;
  }
}
