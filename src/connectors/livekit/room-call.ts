import { randomBytes } from 'node:crypto';
import { setTimeout as sleep } from 'node:timers/promises';
import { CALLER_IDENTITY, type EndpointSetup } from '../../livekit/endpoint-messages.js';
import { EndpointProcess } from '../../livekit/endpoint-process.js';
import { Endpoint } from '../../livekit/endpoint.js';
import { maskTokens } from '../../livekit/media-process.js';
import { proxyHint } from '../../livekit/network.js';
import { deleteRoom, joinToken, type ServerAccess } from '../../livekit/server/rooms.js';
import { machineMs } from '../../livekit/timeline.js';
import { CallFault } from '../../support/call-fault.js';
import { EventBudget } from '../../witnesses/event-budget.js';
import type { AgentEvent, CallSetup } from '../../witnesses/witness.js';
import { STEP_MS } from '../connector.js';
import type { Limits } from './limits.js';

export const CHAT_TOPIC = 'lk.chat';
/** Only an inbound call has it. Without it, the frameworks turn their echo warm-up off. */
const RULE_ATTRIBUTE = 'sip.ruleID';
const WAIT_POLL_MS = 20;
/** Much of what a call costs is the passing of messages, so calls side by side pass longer ones. */
const FRAME_IN_COMPANY_MS = 100;

type Topics = Pick<EndpointSetup, 'textTopics' | 'byteTopics'>;

/** What the two sides of one call share: the room, the events, and the first fault. Times are the machine's. */
export class RoomCall {
  readonly #endpoints: Endpoint[] = [];
  readonly #budget = new EventBudget();
  #events: AgentEvent[] = [];
  #closed?: Promise<void>;
  fault?: CallFault;
  /** Known once the call is closed: the server did not answer the request to delete the room. */
  hasLostServer = false;

  constructor(
    readonly server: ServerAccess,
    readonly room: string,
    readonly setup: CallSetup,
    readonly limits: Limits,
    readonly env: NodeJS.ProcessEnv,
    /** Gives the process that calls side by side share. Without it, each endpoint has its own. */
    private readonly sharedProcess?: () => EndpointProcess,
  ) {}

  get frameMs(): number {
    return this.sharedProcess ? FRAME_IN_COMPANY_MS : STEP_MS;
  }

  /** Starts the caller as LiveKit's SIP service shows an inbound call. An attribute that is set empty is left out. */
  addCaller(topics: Topics): Promise<Endpoint> {
    const id = randomBytes(6).toString('hex');
    const attributes = Object.entries({
      'sip.callID': `SCL_${id}`,
      'sip.callIDFull': `${id}@voicelane.invalid`,
      'sip.callTag': id,
      'sip.callStatus': 'active',
      'sip.hostname': 'voicelane.invalid',
      [RULE_ATTRIBUTE]: 'SDR_voicelane',
      'sip.trunkID': 'ST_voicelane',
      'sip.trunkPhoneNumber': '+15555550199',
      ...this.setup.attributes,
    });
    return this.addEndpoint(CALLER_IDENTITY, topics, Object.fromEntries(attributes.filter(([, value]) => value)));
  }

  get isInbound(): boolean {
    return this.setup.attributes[RULE_ATTRIBUTE] !== '';
  }

  /** Somebody who has picked up, and says nothing. */
  async addSilentLeg(room: string, identity: string, sipAttributes: Record<string, string>): Promise<void> {
    const leg = await this.addEndpoint(identity, { textTopics: [], byteTopics: [] }, sipAttributes, room);
    await this.waitUntilJoined(() => leg.hasJoined);
  }

  async addEndpoint(
    identity: string,
    topics: Topics,
    sipAttributes?: Record<string, string>,
    room = this.room,
  ): Promise<Endpoint> {
    const { url } = this.server;
    const token = await joinToken(this.server, room, identity, sipAttributes);
    this.check();
    const endpoint = new Endpoint(
      { url, token, frameMs: this.frameMs, ...topics },
      this.sharedProcess?.() ?? new EndpointProcess(url, this.env),
    );
    this.#endpoints.push(endpoint);
    endpoint.listen((message) => {
      if (message.type !== 'failed') return;
      const cause = maskTokens(message.detail ?? 'The server may have stopped, or the machine be overloaded');
      this.fail(new CallFault(message.fault, `${cause}${proxyHint(url, this.env)}.`));
    });
    return endpoint;
  }

  /** An event whose time lies ahead is held until then. */
  emit(event: AgentEvent): void {
    const fault = this.#budget.spend(event);
    if (fault) this.fail(fault);
    else this.#events.push(event);
  }

  takeEvents(untilMs: number): AgentEvent[] {
    const due = this.#events.filter(({ atMs }) => atMs <= untilMs);
    this.#events = this.#events.filter(({ atMs }) => atMs > untilMs);
    return due.sort((a, b) => a.atMs - b.atMs);
  }

  fail(fault: CallFault): void {
    this.fault ??= fault;
  }

  check(): void {
    if (this.fault) throw this.fault;
  }

  /** Whether `isDone` came true within the limit. Rejects as soon as the call has a fault. */
  async waitFor(isDone: () => unknown, limitMs: number, pollMs = WAIT_POLL_MS): Promise<boolean> {
    const deadlineMs = machineMs() + limitMs;
    for (;;) {
      this.check();
      if (await isDone()) return true;
      if (machineMs() > deadlineMs) return false;
      await sleep(pollMs);
    }
  }

  async waitUntilJoined(isJoined: () => unknown): Promise<void> {
    if (await this.waitFor(isJoined, this.limits.connectMs)) return;
    throw new CallFault('the room could not be joined in time', 'The machine or the server may be overloaded.');
  }

  /** Never rejects: a room that cannot be deleted now times out on the server. */
  close(): Promise<void> {
    this.fail(new CallFault('the call was closed'));
    this.#closed ??= Promise.all(this.#endpoints.map((endpoint) => endpoint.stop()))
      .then(() => deleteRoom(this.server, this.room))
      .catch((error: { status?: number }) => void (this.hasLostServer = error.status === undefined));
    return this.#closed;
  }
}
