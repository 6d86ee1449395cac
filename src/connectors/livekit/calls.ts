import pLimit from 'p-limit';
import { EndpointProcess } from '../../livekit/endpoint-process.js';
import { maskTokens } from '../../livekit/media-process.js';
import type { AcquiredServer } from '../../livekit/server/acquire.js';
import { createRoom } from '../../livekit/server/rooms.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { causeOf, InputError } from '../../support/errors.js';
import type { LoopbackServer } from '../../support/loopback-server.js';
import { isLoopback } from '../../support/proxy.js';
import type { CallSetup } from '../../witnesses/witness.js';
import type { Line } from '../connector.js';
import type { ConnectorOptions } from '../kind.js';
import type { AgentModule } from '../module-host/agent-module.js';
import { openFrontDoor } from './front-door.js';
import type { KeptServer } from './kept-server.js';
import { LIMITS, type Limits } from './limits.js';
import { MockDesk } from './mock-desk.js';
import { connectModule } from './module-end.js';
import { RoomCall } from './room-call.js';
import { type FarEnd, RoomLine } from './room-line.js';
import { sipDesk } from './sip-desk.js';
import { connectWorker } from './worker-end.js';
import { WorkerProcess } from './worker-process.js';

/** The frameworks tell LiveKit Cloud by its address, so only a plain local server can be stood in front of. */
export const hasFrontDoor = ({ url }: AcquiredServer): boolean => isLoopback(url) && /^ws:\/\/[^/]+$/.test(url);

const closedFault = (): CallFault => new CallFault('the connector was closed');

/** Each call has a new room, and one by itself new media processes too, so that no fault lingers. */
export class RoomCalls {
  readonly #calls = new Set<RoomCall>();
  readonly #dialling = new Set<Promise<unknown>>();
  readonly #inTurn = pLimit(1);
  readonly #mocks = new MockDesk(this.#calls);
  #door?: Promise<LoopbackServer>;
  #worker?: WorkerProcess;
  #shared?: EndpointProcess;
  #isClosed = false;

  constructor(
    readonly server: KeptServer,
    readonly versions: Record<string, string>,
    readonly module: AgentModule | undefined,
    readonly options: ConnectorOptions & { readonly env: NodeJS.ProcessEnv },
  ) {}

  get #limits(): Limits {
    return { ...LIMITS, ...this.options.limits };
  }

  dial(setup: CallSetup): Promise<Line> {
    const line = this.#connect(setup).catch((error: unknown) =>
      Promise.reject(error instanceof InputError ? error : this.#explain(error)),
    );
    const settled = line.catch(() => {}).finally(() => this.#dialling.delete(settled));
    this.#dialling.add(settled);
    return line;
  }

  async close(): Promise<void> {
    this.#isClosed = true;
    await Promise.all([...this.#calls].map((call) => call.close()));
    await this.#worker?.stop();
    await Promise.all(this.#dialling);
    await (await this.#door)?.close();
    this.#door = undefined;
  }

  /** A worker's command runs once for all calls, and again only if it dies after it has worked. */
  async #prepare(): Promise<AcquiredServer> {
    const { agent, env, hasMocks } = this.options;
    if (this.#isClosed) throw closedFault();
    const server = await this.server.alive();
    if (agent?.runs.kind !== 'command') return server;
    if (this.#worker && ((this.#worker.fault && this.#worker.hasWorked) || this.#worker.server !== server)) {
      await this.#worker.stop();
      this.#worker = undefined;
    }
    const { port } = await (this.#door ??= openFrontDoor(
      () => this.server.now.url,
      [sipDesk(() => this.server.now, this.#calls), this.#mocks.desk],
    ));
    if (this.#isClosed) throw closedFault();
    if (!this.#worker) {
      const own = { ...agent.env, ...(hasMocks && this.#mocks.variables(port, { ...env, ...agent.env })) };
      const url = hasFrontDoor(server) ? `ws://127.0.0.1:${port}` : server.url;
      this.#worker = new WorkerProcess({ ...agent, env: own }, agent.runs.command, server, env, this.#limits, url);
    }
    await this.#worker.waitUntilRegistered();
    if (hasMocks) await this.#mocks.requireLoaded();
    return server;
  }

  #meet(call: RoomCall): Promise<FarEnd> {
    const { runs, metadata, hosted } = this.options.agent!;
    if (this.module) return connectModule(call, this.module, this.options.speech!);
    const isRemote = runs.kind === 'name' && !isLoopback(call.server.url);
    const job = { metadata: metadata?.job, standsInForCloud: hosted === 'livekit-cloud' && !isRemote };
    return connectWorker(call, runs.kind === 'name' ? runs.name : this.#worker!, this.versions, job, () =>
      this.#mocks.requireServed(call),
    );
  }

  async #connect(setup: CallSetup): Promise<Line> {
    const server = await this.#inTurn(() => this.#prepare());
    const room = await createRoom(server, { metadata: this.options.agent!.metadata?.room });
    const { env, concurrency = 1 } = this.options;
    const shared = (): EndpointProcess =>
      this.#shared?.hasRoom && this.#shared.url === server.url
        ? this.#shared
        : (this.#shared = new EndpointProcess(server.url, env));
    const call = new RoomCall(server, room, setup, this.#limits, env, concurrency > 1 ? shared : undefined);
    this.#calls.add(call);
    let line: RoomLine;
    try {
      if (this.#isClosed) throw closedFault();
      line = new RoomLine(call, await this.#meet(call));
    } catch (error) {
      await call.close().finally(() => this.#calls.delete(call));
      throw error;
    }
    return {
      tap: line.tap,
      get hungUpAtMs() {
        return line.tap.hungUpAtMs;
      },
      step: (samples) => line.step(samples).catch((error: unknown) => Promise.reject(this.#explain(error))),
      sendText: (text) => line.sendText(text),
      sendDtmf: (digit) => line.sendDtmf(digit),
      nextPlannedMs: () => line.nextPlannedMs(),
      hangUp: async (speech) => {
        const report = await line.hangUp(speech).finally(() => this.#calls.delete(call));
        const log = report.log ?? this.#worker?.logTail();
        return { ...report, fault: report.fault && this.#explain(report.fault, log), log };
      },
    };
  }

  /** Whatever went wrong, as a fault that carries the end of the worker's log. */
  #explain(error: unknown, log = this.#worker?.logTail()): CallFault {
    if (error instanceof CallFault) {
      const Fault = error instanceof AgentCrash ? AgentCrash : CallFault;
      return new Fault(error.message, error.detail, error.log ?? (log || undefined));
    }
    const cause = maskTokens(causeOf(error)).replaceAll(this.server.now.apiKey, '***');
    return new CallFault('the server did not set up the call', cause, log || undefined);
  }
}
