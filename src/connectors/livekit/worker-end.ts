import { setTimeout as sleep } from 'node:timers/promises';
import type { Dispatch } from '../../livekit/server/rooms.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { maskSecrets } from '../../support/secrets.js';
import { withDeadline } from '../../support/deadline.js';
import type { FromEndpoint } from '../../livekit/endpoint-messages.js';
import type { Endpoint } from '../../livekit/endpoint.js';
import type { Reading } from '../../livekit/relay-messages.js';
import { machineMs } from '../../livekit/timeline.js';
import { LIVEKIT_SESSION } from '../../witnesses/tap.js';
import { AGENT_TOPICS, AgentMessages } from '../../witnesses/livekit/agent-messages.js';
import { faultAmongCalls, faultInAgent, JOB_CRASHED } from './causes.js';
import { offerCall } from './dispatch.js';
import { unjudgeableOffCloud } from './hosting.js';
import { seconds } from './limits.js';
import { loggedTools, readableTail } from '../../livekit/log-lines.js';
import type { RoomCall } from './room-call.js';
import type { FarEnd, FarReport } from './room-line.js';
import { SessionRequests } from '../../witnesses/livekit/session-requests.js';
import type { CallLines } from './worker-log.js';
import type { WorkerProcess } from './worker-process.js';

const STATE_ATTRIBUTE = 'lk.agent.state';
/** A participant that has had a voice for this long and shows no state is taken to have none to show. */
const STATELESS_MS = 1500;
/** An agent that is still not ready after this may be waiting for somebody to hear it. */
const SUBSCRIBE_ANYWAY_MS = 3000;
/** The log and the last messages can trail the agent's leaving. */
const LAST_WORDS_MS = 300;
/** Even in silence, a sender's packets are at most 400 ms apart. */
const PACKET_GAP_MS = 600;
const WATCH_MS = 100;
const COUNTERS_POLL_MS = 400;
/** The default of both frameworks. No session tells its own. */
const ECHO_WARM_UP_MS = 3000;
const CRASH_FIX = 'Its job crashed, was killed or hangs: see its log.';

/** What the agent file says of each call. */
export interface Job {
  readonly metadata?: string;
  /** The agent is hosted on LiveKit Cloud, and this worker is not. */
  readonly standsInForCloud: boolean;
}

/** Has a worker's agent join the room. `versions` learns its framework. */
export async function connectWorker(
  call: RoomCall,
  worker: WorkerProcess | string,
  versions: Record<string, string>,
  job: Job,
  checkReady: () => void,
): Promise<FarEnd> {
  const end = new WorkerEnd(call, await call.addCaller(AGENT_TOPICS), worker, versions, job);
  try {
    await end.waitUntilReady();
    checkReady();
    return end;
  } catch (error) {
    const { fault } = await end.finish();
    throw fault ?? error;
  }
}

/** A worker's agent in one call, seen from outside. */
class WorkerEnd implements FarEnd {
  readonly carries = LIVEKIT_SESSION;
  readonly #own?: WorkerProcess;
  readonly #log?: CallLines;
  #dispatch?: Dispatch;
  readonly #messages: AgentMessages;
  readonly #requests: SessionRequests;
  readonly #readings: Reading[] = [];
  readonly #watch = setInterval(() => this.#look(), WATCH_MS).unref();
  #evidenceSeen = '';
  #lastMessageAtMs = 0;
  #state?: string;
  #isReady = false;
  #isOver = false;
  #left?: Promise<void>;
  #hungUpAtMs?: number;
  #isProbing = false;
  #interruption?: string;
  #starvedBeforeMs?: number;

