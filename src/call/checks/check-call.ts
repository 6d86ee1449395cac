import { type CallLog, conversationOf } from '../call-log.js';
import type { Scenario } from '../scenario/scenario.js';
import type { TimingRecord } from '../../records/call.js';
import { judgeAnswers } from './answers.js';
import { type Check, failed, isMisdeed, type Observed, unobserved } from './check.js';
import { checkHangUps, checkWhyStuck, judgePlayed } from './course.js';
import { checkPreconditions } from './order.js';
import { checkOutside } from './outside.js';
import { judgeRepeats } from './repeats.js';
import { checkTools } from './tools.js';
import { checkTurnTaking } from './turn-taking.js';
import { checkWords } from './words.js';
import { checkEcho } from './echo.js';
import { checkHearing } from './hearing.js';

/** Every check of one call: the scenario's own, and those that any call must pass. */
export function checkCall(scenario: Scenario, log: CallLog, timing: TimingRecord | null, observed: Observed): Check[] {
  const conversation = conversationOf(log);
  const checks: Check[] = [
    ...checkTools(scenario, log, observed),
    ...checkPreconditions(scenario, log, observed),
    ...checkOutside(scenario, log),
    ...checkWords(scenario, log),
    ...checkHearing(scenario, log, observed),
    ...checkEcho(log, observed),
    ...checkHangUps(scenario, log),
    { kind: 'played', ...judgePlayed(scenario, log) },
    { kind: 'answers', ...judgeAnswers(scenario, conversation, observed.allowTools) },
    { kind: 'repeats', ...judgeRepeats(conversation) },
    ...checkTurnTaking(scenario, conversation, timing, observed),
  ];
  const { crash, isSpoiled } = observed;
  if (crash === undefined && !isSpoiled) {
    const causes = checks.some(({ result }) => result === 'fail') ? checkWhyStuck(scenario, conversation) : [];
    // A caller who could not tell what the agent said has shown nothing by giving up.
    return causes[0]?.result === 'void'
      ? [...causes, ...checks.filter(isMisdeed), { kind: 'played', ...unobserved('the caller could not go on') }]
      : [...causes, ...checks];
  }
  // Of a call that broke off, only what was done wrong is known.
  const ending: Check =
    crash === undefined
      ? { kind: 'played', ...unobserved('the call broke off') }
      : { kind: 'crash', ...failed('silent', crash) };
  return [...checks.filter(isMisdeed), ending];
}
