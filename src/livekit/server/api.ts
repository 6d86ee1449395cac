import { AccessToken, type VideoGrant } from 'livekit-server-sdk';
import { request } from '../../support/http.js';
import { parseObject } from '../../support/json-lines-process.js';

/** Where a LiveKit server is, and its keys. */
export interface ServerAccess {
  readonly url: string;
  readonly apiKey: string;
  readonly apiSecret: string;
}

const REQUEST_TIMEOUT_MS = 4000;

/**
 * Calls a method of the server's Twirp API, such as `RoomService/ListRooms`, and gives its JSON. A refusal is an error
 * with a `status`. The SDK's clients cannot serve, as they always use the global `fetch`, which knows no proxy.
 */
export async function callApi(
  server: ServerAccess,
  method: string,
  grant: VideoGrant,
  message: { toJsonString(): string },
): Promise<string> {
  const token = new AccessToken(server.apiKey, server.apiSecret, { ttl: '10m' });
  token.addGrant(grant);
  const response = await request(new URL(`/twirp/livekit.${method}`, server.url.replace(/^ws/, 'http')), {
    method: 'POST',
    headers: { 'content-type': 'application/json', authorization: `Bearer ${await token.toJwt()}` },
    body: message.toJsonString(),
    signal: AbortSignal.timeout(REQUEST_TIMEOUT_MS),
  });
  const { ok, status } = response;
  const body = await response.text();
  if (!ok) {
    const { msg } = parseObject(body);
    throw Object.assign(new Error(typeof msg === 'string' ? msg : `the server answered ${status}`), { status });
  }
  // Throws a SyntaxError for a page that some other server gave.
  JSON.parse(body);
  return body;
}
