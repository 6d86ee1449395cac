import { AgentSession } from '@livekit/protocol';
import type { LoggedTools } from '../../livekit/log-lines.js';
import type { ToolEvent } from '../witness.js';

type Call = Pick<AgentSession.FunctionCall, 'callId' | 'name' | 'arguments'>;
type Output = Pick<AgentSession.FunctionCallOutput, 'callId' | 'output' | 'isError'>;
type Outcome = Pick<ToolEvent, 'output' | 'isError' | 'mayHaveActed'>;
/** `isLast`: no other was started after it. */
export type UnseenCall = Call & { readonly isLast: boolean };
export type History = readonly AgentSession.ChatContext_ChatItem[];

/** The frameworks write a long tool's progress and late result into the history as further calls. */
const FOLLOW_UP_ID = /_(update_\d+|final|finished)$/;
const RESULT_ID = /_(final|finished)$/;
/** What they give the model in the place of a tool's output. JavaScript puts it in quotes. */
const PROGRESS_NOTICE = /^"?The tool `[^`]+` has updated, message: /;
const DUPLICATE_NOTICE = /^"?Same tool `[^`]+` is already running:/;
const UNKNOWN_END: Outcome = { isError: true, mayHaveActed: true };

/** One call of a tool, from its first sign. */
export interface Run {
  readonly call: Call;
  readonly seenAtMs: number;
  /** The id of the agent that had the line. */
  readonly agentId?: string;
  /** The session said that it started, and so will say how it ended. */
  isTracked?: boolean;
  /** It called `ctx.update()`, and its turn went on without it. */
  isInBackground?: boolean;
  /** Its turn has given it an output. */
  isListed?: boolean;
  isCancelled?: boolean;
  /** Its outcome, unless word that it started is still to come. */
  refusal?: Outcome;
  outcome?: Outcome;
}

/**
 * Gives each tool call its outcome, once. A call can show as it starts and ends (Python from 1.6.5), when its turn is
 * over, in the history and in the log. Those signs overtake each other. Ids are only matched off against each other, as some models use one for every call.
 */
export class ToolCalls {
  readonly #runs: Run[] = [];
  /** Ends that overtook their start, by id. */
  readonly #earlyEnds = new Map<string, [status: AgentSession.ToolCallStatus, output?: string]>();
  /** The latest call since the caller's last turn. */
  #latest?: Run;
  /** Whether a call that was taken for done turned out to have failed or run on, behind a notice of the agent's own wording. */
  hasMisread = false;

  constructor(
    readonly now: () => Pick<Run, 'seenAtMs' | 'agentId'>,
    readonly onEnd: (run: Run, outcome: Outcome, atMs: number) => void,
  ) {}

  get isRunning(): boolean {
    return this.#runs.some((run) => !run.outcome && !run.isCancelled && !run.refusal);
  }

  /** Whether a call is running whose end only the history will show. */
  get needsHistory(): boolean {
    return this.#runs.some((run) => !run.outcome && run.isInBackground && !run.isTracked);
  }

  get areTracked(): boolean {
    return this.#runs.some((run) => run.isTracked);
  }

  callerSpoke(): void {
    this.#latest = undefined;
  }

  started(call: Call): void {
    const shown = this.#runs.find((run) => run.call.callId === call.callId && !run.isTracked);
    Object.assign(shown ?? this.#add(call), { isTracked: true, refusal: undefined });
    const end = this.#earlyEnds.get(call.callId);
    this.#earlyEnds.delete(call.callId);
    if (end) this.ended(call.callId, ...end);
  }

  updated(callId: string): void {
    const run = this.#open(callId);
    if (run) run.isInBackground = true;
  }

  ended(callId: string, status: AgentSession.ToolCallStatus, output?: string): void {
    const run = this.#open(callId);
    if (!run) return void this.#earlyEnds.set(callId, [status, output]);
    // Left open, since a tool that ends the call is cancelled by that.
    if (status === AgentSession.ToolCallStatus.TC_CANCELLED) return void (run.isCancelled = true);
    // With no result to tell, the agent has said all that it will since the call began.
    const atMs = run.isInBackground && !output ? run.seenAtMs : undefined;
    this.#end(run, { output, isError: status === AgentSession.ToolCallStatus.TC_ERROR }, atMs);
  }

  executed(calls: readonly Call[], outputs: readonly Output[]): void {
    const unmatched = [...outputs];
    for (const call of calls) {
      const run = this.#runs.find((run) => run.call.callId === call.callId && !run.isListed) ?? this.#add(call);
      this.#list(
        run,
        takeFirst(unmatched, ({ callId }) => callId === call.callId),
      );
    }
  }

