import { setImmediate as nextTurn, setTimeout as sleep } from 'node:timers/promises';
import { shifted, type Span, toPcm16 } from '../../audio/clip.js';
import { CallFault } from '../../support/call-fault.js';
import { HeldTap } from '../../witnesses/tap.js';
import type { AgentEvent, Sight } from '../../witnesses/witness.js';
import { judgeCounters, MAX_SPEECH_CONCEALED_MS, overlapMs } from './delivery.js';
import type { Endpoint } from '../../livekit/endpoint.js';
import type { Reading } from '../../livekit/relay-messages.js';
import { machineMs, SAMPLES_PER_MS, Timeline } from '../../livekit/timeline.js';
import { type Line, type LineReport, STEP_MS } from '../connector.js';
import { CHAT_TOPIC, type RoomCall } from './room-call.js';

/** How far the caller runs ahead of real time, and so how long it may stall unheard. */
export const CALLER_LEAD_MS = 200;
/** The first sample leaves this long after the first step. */
const START_MS = 100;
/** Even in silence a sender's packets are at most 400 ms apart, whatever its event loop is doing. */
const MOST_PACKET_GAP_MS = 1200;
const STEPS_IN_ONE_TURN = 25;
const MOST_STARVED_MS = 2000;
const STALL_FIX = 'The server or the agent was paused, or the machine was too busy: close other programs.';
const BUSY_FIX = 'The machine was too busy to move audio in real time: close other programs.';

/** What is known of the agent's side once a call is over. Times are the machine's. */
export interface FarReport extends Pick<LineReport, 'recogniser' | 'log'> {
  readonly sight: Sight;
  /** Of the agent's receiver, where it gives them. */
  readonly readings: readonly Reading[];
  /** Where the rig runs the agent's side too: what that lost, and how long it holds the agent's audio back. */
  readonly lost?: Endpoint['lost'];
  readonly heldMs?: number;
  /** How long its packets stopped for at most, where they never stop on purpose. */
  readonly longestGapMs?: number;
  /** How long other programs kept it from the processor, where that can be seen. */
  readonly starvedMs?: number;
  /** When it was waiting for the recogniser or the voice that the rig lends it. */
  readonly lent?: readonly Span[];
  readonly fault?: CallFault;
}

/** An agent that is in the room and ready. */
export interface FarEnd {
  readonly caller: Endpoint;
  /** What its events are, for a witness to know. */
  readonly carries: string;
  /** Called once, with the machine's time of the caller's first sample. */
  start(originMs: number): void;
  /** Called as the caller sends a turn as text. */
  noteText?(): void;
  /** On the call's clock. */
  nextPlannedMs?(): number | undefined;
  /** Called once, while the room is still open. It never rejects. */
  finish(): Promise<FarReport>;
}

/** A call through a room. The caller's sample clock is the machine's clock, less `originMs`. */
export class RoomLine implements Line {
  readonly tap: HeldTap;
  #heard?: Timeline;
  #sentMs = 0;
  #hurriedSteps = 0;
  #report?: Promise<LineReport>;

