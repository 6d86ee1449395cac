// The language model behind a caller with a goal. It answers one prompt once.
import { z } from 'zod';
import type { CallerReply, StoredCallEvidence } from '../../records/call.js';
import { isAgentTrial } from '../../records/kind.js';
import { canonicalHash } from '../../run/canonical.js';
import { requireShareable } from '../../run/shareable.js';
import { StoredRun } from '../../run/stored-run.js';
import { CallFault } from '../../support/call-fault.js';
import { InputError } from '../../support/errors.js';
import { openAiServer, type OpenAiServer } from '../../support/openai-client.js';
import { moveSchema } from './moves.js';

export interface CallerModelOptions {
  /** An OpenAI-compatible server, for scenarios with a `goal`. The default is `VOICELANE_CALLER_URL`. */
  callerUrl?: string;
  /** The default is `VOICELANE_CALLER_MODEL`. */
  callerModel?: string;
  /** A run folder whose replies are used again, where the conversation is the same. */
  callerReplies?: string;
}

export type Prompt = CallerReply['prompt'];

const TIMEOUT_MS = 60_000;
const MOST_REPLY_TOKENS = 1000;
const response_format = {
  type: 'json_schema',
  json_schema: { name: 'move', strict: true, schema: { ...z.toJSONSchema(moveSchema), $schema: undefined } },
} as const;

export class CallerModel {
  readonly #replies = new Map<string, Promise<CallerReply>>();
  /** How often a prompt's reply was no good, which moves its seed on. */
  readonly #refusals = new Map<string, number>();
  /** Some servers take a path as the model, and a report names no path. */
  readonly name: string;

  constructor(
    private readonly server: OpenAiServer,
    private readonly model: string,
    earlier: readonly CallerReply[],
    private readonly signal?: AbortSignal,
  ) {
    this.name = model.split(/[\\/]/).at(-1)!;
    for (const reply of earlier) if (!reply.is_refused) this.#replies.set(reply.key, Promise.resolve(reply));
  }

  /** One that it has given before costs no tokens. Rejects with a CallFault. */
  async reply(prompt: Prompt, seed: number): Promise<CallerReply> {
    const key = canonicalHash([this.model, seed, prompt]);
    const known = this.#replies.get(key);
    if (known) return { ...(await known), prompt_tokens: 0, completion_tokens: 0 };
    const asked = this.#ask(key, prompt, (seed + (this.#refusals.get(key) ?? 0)) % 2 ** 31);
    this.#replies.set(key, asked);
    asked.catch(() => this.#replies.delete(key));
    return { ...(await asked) };
  }

  /** The next attempt asks again. */
  refuse(reply: CallerReply): void {
    reply.is_refused = true;
    this.#replies.delete(reply.key);
    this.#refusals.set(reply.key, (this.#refusals.get(reply.key) ?? 0) + 1);
  }

  async #ask(key: string, prompt: Prompt, seed: number): Promise<CallerReply> {
    const request = {
      model: this.model,
      messages: prompt,
      seed,
      response_format,
      max_completion_tokens: MOST_REPLY_TOKENS,
    };
    try {
      const { choices, usage } = await this.server.client.chat.completions.create(request, { signal: this.signal });
      const [prompt_tokens, completion_tokens] = [usage?.prompt_tokens, usage?.completion_tokens].map((it) =>
        Math.max(0, Math.round(Number(it)) || 0),
      );
      return {
        key,
        prompt,
        reply: String(choices?.[0]?.message?.content ?? ''),
        prompt_tokens: prompt_tokens!,
        completion_tokens: completion_tokens!,
      };
    } catch (error) {
      throw new CallFault("the caller's model failed", `Its server ${this.server.describe(error)}`);
    }
  }
}

function repliesIn(dir: string): CallerReply[] {
  const run = new StoredRun(dir);
  const attemptsOf = (it: StoredCallEvidence): { caller_replies?: CallerReply[] }[] => [
    it,
    it.clean ?? {},
    ...it.earlier_attempts,
  ];
  return run.trials
    .filter(isAgentTrial)
    .flatMap((trial) => attemptsOf(run.evidence(trial)).flatMap((it) => it.caller_replies ?? []));
}

export async function openCallerModel(options: CallerModelOptions & { signal?: AbortSignal }): Promise<CallerModel> {
  const {
    callerUrl = process.env.VOICELANE_CALLER_URL,
    callerModel = process.env.VOICELANE_CALLER_MODEL,
    callerReplies,
  } = options;
  if (!callerUrl || !callerModel) {
    throw new InputError(
      'A caller with a goal needs a model: give --caller-url and --caller-model. With none, give it turns and facts.',
    );
  }
  const server = await openAiServer("The caller's URL", callerUrl, 'VOICELANE_CALLER_API_KEY', TIMEOUT_MS);
  const model = new CallerModel(
    server,
    callerModel,
    callerReplies === undefined ? [] : repliesIn(callerReplies),
    options.signal,
  );
  requireShareable("The caller's model", model.name);
  return model;
}
