// The calling side of one SIP dialog, with its transactions (RFC 3261).
import { randomBytes } from 'node:crypto';
import sip, { type Address, type Headers, type Message } from 'sip';
import digest from 'sip/digest.js';
import { hostOf, type Link, openLink } from './link.js';
import type { SipTarget } from './target.js';

const T1_MS = 500;
const T2_MS = 4000;
const BYE_MS = 2000;
const ALLOW = 'INVITE, ACK, CANCEL, BYE, OPTIONS, UPDATE, REFER, NOTIFY, INFO';
const SDP = { 'content-type': 'application/sdp' };

export interface DialogHandlers {
  /** Gives our description in answer to theirs, or as an offer if there is none. Nothing refuses it. */
  onOffer(sdp: string | undefined): string | undefined;
  onAnswer(sdp: string): void;
  /** Gives how the call to that address ends. */
  onRefer(to: string): { code: number; status: string };
  onBye(): void;
  onError(error: Error): void;
}

export interface Caller {
  readonly number: string;
  readonly headers: Readonly<Record<string, string>>;
  readonly login?: { readonly user: string; readonly password: string };
}

interface Transaction {
  hear(response: Message): void;
  fail(error: Error): void;
}

const token = (): string => randomBytes(8).toString('hex');
const keyOf = ({ headers: { via, cseq } }: Message): string => `${via[0]?.params.branch} ${cseq.method}`;

export class Dialog {
  link!: Link;
  /** Whether anything has come from the peer. */
  wasReached = false;
  readonly #callId = token();
  readonly #from: Address;
  #to: Address;
  #remoteUri: string;
  #routes: unknown[] = [];
  #seq = 0;
  #isUp = false;
  readonly #open = new Map<string, Transaction>();
  /** What is sent again if the peer repeats itself: an ACK for its answer, and an answer to its request. */
  readonly #replies = new Map<string, Message>();

