import type { AddressInfo } from 'node:net';
import { parse, write } from 'sdp-transform';
import { RTP_CODECS, type RtpCodec } from '../wire-codec.js';

export const OUR_DTMF_TYPE = 101;

/** Where and how the peer takes audio. */
export interface PeerMedia {
  readonly address: string;
  readonly port: number;
  readonly codec: RtpCodec;
  readonly dtmfType?: number;
  /** It has put us on hold. */
  readonly isDeaf: boolean;
  readonly isMute: boolean;
}

export function describeMedia(
  local: AddressInfo,
  version: number,
  codecs: readonly RtpCodec[],
  packetMs: number,
  peer?: PeerMedia,
): string {
  const ipVer = local.family === 'IPv6' ? 6 : 4;
  const dtmfType = peer ? peer.dtmfType : OUR_DTMF_TYPE;
  const rtp = [
    ...codecs.map((codec) => ({ payload: RTP_CODECS[codec].payloadType, codec: RTP_CODECS[codec].name, rate: 8000 })),
    ...(dtmfType === undefined ? [] : [{ payload: dtmfType, codec: 'telephone-event', rate: 8000 }]),
  ];
  const direction = peer?.isDeaf ? (peer.isMute ? 'inactive' : 'recvonly') : peer?.isMute ? 'sendonly' : 'sendrecv';
  return write({
    version: 0,
    origin: {
      username: 'voicelane',
      sessionId: local.port,
      sessionVersion: version,
      netType: 'IN',
      ipVer,
      address: local.address,
    },
    name: 'voicelane',
    connection: { version: ipVer, ip: local.address },
    timing: { start: 0, stop: 0 },
    media: [
      {
        ...{
          type: 'audio',
          port: local.port,
          protocol: 'RTP/AVP',
          payloads: rtp.map(({ payload }) => payload).join(' '),
          rtp,
        },
        ...{ fmtp: dtmfType === undefined ? [] : [{ payload: dtmfType, config: '0-15' }], ptime: packetMs, direction },
      },
    ],
  });
}

/** With the first of its codecs that is among `codecs`. Nothing if it has none, or no plain audio. */
export function readMedia(sdp: string, codecs: readonly RtpCodec[]): PeerMedia | undefined {
  const session = parse(sdp);
  const audio = session.media.find(
    ({ type, protocol, port }) => type === 'audio' && protocol === 'RTP/AVP' && port > 0 && port < 65_536,
  );
  const types = String(audio?.payloads).split(' ').map(Number);
  const [codec] = types.flatMap((type) => codecs.filter((name) => RTP_CODECS[name].payloadType === type));
  const address = (audio?.connection ?? session.connection)?.ip;
  if (!audio || !codec || !address) return undefined;
  const direction = audio.direction ?? session.direction ?? 'sendrecv';
  return {
    ...{ address, port: audio.port, codec },
    dtmfType: audio.rtp.find(({ codec, rate }) => /^telephone-event$/i.test(codec) && rate === 8000)?.payload,
    isDeaf: !direction.includes('recv') || address === '0.0.0.0',
    isMute: !direction.includes('send'),
  };
}
