import type { WebSocket } from 'ws';
import { concatSamples } from '../../audio/clip.js';
import { type CarrierCall, type CarrierName, CARRIERS, type Frames, orderOf } from '../../phone/carriers.js';
import { Playout, PRE_ROLL_MS } from '../../phone/playout.js';
import { FRAME_MS, WireCodec } from '../../phone/wire-codec.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { parseObject } from '../../support/json-lines-process.js';
import { isLoopback } from '../../support/proxy.js';
import { type Line, type LineReport, STEP_MS } from '../connector.js';
import { Pacer } from '../phone-host/pacer.js';

export const MOST_QUEUED_MS = 600_000;
/** Normal, going away, and no code at all. */
const HANG_UP_CODES = [1000, 1001, 1005];
const NO_CLOSE_FRAME = 1006;
const CLOSE_MS = 2000;

/** One call, with Voicelane as the carrier. The caller hears what is played, not what arrives. */
export class CarrierLine implements Line {
  hungUpAtMs?: number;
  readonly #pacer = new Pacer();
  readonly #codec: WireCodec;
  readonly #frames: Frames;
  readonly #playout: Playout;
  readonly #closed: Promise<unknown>;
  #chunks = 0;
  #fault?: CallFault;
  #isOver = false;

  constructor(
    readonly socket: WebSocket,
    readonly carrier: CarrierName,
    readonly call: CarrierCall,
  ) {
    this.#codec = new WireCodec(CARRIERS[carrier].codec);
    const frames = (this.#frames = CARRIERS[carrier].frames(call));
    this.#playout = new Playout(this.#codec.frameBytes, (name, wasCleared) =>
      this.#send(wasCleared && frames.cleared ? undefined : frames.played(name)),
    );
    socket.on('message', (data: Buffer) => this.#obey(data));
    this.#closed = new Promise((resolve) => socket.once('close', (code) => resolve(this.#noteClose(code))));
    this.#send(frames.connected);
    this.#send(frames.start());
  }

  async step(samples: Float32Array): Promise<Float32Array> {
    await this.#pacer.step();
    if (this.#fault) throw this.#fault;
    const { packetMs } = CARRIERS[this.carrier];
    for (const packet of this.#codec.encode(samples, packetMs)) {
      this.#send(this.#frames.media(packet.toString('base64'), ++this.#chunks, (this.#chunks - 1) * packetMs));
    }
    return concatSamples(Array.from({ length: STEP_MS / FRAME_MS }, () => this.#codec.decode(this.#playout.next())));
  }

  sendDtmf(digit: string): void {
    this.#send(this.#frames.dtmf(digit));
  }

  async hangUp({ caller, agent }: Parameters<Line['hangUp']>[0]): Promise<LineReport> {
    this.#isOver = true;
    this.#send(this.#frames.stop?.());
    this.socket.close(1000);
    const timer = setTimeout(() => this.socket.terminate(), CLOSE_MS);
    await this.#closed.finally(() => clearTimeout(timer));
    const pathDelayMs = CARRIERS[this.carrier].packetMs / 2 + STEP_MS + PRE_ROLL_MS;
    return {
      pathDelayMs,
      wireCodec: this.#codec.name,
      fault: this.#fault ?? this.#pacer.faultIn([...caller, ...agent]),
    };
  }

  #send(frame: object | undefined): void {
    if (frame && this.socket.readyState === this.socket.OPEN) this.socket.send(JSON.stringify(frame));
  }

  #obey(data: Buffer): void {
    const order = this.#fault ? undefined : orderOf(this.carrier, this.call, parseObject(data.toString()));
    if (!order) return;
    if ('play' in order) this.#playout.add(order.play, this.#pacer.nowMs);
    else if ('mark' in order) this.#playout.mark(order.mark);
    else {
      this.#playout.clear();
      this.#send(this.#frames.cleared?.());
    }
    if (this.#playout.queuedMs > MOST_QUEUED_MS)
      this.#fault = new CallFault(`the agent sent over ${MOST_QUEUED_MS / 60_000} minutes of audio ahead`);
  }

  /** A carrier plays no more once the stream has ended. Between two machines, a socket may drop through neither's fault. */
  #noteClose(code: number): void {
    if (this.#isOver) return;
    this.#playout.clear();
    if (HANG_UP_CODES.includes(code)) this.hungUpAtMs = this.#pacer.sentMs;
    else if (code === NO_CLOSE_FRAME && !isLoopback(this.socket.url))
      this.#fault ??= new CallFault(
        'the connection to the agent was lost',
        'The network may be to blame, or the agent.',
      );
    else
      this.#fault ??= new AgentCrash(
        `the agent dropped its socket, with code ${code}`,
        'A bot that hangs up closes with 1000. See its log.',
      );
  }
}