  private constructor(
    readonly target: SipTarget,
    readonly caller: Caller,
    readonly handlers: DialogHandlers,
  ) {
    this.#from = {
      uri: `sip:${encodeURIComponent(caller.number).replaceAll('%2B', '+')}@voicelane.invalid`,
      params: { tag: token() },
    };
    this.#to = { uri: (this.#remoteUri = target.uri) };
  }

  static async open(target: SipTarget, caller: Caller, handlers: DialogHandlers): Promise<Dialog> {
    const dialog = new Dialog(target, caller, handlers);
    dialog.link = await openLink(target, {
      onMessage: (message) => dialog.#hear(message),
      onError: (error) => dialog.#fail(error),
    });
    return dialog;
  }

  /** Gives the final response. With none in time, the call is cancelled and there is nothing. */
  async invite(sdp: string, limitMs: number): Promise<Message | undefined> {
    const response = await this.#ask('INVITE', { ...this.caller.headers, ...SDP, allow: ALLOW }, sdp, limitMs);
    if (!response || response.status! >= 300) return response;
    const { to, contact, cseq, 'record-route': routes = [] } = response.headers;
    [this.#to, this.#remoteUri, this.#routes, this.#isUp] = [
      to,
      contact?.[0]?.uri ?? this.#remoteUri,
      routes.toReversed(),
      true,
    ];
    this.#reply(response, this.#request('ACK', {}, undefined, cseq.seq));
    return response;
  }

  async close(): Promise<void> {
    const wasUp = this.#isUp;
    this.#isUp = false;
    if (wasUp) await this.#ask('BYE', {}, undefined, BYE_MS).catch(() => {});
    this.#fail(new Error('the call was closed'));
    this.link.close();
  }

  get #contact(): Address[] {
    const { local } = this.link;
    return [{ uri: `sip:caller@${hostOf(local)}:${local.port};transport=${this.target.transport}` }];
  }

  #request(method: string, more: object, content?: string, seq = ++this.#seq): Message {
    const { local } = this.link;
    const via = [
      {
        protocol: this.target.transport,
        host: hostOf(local),
        port: local.port,
        params: { branch: sip.generateBranch(), rport: null },
      },
    ];
    const headers: Headers = {
      via,
      'max-forwards': '70',
      from: this.#from,
      to: this.#to,
      'call-id': this.#callId,
      cseq: { seq, method },
    };
    return {
      method,
      uri: this.#remoteUri,
      headers: { ...headers, route: this.#routes, contact: this.#contact, 'user-agent': 'Voicelane', ...more },
      content,
    };
  }

  /** Answers a challenge, if there is a login: once, and once more for a nonce that has gone stale or a second realm. */
  async #ask(method: string, more: object, content: string | undefined, limitMs: number): Promise<Message | undefined> {
    let request = this.#request(method, more, content);
    for (let tries = 0; ; tries++) {
      const response = await this.#transact(request, limitMs);
      const { login } = this.caller;
      if (!response || ![401, 407].includes(response.status!) || !login || tries === 2) return response;
      const { authorization, 'proxy-authorization': forProxy } = request.headers;
      request = this.#request(method, { ...more, authorization, 'proxy-authorization': forProxy }, content);
      digest.signRequest({}, request, response, login);
    }
  }

  #transact(request: Message, limitMs: number): Promise<Message | undefined> {
    const isInvite = request.method === 'INVITE';
    /** An ACK of a refusal, and a CANCEL, belong to the INVITE's own transaction. */
    const beside = (method: string, to = request.headers.to): Message => {
      const { via, from, route, cseq } = request.headers;
      return {
        method,
        uri: request.uri,
        headers: { via, from, to, route, 'max-forwards': '70', 'call-id': this.#callId, cseq: { ...cseq, method } },
      };
    };
    return new Promise((resolve, reject) => {
      let again: NodeJS.Timeout | undefined;
      const send = (waitMs: number): void => {
        this.link.send(request);
        if (this.target.transport === 'udp') again = setTimeout(() => send(Math.min(2 * waitMs, T2_MS)), waitMs);
      };
      const end = (): void => void [clearTimeout(again), clearTimeout(limit), this.#open.delete(keyOf(request))];
      const limit = setTimeout(() => {
        if (isInvite && this.wasReached) this.link.send(beside('CANCEL'));
        end();
        resolve(undefined);
      }, limitMs);
      this.#open.set(keyOf(request), {
        fail: (error) => (end(), reject(error)),
        hear: (response) => {
          if (response.status! < 200) return void (isInvite && clearTimeout(again));
          if (isInvite && response.status! >= 300) this.#reply(response, beside('ACK', response.headers.to));
          end();
          resolve(response);
        },
      });
      send(T1_MS);
    });
  }

  #fail(error: Error): void {
    for (const transaction of [...this.#open.values()]) transaction.fail(error);
    if (this.#isUp) this.handlers.onError(error);
  }

  #reply(cause: Message, reply: Message): void {
    this.#replies.set(keyOf(cause), reply);
    this.link.send(reply);
  }

  #hear(message: Message): void {
    if (message.headers['call-id'] !== this.#callId) return;
    this.wasReached = true;
    const earlier = message.method !== 'ACK' && (message.status ?? 200) >= 200 && this.#replies.get(keyOf(message));
    if (earlier) this.link.send(earlier);
    else if (message.status) this.#open.get(keyOf(message))?.hear(message);
    else if (message.method !== 'ACK') this.#serve(message);
    else if (message.content) this.handlers.onAnswer(message.content);
  }

  #serve(request: Message): void {
    const answer = (status: number, reason: string, content?: string): void =>
      this.#reply(
        request,
        sip.makeResponse(request, status, reason, {
          headers: { contact: this.#contact, allow: ALLOW, ...(content && SDP) },
          content,
        }),
      );
    const { method = '', content, headers } = request;
    if (method === 'BYE') {
      this.#isUp = false;
      answer(200, 'OK');
      this.handlers.onBye();
    } else if (method === 'INVITE' || (method === 'UPDATE' && content)) {
      this.#remoteUri = headers.contact?.[0]?.uri ?? this.#remoteUri;
      const sdp = this.handlers.onOffer(content || undefined);
      answer(sdp ? 200 : 488, sdp ? 'OK' : 'Not Acceptable Here', sdp);
    } else if (method === 'REFER' && headers['refer-to']) {
      answer(202, 'Accepted');
      const { code, status } = this.handlers.onRefer(headers['refer-to'].uri);
      const ended = {
        event: `refer;id=${headers.cseq.seq}`,
        'subscription-state': 'terminated;reason=noresource',
        'content-type': 'message/sipfrag',
      };
      this.#ask('NOTIFY', ended, `SIP/2.0 ${code} ${status}\r\n`, BYE_MS).catch(() => {});
    } else if (ALLOW.split(', ').includes(method) && method !== 'REFER') answer(200, 'OK');
    else answer(method === 'REFER' ? 400 : 501, method === 'REFER' ? 'Bad Request' : 'Not Implemented');
  }
}
