// The parts of the `sip` package that are used: its parser, its writer and its digests.
declare module 'sip' {
  export interface Address {
    name?: string;
    uri: string;
    params?: Record<string, string | null>;
  }
  export interface Headers {
    via: { protocol: string; host: string; port: number; params: Record<string, string | null> }[];
    from: Address;
    to: Address;
    'call-id': string;
    cseq: { seq: number; method: string };
    contact?: Address[];
    route?: unknown[];
    'record-route'?: unknown[];
    'refer-to'?: Address;
    [name: string]: unknown;
  }
  /** A request has `method` and `uri`, and a response `status` and `reason`. */
  export interface Message {
    method?: string;
    uri?: string;
    status?: number;
    reason?: string;
    headers: Headers;
    content?: string;
  }
  export interface Uri {
    schema: string;
    user?: string;
    password?: string;
    host: string;
    port: number;
    params: Record<string, string | null>;
  }
  const sip: {
    parse(data: Buffer): Message | undefined;
    makeStreamParser(onMessage: (message: Message) => void, onFlood: () => void): (data: string) => void;
    stringify(message: Message): string;
    parseUri(uri: string): Uri | undefined;
    makeResponse(
      request: Message,
      status: number,
      reason: string,
      more?: { headers?: object; content?: string },
    ): Message;
    generateBranch(): string;
  };
  export default sip;
}

declare module 'sip/digest.js' {
  import type { Message } from 'sip';

  const digest: {
    signRequest(context: object, request: Message, challenge: Message, login: { user: string; password: string }): void;
  };
  export default digest;
}
