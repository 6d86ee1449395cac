import type { CallerReply } from '../../records/call.js';
import { CallFault } from '../../support/call-fault.js';
import { causeOf } from '../../support/errors.js';
import { speechOf } from '../call-log.js';
import { wasAnswered } from '../exchanges.js';
import type { Caller as CallerSettings } from '../scenario/scenario.js';
import type { Caller, Phone } from './caller.js';
import type { CallerModel } from './model.js';
import { type Brief, heardSince, type Move, moveIn, promptFor } from './moves.js';
import type { Script } from './script.js';
import { type Slip, slipAtTheEnd, slipIn } from './slips.js';
import { waitForAgent, waitForGreeting } from './waiting.js';

export const LONGEST_PURSUIT_MS = 600_000;

const asFault = ({ reason, detail }: Slip, reply?: CallerReply): CallFault =>
  new CallFault(
    reason,
    [detail && `It was about "${detail}".`, reply && `The model's reply: ${reply.reply.slice(0, 300)}`]
      .filter(Boolean)
      .join(' ') || undefined,
  );

/** A model's caller. It has the agent's words and its brief, and nothing of the scenario's expectations or the agent's tools. */
export class GoalCaller implements Caller {
  readonly sees = ['state'] as const;
  /** All that the model answered, used or not. */
  readonly replies: CallerReply[] = [];

  constructor(
    readonly model: CallerModel,
    readonly brief: Brief,
    readonly settings: Pick<CallerSettings, 'patienceMs' | 'checksReadBack'>,
    readonly cueOf: Script['cueOf'],
    readonly seed: number,
  ) {}

  async play(call: Phone): Promise<void> {
    const turn = (call.utterances.at(-1)?.turn ?? -1) + 1;
    const giveUpMs = call.nowMs + LONGEST_PURSUIT_MS;
    await (call.utterances.length === 0 ? waitForGreeting(call) : this.#hearOut(call));
    let waits = 0;
    for (let turns = 0; turns < this.brief.mostTurns && call.nowMs < giveUpMs && !call.hasEnded; turns++) {
      const heard = heardSince(call);
      const { action, text } = await this.#decide(call, waits);
      const cue = text ? await call.think(this.#speak(action, text)) : undefined;
      if (heardSince(call) !== heard) {
        // The agent went on while the model thought.
        await this.#hearOut(call);
        continue;
      }
      if (cue) await call.perform(cue, turn, action === 'hang_up' ? 'goodbye' : 'goal');
      if (action === 'hang_up') return;
      waits = cue ? 0 : waits + 1;
      await (cue ? this.#hearOut(call) : this.#listen(call));
    }
    const slip = call.hasEnded ? undefined : slipAtTheEnd(this.brief, call);
    if (!slip) return;
    for (const reply of this.replies) this.model.refuse(reply);
    throw asFault(slip);
  }

  async #decide(call: Phone, waits: number): Promise<Move> {
    // It is checked against what it had heard when it was asked.
    const log = { rung: call.rung, agentVoiced: [], events: [...call.events], utterances: [...call.utterances] };
    const reply = await call.think(this.model.reply(promptFor(this.brief, log, waits), this.seed));
    this.replies.push(reply);
    const move = moveIn(reply.reply);
    const slip = move
      ? slipIn(move, this.brief, log, this.settings.checksReadBack)
      : { reason: "the caller's model gave no move" };
    if (!slip || call.hasEnded) return move ?? { action: 'hang_up', text: '' };
    this.model.refuse(reply);
    throw asFault(slip, reply);
  }

  #speak(action: Move['action'], text: string): ReturnType<Script['cueOf']> {
    return this.cueOf(action === 'press' ? { digits: text } : { text }).catch((error: unknown) => {
      throw new CallFault("the caller's voice failed", causeOf(error));
    });
  }

  #hearOut(call: Phone): Promise<void> {
    return waitForAgent(call, this.settings.patienceMs, () => wasAnswered(call, call.utterances.length - 1));
  }

  #listen(call: Phone): Promise<void> {
    const count = speechOf(call).length;
    return waitForAgent(call, call.quietMs + this.settings.patienceMs, () => speechOf(call).length > count);
  }
}
