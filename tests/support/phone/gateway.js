// Puts a bot's Twilio socket behind a SIP address, as a carrier does: node gateway.js SIP_PORT SOCKET_URL
import { createSocket } from 'node:dgram';
import { once } from 'node:events';
import { setTimeout as sleep } from 'node:timers/promises';
import sip from 'sip';
import { WebSocket } from 'ws';

const [port, url] = process.argv.slice(2);
const [HEADER_BYTES, PACKET_BYTES, PACKET_MS] = [12, 160, 20];
const calls = new Map();

async function bridge(invite) {
  const socket = new WebSocket(url);
  await once(socket, 'open');
  const rtp = createSocket('udp4');
  await once(rtp.bind(0, '127.0.0.1'), 'listening');
  const send = (event, body) => socket.send(JSON.stringify({ event, streamSid: 'MZ1', [event]: body }));
  send('connected');
  send('start', { streamSid: 'MZ1', callSid: 'CA1' });
  rtp.on('message', (packet) => send('media', { payload: packet.subarray(HEADER_BYTES).toString('base64') }));
  let [queued, count] = [Buffer.of(), 0];
  socket.on('message', (data) => {
    const { event, media } = JSON.parse(data);
    if (event === 'clear') queued = Buffer.of();
    if (event === 'media') queued = Buffer.concat([queued, Buffer.from(media.payload, 'base64')]);
  });
  const [startMs, callerPort] = [performance.now(), Number(/m=audio (\d+)/.exec(invite.content)[1])];
  let sendsFrom = 0;
  const timer = setInterval(() => {
    for (; count * PACKET_MS < performance.now() - startMs; count++) {
      if (queued.length === 0) sendsFrom = count + 4;
      const packet = Buffer.alloc(HEADER_BYTES + PACKET_BYTES, 0xff);
      packet.writeUInt32BE(0x8000_0000 + count);
      packet.writeUInt32BE(count * PACKET_BYTES, 4);
      if (count >= sendsFrom) queued = queued.subarray(queued.copy(packet, HEADER_BYTES));
      rtp.send(packet, callerPort, '127.0.0.1');
    }
  }, 5);
  calls.set(invite.headers['call-id'], () => [clearInterval(timer), rtp.close(), socket.close()]);
  return `v=0\r\no=- 1 1 IN IP4 127.0.0.1\r\ns=-\r\nc=IN IP4 127.0.0.1\r\nt=0 0\r\nm=audio ${rtp.address().port} RTP/AVP 0\r\n`;
}

const isUp = () => fetch(url.replace('ws', 'http')).then(Boolean, () => false);
while (!(await isUp())) await sleep(200);

const signalling = createSocket('udp4').bind(Number(port), '127.0.0.1');
signalling.on('message', async (data, from) => {
  const request = sip.parse(data);
  const reply = (...rest) =>
    signalling.send(sip.stringify(sip.makeResponse(request, ...rest)), from.port, from.address);
  if (request.method === 'INVITE') {
    reply(100, 'Trying');
    request.headers.to.params.tag = 'gateway';
    reply(200, 'OK', { headers: { 'content-type': 'application/sdp' }, content: await bridge(request) });
  } else if (request.method === 'BYE') {
    calls.get(request.headers['call-id'])();
    reply(200, 'OK');
  }
});
