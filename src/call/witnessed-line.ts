import { randomUUID } from 'node:crypto';
import { SPEECH_RATE_HZ } from '../audio/clip.js';
import type { Connector, Line, LineReport } from '../connectors/connector.js';
import { CallFault } from '../support/call-fault.js';
import { Testimony } from '../witnesses/testimony.js';
import type { AgentEvent, CallSetup, Sight, Witness } from '../witnesses/witness.js';

/** What is known of a call once it is over. */
export type CallEnd = LineReport & Sight & { readonly pathDelayMs: number };

/** A connector's line with what the witnesses see of it. It is all that the loop knows of either. */
export class WitnessedLine {
  #sentMs = 0;
  #hasToldHangUp = false;

  private constructor(
    readonly connector: Connector,
    readonly line: Line,
    readonly testimony: Testimony,
  ) {}

  static async dial(
    connector: Connector,
    witnesses: readonly Witness[],
    call: Omit<CallSetup, 'id'>,
  ): Promise<WitnessedLine> {
    const [setup, testimony] = [{ ...call, id: randomUUID() }, new Testimony(witnesses)];
    try {
      await testimony.begin(setup);
      if (testimony.fault) throw testimony.fault;
      return new WitnessedLine(connector, await connector.dial(setup), testimony);
    } catch (error) {
      await testimony.end(undefined);
      throw error;
    }
  }

  async step(samples: Float32Array): Promise<{ audio: Float32Array; events: AgentEvent[] }> {
    if (this.testimony.fault) throw this.testimony.fault;
    const audio = await this.line.step(samples);
    this.#sentMs += (1000 * samples.length) / SPEECH_RATE_HZ;
    return { audio, events: this.#withHangUp(this.testimony.take(this.#sentMs, this.line.tap)) };
  }

  sendText(text: string): void {
    this.line.sendText!(text);
  }

  sendDtmf(digit: string): void {
    if (!this.connector.facts.carries.includes('dtmf'))
      throw new CallFault('the scenario presses keys, and the connector carries none');
    this.line.sendDtmf!(digit);
  }

  /** `events` are those that came after the last step. */
  async hangUp(speech: Parameters<Line['hangUp']>[0]): Promise<CallEnd & { events: AgentEvent[] }> {
    const report = (await this.line.hangUp(speech)) ?? {};
    const { events, ...sight } = await this.testimony.end(this.line.tap, speech.agent.length > 0);
    const fault = report.fault ?? this.testimony.fault;
    return { pathDelayMs: 0, ...report, ...sight, fault, events: this.#withHangUp(events) };
  }

  #withHangUp(events: AgentEvent[]): AgentEvent[] {
    const atMs = this.line.hungUpAtMs;
    if (atMs === undefined || this.#hasToldHangUp) return events;
    this.#hasToldHangUp = true;
    return [...events, { type: 'hang-up' as const, atMs }].sort((a, b) => a.atMs - b.atMs);
  }
}
