// The media WebSockets of four carriers, from the carrier's side.
import { z } from 'zod';
import type { WireCodecName } from './wire-codec.js';

export const CARRIER_NAMES = ['twilio', 'telnyx', 'plivo', 'exotel'] as const;
export type CarrierName = (typeof CARRIER_NAMES)[number];

export interface CarrierCall {
  /** 32 hexadecimal digits. */
  readonly id: string;
  readonly from: string;
  readonly to: string;
  readonly parameters: Readonly<Record<string, string>>;
}

/** What a bot may ask. */
export type Order = { readonly play: Buffer } | { readonly mark: string } | { readonly clear: true };

/** One call's frames. Each is given with the stream's next sequence number. */
export interface Frames {
  readonly connected?: object;
  start(): object;
  media(payload: string, chunk: number, atMs: number): object;
  dtmf(digit: string): object;
  played(mark: string): object;
  /** Takes the place of the marks that a clear drops. */
  cleared?(): object;
  stop?(): object;
}

export interface Carrier {
  readonly codec: WireCodecName;
  readonly packetMs: number;
  frames(call: CarrierCall): Frames;
  /** The form of its request for an incoming call, where it makes one. */
  incoming?(call: CarrierCall): Record<string, string>;
}

export const ACCOUNT_ID = `AC${'0'.repeat(32)}`;
const asUuid = (id: string): string => id.replace(/^(.{8})(.{4})(.{4})(.{4})/, '$1-$2-$3-$4-');

/** Gives each frame its event, its number and the stream's id. */
function framing(
  sequenceField: string,
  stream: object,
  asNumber: (count: number) => string | number = String,
): (event: string, body?: object, beside?: object) => object {
  let count = 0;
  return (event, body, beside) => ({
    event,
    [sequenceField]: asNumber(++count),
    ...stream,
    ...(body && { [event]: body }),
    ...beside,
  });
}

const twilioForm = ({ id, from, to }: CarrierCall): Record<string, string> => ({
  ...{ CallSid: `CA${id}`, AccountSid: ACCOUNT_ID, From: from, To: to, Caller: from, Called: to },
  ...{ CallStatus: 'ringing', Direction: 'inbound', ApiVersion: '2010-04-01' },
});

const twilio: Carrier = {
  codec: 'g711u',
  packetMs: 20,
  incoming: twilioForm,
  frames({ id, parameters }) {
    const [streamSid, call] = [`MZ${id}`, { accountSid: ACCOUNT_ID, callSid: `CA${id}` }];
    const frame = framing('sequenceNumber', { streamSid });
    const mediaFormat = { encoding: 'audio/x-mulaw', sampleRate: 8000, channels: 1 };
    return {
      connected: { event: 'connected', protocol: 'Call', version: '1.0.0' },
      start: () =>
        frame('start', { ...call, streamSid, tracks: ['inbound'], customParameters: parameters, mediaFormat }),
      media: (payload, chunk, atMs) =>
        frame('media', { track: 'inbound', chunk: String(chunk), timestamp: String(atMs), payload }),
      dtmf: (digit) => frame('dtmf', { track: 'inbound_track', digit }),
      played: (name) => frame('mark', { name }),
      stop: () => frame('stop', call),
    };
  },
};

const telnyx: Carrier = {
  codec: 'g711u',
  packetMs: 20,
  incoming: (call) => ({ ...twilioForm(call), CallSid: `v3:${call.id}` }),
  frames({ id, from, to, parameters }) {
    const frame = framing('sequence_number', { stream_id: asUuid(id) });
    const call = { user_id: asUuid('0'.repeat(32)), call_control_id: `v3:${id}` };
    const media_format = { encoding: 'PCMU', sample_rate: 8000, channels: 1 };
    return {
      connected: { event: 'connected', version: '1.0.0' },
      start: () =>
        frame('start', { ...call, call_session_id: asUuid(id), from, to, custom_parameters: parameters, media_format }),
      media: (payload, chunk, atMs) =>
        frame('media', { track: 'inbound', chunk: String(chunk), timestamp: String(atMs), payload }),
      dtmf: (digit) => frame('dtmf', { digit }),
      played: (name) => frame('mark', { name }),
      stop: () => frame('stop', call),
    };
  },
};

const plivo: Carrier = {
  codec: 'g711u',
  packetMs: 20,
  incoming: ({ id, from, to }) => ({
    CallUUID: asUuid(id),
    From: from,
    To: to,
    CallStatus: 'ringing',
    Direction: 'inbound',
    Event: 'StartApp',
  }),
  frames({ id, parameters }) {
    const streamId = asUuid(id);
    const frame = framing('sequenceNumber', { streamId }, Number);
    const extra = {
      extra_headers: Object.entries(parameters)
        .map((pair) => pair.join('='))
        .join(';'),
    };
    const mediaFormat = { encoding: 'audio/x-mulaw', sampleRate: 8000 };
    return {
      start: () =>
        frame('start', { callId: streamId, streamId, accountId: ACCOUNT_ID, tracks: ['inbound'], mediaFormat }, extra),
      media: (payload, chunk, atMs) =>
        frame('media', { track: 'inbound', chunk, timestamp: String(atMs), payload }, extra),
      dtmf: (digit) => frame('dtmf', { track: 'inbound', digit }, extra),
      played: (name) => frame('playedStream', undefined, { name }),
      cleared: () => frame('clearedAudio'),
    };
  },
};

const exotel: Carrier = {
  codec: 'pcm16',
  packetMs: 100,
  frames({ id, from, to, parameters }) {
    const frame = framing('sequence_number', { stream_sid: id }, Number);
    const call = { call_sid: id, account_sid: ACCOUNT_ID };
    const media_format = { encoding: 'raw', sample_rate: '8000', bit_rate: '128kbps' };
    return {
      connected: { event: 'connected' },
      start: () => frame('start', { ...call, stream_sid: id, from, to, custom_parameters: parameters, media_format }),
      media: (payload, chunk, atMs) => frame('media', { chunk, timestamp: String(atMs), payload }),
      dtmf: (digit) => frame('dtmf', { digit, duration: '100' }),
      played: (name) => frame('mark', { name }),
      stop: () => frame('stop', { ...call, reason: 'callended' }),
    };
  },
};

export const CARRIERS: Record<CarrierName, Carrier> = { twilio, telnyx, plivo, exotel };

const PLIVO_EVENTS = { play: 'playAudio', mark: 'checkpoint', clear: 'clearAudio' };
const USUAL_EVENTS = { play: 'media', mark: 'mark', clear: 'clear' };

const botFrame = z.object({
  event: z.string(),
  streamSid: z.string().optional(),
  name: z.string().optional(),
  mark: z.object({ name: z.string() }).optional(),
  media: z.object({ payload: z.string() }).optional(),
});

/** Nothing for a frame that the carrier would pass over, as Twilio does one without its stream's id. */
export function orderOf(carrier: CarrierName, { id }: CarrierCall, frame: unknown): Order | undefined {
  const {
    event,
    streamSid,
    name,
    mark = name === undefined ? undefined : { name },
    media,
  } = botFrame.safeParse(frame).data ?? {};
  const events = carrier === 'plivo' ? PLIVO_EVENTS : USUAL_EVENTS;
  if (carrier === 'twilio' && streamSid !== `MZ${id}`) return undefined;
  if (event === events.play && media) return { play: Buffer.from(media.payload, 'base64') };
  if (event === events.mark && mark) return { mark: mark.name };
  return event === events.clear ? { clear: true } : undefined;
}
