import { createSocket, type Socket } from 'node:dgram';
import { once } from 'node:events';
import type { AddressInfo } from 'node:net';
import { concatSamples } from '../../audio/clip.js';
import type { Conditions } from '../../channel/conditions.js';
import type { Fate } from '../../channel/operator-kind.js';
import { measureLoss } from '../../channel/packet-loss.js';
import type { Wire } from '../../channel/wire.js';
import { JitterBuffer } from '../../phone/rtp/jitter-buffer.js';
import { Packetiser, readPacket } from '../../phone/rtp/packets.js';
import type { PeerMedia } from '../../phone/sip/sdp.js';
import { FRAME_MS, RTP_CODECS, WireCodec } from '../../phone/wire-codec.js';
import { STEP_MS } from '../connector.js';
import { Pacer } from '../phone-host/pacer.js';

/** One call's RTP, both ways. The channel's losses are packets that are never sent. */
export class Media {
  /** Made when the call is answered. */
  pacer?: Pacer;
  peer?: PeerMedia;
  #codec?: WireCodec;
  readonly #packetiser = new Packetiser();
  readonly #buffer = new JitterBuffer();
  readonly #held = new Set<NodeJS.Timeout>();
  readonly #fates: Fate[] = [];
  readonly #sent = { count: 0, delayMs: 0, overtaken: 0, latest: -1 };

  private constructor(
    readonly socket: Socket,
    readonly wire: Wire,
  ) {
    socket.on('error', () => {}).on('message', (data) => this.#receive(data));
  }

  /** On the address by which the peer's signalling is reached. */
  static async open({ address, family }: AddressInfo, wire: Wire): Promise<Media> {
    const socket = createSocket(family === 'IPv6' ? 'udp6' : 'udp4');
    await once(socket.bind(0, address), 'listening');
    return new Media(socket, wire);
  }

  connect(peer: PeerMedia): void {
    if (this.#codec?.name !== peer.codec) this.#codec = new WireCodec(peer.codec);
    this.peer = peer;
    this.pacer ??= new Pacer();
  }

  exchange(samples: Float32Array): Float32Array {
    const [codec, { packetMs }] = [this.#codec!, this.wire];
    for (const payload of codec.encode(samples, packetMs)) {
      const packets = this.#packetiser.next(payload, RTP_CODECS[this.peer!.codec].payloadType, packetMs);
      const { isLost, delayMs } = this.wire.next();
      const number = this.#fates.push(isLost ? 'lost' : 'arrived');
      // A key's last packet is sent three times so that it outlasts a loss.
      if (!isLost || packets.length > 1) this.#sendAfter(delayMs, number, packets.slice(Number(isLost ?? 0)));
    }
    return concatSamples(Array.from({ length: STEP_MS / FRAME_MS }, () => codec.decode(this.#buffer.next())));
  }

  /** False if the peer takes no keys. */
  press(digit: string): boolean {
    const { dtmfType } = this.peer!;
    if (dtmfType !== undefined) this.#packetiser.press(digit, dtmfType);
    return dtmfType !== undefined;
  }

  measured(): Conditions {
    const { count, delayMs, overtaken } = this.#sent;
    const loss = this.wire.codec ? measureLoss(this.#fates, this.wire.packetMs) : {};
    return {
      ...loss,
      ...(delayMs > 0 && { jitter_ms: delayMs / count, reordered_percent: (100 * overtaken) / count }),
    };
  }

  close(): void {
    for (const timer of this.#held) clearTimeout(timer);
    this.socket.close();
  }

  #sendAfter(delayMs: number, number: number, packets: readonly Buffer[]): void {
    const [sent, dueMs] = [this.#sent, performance.now()];
    const send = (): void => {
      const { address, port, isDeaf } = this.peer!;
      for (const packet of isDeaf ? [] : packets) this.socket.send(packet, port, address);
      sent.count++;
      sent.delayMs += delayMs > 0 ? performance.now() - dueMs : 0;
      if (number < sent.latest) sent.overtaken++;
      else sent.latest = number;
    };
    if (delayMs === 0) return send();
    const timer = setTimeout(() => this.#held.delete(timer) && send(), delayMs);
    this.#held.add(timer);
  }

  #receive(data: Buffer): void {
    const packet = readPacket(data);
    if (this.peer && packet?.payloadType === RTP_CODECS[this.peer.codec].payloadType)
      this.#buffer.add(packet, this.pacer!.nowMs);
  }
}
