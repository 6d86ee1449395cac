import { EventEmitter } from 'node:events';
import { WebSocketServer } from 'ws';
import { readBody, serve } from '../../../src/support/loopback-server.js';

/** A square wave of 500 Hz at 8 kHz: in µ-law, or in 16-bit PCM. */
export function beep(ms, isLinear = false) {
  const isHigh = (i) => i % 16 < 8;
  const bytes = isLinear
    ? Buffer.from(Int16Array.from({ length: ms * 8 }, (_, i) => (isHigh(i) ? 8000 : -8000)).buffer)
    : Buffer.from(Array.from({ length: ms * 8 }, (_, i) => (isHigh(i) ? 0xa0 : 0x20)));
  return bytes.toString('base64');
}

/**
 * A bot's server. `onCall` gets each call at its `start` frame: the call emits frames by their `event`, and keeps them
 * with their times. `onWebhook` gives the status and body of the answer to a request.
 */
export async function socketBot({ onTestFinished }, onCall, onWebhook) {
  const [calls, requests] = [[], []];
  const http = await serve(async (request, response) => {
    requests.push({
      headers: request.headers,
      form: Object.fromEntries(new URLSearchParams(String(await readBody(request)))),
    });
    const [status, body] = onWebhook();
    response.writeHead(status).end(body);
  });
  new WebSocketServer({ server: http.server }).on('connection', (socket, { url }) => {
    const call = Object.assign(new EventEmitter(), {
      socket,
      url,
      frames: [],
      of: (event) => call.frames.filter((frame) => frame.event === event),
      send: (frame) => socket.send(JSON.stringify({ streamSid: call.of('start')[0].streamSid, ...frame })),
      play: (ms) => call.send({ event: 'media', media: { payload: beep(ms) } }),
    });
    calls.push(call);
    socket.on('message', (data) => {
      const frame = { ...JSON.parse(data), atMs: performance.now() };
      call.frames.push(frame);
      if (frame.event === 'start') onCall?.(call);
      call.emit(frame.event, frame);
    });
  });
  onTestFinished(http.close);
  const [url, webhook] = [`ws://127.0.0.1:${http.port}/ws`, `http://127.0.0.1:${http.port}/call`];
  return {
    calls,
    requests,
    url,
    webhook,
    agent: (protocol = 'twilio', more) => ({ websocket: { url, protocol, ...more }, tools: 'sandboxed' }),
  };
}

/** Runs `answer` each time that the caller has made a sound and stopped for 700 ms. For µ-law. */
export function afterEachSound(call, answer) {
  let quietFrames = Infinity;
  call.on('media', ({ media }) => {
    if (Buffer.from(media.payload, 'base64').some((byte) => (byte & 0x7f) < 0x50)) quietFrames = 0;
    else if (++quietFrames === 35) answer();
  });
}
