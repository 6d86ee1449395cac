import { AgentSession } from '@livekit/protocol';
import { CALLER_IDENTITY, type RoomMessage } from '../../livekit/endpoint-messages.js';
import { parseObject } from '../../support/json-lines-process.js';
import type { AgentEvent } from '../witness.js';
import { ToolWitness } from './tool-witness.js';
import { StageTimes } from './stage-times.js';

export const SESSION_TOPIC = 'lk.agent.session';
export const TRANSCRIPTION_TOPIC = 'lk.transcription';
/** Where an agent may send `{"verdict": "flagged"}` or `{"verdict": "clean"}` as text. */
export const DETECTION_TOPIC = 'voicelane.detection';
/** What the caller reads. A new topic is listed here and given a case in `read`. */
export const AGENT_TOPICS = { textTopics: [TRANSCRIPTION_TOPIC, DETECTION_TOPIC], byteTopics: [SESSION_TOPIC] };
/** How long a transcript waits for the session's own account of the utterance, which says if it was interrupted. */
export const SESSION_WAIT_MS = 400;

interface Utterance {
  readonly text: string;
  readonly atMs: number;
}

/** Turns what an agent sends into events. The endpoint has bounded each message's size; none is trusted to be sound. */
export class AgentMessages {
  readonly tools: ToolWitness;
  readonly stages = new StageTimes();
  /** The messages of the session's `error` events. */
  readonly errors: string[] = [];
  onResponse?: (response: AgentSession.SessionResponse) => void;
  hasSession = false;
  usesTurnDetector = false;
  /** When a session message first could not be read. It may have been a tool call. */
  gapAtMs?: number;
  #nowMs = 0;
  #waiting: Utterance[] = [];
  #sessionSaid?: Utterance;
  /** Infinite while it speaks: a transcript can end well before its audio. */
  #spokeUntilMs = -Infinity;
  /** Reported from transcripts since the session last reported an utterance. */
  #saidAhead: string[] = [];

  constructor(
    readonly rung: 1 | 2,
    readonly emit: (event: AgentEvent) => void,
  ) {
    this.tools = new ToolWitness(() => this.#nowMs, emit);
  }

  read(message: RoomMessage): void {
    this.advance(message.atMs);
    if (message.topic === SESSION_TOPIC) this.#readSession(message);
    else if (message.topic === TRANSCRIPTION_TOPIC) this.#readTranscript(message);
    else if (message.topic === DETECTION_TOPIC) this.#readDetection(message);
  }

  /** Reports the transcripts that have waited long enough. */
  advance(nowMs: number): void {
    this.#nowMs = nowMs;
    const last = this.#waiting.at(-1);
    if (last && Math.max(last.atMs, this.#spokeUntilMs) + SESSION_WAIT_MS <= nowMs) this.flush();
  }

  /** Reports the transcripts that are still waiting. */
  flush(): void {
    for (const { text, atMs } of this.#waiting.splice(0)) {
      this.#saidAhead.push(text);
      this.emit({ type: 'said', text, atMs: Math.min(this.#nowMs, Math.max(atMs, this.#spokeUntilMs)) });
    }
  }

  #readDetection({ body, atMs }: RoomMessage): void {
    const { verdict } = parseObject(String(body));
    if (verdict === 'flagged' || verdict === 'clean') this.emit({ type: 'detection', verdict, atMs });
  }

  #readTranscript({ from, attributes, body, openedAtMs, atMs }: RoomMessage): void {
    const text = typeof body === 'string' ? body.trim() : '';
    if (!text) return;
    if (from === CALLER_IDENTITY) {
      if (!this.hasSession && attributes['lk.transcription_final'] !== 'false')
        this.emit({ type: 'heard', text, atMs });
    } else if (!this.hasSession) this.emit({ type: 'said', text, atMs });
    // The session says nothing of speech that is kept out of its history.
    else if (!this.#sessionHasSaid(text, openedAtMs)) this.#waiting.push({ text, atMs });
  }

  #sessionHasSaid(text: string, openedAtMs: number): boolean {
    const said = this.#sessionSaid;
    // A stream can open just after the session's account of it, but so can the next utterance's.
    if (!said || said.atMs < openedAtMs - SESSION_WAIT_MS) return false;
    return said.text === text || (said.atMs >= openedAtMs && this.#nowMs - said.atMs < SESSION_WAIT_MS);
  }

  #readSession({ body, atMs }: RoomMessage): void {
    const message = decode(body)?.message;
    if (!message) return void (this.gapAtMs ??= atMs);
    this.hasSession = true;
    if (message.case === 'response') this.onResponse?.(message.value);
    if (message.case !== 'event') return;
    this.tools.read(message.value);
    const { event } = message.value;
    if (event.case === 'error') this.errors.push(event.value.message);
    else if (event.case === 'agentStateChanged') {
      const isSpeaking = event.value.newState === AgentSession.AgentState.AS_SPEAKING;
      this.#spokeUntilMs = isSpeaking ? Infinity : Math.min(this.#spokeUntilMs, atMs);
    } else if (event.case === 'eotPrediction') this.usesTurnDetector = true;
    else if (event.case === 'functionToolsExecuted') this.stages.noteTools();
    else if (event.case === 'userStateChanged')
      this.stages.noteCaller(event.value.newState === AgentSession.UserState.US_SPEAKING, atMs);
    else if (event.case === 'userInputTranscribed') {
      if (event.value.isFinal) this.stages.noteTranscript(atMs);
      const text = event.value.transcript.trim();
      if (event.value.isFinal && text) this.emit({ type: 'heard', text, atMs });
    } else if (event.case === 'conversationItemAdded' && event.value.item?.item.case === 'message') {
      const message = event.value.item.item.value;
      if (this.rung === 2) this.stages.noteMessage(message, message.role === AgentSession.ChatRole.USER, atMs);
      this.#readChatMessage(message, atMs);
    }
  }

  #readChatMessage({ role, content, interrupted }: AgentSession.ChatMessage, atMs: number): void {
    let text = content
      .map(({ payload }) => payload.value ?? '')
      .join('\n')
      .trim();
    if (role === AgentSession.ChatRole.USER && this.rung === 1 && text) this.emit({ type: 'heard', text, atMs });
    if (role !== AgentSession.ChatRole.ASSISTANT) return;
    this.#sessionSaid = { text, atMs };
    // The last transcript is of this message. An earlier one is a part of it, or an utterance of its own.
    this.#waiting = this.#waiting.slice(0, -1).filter((earlier) => !text.includes(earlier.text));
    this.flush();
    for (const part of this.#saidAhead.splice(0)) if (text.startsWith(part)) text = text.slice(part.length).trim();
    if (text) this.emit({ type: 'said', text, interrupted, atMs });
  }
}

function decode(body: RoomMessage['body']): AgentSession.AgentSessionMessage | undefined {
  try {
    return body instanceof Uint8Array ? AgentSession.AgentSessionMessage.fromBinary(body) : undefined;
  } catch {
    return undefined;
  }
}
