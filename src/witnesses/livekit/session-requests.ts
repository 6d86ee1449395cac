import { AgentSession } from '@livekit/protocol';
import type { Endpoint } from '../../livekit/endpoint.js';
import { type Counters, countersOf } from '../../livekit/media/counters.js';
import { withDeadline } from '../../support/deadline.js';
import { type AgentMessages, SESSION_TOPIC } from './agent-messages.js';

type Response = AgentSession.SessionResponse['response'];
type Question = 'ping' | 'getFrameworkInfo' | 'getRtcStats' | 'getChatHistory' | 'getAgentInfo' | 'getSessionState';

/** A version goes into shareable reports, so it may hold nothing else. */
const VERSION_WORD = /^[\w.+-]{1,32}$/;

/** Asks an agent's session questions that change nothing. Each gives undefined if no answer comes in time. */
export class SessionRequests {
  readonly #waiting = new Map<string, (response: Response) => void>();
  #count = 0;

  constructor(
    readonly caller: Endpoint,
    messages: AgentMessages,
    readonly limitMs: number,
  ) {
    messages.onResponse = ({ requestId, response }) => this.#waiting.get(requestId)?.(response);
  }

  async ping(): Promise<boolean> {
    return (await this.#ask('ping')) !== undefined;
  }

  /** Such as `python 1.8.10`. */
  async framework(): Promise<string | undefined> {
    const answer = await this.#ask('getFrameworkInfo');
    const words = answer?.case === 'getFrameworkInfo' ? [answer.value.sdk, answer.value.sdkVersion] : [''];
    return words.every((word) => VERSION_WORD.test(word)) ? words.join(' ') : undefined;
  }

  async history(): Promise<AgentSession.ChatContext_ChatItem[] | undefined> {
    const answer = await this.#ask('getChatHistory');
    return answer?.case === 'getChatHistory' ? answer.value.items : undefined;
  }

  async agentInfo(): Promise<AgentSession.SessionResponse_GetAgentInfoResponse | undefined> {
    const answer = await this.#ask('getAgentInfo');
    return answer?.case === 'getAgentInfo' ? answer.value : undefined;
  }

  async options(): Promise<Record<string, string> | undefined> {
    const answer = await this.#ask('getSessionState');
    return answer?.case === 'getSessionState' ? answer.value.options : undefined;
  }

  /** Of the caller's track. `none` from a framework that keeps no statistics. */
  async counters(): Promise<Counters | 'none' | undefined> {
    const answer = await this.#ask('getRtcStats');
    if (answer?.case !== 'getRtcStats') return answer && 'none';
    const entries = [...answer.value.publisherStats, ...answer.value.subscriberStats];
    if (entries.length === 0) return 'none';
    try {
      const inbound = entries.find(({ fields }) => fields.inboundRtp)?.toJson() as { inboundRtp: object } | undefined;
      return inbound && countersOf(inbound.inboundRtp);
    } catch {
      return undefined;
    }
  }

  async #ask(question: Question): Promise<Response | undefined> {
    const requestId = `voicelane-${++this.#count}`;
    const request = { requestId, request: { case: question, value: {} } };
    const bytes = new AgentSession.AgentSessionMessage({ message: { case: 'request', value: request } }).toBinary();
    const answered = new Promise<Response>((resolve) => this.#waiting.set(requestId, resolve));
    this.caller.send({ type: 'bytes', topic: SESSION_TOPIC, bytes });
    const answer = await withDeadline(answered, this.limitMs, 'no answer').catch(() => undefined);
    this.#waiting.delete(requestId);
    return answer;
  }
}
