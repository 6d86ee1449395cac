import { causeOf, InputError } from '../../support/errors.js';
import { liveKitVersions, maskTokens } from '../../livekit/media-process.js';
import { isLoopback } from '../../support/proxy.js';
import { type AcquiredServer, acquireServer, givenServer, reviveServer } from '../../livekit/server/acquire.js';
import { createRoom } from '../../livekit/server/rooms.js';
import type { AgentSpec } from '../../call/agent/agent-file.js';
import type { AgentModule } from '../module-host/agent-module.js';
import type { TargetOptions } from '../open-target.js';
import { AgentCrash, CallFault, type CallSetup, type Line, type Target } from '../target.js';
import { LIMITS, type Limits } from './limits.js';
import { connectModule } from './module-end.js';
import { RoomCall } from './room-call.js';
import { type FarEnd, RoomLine } from './room-line.js';
import { connectWorker, type Job } from './worker-end.js';
import { WorkerProcess } from './worker-process.js';

type WorkerRuns = Exclude<AgentSpec['runs'], { kind: 'module' }>;

/** How one kind of agent gets into a room. */
interface AgentKind {
  readonly roomMetadata?: string;
  /** Called before each room is opened. */
  prepare?(server: AcquiredServer, limits: Limits): Promise<void>;
  connect(call: RoomCall, versions: Record<string, string>): Promise<FarEnd>;
  logTail?(): string | undefined;
  stop?(): Promise<void>;
}

export async function openModuleTarget(module: AgentModule, options: TargetOptions): Promise<Target> {
  const kind: AgentKind = { connect: (call) => connectModule(call, module, options.speech) };
  return new LiveKitTarget(await acquireServer(options), kind, options);
}

export async function openWorkerTarget(spec: AgentSpec, runs: WorkerRuns, options: TargetOptions): Promise<Target> {
  const { env: inherited = process.env } = options;
  if (runs.kind === 'command') {
    return new LiveKitTarget(await acquireServer(options), startedWorker(spec, runs.command, inherited), options);
  }
  const env = inherited.LIVEKIT_URL?.trim() ? inherited : { ...inherited, ...spec.env };
  if (!givenServer({ env, remote: options.remote })) {
    const mend = env.LIVEKIT_URL?.trim()
      ? 'which is not on loopback: add --remote to call it there'
      : 'which is not set: set it with LIVEKIT_API_KEY and LIVEKIT_API_SECRET, or use command: to have the worker started';
    throw new InputError(`An agent with name: is a worker that is registered at LIVEKIT_URL, ${mend}.`);
  }
  const kind: AgentKind = {
    roomMetadata: spec.metadata?.room,
    connect: (call, versions) => connectWorker(call, runs.name, versions, jobOf(spec, !isLoopback(call.server.url))),
  };
  return new LiveKitTarget(await acquireServer({ ...options, env }), kind, { ...options, env });
}

function jobOf({ metadata, hosted }: AgentSpec, isRemote: boolean): Job {
  return { metadata: metadata?.job, standsInForCloud: hosted === 'livekit-cloud' && !isRemote };
}

/** Runs the command once for all calls, and again only if it dies after it has worked. */
function startedWorker(spec: AgentSpec, command: string, env: NodeJS.ProcessEnv): AgentKind {
  let worker: WorkerProcess | undefined;
  let isStopped = false;
  return {
    roomMetadata: spec.metadata?.room,
    async prepare(server, limits) {
      if (worker && ((worker.fault && worker.hasWorked) || worker.server !== server)) {
        await worker.stop();
        worker = undefined;
      }
      if (isStopped) throw closedFault();
      worker ??= new WorkerProcess(spec, command, server, env, limits);
      await worker.waitUntilRegistered();
    },
    connect: (call, versions) => connectWorker(call, worker!, versions, jobOf(spec, false)),
    logTail: () => worker?.logTail(),
    async stop() {
      isStopped = true;
      await worker?.stop();
    },
  };
}

/** Each call has a new room and new media processes, so that no fault lingers. */
class LiveKitTarget implements Target {
  readonly transport = 'livekit';
  readonly versions: Record<string, string>;
  readonly #kind: AgentKind;
  readonly #options: TargetOptions;
  #server: AcquiredServer;
  #call?: RoomCall;
  #dialling: Promise<unknown> = Promise.resolve();
  #isClosed = false;

  constructor(server: AcquiredServer, kind: AgentKind, options: TargetOptions) {
    this.#server = server;
    this.#kind = kind;
    this.#options = options;
    this.versions = liveKitVersions(server);
  }

  dial(setup: CallSetup): Promise<Line> {
    const line = this.#connect(setup).catch(async (error: unknown) => {
      await this.#call?.close();
      throw this.#explain(error);
    });
    this.#dialling = line.catch(() => {});
    return line;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await this.#call?.close();
    await this.#kind.stop?.();
    await this.#dialling;
    await this.#server.release();
  }

  async #connect(setup: CallSetup): Promise<Line> {
    const { env = process.env } = this.#options;
    const limits = { ...LIMITS, ...this.#options.limits };
    await this.#call?.close();
    if (this.#isClosed) throw closedFault();
    const server = (this.#server = await reviveServer(this.#server, this.#options));
    await this.#kind.prepare?.(server, limits);
    const room = await createRoom(server, { metadata: this.#kind.roomMetadata });
    const call = (this.#call = new RoomCall(server, room, setup, limits, env));
    if (this.#isClosed) throw closedFault();
    const line = new RoomLine(call, await this.#kind.connect(call, this.versions));
    return {
      step: (samples) => line.step(samples).catch((error: unknown) => Promise.reject(this.#explain(error))),
      sendText: (text) => line.sendText(text),
      sendDtmf: (digit) => line.sendDtmf(digit),
      nextPlannedMs: () => line.nextPlannedMs(),
      hangUp: async (speech) => {
        const report = await line.hangUp(speech);
        return { ...report, fault: report.fault && this.#explain(report.fault), log: this.#kind.logTail?.() };
      },
    };
  }

  /** Whatever went wrong, as a fault that carries the end of the worker's log. */
  #explain(error: unknown): CallFault {
    const log = this.#kind.logTail?.() || undefined;
    if (error instanceof CallFault) {
      const Fault = error instanceof AgentCrash ? AgentCrash : CallFault;
      return new Fault(error.message, error.detail, error.log ?? log);
    }
    const { apiKey } = this.#server;
    return new CallFault(
      'the server did not set up the call',
      maskTokens(causeOf(error)).replaceAll(apiKey, '***'),
      log,
    );
  }
}

function closedFault(): CallFault {
  return new CallFault('the target was closed');
}