  /** Takes in the calls that no event has shown, and the results of those in the background. The last has no `askedAtMs`. */
  readHistory(history: History, askedAtMs?: number): void {
    const isLast = askedAtMs === undefined;
    const unmatched = [...this.#runs];
    const outputs = history.flatMap(({ item }) => (item.case === 'functionCallOutput' ? [item.value] : []));
    const found = history.flatMap(({ item }) => {
      if (item.case !== 'functionCall' || FOLLOW_UP_ID.test(item.value.callId)) return [];
      const { callId } = item.value;
      const run = takeFirst(unmatched, ({ call }) => call.callId === callId) ?? this.#add(item.value);
      return { run, output: takeFirst(outputs, (output) => output.callId === callId) };
    });
    for (const { run, output } of found) {
      // While the call lasts, the turn's own event is still to come.
      if (isLast && output && !run.isListed) this.#list(run, output);
      if (run.isTracked || !(run.isInBackground || run.outcome)) continue;
      const isOwn = (id: RegExp, { callId }: Output): boolean =>
        id.test(callId) && callId.replace(id, '') === run.call.callId;
      const result = takeFirst(outputs, (output) => isOwn(RESULT_ID, output));
      if (run.isInBackground) {
        const atMs = askedAtMs ?? run.seenAtMs;
        if (result && !run.outcome) this.#end(run, { output: result.output, isError: result.isError }, atMs);
      } else if (isLast && !run.outcome?.isError) {
        this.hasMisread ||= result ? result.isError : outputs.some((output) => isOwn(FOLLOW_UP_ID, output));
      }
    }
  }

  /** The calls that the log shows and the session did not. */
  unseenOf({ calls }: LoggedTools): UnseenCall[] {
    const unmatched = [...this.#runs];
    return calls
      .filter(({ name }) => !takeFirst(unmatched, ({ call }) => call.name === name))
      .map((call) => ({ ...call, callId: '', isLast: call === calls.at(-1) }));
  }

  /** Ends every call that is still open. Gives whether one of them was taken to have hung up. */
  settle(unseen: readonly UnseenCall[], failures: LoggedTools['failures'], hasHungUp: boolean): boolean {
    let latest = this.#latest;
    for (const call of unseen) {
      const run = this.#add(call);
      if (call.isLast) latest = run;
    }
    for (const { callId, message } of failures) {
      const run = this.#runs.findLast((run) => run.call.callId === callId && !run.isTracked);
      if (run && !run.outcome) this.#end(run, { output: message, isError: true }, run.seenAtMs);
      else if (run && !run.outcome?.isError) this.hasMisread = true;
    }
    const hangUp =
      hasHungUp && latest && !(latest.outcome ?? latest.refusal) && !latest.isInBackground ? latest : undefined;
    for (const run of this.#runs) {
      if (!run.outcome)
        this.#end(run, run === hangUp ? { isError: false } : (run.refusal ?? UNKNOWN_END), run.seenAtMs);
    }
    return hangUp !== undefined;
  }

  #list(run: Run, given?: Output): void {
    run.isListed = true;
    if (run.isTracked || run.outcome) return;
    const { output, isError = false } = given ?? {};
    const { name, callId } = run.call;
    const others = this.#runs.filter(({ call }) => call.name === name && call.callId !== callId);
    const running = others.filter(({ outcome, isInBackground }) => isInBackground && !outcome);
    if (isError || DUPLICATE_NOTICE.test(output ?? '')) this.#end(run, { output, isError: true });
    else if (PROGRESS_NOTICE.test(output ?? '')) run.isInBackground = true;
    // A session that tracks a tool says so whenever it really starts, however the agent words a refusal.
    else if (others.some(({ isTracked }) => isTracked)) run.refusal = { output, isError: true };
    else this.#end(run, { output, ...(running.length > 0 ? UNKNOWN_END : { isError }) });
  }

  #add(call: Call): Run {
    const run = { call, ...this.now() };
    this.#runs.push(run);
    return (this.#latest = run);
  }

  #open(callId: string): Run | undefined {
    return this.#runs.findLast((run) => run.call.callId === callId && run.isTracked && !run.outcome);
  }

  #end(run: Run, outcome: Outcome, atMs = this.now().seenAtMs): void {
    run.outcome = outcome;
    this.onEnd(run, outcome, atMs);
  }
}

function takeFirst<T>(items: T[], isWanted: (item: T) => boolean): T | undefined {
  const index = items.findIndex(isWanted);
  return index < 0 ? undefined : items.splice(index, 1)[0];
}
