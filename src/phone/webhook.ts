// A carrier's request for an incoming call, and the stream that the answer names.
import { createHmac } from 'node:crypto';
import { create } from 'xmlbuilder2';
import { AgentCrash, CallFault } from '../support/call-fault.js';
import { request } from '../support/http.js';
import { isLoopback } from '../support/proxy.js';
import { type CarrierCall, type CarrierName, CARRIERS } from './carriers.js';

/** As Twilio waits. */
const ANSWER_MS = 15_000;

interface XmlElement {
  readonly nodeName: string;
  readonly textContent: string;
  getAttribute(name: string): string | null;
  getElementsByTagName(name: string): Iterable<XmlElement>;
}

function streamIn(xml: string): XmlElement | undefined {
  try {
    return [...(create(xml.trim()).node as unknown as XmlElement).getElementsByTagName('Stream')][0];
  } catch {
    return undefined;
  }
}

/** A bot on this machine names the public address that the carrier would use, and serves the same path itself. */
function ownAddress(named: URL, webhook: URL): URL {
  if (!isLoopback(webhook)) return named;
  const isOwnServer = isLoopback(named) && named.port !== '' && named.port !== webhook.port;
  const origin = isOwnServer ? named.origin : webhook.origin.replace('http', 'ws');
  return new URL(origin + named.pathname + named.search);
}

/** `authToken` signs a request as Twilio's. */
export async function followWebhook(
  carrier: CarrierName,
  webhook: URL,
  call: CarrierCall,
  authToken?: string,
): Promise<{ url: URL; parameters: Record<string, string> }> {
  const form = new URLSearchParams(CARRIERS[carrier].incoming!(call));
  form.sort();
  const signature =
    carrier === 'twilio' &&
    authToken &&
    createHmac('sha1', authToken)
      .update(webhook.href + [...form].flat().join(''))
      .digest('base64');
  const headers = signature ? { 'x-twilio-signature': signature } : undefined;
  const response = await request(webhook, {
    method: 'POST',
    body: form,
    headers,
    redirect: 'manual',
    signal: AbortSignal.timeout(ANSWER_MS),
  }).catch((error: Error) => {
    throw error.name === 'TimeoutError' ? new AgentCrash("the agent's webhook did not answer the call") : error;
  });
  const answer = await response.text();
  if (!response.ok) {
    const Fault = response.status >= 500 ? AgentCrash : CallFault;
    throw new Fault(
      `the agent's webhook answered ${response.status}`,
      'Check its path, and any signature that it asks for.',
    );
  }
  const stream = streamIn(answer);
  const named = (stream?.getAttribute('url') ?? stream?.textContent)?.trim() ?? '';
  if (!stream || !/^wss?:/i.test(named) || !URL.canParse(named))
    throw new CallFault(
      "the agent's webhook named no media stream",
      'Its answer must hold a <Stream> with a ws: or wss: address.',
    );
  const parameters = [...stream.getElementsByTagName('Parameter')].map(
    (it) => [it.getAttribute('name') ?? '', it.getAttribute('value') ?? ''] as const,
  );
  const headed = (stream.getAttribute('extraHeaders')?.split(/[;,]/) ?? []).map(
    (pair) => [pair.split('=')[0]!, pair.slice(pair.indexOf('=') + 1)] as const,
  );
  return { url: ownAddress(new URL(named), webhook), parameters: Object.fromEntries([...parameters, ...headed]) };
}
