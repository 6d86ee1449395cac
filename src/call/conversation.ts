import { concatSamples, msToSamples, shifted, SPEECH_RATE_HZ } from '../audio/clip.js';
import { HOUR_MS, LONGEST_CALL_MS } from '../audio/lengths.js';
import type { Operator } from '../channel/operator.js';
import { CallFault } from '../support/call-fault.js';
import type { AgentEvent, EventType } from '../witnesses/witness.js';
import { type CallLog, endingOf, type Utterance } from './call-log.js';
import { STEP_MS } from '../connectors/connector.js';
import type { Phone } from './callers/caller.js';
import { VoiceActivity } from './voice-activity.js';
import { type Cue, DTMF_DIGIT_MS, lengthMs } from './callers/script.js';
import type { WitnessedLine } from './witnessed-line.js';
import type { Listening } from './hearing/listening.js';

const STEP_SAMPLES = msToSamples(STEP_MS, SPEECH_RATE_HZ);
const AFTER_TRANSFER_MS = 2000;
const SAMPLES_PER_MS = SPEECH_RATE_HZ / 1000;

/** What lies between the caller and the line: an operator at rung 2, and a change of the text at rung 1. */
export type Medium =
  | { readonly rung: 2; readonly operator: Operator; readonly listening: Listening }
  | { readonly rung: 1; corrupt(text: string): string };

/** Keeps a call running, a step at a time, and notes all that happens. What to say is not its business. */
export class Conversation implements Phone {
  readonly utterances: Utterance[] = [];
  readonly events: AgentEvent[] = [];
  /** The caller's side before the channel and after it. Empty at rung 1. */
  readonly audio = { spoken: [] as Float32Array[], sent: [] as Float32Array[] };
  watch?: CallLog['watch'];
  /** Asked once a second. The caller hangs up when it holds. */
  isPointless?: () => boolean;
  #hasGivenUp = false;
  readonly #activity = new VoiceActivity();
  /** Of the cue in hand, not yet given to the channel. */
  #unspoken: Float32Array = new Float32Array(0);
  /** Out of the channel, and not yet sent. */
  #ready: Float32Array = new Float32Array(0);
  readonly #due: { atMs: number; send(): void }[] = [];
  readonly #views: { types: EventType[]; events: AgentEvent[] }[] = [];
  #spokenSamples = 0;
  #heardSamples = 0;

  constructor(
    readonly line: Pick<WitnessedLine, 'step' | 'sendText' | 'sendDtmf'>,
    readonly medium: Medium,
    readonly signal?: AbortSignal,
    readonly hasRealClock = false,
  ) {}

  get rung(): 1 | 2 {
    return this.medium.rung;
  }

  get agentVoiced(): CallLog['agentVoiced'] {
    return this.rung === 2 ? this.#activity.spans : [];
  }

  get nowMs(): number {
    return this.#heardSamples / SAMPLES_PER_MS;
  }

  get nextCueMs(): number {
    return this.#spokenSamples / SAMPLES_PER_MS;
  }

  get hasEnded(): boolean {
    return this.#hasGivenUp || endingOf(this) !== undefined;
  }

