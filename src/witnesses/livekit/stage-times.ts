// Where a session's time went, from the metrics and the times of its chat items.
import type { AgentSession } from '@livekit/protocol';
import type { AgentEvent } from '../witness.js';
import type { History } from './tool-calls.js';

type Item = History[number]['item'];
type Stamp = AgentSession.ChatMessage['createdAt'];

const msOf = (stamp: Stamp): number => (stamp ? Number(stamp.seconds) * 1000 + stamp.nanos / 1e6 : NaN);
const fromSeconds = (seconds = 0): number => Math.max(0, 1000 * seconds);

/** When a turn of the caller's was taken, on our clock. */
interface Turn {
  readonly atMs: number;
  readonly message: AgentSession.ChatMessage;
  /** From the end of speech as its detector told it, to the transcript. */
  readonly recognitionMs?: number;
  reply?: AgentSession.ChatMessage;
}

export class StageTimes {
  readonly #turns: Turn[] = [];
  #history: History = [];
  #quietAtMs?: number;
  #recognitionMs?: number;
  #hasRunTools = false;
  /** Only the history says when a tool began, and an agent that hangs up takes it along. */
  onToolsTold?: () => void;

  noteCaller(isSpeaking: boolean, atMs: number): void {
    [this.#quietAtMs, this.#recognitionMs] = isSpeaking ? [] : [atMs, 0];
  }

  noteTranscript(atMs: number): void {
    if (this.#quietAtMs !== undefined) this.#recognitionMs = atMs - this.#quietAtMs;
  }

  noteTools(): void {
    this.#hasRunTools = true;
  }

  noteMessage(message: AgentSession.ChatMessage, isCallers: boolean, atMs: number): void {
    if (isCallers) this.#turns.push({ atMs, message, recognitionMs: this.#recognitionMs });
    const turn = this.#turns.at(-1);
    if (
      !turn ||
      turn.reply ||
      !(msOf(message.metrics?.startedSpeakingAt) > msOf(turn.message.metrics?.stoppedSpeakingAt)) ||
      isCallers
    )
      return;
    turn.reply = message;
    if (this.#hasRunTools) this.onToolsTold?.();
    this.#hasRunTools = false;
  }

  readHistory(history: History | undefined): void {
    this.#history = history ?? this.#history;
  }

  events(): AgentEvent[] {
    return this.#turns.flatMap((turn) =>
      turn.reply && turn.message.metrics?.endOfTurnDelay !== undefined ? this.#eventOf(turn) : [],
    );
  }

  /** How long any tool ran in a stretch of the agent's clock, and when the last ended. */
  #toolsWithin(fromMs: number, untilMs: number): { tookMs: number; endMs: number } {
    const items: Item[] = this.#history.map(({ item }) => item);
    let [tookMs, endMs] = [0, fromMs];
    for (const [at, call] of items.entries()) {
      const startMs = call.case === 'functionCall' ? msOf(call.value.createdAt) : NaN;
      if (call.case !== 'functionCall' || !(startMs >= fromMs && startMs < untilMs)) continue;
      const output = items
        .slice(at)
        .find((it) => it.case === 'functionCallOutput' && it.value.callId === call.value.callId);
      const ownEndMs = Math.max(endMs, Math.min(untilMs, msOf(output?.value?.createdAt) || untilMs));
      [tookMs, endMs] = [tookMs + Math.max(0, ownEndMs - Math.max(startMs, endMs)), ownEndMs];
    }
    return { tookMs, endMs };
  }

  #eventOf({ atMs, message, reply, recognitionMs = Infinity }: Turn): AgentEvent {
    const [heard, spoken] = [message.metrics!, reply!.metrics!];
    const turnMs = fromSeconds(heard.endOfTurnDelay);
    const recognition = Math.min(recognitionMs, fromSeconds(heard.transcriptionDelay), turnMs);
    const [takenMs, spokeMs] = [
      msOf(heard.stoppedSpeakingAt) + turnMs + fromSeconds(heard.onUserTurnCompletedDelay),
      msOf(spoken.startedSpeakingAt),
    ];
    const tools = this.#toolsWithin(takenMs, spokeMs);
    // A reply that was begun before the turn ended costs only what was left of it.
    const leftMs = Math.max(0, spokeMs - tools.endMs);
    const synthesis = Math.min(leftMs, fromSeconds(spoken.ttsNodeTtfb));
    const lastModelMs = Math.min(leftMs - synthesis, fromSeconds(spoken.llmNodeTtfs ?? spoken.llmNodeTtft));
    const ms = {
      end_of_speech: turnMs - recognition,
      ...(heard.transcriptionDelay !== undefined && { recognition }),
      ...(spoken.llmNodeTtft !== undefined && { language_model: tools.endMs - takenMs - tools.tookMs + lastModelMs }),
      ...(tools.endMs > takenMs && { tools: tools.tookMs }),
      ...(spoken.ttsNodeTtfb !== undefined && { synthesis }),
    };
    return { type: 'stages', atMs, ms };
  }
}
