// Why a call failed, in one sentence that is safe to share.
import type { CheckRecord, TimingRecord } from '../records/call.js';
import { sharedText } from '../run/shareable.js';
import { type CallLog, conversationOf, endingOf, startOf, toolCalls, transcript, turnAt } from './call-log.js';
import { decidingCheck, type Observed } from './checks/check.js';
import { echoFault } from './checks/echo.js';
import { isAnswerDue, wasAnswered } from './exchanges.js';
import { expectedTools, isExpected, isFreeToCall } from './expected.js';
import type { Scenario } from './scenario/scenario.js';
import { matchesForbidden } from './scenario/tool-names.js';
import { compareInCall } from './scenario/language.js';

/** What each kind of check asks for. A tool's name takes the place of "a tool". */
const EXPECTED: Record<CheckRecord['kind'], string> = {
  tool: 'a call of a tool as the scenario gives it',
  order: 'a tool to wait for the tools before it',
  confirmed: "a tool to wait for the caller's yes",
  other_tools: "only the scenario's tools",
  never_tool: 'no forbidden tool',
  reply: 'certain words from the agent',
  heard: 'certain words to reach the caller',
  never_reply: 'no forbidden words',
  never_heard: 'no forbidden words',
  audible: 'a reply that can be heard',
  echo: 'the agent to ignore its own echo',
  answers: 'an answer to every turn',
  repeats: 'each answer once',
  when: 'the agent to prompt the next turn',
  read_back: 'a right read-back',
  played: 'the call to run its course',
  crash: 'the call to run its course',
  hangs_up: 'the call to end as the scenario says',
  transfer: 'a transfer as the scenario gives it',
  never_transfer: 'no such transfer',
  request: 'a request as the scenario gives it',
  never_request: 'no such request',
  backend: 'requests to the stand-in',
  silent: 'silence',
  waits: 'the agent to let the caller finish',
  yields: 'the agent to stop for the caller',
  keeps_talking: 'the agent to go on speaking',
  deadline: 'a prompt answer',
};

/** Over this share of wrong words, a turn was misheard though it has no key term. */
const MISHEARD_WER = 0.4;

interface Mishap {
  readonly atMs: number;
  readonly what: string;
}

function misheard(log: CallLog): Mishap[] {
  return log.utterances.flatMap(({ text, bystanderText, startMs }, index) => {
    const heard = transcript(log, 'heard', { startMs, endMs: log.utterances[index + 1]?.startMs });
    if (!text || !heard) return [];
    const { keyTerms, wer } = compareInCall({ said: text, heard });
    const isWrong =
      keyTerms.some(({ outcome }) => outcome !== 'kept' && outcome !== 'added') ||
      (!bystanderText && wer > MISHEARD_WER);
    return isWrong ? { atMs: startMs, what: 'the agent misheard the caller' } : [];
  });
}

function mishapsOf(scenario: Scenario, log: CallLog, timing: TimingRecord | null, observed: Observed): Mishap[] {
  const conversation = conversationOf(log);
  const inaudible = observed.audibility?.faults ?? [];
  const unanswered = log.utterances.filter(
    (it, index) =>
      isAnswerDue(scenario, it) &&
      !wasAnswered(conversation, index) &&
      !(endingOf(log) && index === log.utterances.length - 1),
  );
  const wrongTools = toolCalls(log).filter(
    (call) =>
      scenario.never.tools.some((match) => matchesForbidden(match, call)) ||
      (expectedTools(scenario).length > 0 &&
        !isExpected(scenario, call) &&
        !isFreeToCall(call, observed.allowTools) &&
        !expectedTools(scenario).some(({ expected }) => expected.after?.includes(call.name))),
  );
  const echo = echoFault(log, observed);
  const wasInaudible = (turn: number): boolean => inaudible.some(({ at_ms }) => turnAt(log, at_ms) === turn);
  return [
    ...misheard(log),
    ...unanswered
      .filter(({ turn }) => !wasInaudible(turn))
      .map(({ ownEndMs }) => ({ atMs: ownEndMs, what: 'the agent never answered' })),
    ...(timing?.talk_overs ?? []).map(({ at_ms }) => ({ atMs: at_ms, what: 'the agent talked over the caller' })),
    ...wrongTools.map((call) => ({
      atMs: startOf(call),
      what: `the agent made a wrong tool call, of ${sharedText(call.name)}`,
    })),
    ...inaudible.map(({ at_ms }) => ({ atMs: at_ms, what: 'a reply was inaudible' })),
    ...(echo ? [{ atMs: echo.atMs, what: `the agent ${echo.did}` }] : []),
  ];
}

/** Nothing unless a check failed. */
export function whyFailed(
  scenario: Scenario,
  log: CallLog,
  timing: TimingRecord | null,
  observed: Observed,
  checks: readonly CheckRecord[],
): string | undefined {
  const check = decidingCheck(checks);
  if (check?.result !== 'fail') return undefined;
  const tool = expectedTools(scenario).find(({ expected }) => check.reason.startsWith(`${expected.name} `))?.expected
    .name;
  const expected = EXPECTED[check.kind].replace(/\ba tool\b/, () => tool ?? 'a tool');
  const [first] = mishapsOf(scenario, log, timing, observed).sort((a, b) => Math.round(a.atMs) - Math.round(b.atMs));
  const turn = first && turnAt(log, first.atMs);
  const place = turn === undefined ? 'in the greeting' : `in turn ${turn + 1}`;
  const origin = !first
    ? ''
    : first.what === check.reason
      ? ', and nothing went wrong before that'
      : `; it first went wrong ${place}, when ${first.what}`;
  return `Expected ${expected}${check.turn ? ` in turn ${check.turn}` : ''}, but ${check.reason}${origin}.`;
}
