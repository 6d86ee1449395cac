// What a worker takes for the server. All passes through to the real one, but for what the rig answers itself.
import { type IncomingMessage, request as forward, type ServerResponse } from 'node:http';
import { pipeline } from 'node:stream';
import { type LoopbackServer, passSocket, serve } from '../../support/loopback-server.js';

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
    passSocket(request, socket, head, new URL(serverUrl() + request.url!)),
  );
  return door;
}