  constructor(
    readonly call: RoomCall,
    readonly caller: Endpoint,
    readonly worker: WorkerProcess | string,
    readonly versions: Record<string, string>,
    readonly job: Job,
  ) {
    this.#own = typeof worker === 'string' ? undefined : worker;
    this.#log = this.#own?.log.beginCall();
    this.#messages = new AgentMessages(call.setup.rung, (event) => call.emit(event));
    this.#requests = new SessionRequests(caller, this.#messages, call.limits.answerMs);
    this.#messages.tools.onStale = (what) => void (this.#isReady && this.#refresh(what));
    const { stages } = this.#messages;
    stages.onToolsTold = () => void this.#requests.history().then((history) => stages.readHistory(history));
    caller.listen((message) => this.#hear(message));
  }

  async waitUntilReady(): Promise<void> {
    const { call, caller } = this;
    const { joinMs, readyMs } = call.limits;
    await call.waitUntilJoined(() => caller.hasJoined);
    this.#dispatch = await offerCall(call, caller, this.worker, this.job.metadata);
    if (!(await call.waitFor(() => caller.peerAttributes, joinMs))) {
      throw new CallFault(
        `the agent did not join within ${seconds(joinMs)}`,
        'A worker took the job, but its entry function never connected to the room, or its job process could not start.',
      );
    }
    const joinedAtMs = machineMs();
    const isReady = (): boolean => {
      if (machineMs() - joinedAtMs > SUBSCRIBE_ANYWAY_MS) caller.send({ type: 'listen' });
      if (call.setup.rung === 2 && !caller.peerHasSubscribed) return false;
      if (this.#state) return this.#state !== 'initializing';
      return machineMs() - (caller.peerPublishedAtMs ?? Infinity) > STATELESS_MS;
    };
    if (!(await call.waitFor(isReady, readyMs))) {
      throw new CallFault(
        `the agent joined, but was not listening within ${seconds(readyMs)}`,
        "Its session never started, or it never subscribed to the caller's audio.",
      );
    }
    this.#isReady = true;
  }

  start(): void {
    // The frameworks hold their greeting until somebody subscribes, so none of it comes before the clock starts.
    this.caller.send({ type: 'listen' });
    void this.#askAboutAgent();
    void this.#pollCounters();
    this.#starvedBeforeMs = this.#own?.starvedMs;
  }

  noteText(): void {
    this.#messages.tools.turns.note('sent');
  }

  /** A tool that is still running may end at any moment. */
  nextPlannedMs(): number | undefined {
    return this.#messages.tools.calls.isRunning ? 0 : undefined;
  }

  async finish(): Promise<FarReport> {
    const { call, versions } = this;
    const messages = this.#messages;
    this.#isOver = true;
    const starvedMs = this.#starvedBeforeMs === undefined ? undefined : this.#own!.starvedMs - this.#starvedBeforeMs;
    if (this.#log?.hadCompany) this.#log.job ??= await this.#dispatch?.jobId().catch(() => undefined);
    const canAnswer = this.#isReady && !this.#left && !call.fault;
    const [history] = canAnswer ? await Promise.all([this.#requests.history(), this.#askAboutAgent()]) : [];
    if (canAnswer && !history && (await this.#isFrozen())) this.#failAsGone();
    await this.#left;
    clearInterval(this.#watch);
    this.#look();
    messages.advance(machineMs());
    messages.flush();
    messages.stages.readHistory(history);
    for (const event of messages.stages.events()) call.emit(event);
    const doubtful = this.#log?.doubtful ?? [];
    const isLogged = this.#own?.logsTools && loggedTools(doubtful).calls.length === 0;
    const logged = isLogged ? loggedTools(this.#lines) : undefined;
    if (this.#log) this.#own!.log.endCall(this.#log);
    const hasHungUp = this.#hungUpAtMs !== undefined;
    // A message breaks off when the agent hangs up in the middle of it, and the log makes up for that.
    const wholeUntilMs = logged && hasHungUp ? this.#hungUpAtMs! - LAST_WORDS_MS : Infinity;
    const hasGap = (messages.gapAtMs ?? Infinity) < wholeUntilMs;
    const turnTaking = { interruption: this.#interruption, usesTurnDetector: messages.usesTurnDetector };
    const fault = this.#faultInAgent() ?? faultAmongCalls(doubtful);
    const sight = {
      showsTools: messages.hasSession && !hasGap,
      ...messages.tools.settle({ history, logged, hasHungUp, framework: versions.livekit_agents }),
      ...(!messages.hasSession && { toolGap: undefined }),
      unjudgeable: this.job.standsInForCloud ? unjudgeableOffCloud(turnTaking) : undefined,
      echoWarmUpMs: messages.hasSession && call.isInbound ? ECHO_WARM_UP_MS : undefined,
    };
    return {
      sight,
      log: this.#log?.hadCompany ? readableTail(this.#lines) : undefined,
      readings: this.#readings,
      // Only the frameworks are known to keep sending.
      longestGapMs: messages.hasSession ? this.caller.longestGapMs : undefined,
      starvedMs,
      // An exception that follows a fault of the rig may have been caused by it.
      fault: fault instanceof AgentCrash ? (call.fault ?? fault) : fault,
    };
  }

  async #askAboutAgent(): Promise<void> {
    const requests = this.#requests;
    const [framework, options] = await Promise.all([requests.framework(), requests.options(), this.#refresh('tools')]);
    if (framework) this.versions.livekit_agents = framework;
    this.#interruption ??= options?.interruption;
  }

  async #refresh(what: 'tools' | 'history'): Promise<void> {
    const { lists, calls } = this.#messages.tools;
    if (what === 'tools') {
      const info = await this.#requests.agentInfo();
      if (info) lists.readInfo(info);
    } else {
      const askedAtMs = machineMs();
      const history = await this.#requests.history();
      if (history && !this.#isOver) calls.readHistory(history, askedAtMs);
    }
  }

  #hear(message: FromEndpoint): void {
    if (message.type === 'message') {
      this.#lastMessageAtMs = message.message.atMs;
      this.#messages.read(message.message);
    } else if (message.type === 'audio') this.#messages.advance(message.atMs);
    else if (message.type === 'ended') this.#left = this.#judgeLeaving(message);
    else if (message.type === 'peer') {
      // The frameworks name an agent for its job, unless its own code names it.
      if (this.#log) this.#log.job ??= /^agent-(AJ_\w+)$/.exec(message.identity)?.[1];
      const state = message.attributes[STATE_ATTRIBUTE];
      if (state && state !== this.#state) this.call.emit({ type: 'state', state, atMs: message.atMs });
      this.#state = state;
    }
  }

  async #judgeLeaving({ atMs, onPurpose, reason }: Extract<FromEndpoint, { type: 'ended' }>): Promise<void> {
    const wasReady = this.#isReady;
    await sleep(LAST_WORDS_MS);
    this.#look();
    if (!onPurpose) this.call.fail(new CallFault('the agent dropped out of the call', `${CRASH_FIX} (${reason})`));
    else if (!wasReady) this.call.fail(new CallFault('the agent left before it was ready', CRASH_FIX));
    else if (!this.call.fault) {
      this.#hungUpAtMs = atMs;
      this.call.emit({ type: 'hang-up', atMs });
    }
  }

  /** The server takes many seconds to miss a participant that died, so nearer signs are watched. */
  #look(): void {
    const { call } = this;
    this.#lookForCrash();
    if (this.#own?.fault) call.fail(this.#own.fault);
    if (this.#isOver || this.#isProbing || !this.#isSilentFor(call.limits.stalledMs - call.limits.answerMs)) return;
    this.#isProbing = true;
    void this.#requests.ping().then((isAlive) => {
      if (!isAlive && this.#isSilentFor(call.limits.answerMs)) this.#failAsGone();
      this.#isProbing = false;
    });
  }

  #lookForCrash(): void {
    const lines = this.#lines;
    const evidence = `${this.#messages.errors.length} ${lines.length} ${lines.at(-1)}`;
    if (evidence === this.#evidenceSeen) return;
    this.#evidenceSeen = evidence;
    const fault = this.#faultInAgent();
    if (fault instanceof AgentCrash) this.call.fail(fault);
    else if (lines.some((line) => JOB_CRASHED.test(line)))
      this.call.fail(new CallFault("the agent's job crashed", 'The end of its log should say why.'));
  }

  #faultInAgent(): CallFault | undefined {
    const mask = this.#own?.mask ?? ((text: string) => maskSecrets(text, this.call.env));
    return faultInAgent(this.#messages.errors.map(mask), this.#lines);
  }

  /** Only of an agent with a session, which can be asked: any other may just have muted its track. */
  #isSilentFor(ms: number): boolean {
    // One that answers in text alone sends no packets.
    const lastPacketAtMs = this.caller.lastPacketAtMs ?? (this.#isReady ? 0 : Infinity);
    const lastSignAtMs = Math.max(lastPacketAtMs, this.#lastMessageAtMs);
    return this.#messages.hasSession && !this.#left && machineMs() - lastSignAtMs > ms;
  }

  /** Of an agent that has just left a question unanswered. One without a session is asked through its client. */
  async #isFrozen(): Promise<boolean> {
    const { caller } = this;
    if (this.#messages.hasSession) return this.#isSilentFor(PACKET_GAP_MS);
    if (machineMs() - (caller.lastPacketAtMs ?? 0) <= PACKET_GAP_MS) return false;
    const alive = new Promise<boolean>((resolve) =>
      caller.listen(({ type }) => type === 'peer-alive' && resolve(true)),
    );
    caller.send({ type: 'probe' });
    return !(await withDeadline(alive, this.call.limits.answerMs, 'no answer').catch(() => false)) && !this.#left;
  }

  #failAsGone(): void {
    this.call.fail(new CallFault('the agent stopped answering in the call', CRASH_FIX));
  }

  get #lines(): string[] {
    return this.#log?.own ?? [];
  }

  async #pollCounters(): Promise<void> {
    while (!this.#isOver && !this.#left && !this.call.fault) {
      const askedAtMs = machineMs();
      const counters = await this.#requests.counters();
      if (counters === 'none' || !this.#messages.hasSession) return;
      if (counters) this.#readings.push({ ...counters, atMs: (askedAtMs + this.#lastMessageAtMs) / 2 });
      await sleep(COUNTERS_POLL_MS);
    }
  }
}
