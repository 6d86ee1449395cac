// One call's connection to its SIP peer. Nothing is sent to any other host, and no other is heard.
import { createSocket } from 'node:dgram';
import { lookup } from 'node:dns/promises';
import { once } from 'node:events';
import { type AddressInfo, connect } from 'node:net';
import sip, { type Message } from 'sip';
import { isLoopback } from '../../support/proxy.js';
import type { SipTarget } from './target.js';

export interface Link {
  readonly local: AddressInfo;
  send(message: Message): void;
  close(): void;
}

export interface LinkHandlers {
  readonly onMessage: (message: Message) => void;
  readonly onError: (error: Error) => void;
}

const CONNECT_MS = 10_000;

export const hostOf = ({ address, family }: AddressInfo): string => (family === 'IPv6' ? `[${address}]` : address);
const bytesOf = (message: Message): Buffer => Buffer.from(sip.stringify(message), 'latin1');

export async function openLink(
  { host, port, transport }: SipTarget,
  { onMessage, onError }: LinkHandlers,
): Promise<Link> {
  const { address, family } = await lookup(host);
  /** What is no SIP message is passed over, as a keep-alive is. */
  const reading = (parse: () => Message | undefined | void): void => {
    try {
      const message = parse();
      if (message) take(message);
    } catch {
      return;
    }
  };
  const take = (message: Message): void =>
    void (['cseq', 'via', 'from', 'to'].every((name) => message.headers[name]) && onMessage(message));
  if (transport === 'tcp') {
    const socket = connect({ host: address, port, noDelay: true });
    await once(socket, 'connect', { signal: AbortSignal.timeout(CONNECT_MS) }).catch(
      (error: Error) => (socket.destroy(), Promise.reject(error)),
    );
    const parse = sip.makeStreamParser(take, () => socket.destroy());
    socket.setEncoding('latin1').on('data', (data: string) => reading(() => parse(data)));
    socket.on('error', onError).on('close', () => onError(new Error('its connection closed')));
    return {
      local: socket.address() as AddressInfo,
      send: (message) => void socket.write(bytesOf(message)),
      close: () => socket.destroySoon(),
    };
  }
  const socket = createSocket(family === 6 ? 'udp6' : 'udp4');
  if (isLoopback(`http://${family === 6 ? `[${address}]` : address}`))
    await once(socket.bind(0, family === 6 ? '::1' : '127.0.0.1'), 'listening');
  socket.connect(port, address);
  await once(socket, 'connect').catch((error: Error) => (socket.close(), Promise.reject(error)));
  socket.on('message', (data) => reading(() => sip.parse(data))).on('error', onError);
  let [sending, isClosed] = [Promise.resolve(), false];
  return {
    local: socket.address(),
    send(message) {
      if (!isClosed)
        sending = new Promise((sent) =>
          socket.send(bytesOf(message), (error) => sent(error ? onError(error) : undefined)),
        );
    },
    close() {
      if (!isClosed) void sending.then(() => socket.close());
      isClosed = true;
    },
  };
}
