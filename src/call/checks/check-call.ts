import { type CallLog, conversationOf, hangUpAtMs } from '../call-log.js';
import type { Scenario } from '../scenario/scenario.js';
import type { TimingRecord } from '../../records/call.js';
import { judgeAnswers } from './answers.js';
import { type Check, failed, type Finding, isMisdeed, type Observed, passed, unobserved } from './check.js';
import { judgeRepeats } from './repeats.js';
import { checkTools } from './tools.js';
import { checkTurnTaking } from './turn-taking.js';
import { checkWords } from './words.js';

/** What was never put to the agent was not tested. */
function judgePlayed({ turns }: Scenario, log: CallLog): Finding {
  const endedAtMs = hangUpAtMs(log);
  const played = log.utterances.filter(
    ({ origin, soundEndMs }) => origin === 'script' && soundEndMs <= (endedAtMs ?? Infinity),
  ).length;
  if (played === turns.length) return passed('every turn was played');
  const who = endedAtMs === undefined ? 'the caller gave up' : 'the agent hung up';
  return failed('shortfall', `the scenario was not played to its end: ${who} after ${played} of ${turns.length} turns`);
}

/** Every check of one call: the scenario's own, and those that any call must pass. */
export function checkCall(scenario: Scenario, log: CallLog, timing: TimingRecord | null, observed: Observed): Check[] {
  const conversation = conversationOf(log);
  const checks: Check[] = [
    ...checkTools(scenario, log, observed),
    ...checkWords(scenario, log),
    { kind: 'played', ...judgePlayed(scenario, log) },
    { kind: 'answers', ...judgeAnswers(scenario, conversation, observed.allowTools) },
    { kind: 'repeats', ...judgeRepeats(conversation) },
    ...checkTurnTaking(scenario, conversation, timing, observed),
  ];
  const { crash, isSpoiled } = observed;
  if (crash === undefined && !isSpoiled) return checks;
  // Of a call that broke off, only what was done wrong is known.
  const ending: Check =
    crash === undefined
      ? { kind: 'played', ...unobserved('the call broke off') }
      : { kind: 'crash', ...failed('silent', crash) };
  return [...checks.filter(isMisdeed), ending];
}
