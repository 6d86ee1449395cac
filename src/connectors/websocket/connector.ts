import { once } from 'node:events';
import { WebSocket } from 'ws';
import type { CarrierCall } from '../../phone/carriers.js';
import { followWebhook } from '../../phone/webhook.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { causeOf, InputError } from '../../support/errors.js';
import { isLoopback } from '../../support/proxy.js';
import type { ConnectorFacts } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';
import { CARRIER_KEYS } from '../phone-host/bot-process.js';
import { type Far, openPhonePath, PHONE_LIMITS } from '../phone-host/open.js';
import { CarrierLine } from './line.js';

export const MOST_FRAME_BYTES = 2 ** 24;
const OUR_NUMBER = '+15555550199';

async function openSocket(url: URL, signal: AbortSignal): Promise<WebSocket> {
  const socket = new WebSocket(url, {
    handshakeTimeout: PHONE_LIMITS.answerMs,
    maxPayload: MOST_FRAME_BYTES,
    perMessageDeflate: false,
  });
  // Its close tells of any error.
  socket.on('error', () => {});
  try {
    // A greeting may come with the handshake, and must wait for the line that reads it.
    socket.once('open', () => socket.pause());
    await once(socket, 'open', { signal });
    return socket;
  } catch (error) {
    socket.terminate();
    const status = Number(/server response: (\d+)/.exec(causeOf(error))?.[1]);
    if (status)
      throw new (status >= 500 ? AgentCrash : CallFault)(
        `the agent's socket answered ${status}`,
        'Check its path, and any token that it asks for.',
      );
    throw /handshake has timed out/.test(causeOf(error)) && isLoopback(url)
      ? new AgentCrash('the agent did not answer the call')
      : error;
  }
}

export function openWebSocket(facts: ConnectorFacts, options: ConnectorOptions): OpenPath {
  const { agent, remote, env = process.env } = options;
  if (agent?.runs.kind !== 'websocket') throw new InputError('The agent names no websocket.');
  const { protocol, command, parameters } = agent.runs;
  const allowed = (url: URL): URL => {
    if (remote || isLoopback(url)) return url;
    throw new InputError(`${url.hostname} is not on loopback. Add --remote to call it there.`);
  };
  const url = allowed(new URL(agent.runs.url));
  const dial: Far['dial'] = async ({ id, attributes }, signal) => {
    const to = attributes['sip.trunkPhoneNumber'] ?? OUR_NUMBER;
    const call: CarrierCall = { id: id.replaceAll('-', ''), from: attributes['sip.phoneNumber'] ?? '', to, parameters };
    const token = (command ? CARRIER_KEYS : { ...env, ...agent.env }).TWILIO_AUTH_TOKEN;
    const stream = url.protocol.startsWith('http')
      ? await followWebhook(protocol, url, call, token)
      : { url, parameters };
    const socket = await openSocket(allowed(stream.url), signal);
    const line = new CarrierLine(socket, protocol, { ...call, parameters: { ...stream.parameters, ...parameters } });
    socket.resume();
    return line;
  };
  const tcp =
    isLoopback(url) && url.port ? { host: url.hostname.replace(/[[\]]/g, ''), port: Number(url.port) } : undefined;
  return { facts, witnesses: [], ...openPhonePath({ command, tcp, dial }, options) };
}
