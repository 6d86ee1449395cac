import type { Finding } from '../call/checks/check.js';
import { judgeLatency, judgeYield } from '../call/checks/turn-taking.js';
import { InputError } from '../support/errors.js';
import type { CallClaim } from './calls.js';
import { checkOptionNames } from './option-names.js';

export interface TimingOptions {
  /** Judges only this turn of the scenario, counting from 1. */
  turn?: number;
}

const NO_SOUND = { reason: 'rung 1 has no sound to judge this by' };

function checkArguments(matcher: string, limitMs: number, options: TimingOptions): void {
  if (!Number.isFinite(limitMs) || limitMs < 0) {
    throw new InputError(`${matcher} takes a number of milliseconds, not ${String(limitMs)}.`);
  }
  checkOptionNames(matcher, options, ['turn']);
  const { turn = 1 } = options;
  if (!Number.isInteger(turn) || turn < 1) throw new InputError(`The turn must be a whole number from 1, not ${turn}.`);
}

const inTurn = (turn: number, { result, reason }: Finding): Finding => ({
  result,
  reason: `in turn ${turn} ${reason}`,
});

/** A failure outranks not knowing. */
function allOf(findings: readonly Finding[], whyNone: string): ReturnType<CallClaim> {
  if (findings.length === 0) return { reason: whyNone };
  const [failure, doubt] = ['fail', 'void'].map((wanted) => findings.find(({ result }) => result === wanted));
  if (failure) return { holds: false, reason: failure.reason };
  return doubt ? { reason: doubt.reason } : { holds: true, reason: findings.map(({ reason }) => reason).join('; ') };
}

export function respondedWithin(limitMs: number, options: TimingOptions): CallClaim {
  checkArguments('toRespondWithin', limitMs, options);
  return ({ timing }, { timeline, checks, observed }) => {
    if (!timing) return NO_SOUND;
    if (observed.unjudgeable?.deadline) return { reason: observed.unjudgeable.deadline };
    const isDue = (turn: number): boolean =>
      turn === (options.turn ?? turn) &&
      !checks.some((check) => check.kind === 'silent' && check.turn === turn) &&
      !timing.cut_ins.some((cutIn) => cutIn.turn === turn && cutIn.is_backchannel);
    const findings = timeline.flatMap((entry) => {
      if (entry.type !== 'caller' || entry.origin !== 'script' || !isDue(entry.turn)) return [];
      const { turn } = entry;
      const responses = timing.responses.filter((response) => response.turn === turn);
      // Silence, and a recording with no text, ask for no answer.
      if (responses.length === 0 && entry.text === undefined && entry.dtmf === undefined) return [];
      // The answers to the caller's own replies count too: a tool often runs after "Yes, that is right".
      const later = responses.filter(({ origin }) => origin !== 'script');
      const timings = later.map((response) => ({ ...timing, responses: [{ ...response, origin: 'script' as const }] }));
      return [timing, ...timings].map((each) => inTurn(turn, judgeLatency(turn, limitMs, each)));
    });
    return allOf(findings, `no answer was due${options.turn ? ` in turn ${options.turn}` : ''}`);
  };
}

export function yieldedWithin(limitMs: number, options: TimingOptions): CallClaim {
  checkArguments('toYieldWithin', limitMs, options);
  return ({ timing }, { observed }) => {
    if (!timing) return NO_SOUND;
    if (observed.unjudgeable?.yields) return { reason: observed.unjudgeable.yields };
    const bargeIns = timing.cut_ins.filter(
      (cutIn) => !cutIn.is_backchannel && cutIn.turn === (options.turn ?? cutIn.turn),
    );
    return allOf(
      bargeIns.map(({ turn }) => inTurn(turn, judgeYield(turn, { yields: true, yieldsWithinMs: limitMs }, timing))),
      `the caller did not barge in${options.turn ? ` in turn ${options.turn}` : ''}: give a turn cutInMs`,
    );
  };
}
