// What a worker takes for the server. All passes through to the real one, but for what the rig answers itself.
import { type IncomingMessage, request as forward, type ServerResponse } from 'node:http';
import { connect } from 'node:net';
import { type Duplex, pipeline } from 'node:stream';
import { type LoopbackServer, serve } from '../../support/loopback-server.js';

/** Gives nothing for a request that is not its own. */
export type Desk = (request: IncomingMessage, response: ServerResponse) => Promise<void> | undefined;

const placeOf = ({ hostname, port }: URL): { host: string; port: number } => ({
  host: hostname.replace(/^\[|\]$/g, ''),
  port: Number(port || 80),
});

function passRequest(request: IncomingMessage, response: ServerResponse, server: URL): void {
  const { method, url: path, headers } = request;
  const onward = forward({ ...placeOf(server), method, path, headers, agent: false }, (answer) =>
    pipeline(answer, response.writeHead(answer.statusCode!, answer.headers), () => {}),
  );
  onward.on('error', () => response.destroy());
  pipeline(request, onward, () => {});
}

function passSocket({ method, url, rawHeaders }: IncomingMessage, socket: Duplex, head: Buffer, server: URL): void {
  const onward = connect({ ...placeOf(server), noDelay: true });
  const lines = rawHeaders.map((part, index) => (index % 2 ? `${part}\r\n` : `${part}: `));
  onward.write(`${method} ${url} HTTP/1.1\r\n${lines.join('')}\r\n`, 'latin1');
  onward.write(head);
  pipeline(socket, onward, socket, () => [socket, onward].forEach((side) => side.destroy()));
}

/** `serverUrl` is asked each time, as a server that dies is replaced. */
export async function openFrontDoor(serverUrl: () => string, desks: readonly Desk[]): Promise<LoopbackServer> {
  const door = await serve(async (request, response) => {
    for (const desk of desks) {
      const answering = desk(request, response);
      if (answering) return answering;
    }
    passRequest(request, response, new URL(serverUrl()));
  });
  door.server.on('upgrade', (request: IncomingMessage, socket, head) =>
    passSocket(request, socket, head, new URL(serverUrl())),
  );
  return door;
}
