import type { MatcherState } from 'vitest';
import type { Clip } from '../audio/clip.js';
import type { ChannelSpec } from '../channel/channel.js';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import { printable } from '../report/text.js';
import { mustBeAwaited } from './awaiting.js';
import { type CallClaim, showCalls } from './calls.js';
import { rigOf } from './fixture.js';
import { checkOptionNames } from './option-names.js';
import { vitestCommand } from './pointers.js';
import type { SurviveOptions } from './rig.js';
import { showSurvival } from './survival.js';
import { respondedWithin, type TimingOptions, yieldedWithin } from './timing-claims.js';
import { calledTool } from './tool-claim.js';
import { conclude, type MatcherResult } from './verdict.js';

function matchCall(state: MatcherState, received: unknown, wording: string, claim: CallClaim): MatcherResult {
  const isNot = Boolean(state.isNot);
  return conclude(wording, showCalls(received, claim, isNot, vitestCommand(state.task, state.testPath)), isNot);
}

export function toSurvive(
  this: MatcherState,
  clip: unknown,
  channel: ChannelSpec,
  options: SurviveOptions = {},
): Promise<MatcherResult> {
  // An asymmetric matcher, whose state has no `promise`, cannot wait, and its negation would always match.
  if (this.promise === undefined)
    throw new InputError('toSurvive works only as "await expect(clip).toSurvive(channel)".');
  if (typeof clip !== 'string' && !(clip instanceof URL) && !(isFields(clip) && 'samples' in clip)) {
    const fix = clip instanceof Promise ? 'This is a promise: await it first.' : 'Pass one to expect.';
    throw new InputError(`toSurvive needs a path, a file URL or a Clip. ${fix}`);
  }
  if (!channel) throw new InputError("toSurvive needs a channel, as in toSurvive('mobile-nb').");
  checkOptionNames('toSurvive', options, ['text', 'keyTerms', 'allowSetAside', 'side', 'seed', 'transport']);
  if (options.keyTerms !== undefined && !Array.isArray(options.keyTerms)) {
    throw new InputError("keyTerms must be a list, as in ['fifteen'].");
  }
  const test = this.task;
  const rig = rigOf(test);
  const judge = async (): Promise<MatcherResult> => {
    const result = await rig.replay(clip as string | URL | Clip, channel, options);
    const claim = `survive ${result.report.trials[0]!.channel}`;
    return conclude(claim, showSurvival(result, rig.options, options.allowSetAside), Boolean(this.isNot));
  };
  // vitest calls `then` at once and hands its result to the test, so that result is what must be awaited.
  const then: Promise<MatcherResult>['then'] = (assert) => mustBeAwaited('toSurvive', test, () => judge().then(assert));
  return { then } as Promise<MatcherResult>;
}

export function toHaveCalledTool(this: MatcherState, call: unknown, name: string, args?: unknown): MatcherResult {
  const claim = calledTool(name, args ?? {}, Boolean(this.isNot), (a, b) => this.equals(a, b, this.customTesters));
  const shown = args ? ` ${this.utils.stringify(args, undefined, { min: true })}` : '';
  return matchCall(this, call, printable(`call ${name}${shown}`), claim);
}

export function toRespondWithin(
  this: MatcherState,
  call: unknown,
  limitMs: number,
  options: TimingOptions = {},
): MatcherResult {
  return matchCall(this, call, `respond within ${limitMs} ms`, respondedWithin(limitMs, options));
}

export function toYieldWithin(
  this: MatcherState,
  call: unknown,
  limitMs: number,
  options: TimingOptions = {},
): MatcherResult {
  return matchCall(this, call, `yield within ${limitMs} ms`, yieldedWithin(limitMs, options));
}
