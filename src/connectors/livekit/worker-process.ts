import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { stripVTControlCharacters } from 'node:util';
import { CallFault } from '../../support/call-fault.js';
import { type Child, type ChildOptions, describeExit, startChild } from '../../support/child-process.js';
import { secretMasker } from '../../support/secrets.js';
import type { AcquiredServer } from '../../livekit/server/acquire.js';
import { machineMs } from '../../livekit/timeline.js';
import type { AgentAccess } from '../kind.js';
import { CANNOT_CONNECT, exitCause, OTHER_SERVER_FIX, REGISTERED } from './causes.js';
import { type Limits, seconds } from './limits.js';
import { levelOf, readableTail } from '../../livekit/log-lines.js';
import { ProcessorWait } from './processor-wait.js';
import { workerEnv } from './worker-env.js';
import { WorkerLog } from './worker-log.js';
import { InputError } from '../../support/errors.js';

/** Asked to stop, a worker waits up to an hour for its jobs. */
export const WORKER_GRACE_MS = 3000;
/** Our server's word that a worker has registered comes within this of the worker's own. */
const SERVER_WORD_MS = 1000;
const POLL_MS = 50;
const KEPT_CHARACTERS = 64_000;
const LOGGED_NAME = /"agent_?name": ?"([^"]*)"/i;
const LOGGED_URL = /"url": ?"(\w+:\/\/[^"]+)"/;

/** One run of a worker's command. */
export class WorkerProcess {
  readonly #child: Child;
  readonly mask: (text: string) => string;
  readonly #workersBefore: number;
  readonly #startedAtMs = machineMs();
  readonly log = new WorkerLog();
  #processorWait?: ProcessorWait;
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
    spec: AgentAccess,
    command: string,
    readonly server: AcquiredServer,
    inherited: NodeJS.ProcessEnv,
    readonly limits: Limits,
    /** At which it is to find the server. */
    private readonly url: string,
  ) {
    const { sandbox } = spec;
    if (sandbox && !server.own)
      throw new InputError('The sandbox reaches only the server that Voicelane starts. Unset LIVEKIT_URL.');
    const env = workerEnv({ ...server, url }, this.agentName, sandbox?.inherited ?? inherited, spec.env);
    this.mask = secretMasker(env, spec.env, inherited);
    this.#workersBefore = server.workers?.length ?? 0;
    const options: ChildOptions = {
      cwd: spec.dir,
      env,
      shell: true,
      graceMs: WORKER_GRACE_MS,
      endsStrays: true,
      onLine: (line) => this.#read(line),
    };
    this.#child =
      sandbox?.start(command, options, { tcp: [Number(new URL(url).port)], udp: server.udpPort }) ??
      startChild(command, [], options);
    void this.#child.exited.then((exit) => {
      this.#processorWait?.stop();
      const how = exit.error ? 'could not be started' : describeExit(exit);
      const cause = exit.error
        ? `It ${describeExit(exit)}: check its folder.`
        : exitCause(exit, this.log.linesSince(0));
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

  /** For how long other programs have kept it from the processor, since this was first asked. */
  get starvedMs(): number {
    const { pid } = this.#child.process;
    return pid && !this.fault
      ? (this.#processorWait ??= new ProcessorWait(pid)).starvedMs
      : (this.#processorWait?.starvedMs ?? 0);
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

  logTail(): string {
    return readableTail(this.log.linesSince(0));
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
    this.log.add(this.mask(plain).slice(0, KEPT_CHARACTERS));
    if (this.hasWorked) return;
    if (CANNOT_CONNECT.test(plain))
      this.#stopAsElsewhere("the agent's worker tried to reach some other server, or used other keys");
    if (!REGISTERED.test(plain)) return;
    this.#saidRegisteredAtMs ??= machineMs();
    this.agentName = LOGGED_NAME.exec(plain)?.[1] ?? this.agentName;
    const url = LOGGED_URL.exec(plain)?.[1];
    if (url && URL.canParse(url) && new URL(url).host !== new URL(this.url).host) this.#stopAsElsewhere();
  }

  #stopAsElsewhere(message = "the agent's worker registered with some other server"): CallFault {
    return this.#stopFor(message, OTHER_SERVER_FIX);
  }

  #stopFor(message: string, fix: string): CallFault {
    this.fault ??= new CallFault(message, fix);
    void this.stop();
    return this.fault;
  }
}