  get quietMs(): number {
    if (this.medium.rung === 2 && this.medium.listening.isThinking) return 0;
    const lastMs = [this.#activity.spans.at(-1)?.endMs, this.utterances.at(-1)?.endMs, this.events.at(-1)?.atMs];
    return this.nowMs - Math.max(...lastMs.map((ms) => ms ?? 0));
  }

  /** The call with only the events that a caller may know of. */
  phoneFor(sees: readonly EventType[]): Phone {
    const events: AgentEvent[] = [];
    const told = this.medium.rung === 2 && this.medium.listening.isAlways ? [] : (['said'] as const);
    this.#views.push({ types: [...told, 'hang-up', 'transfer', ...sees], events });
    const live = ['rung', 'utterances', 'agentVoiced', 'nowMs', 'nextCueMs', 'quietMs', 'hasEnded'] as const;
    const phone = {
      events,
      waitUntil: this.waitUntil.bind(this),
      perform: this.perform.bind(this),
      think: this.think.bind(this),
    };
    return Object.defineProperties(
      phone,
      Object.fromEntries(live.map((name) => [name, { get: () => this[name] }])),
    ) as unknown as Phone;
  }

  async waitUntil(isOver: () => boolean): Promise<void> {
    while (!this.hasEnded && !isOver()) await this.#step();
  }

  async think<T>(work: Promise<T>): Promise<T> {
    let isDone = false;
    const settled = Promise.allSettled([work]).then(() => (isDone = true));
    await (this.hasRealClock ? this.waitUntil(() => isDone) : settled);
    return work;
  }

  /** The caller is gone, and the tool that transferred it has yet to end. */
  async outlastTransfer(): Promise<void> {
    const ending = endingOf(this);
    const hasLeft = (): boolean => this.events.some(({ type }) => type === 'hang-up');
    while (ending?.type === 'transfer' && !hasLeft() && this.nowMs < ending.atMs + AFTER_TRANSFER_MS)
      await this.#step();
  }

  async perform(cue: Cue, turn: number, origin: Utterance['origin']): Promise<void> {
    if (this.hasEnded) return;
    const { text, dtmf, bystander } = cue;
    const startMs = this.nextCueMs;
    const endMs = startMs + lengthMs(cue);
    const [voiced, allVoiced] = [shifted(cue.voiced, startMs), shifted(cue.allVoiced, startMs)];
    const ownEndMs = voiced.at(-1)?.endMs ?? startMs + (dtmf?.length ?? 0) * DTMF_DIGIT_MS;
    const soundEndMs = Math.max(ownEndMs, startMs + (bystander?.atMs ?? 0), ...allVoiced.map((span) => span.endMs));
    this.utterances.push({
      turn,
      origin,
      text,
      dtmf,
      bystanderText: bystander?.text,
      answer: cue.answer,
      startMs,
      endMs,
      ownEndMs: Math.floor(ownEndMs),
      soundEndMs: Math.floor(soundEndMs),
      voiced,
      allVoiced,
    });
    this.#unspoken = cue.samples;
    this.#sendAsText(startMs, text, bystander?.atMs === 0 ? bystander.text : undefined);
    if (bystander?.atMs) this.#sendAsText(startMs + bystander.atMs, bystander.text);
    [...(dtmf ?? '')].reverse().forEach((digit, fromEnd) => {
      this.#due.unshift({ atMs: endMs - fromEnd * DTMF_DIGIT_MS, send: () => this.line.sendDtmf(digit) });
    });
    await this.waitUntil(() => this.nowMs >= endMs && this.#due.length === 0);
  }

  #sendAsText(atMs: number, ...parts: (string | undefined)[]): void {
    const { medium } = this;
    const text = parts.filter(Boolean).join(' ');
    if (medium.rung === 1 && text) this.#due.push({ atMs, send: () => this.line.sendText(medium.corrupt(text)) });
  }

  async #step(): Promise<void> {
    this.signal?.throwIfAborted();
    if (this.nowMs > LONGEST_CALL_MS) {
      throw new CallFault(
        `the call lasted over ${LONGEST_CALL_MS / HOUR_MS} hours`,
        'The agent may never stop talking.',
      );
    }
    while (this.#ready.length < STEP_SAMPLES) {
      const block = new Float32Array(STEP_SAMPLES);
      block.set(this.#unspoken.subarray(0, STEP_SAMPLES));
      this.#unspoken = this.#unspoken.subarray(STEP_SAMPLES);
      this.#spokenSamples += STEP_SAMPLES;
      this.#keep('spoken', block);
      this.#ready = concatSamples([this.#ready, this.medium.rung === 2 ? this.medium.operator.process(block) : block]);
    }
    const samples = this.#ready.slice(0, STEP_SAMPLES);
    this.#ready = this.#ready.subarray(STEP_SAMPLES);
    for (const due of this.#due.splice(0)) {
      if (due.atMs <= this.nowMs) due.send();
      else this.#due.push(due);
    }

    const { audio, events } = await this.line.step(samples);
    this.#keep('sent', samples);
    this.#heardSamples += audio.length;
    this.#activity.push(audio);
    this.events.push(...events);
    for (const view of this.#views) view.events.push(...events.filter(({ type }) => view.types.includes(type)));
    if (this.medium.rung === 1) return;
    this.medium.listening.ear.take(audio);
    if (this.#spokenSamples % SPEECH_RATE_HZ === 0) this.#hasGivenUp ||= this.isPointless?.() === true;
    const heard = await this.medium.listening.attend(this, this.nowMs);
    for (const view of this.#views) view.events.push(...heard);
  }

  #keep(side: keyof Conversation['audio'], block: Float32Array): void {
    if (this.rung === 2) this.audio[side].push(block);
  }
}
