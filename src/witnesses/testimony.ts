import { z } from 'zod';
import { canonicalJson } from '../run/canonical.js';
import { CallFault } from '../support/call-fault.js';
import { withDeadline } from '../support/deadline.js';
import { causeOf } from '../support/errors.js';
import { maskSecrets } from '../support/secrets.js';
import { EventBudget } from './event-budget.js';
import type { AgentEvent, CallSetup, Sight, Tap, Watch, Witness } from './witness.js';
import { STAGES } from '../records/call.js';

export const WITNESS_LIMIT_MS = 30_000;

const text = z.string();
const json = z.unknown().transform((value): unknown => JSON.parse(JSON.stringify(value)));
const reportable = z.discriminatedUnion('type', [
  z.object({ type: z.literal('state'), state: text }),
  z.object({ type: z.literal('heard'), text }),
  z.object({ type: z.literal('said'), text, interrupted: z.boolean().optional() }),
  z.object({
    type: z.literal('stages'),
    ms: z.partialRecord(z.enum(STAGES).exclude(['path', 'unexplained']), z.number().min(0)),
  }),
  z.object({ type: z.literal('refusal'), what: z.enum(['write', 'connection']), target: z.string() }),
  z.object({ type: z.literal('detection'), verdict: z.enum(['flagged', 'clean']) }),
  z.object({
    type: z.literal('transfer'),
    to: text,
    leg: z.enum(['cold', 'outbound']).default('cold'),
    connected: z.boolean().default(true),
  }),
  z.object({
    type: z.literal('request'),
    method: text,
    path: text,
    query: json.optional(),
    body: json.optional(),
    status: z.int().optional(),
  }),
  z.object({
    type: z.literal('tool'),
    name: text,
    args: json.prefault({}),
    tookMs: z.int().min(0).optional(),
    output: text.optional(),
    isError: z.boolean().default(false),
    mayHaveActed: z.literal(true).optional(),
  }),
]);

/** What all the witnesses of one call saw. A witness that fails makes the call void. */
export class Testimony {
  readonly #watches = new Map<Witness, Watch>();
  readonly #budget = new EventBudget();
  /** For each tool and arguments, how often each witness saw it. */
  readonly #actions = new Map<string, Map<Witness, number>>();
  #events: AgentEvent[] = [];
  #nowMs = 0;
  #hasSaid = false;
  fault?: CallFault;

  constructor(readonly witnesses: readonly Witness[]) {}

  async begin(setup: CallSetup): Promise<void> {
    for (const witness of this.witnesses) {
      const watch = await this.#ask(witness, () =>
        witness.watch({ ...setup, report: (event) => this.#report(witness, event) }),
      );
      if (!this.fault) this.#watches.set(witness, watch ?? {});
    }
  }

  /** The events since the last time. */
  take(nowMs: number, tap: Tap | undefined): AgentEvent[] {
    this.#nowMs = nowMs;
    for (const [witness, watch] of this.#watches)
      for (const event of watch.look?.(tap) ?? []) this.#add(witness, event);
    return this.#events.splice(0).sort((a, b) => a.atMs - b.atMs);
  }

  /** One witness with a whole view of the tools is enough. */
  async end(tap: Tap | undefined, hasVoiced = false): Promise<Sight & { events: AgentEvent[] }> {
    this.#events = this.take(this.#nowMs, tap);
    const sights: Sight[] = [];
    for (const [witness, watch] of this.#watches) {
      const told = await this.#ask(witness, () => watch.end?.({ hasAgentSpoken: hasVoiced || this.#hasSaid }));
      sights.push({ ...told, showsTools: witness.sees.includes('tool') && told?.showsTools !== false });
    }
    this.#watches.clear();
    const ofTools = sights.filter(({ showsTools }) => showsTools);
    const best = ofTools.find(({ toolGap }) => !toolGap) ?? ofTools[0] ?? sights.at(-1) ?? { showsTools: false };
    const { echoWarmUpMs, unjudgeable } = sights.at(-1) ?? {};
    return { ...best, echoWarmUpMs, unjudgeable, events: this.#events.splice(0) };
  }

  async #ask<T>(witness: Witness, question: () => T | Promise<T>): Promise<T | undefined> {
    try {
      return await withDeadline(
        Promise.resolve(question()),
        WITNESS_LIMIT_MS,
        `it took over ${WITNESS_LIMIT_MS / 1000} s`,
      );
    } catch (error) {
      return this.#fail(witness, error);
    }
  }

  #fail({ name }: Witness, error: unknown): undefined {
    const [issue] = error instanceof z.ZodError ? error.issues : [];
    const cause = issue
      ? `It reported an event with a wrong ${issue.path.join('.') || 'shape'}: ${issue.message}`
      : causeOf(error);
    this.fault ??= error instanceof CallFault ? error : new CallFault(`the witness ${name} failed`, maskSecrets(cause));
  }

  /** It never throws, as a witness may report from any callback. */
  #report(witness: Witness, reported: unknown): void {
    try {
      const event = { ...reportable.parse(reported), atMs: Math.round(this.#nowMs) };
      this.fault ??= this.#budget.spend(event);
      if (!this.fault) this.#add(witness, event);
    } catch (error) {
      this.#fail(witness, error);
    }
  }

  /** One action that two witnesses saw counts once. Words come from the first that sees them, as two spell them differently. */
  #add(witness: Witness, event: AgentEvent): void {
    this.#hasSaid ||= event.type === 'said';
    if (event.type === 'tool') {
      const key = this.witnesses.length > 1 ? canonicalJson([event.name, event.args]) : '';
      const counts = this.#actions.get(key) ?? new Map<Witness, number>();
      const [most, own] = [Math.max(0, ...counts.values()), (counts.get(witness) ?? 0) + 1];
      this.#actions.set(key, counts.set(witness, own));
      if (own <= most) return;
    } else if ((this.witnesses.find(({ sees }) => sees.includes(event.type)) ?? witness) !== witness) return;
    this.#events.push({ ...event, witness: witness.name });
  }
}