  constructor(
    readonly call: RoomCall,
    readonly far: FarEnd,
  ) {
    this.tap = new HeldTap(far.carries);
    far.caller.listen((message) => message.type === 'audio' && this.#heard?.add(message));
  }

  async step(samples: Float32Array): ReturnType<Line['step']> {
    this.call.check();
    const { caller } = this.far;
    const heard = this.#start();
    const isSent = caller.play({ atMs: this.#nextAtMs, pcm: toPcm16(samples) });
    this.#sentMs += samples.length / SAMPLES_PER_MS;
    const waitMs = isSent ? this.#nextAtMs - CALLER_LEAD_MS - (this.call.frameMs - STEP_MS) - machineMs() : 0;
    // On a busy machine one turn of the event loop may last longer than a step, and a late caller must catch up.
    if (waitMs >= 1) await sleep(waitMs);
    else if (++this.#hurriedSteps % STEPS_IN_ONE_TURN === 0) await nextTurn();
    // Judged only by a caller that is on time: one that stalled has not yet read what came meanwhile.
    if (
      waitMs >= 1 &&
      machineMs() < this.#nextAtMs &&
      machineMs() - caller.lastAudioAtMs > this.call.limits.stalledMs
    ) {
      this.call.fail(new CallFault("LiveKit's client hung", BUSY_FIX));
    }
    this.call.check();
    this.tap.add(this.#takeEvents(machineMs()));
    return heard.take();
  }

  sendText(text: string): void {
    this.far.noteText?.();
    this.far.caller.send({ type: 'text', atMs: this.#nextAtMs, topic: CHAT_TOPIC, text });
  }

  sendDtmf(digit: string): void {
    this.far.caller.send({ type: 'dtmf', atMs: this.#nextAtMs, digit });
  }

  nextPlannedMs(): number | undefined {
    return this.far.nextPlannedMs?.();
  }

  hangUp(speech: Parameters<Line['hangUp']>[0]): Promise<LineReport> {
    return (this.#report ??= this.#end(speech));
  }

  #start(): Timeline {
    if (this.#heard) return this.#heard;
    const heard = (this.#heard = new Timeline(machineMs() + START_MS));
    this.far.caller.longestGapMs = 0;
    this.far.start(heard.originMs);
    return heard;
  }

  get #nextAtMs(): number {
    return this.#start().originMs + this.#sentMs;
  }

  #takeEvents(untilMs: number): AgentEvent[] {
    const originMs = this.#heard?.originMs ?? Infinity;
    return this.call
      .takeEvents(untilMs)
      .map((event) => ({ ...event, atMs: Math.max(0, Math.round(event.atMs - originMs)) }));
  }

  async #end(speech: Parameters<Line['hangUp']>[0]): Promise<LineReport> {
    const { call } = this;
    const { caller } = this.far;
    // A caller that is behind never sent what was due meanwhile.
    const unsent = this.#heard ? [{ startMs: this.#nextAtMs, endMs: machineMs() }] : [];
    // What the caller has queued is still to be sent.
    caller.flush();
    if (this.#heard && !call.fault) await sleep(Math.max(0, this.#nextAtMs - machineMs()));
    const far = await this.far.finish();
    const fault = far.fault ?? call.fault;
    await call.close();

    const originMs = this.#heard?.originMs ?? 0;
    const sinceStart = (readings: readonly Reading[]): Reading[] =>
      readings.filter((_, i) => (readings[i + 1]?.atMs ?? Infinity) > originMs);
    const said = shifted(speech.caller, originMs);
    const answered = shifted(speech.agent, originMs);
    const rtc = judgeCounters(sinceStart(far.readings), said, 'sent');
    const callerRtc = judgeCounters(sinceStart(caller.readings), answered, 'heard');
    const thereMs = rtc?.delay_ms ?? callerRtc?.delay_ms ?? 0;
    const backMs = callerRtc?.delay_ms ?? thereMs;

    const lateMs = lostWithin(said, [...caller.lost.out, ...unsent]);
    const unheardMs = (rtc?.speech_concealed_ms ?? 0) + lostWithin(shifted(said, thereMs), far.lost?.in);
    const droppedMs = lostWithin(answered, caller.lost.in) + lostWithin(shifted(answered, -backMs), far.lost?.out);
    const spoiled = call.setup.rung === 2 && describeDamage(lateMs, unheardMs, droppedMs);
    this.tap.add(this.#takeEvents(Infinity));
    this.tap.seen = far.sight;
    return {
      recogniser: far.recogniser,
      log: far.log,
      pathDelayMs: thereMs + backMs + (far.heldMs ?? 0),
      rtc,
      callerRtc,
      lent: far.lent && shifted(far.lent, -originMs),
      fault: fault ?? (spoiled ? new CallFault(spoiled, BUSY_FIX) : stallFault(call, far)),
    };
  }
}

/** What can make an agent seem late or silent, though no speech was seen to be lost. */
function stallFault(call: RoomCall, { longestGapMs = 0, starvedMs = 0 }: FarReport): CallFault | undefined {
  if (call.hasLostServer) return new CallFault('the server stopped answering in the call', STALL_FIX);
  if (starvedMs >= MOST_STARVED_MS) {
    const message = `other programs kept the agent from the processor for ${Math.round(starvedMs / 1000)} s`;
    return new CallFault(message, BUSY_FIX);
  }
  if (longestGapMs <= MOST_PACKET_GAP_MS) return undefined;
  return new CallFault(`no packet came from the agent for ${Math.round(longestGapMs)} ms`, STALL_FIX);
}

function describeDamage(lateMs: number, unheardMs: number, droppedMs: number): string | undefined {
  if (lateMs > 0) return `the caller fell behind and lost ${lateMs} ms of its speech`;
  if (unheardMs > MAX_SPEECH_CONCEALED_MS) return `the rig concealed ${unheardMs} ms of the caller's speech`;
  if (droppedMs > MAX_SPEECH_CONCEALED_MS) return `the rig dropped ${droppedMs} ms of the agent's speech`;
  return undefined;
}

function lostWithin(speech: readonly Span[], lost: readonly Span[] = []): number {
  return Math.round(lost.reduce((sum, span) => sum + overlapMs(speech, span), 0));
}
