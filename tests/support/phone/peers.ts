// SIP peers that other people wrote: SIPp and baresip.
import { mkdirSync, readdirSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import getPort, { portNumbers } from 'get-port';
import { readAudio } from '../../../src/index.js';
import { startChild } from '../../../src/support/child-process.js';

const HEADERS = ['Via', 'From', 'To', 'Call-ID', 'CSeq'].map((name) => `[last_${name}:]`).join('\n');
const CONTACT = 'Contact: <sip:agent@[local_ip]:[local_port];transport=[transport]>';

export const sdp = ({ types = '0 101', address = '[media_ip]', port = '[media_port]', more = '' } = {}) =>
  `v=0\no=- 1 1 IN IP4 [local_ip]\ns=-\nc=IN IP4 ${address}\nt=0 0\nm=audio ${port} RTP/AVP ${types}
${types.includes('101') ? 'a=rtpmap:101 telephone-event/8000' : ''}\n${more}`.trim();

const send = (head, body) =>
  `<send><![CDATA[\n${head.trim()}\n${CONTACT}\n${body ? 'Content-Type: application/sdp\n' : ''}Content-Length: [len]\n\n${body ?? ''}\n]]></send>`;
const demand = (pattern) => `<ereg regexp="${pattern}" search_in="msg" check_it="true" assign_to="seen"/>`;

/** The steps of a SIPp scenario. SIPp fails unless a message holds each of the patterns. */
export const sipp = {
  takes: (what, ...patterns) =>
    `<recv ${typeof what === 'number' ? 'response' : 'request'}="${what}"><action>${patterns.map(demand).join('')}
    ${what === 'INVITE' ? '<ereg regexp=".*" search_in="hdr" header="From:" assign_to="caller"/>' : ''}</action></recv>`,
  takesLogin: (user, password) =>
    `<recv request="INVITE"><action><verifyauth assign_to="valid" username="${user}" password="${password}"/></action></recv>
    <nop test="valid" next="known"/>${sipp.replies('403 Forbidden')}${sipp.takes('ACK')}<nop next="end"/><label id="known"/>`,
  replies: (status, { body, header = '', isFirst = !status.startsWith('200') || body } = {}) =>
    send(
      `SIP/2.0 ${status}\n${isFirst ? HEADERS.replace('[last_To:]', '[last_To:];tag=agent') : HEADERS}\n${header}`,
      body,
    ),
  answers: (media) => sipp.replies('200 OK', { body: sdp(media) }) + sipp.takes('ACK'),
  asks: (method, seq, { body, header = '' } = {}) =>
    send(
      `${method} sip:caller@[remote_ip] SIP/2.0\nVia: SIP/2.0/[transport] [local_ip]:[local_port];branch=[branch]
From: <sip:agent@[local_ip]>;tag=agent\nTo: [$caller]\nCall-ID: [call_id]\nCSeq: ${seq} ${method}\n${header}`,
      body,
    ),
  waits: (ms) => `<pause milliseconds="${ms}"/>`,
  isHungUpOn: () => sipp.takes('BYE') + sipp.replies('200 OK'),
};

/** An agent's file that has SIPp take one call and echo its audio. `passed` is written if every step held. */
export async function sippAgent(dir, steps, transport = 'udp') {
  const [port, mediaPort] = [
    await getPort(),
    await getPort({ port: [...portNumbers(21_000, 29_000)].filter((it) => it % 4 === 0) }),
  ];
  const scenario = `${sipp.takes('INVITE', 'voicelane', ...(steps.demands ?? []))}${steps.join('\n')}<label id="end"/><nop/>`;
  writeFileSync(
    join(dir, 'agent.xml'),
    `<?xml version="1.0" encoding="ISO-8859-1" ?>\n<scenario name="agent">${scenario}<Reference variables="seen,caller"/></scenario>`,
  );
  const listen = `-i 127.0.0.1 -p ${port} -t ${transport[0]}1 -mi 127.0.0.1 -mp ${mediaPort} -ci 127.0.0.1`;
  return {
    command: `cd '${dir}' && sipp -sf agent.xml ${listen} -rtp_echo -m 1 -nostdin -trace_err >screen && touch passed`,
    sip: `sip:agent@127.0.0.1:${port};transport=${transport}`,
    tools: 'sandboxed',
  };
}

/** baresip answers, and sends back what it plays after its own jitter buffer and concealment. One call at a time. */
export async function startBaresip(dir, rateHz = 8000) {
  // It takes the next port too, for TLS.
  const port = await getPort({ port: [...portNumbers(30_000, 31_000)].filter((it) => it % 2 === 0) });
  mkdirSync(dir, { recursive: true });
  const modules = ['g711', 'g722', 'sndfile', 'plc', 'aubridge', 'account', 'menu'].map((name) => `module ${name}.so`);
  const config = [
    ...[`sip_listen 127.0.0.1:${port}`, 'net_interface 127.0.0.1', 'module_path /usr/lib/baresip/modules'],
    ...['audio_player aubridge,loop', 'audio_source aubridge,loop', `auplay_srate ${rateHz}`, `ausrc_srate ${rateHz}`],
    ...['jitter_buffer_delay 5-10', 'audio_buffer 20-160', `snd_path ${dir}`, ...modules],
  ];
  writeFileSync(join(dir, 'config'), `${config.join('\n')}\n`);
  writeFileSync(join(dir, 'accounts'), '<sip:agent@127.0.0.1>;regint=0;answermode=auto\n');
  const child = startChild('stdbuf', ['-oL', 'baresip', '-4', '-f', dir]);
  for (let tries = 0; !child.logTail().includes('baresip is ready'); tries++) {
    if (tries === 300) throw new Error(`baresip did not start.\n${child.logTail()}`);
    await new Promise((resolve) => setTimeout(resolve, 50));
  }
  return {
    agent: { sip: `sip:agent@127.0.0.1:${port}`, tools: 'sandboxed' },
    log: () => child.logTail(),
    /** What it played in its latest call. */
    played: () =>
      readAudio(
        join(
          dir,
          readdirSync(dir)
            .filter((name) => name.endsWith('enc.wav'))
            .sort()
            .at(-1),
        ),
      ),
    stop: () => child.stop(),
  };
}
