import { randomInt } from 'node:crypto';
import { isRtp, RtpPacket } from 'rtp.js/packets';

const TICKS_PER_MS = 8;
const KEYS = '0123456789*#ABCD';
const KEY_MS = 100;
const KEY_VOLUME = 10;
const END_COPIES = 3;

const bufferOf = ({ buffer, byteOffset, byteLength }: DataView): Buffer => Buffer.from(buffer, byteOffset, byteLength);
const viewOf = ({ buffer, byteOffset, byteLength }: Buffer): DataView => new DataView(buffer, byteOffset, byteLength);

/** Nothing for what is not RTP. */
export function readPacket(
  data: Buffer,
): { payloadType: number; ssrc: number; timestamp: number; payload: Buffer } | undefined {
  try {
    const packet = isRtp(viewOf(data)) ? new RtpPacket(viewOf(data)) : undefined;
    return (
      packet && {
        payloadType: packet.getPayloadType(),
        ssrc: packet.getSsrc(),
        timestamp: packet.getTimestamp(),
        payload: bufferOf(packet.getPayload()),
      }
    );
  } catch {
    return undefined;
  }
}

/** Numbers one stream's packets. While a key is held, its events (RFC 4733) take the place of the audio. */
export class Packetiser {
  readonly #ssrc = randomInt(2 ** 32);
  #sequence = randomInt(2 ** 15);
  #timestamp = randomInt(2 ** 31);
  #isFirst = true;
  readonly #keys: { code: number; payloadType: number; startedAt?: number }[] = [];

  press(digit: string, payloadType: number): void {
    this.#keys.push({ code: KEYS.indexOf(digit), payloadType });
  }

  /** What stands for the next `packetMs` of the stream. */
  next(audio: Buffer, payloadType: number, packetMs: number): Buffer[] {
    const [timestamp, [key]] = [this.#timestamp, this.#keys];
    this.#timestamp += packetMs * TICKS_PER_MS;
    const isMarked = key ? key.startedAt === undefined : this.#isFirst;
    this.#isFirst = false;
    if (!key) return [this.#packet(payloadType, timestamp, audio, isMarked)];
    const ticks = this.#timestamp - (key.startedAt ??= timestamp);
    const isEnd = ticks >= KEY_MS * TICKS_PER_MS;
    if (isEnd) this.#keys.shift();
    const event = Buffer.of(key.code, (isEnd ? 0x80 : 0) | KEY_VOLUME, ticks >> 8, ticks & 0xff);
    return Array.from({ length: isEnd ? END_COPIES : 1 }, () =>
      this.#packet(key.payloadType, key.startedAt!, event, isMarked),
    );
  }

  #packet(payloadType: number, timestamp: number, payload: Buffer, isMarked: boolean): Buffer {
    const packet = new RtpPacket();
    packet.setPayloadType(payloadType);
    packet.setSsrc(this.#ssrc);
    packet.setSequenceNumber(this.#sequence++ % 2 ** 16);
    packet.setTimestamp(timestamp % 2 ** 32);
    packet.setMarker(isMarked);
    packet.setPayload(viewOf(payload));
    packet.serialize();
    return bufferOf(packet.getView());
  }
}
