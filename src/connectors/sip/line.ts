import { networkInterfaces } from 'node:os';
import type { Wire } from '../../channel/wire.js';
import { JITTER_BUFFER_MS } from '../../phone/rtp/jitter-buffer.js';
import { type Caller, Dialog, type DialogHandlers } from '../../phone/sip/dialog.js';
import { describeMedia, readMedia } from '../../phone/sip/sdp.js';
import type { SipTarget } from '../../phone/sip/target.js';
import { RTP_CODECS, type RtpCodec } from '../../phone/wire-codec.js';
import { AgentCrash, CallFault } from '../../support/call-fault.js';
import { TRANSFER_FAILURES } from '../../witnesses/stand-ins.js';
import { HeldTap } from '../../witnesses/tap.js';
import type { CallSetup } from '../../witnesses/witness.js';
import { type Line, type LineReport, STEP_MS } from '../connector.js';
import { PHONE_LIMITS } from '../phone-host/open.js';
import { Media } from './media.js';

export const SIP_SIGNALLING = 'sip';
const UNTOUCHED: Wire = { packetMs: STEP_MS, next: () => ({ delayMs: 0 }) };
/** Busy, unavailable, timed out and declined: the agent was reached, and did not take the call. */
const OWN_REFUSALS = [408, 480, 486, 500, 600, 603];

function refusal(status: number, codecs: readonly RtpCodec[]): CallFault {
  if (OWN_REFUSALS.includes(status)) return new AgentCrash(`the agent did not take the call: SIP ${status}`);
  const detail = [401, 403, 407].includes(status)
    ? 'Check VOICELANE_SIP_USERNAME and VOICELANE_SIP_PASSWORD.'
    : [415, 488, 606].includes(status)
      ? `It must take plain RTP with ${codecs.map((codec) => RTP_CODECS[codec].name).join(' or ')}.`
      : 'Check the address. No redirect is followed.';
  return new CallFault(`the call was refused: SIP ${status}`, detail);
}

const isOwnAddress = (address: string): boolean =>
  /^127\./.test(address) ||
  address === '0.0.0.0' ||
  Object.values(networkInterfaces()).some((all) => all?.some((own) => own.address === address));

export class SipLine implements Line, DialogHandlers {
  readonly tap = new HeldTap(SIP_SIGNALLING);
  hungUpAtMs?: number;
  readonly #wire: Wire;
  readonly #codecs: readonly RtpCodec[];
  #dialog?: Dialog;
  #media?: Media;
  #versions = 0;
  #fault?: CallFault;
  #closing?: Promise<void>;

  constructor(
    readonly setup: CallSetup,
    readonly isRemoteAllowed: boolean,
  ) {
    this.#wire = setup.wire ?? UNTOUCHED;
    this.#codecs = (this.#wire.codec ? [this.#wire.codec] : Object.keys(RTP_CODECS)) as RtpCodec[];
  }

  async dial(target: SipTarget, caller: Caller, signal: AbortSignal): Promise<this> {
    const abort = (): void => void this.#close();
    try {
      const dialog = (this.#dialog = await Dialog.open(target, caller, this));
      this.#media = await Media.open(dialog.link.local, this.#wire);
      signal.throwIfAborted();
      signal.addEventListener('abort', abort);
      const response = await dialog.invite(this.#describe(this.#codecs), PHONE_LIMITS.answerMs);
      if (!response)
        throw dialog.wasReached
          ? new AgentCrash('the agent did not answer the call')
          : new CallFault("no answer came from the agent's address");
      if (response.status! >= 300) throw refusal(response.status!, this.#codecs);
      if (!this.#take(response.content ?? '')) throw this.#fault ?? refusal(488, this.#codecs);
      return this;
    } catch (error) {
      await this.#close();
      throw error;
    } finally {
      signal.removeEventListener('abort', abort);
    }
  }

  async step(samples: Float32Array): Promise<Float32Array> {
    await this.#media!.pacer!.step();
    if (this.#closing) throw new CallFault('the connector was closed');
    if (this.#fault) throw this.#fault;
    return this.#media!.exchange(samples);
  }

  sendDtmf(digit: string): void {
    if (!this.#media!.press(digit))
      this.#fault ??= new CallFault('the scenario presses keys, and the agent takes no telephone-event');
  }

  async hangUp({ caller, agent }: Parameters<Line['hangUp']>[0]): Promise<LineReport> {
    const media = this.#media!;
    const fault = this.#fault ?? media.pacer!.faultIn([...caller, ...agent]);
    await this.#close();
    const pathDelayMs = this.#wire.packetMs / 2 + STEP_MS + JITTER_BUFFER_MS;
    return { pathDelayMs, wireCodec: media.peer!.codec, measured: media.measured(), fault };
  }

  onOffer(sdp: string | undefined): string | undefined {
    if (sdp === undefined) return this.#describe(this.#codecs);
    return this.#take(sdp) ? this.#describe([this.#media!.peer!.codec], this.#media!.peer) : undefined;
  }

  onAnswer(sdp: string): void {
    this.#take(sdp);
  }

  /** Nothing is dialled. */
  onRefer(to: string): { code: number; status: string } {
    const outcome = this.setup.standIns?.transfers ?? 'connected';
    this.tap.add([{ type: 'transfer', to, leg: 'cold', connected: outcome === 'connected', atMs: this.#nowMs }]);
    return outcome === 'connected' ? { code: 200, status: 'OK' } : TRANSFER_FAILURES[outcome];
  }

  /** What is in the buffer is still heard. */
  onBye(): void {
    setTimeout(() => (this.hungUpAtMs = this.#nowMs), JITTER_BUFFER_MS).unref();
  }

  onError({ message }: Error): void {
    const Fault = this.isRemoteAllowed ? CallFault : AgentCrash;
    if (!this.#closing) this.#fault ??= new Fault('the agent dropped the call with no BYE', message);
  }

  get #nowMs(): number {
    return this.#media?.pacer?.sentMs ?? 0;
  }

  #describe(codecs: readonly RtpCodec[], peer?: Media['peer']): string {
    return describeMedia(this.#media!.socket.address(), ++this.#versions, codecs, this.#wire.packetMs, peer);
  }

  #take(sdp: string): boolean {
    const peer = readMedia(sdp, this.#codecs);
    if (!peer) return false;
    if (!this.isRemoteAllowed && !isOwnAddress(peer.address)) {
      this.#fault ??= new CallFault(
        'the agent asked for its audio on another machine',
        'Add --remote to send it there.',
      );
      return false;
    }
    this.#media!.connect(peer);
    return true;
  }

  #close(): Promise<void> {
    return (this.#closing ??= Promise.resolve(this.#dialog?.close()).finally(() => this.#media?.close()));
  }
}
