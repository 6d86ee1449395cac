// What may be dialled. No test here opens a socket.
import { describe, expect, test } from 'vitest';
import { loadAgent } from '../../../src/call/agent/agent-file.js';
import { openConnector } from '../../../src/connectors/table.js';

const agentOf = (fields) => loadAgent({ tools: 'sandboxed', ...fields });
const opening = (fields, remote) =>
  openConnector('auto', { agent: agentOf(fields), remote }).then((path) => path.close());

describe('a SIP address', () => {
  test.each([
    '911',
    '112',
    '999',
    '000',
    '110',
    '119',
    '9-1-1',
    '9911',
    '+1911',
    '%39%31%31',
    '911;phone-context=+1',
    '*67911',
    'sos',
  ])('of the emergency number %s is never taken', (user) =>
    expect(() => agentOf({ sip: `sip:${user}@127.0.0.1` })).toThrow(/emergency/),
  );

  test.each([
    'sip:+15555550100@127.0.0.1',
    'sip:555-0100@localhost',
    'sip:42@127.0.0.1;user=phone',
    'sip:agent@pbx.invalid',
    'sip:agent@127.0.0.1.invalid',
  ])('%s needs --remote', async (sip) => {
    await expect(opening({ sip })).rejects.toThrow(/--remote/);
    await expect(opening({ sip }, true)).resolves.toBeUndefined();
  });

  test.each(['sip:agent@127.0.0.1:5060', 'SIP:1000@localhost;transport=TCP', 'sip:[::1]:5080'])(
    '%s needs no flag',
    (sip) => expect(opening({ sip })).resolves.toBeUndefined(),
  );

  test.each([
    ['tel:+15555550100', /must be an address/],
    ['sips:agent@127.0.0.1', /TLS/],
    ['sip:agent@127.0.0.1:70000', /must be an address/],
    ['sip:agent@127.0.0.1;transport=tls', /udp or transport=tcp/],
    ['sip:agent@127.0.0.1\r\nRoute: <sip:x>', /must be an address/],
    ['sip:agent:hunter2@127.0.0.1', /^(?!.*hunter2).*VOICELANE_SIP_PASSWORD/s],
  ])('%j is refused with the cause', (sip, message) => expect(() => agentOf({ sip })).toThrow(message));
});

describe('a socket', () => {
  test.each([{ url: 'wss://bot.invalid/ws' }, { webhook: 'https://bot.invalid/' }])('at %j needs --remote', (address) =>
    expect(opening({ websocket: { protocol: 'twilio', ...address } })).rejects.toThrow(/--remote/),
  );

  test.each([
    [{ websocket: { protocol: 'twilio' } }, /one of url and webhook/],
    [{ websocket: { protocol: 'exotel', webhook: 'http://127.0.0.1/' } }, /not posted by exotel/],
    [{ websocket: { protocol: 'twilio', url: 'http://127.0.0.1/' } }, /such as ws:/],
    [{ websocket: { protocol: 'twilio', url: 'ws://127.0.0.1/' }, sip: 'sip:a@127.0.0.1' }, /stands beside websocket/],
    [{ websocket: { protocol: 'twilio', url: 'ws://127.0.0.1/' }, witness: 'pipecat' }, /Give the command/],
  ])('%j is refused with the cause', (fields, message) => expect(() => agentOf(fields)).toThrow(message));
});
