import { once } from 'node:events';
import { createServer, type IncomingMessage, type Server, type ServerResponse } from 'node:http';
import { type AddressInfo, connect, type Socket } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { connect as connectSecurely } from 'node:tls';

export const MOST_BODY_BYTES = 2 ** 20;

export interface LoopbackServer {
  readonly server: Server;
  readonly port: number;
  /** Cuts every connection. */
  close(): Promise<void>;
}

/** Serves HTTP on loopback, at `port` if that is free. A handler that fails loses its connection. */
export async function serve(
  handle: (request: IncomingMessage, response: ServerResponse) => Promise<unknown>,
  port = 0,
): Promise<LoopbackServer> {
  const server = createServer((request, response) => void handle(request, response).catch(() => response.destroy()));
  const sockets = new Set<Socket>();
  server.on('connection', (socket) => sockets.add(socket.once('close', () => sockets.delete(socket))));
  const listen = (at: number): Promise<unknown> => once(server.listen(at, '127.0.0.1'), 'listening');
  await listen(port).catch(() => listen(0));
  return {
    server,
    port: (server.address() as AddressInfo).port,
    async close() {
      for (const socket of sockets) socket.destroy();
      await once(server.close(), 'close');
    },
  };
}

/** Gives nothing for one that is too long. */
export async function readBody(request: IncomingMessage): Promise<Buffer | undefined> {
  const chunks: Buffer[] = [];
  let bytes = 0;
  for await (const chunk of request.iterator({ destroyOnReturn: false }) as AsyncIterable<Buffer>) {
    if ((bytes += chunk.length) > MOST_BODY_BYTES) return undefined;
    chunks.push(chunk);
  }
  return Buffer.concat(chunks);
}

export function sendJson(response: ServerResponse, status: number, value: unknown): void {
  response.writeHead(status, { 'content-type': 'application/json' }).end(JSON.stringify(value));
}

/** Joins a request for a WebSocket to `url`, and from then on passes its bytes both ways. */
export function passSocket({ method, rawHeaders }: IncomingMessage, socket: Duplex, head: Buffer, url: URL): void {
  const [host, isSecure] = [url.hostname.replace(/^\[|\]$/g, ''), /^(https|wss):/.test(url.protocol)];
  const onward = isSecure
    ? connectSecurely({ host, servername: host, port: Number(url.port || 443) })
    : connect({ host, port: Number(url.port || 80) });
  const lines = rawHeaders.map((part, at) =>
    at % 2 ? `${/^host$/i.test(rawHeaders[at - 1]!) ? url.host : part}\r\n` : `${part}: `,
  );
  onward.setNoDelay().write(`${method} ${url.pathname}${url.search} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
  onward.write(head);
  pipeline(socket, onward, socket, () => [socket, onward].forEach((side) => side.destroy()));
}
