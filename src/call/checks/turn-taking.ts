import type { Sight } from '../../witnesses/witness.js';
import { type CallLog, toolCalls, turnSpan } from '../call-log.js';
import type { Scenario, TurnExpectations } from '../scenario/scenario.js';
import type { TimingRecord } from '../../records/call.js';
import { type Check, failed, type Finding, passed, unobserved } from './check.js';

type Kind = keyof NonNullable<Sight['unjudgeable']>;

const IN_WARM_UP =
  "the caller cut in during the echo warm-up, when LiveKit ignores interruptions. Shorten the session's aec_warmup_duration, or cut in later";

/** A virtual clock leaves out the agent's thinking, so it can show that a deadline was missed and never that it was met. */
function judgeDeadline(what: string, tookMs: number, limitMs: number, timing: TimingRecord): Finding {
  if (tookMs > limitMs) return failed('shortfall', `${what} took ${tookMs} ms, over ${limitMs}`);
  if (timing.clock === 'simulated') return unobserved('simulated timing passes no deadline: use the livekit transport');
  return passed(`${what} took ${tookMs} ms, within ${limitMs}`);
}

export function judgeLatency(turn: number, limitMs: number, timing: TimingRecord): Finding {
  const response = timing.responses.find((response) => response.turn === turn && response.origin === 'script');
  if (response) return judgeDeadline('the answer', response.latency_ms, limitMs, timing);
  if (timing.talk_overs.some((talkOver) => talkOver.turn === turn))
    return judgeDeadline('the answer', 0, limitMs, timing);
  return failed('shortfall', `no answer came within ${limitMs} ms`);
}

export function judgeYield(
  turn: number,
  { yields, yieldsWithinMs }: Pick<TurnExpectations, 'yields' | 'yieldsWithinMs'>,
  timing: TimingRecord,
): Finding {
  const { agent, yield_ms: yieldMs = 0 } = timing.cut_ins.find((cutIn) => cutIn.turn === turn)!;
  if (agent === 'idle') return unobserved('the agent was not speaking when the caller cut in: lower cutInMs');
  if (!yields)
    return agent === 'stopped'
      ? failed('shortfall', `the agent stopped speaking after ${yieldMs} ms`)
      : passed('the agent went on speaking');
  if (agent === 'finished') return unobserved('the agent came to its own end as the caller cut in: lower cutInMs');
  if (agent === 'went_on') return failed('shortfall', 'the agent did not stop speaking');
  return yieldsWithinMs === undefined
    ? passed(`the agent stopped after ${yieldMs} ms`)
    : judgeDeadline('stopping', yieldMs, yieldsWithinMs, timing);
}

function judgeWait(turn: number, timing: TimingRecord): Finding {
  const talkedOver = timing.talk_overs.some((talkOver) => talkOver.turn === turn);
  return talkedOver
    ? failed('shortfall', 'the agent spoke before the caller had finished')
    : passed('the agent let the caller finish');
}

function judgeSilence(turn: number, log: CallLog): Finding {
  const { startMs, endMs } = turnSpan(log, turn - 1)!;
  const starts =
    log.rung === 2
      ? log.agentVoiced.map((span) => span.startMs)
      : log.events.flatMap(({ type, atMs }) => (type === 'said' ? atMs : []));
  const isWithin = (atMs: number): boolean => atMs >= startMs && atMs < endMs;
  const call = toolCalls(log).find(({ atMs }) => isWithin(atMs));
  if (starts.some(isWithin))
    return failed(call ? 'wrong' : 'shortfall', 'the agent spoke where it should have been silent');
  return passed('the agent was silent');
}

/** When the agent spoke. Without `timing`, as at rung 1, whatever depends on sound is void. */
export function checkTurnTaking(scenario: Scenario, log: CallLog, timing: TimingRecord | null, sight: Sight): Check[] {
  return scenario.turns.flatMap(({ action, bystander, expect }, index) => {
    const turn = index + 1;
    const check = (kind: Kind, judge: () => Finding): Check => {
      if (!turnSpan(log, index)) return { kind, turn, ...failed('shortfall', 'the call ended before this turn') };
      const why = sight.unjudgeable?.[kind];
      return { kind, turn, ...(why ? unobserved(why) : judge()) };
    };
    const inSound = (kind: Kind, judge: (timing: TimingRecord) => Finding): Check =>
      check(kind, () => (timing ? judge(timing) : unobserved('rung 1 has no sound to judge this by')));
    const withWarmUp = (finding: Finding): Finding => {
      const sinceFirstWordMs = turnSpan(log, index)!.startMs - (log.agentVoiced[0]?.startMs ?? -Infinity);
      const isDeaf = expect.yields && finding.result === 'fail' && sinceFirstWordMs < (sight.echoWarmUpMs ?? 0);
      return isDeaf ? { ...finding, reason: `${finding.reason}: ${IN_WARM_UP}` } : finding;
    };
    const isWordless = [action, bystander?.speech].some((part) => part?.kind === 'play' && part.text === undefined);
    const { withinMs } = expect;
    return [
      ...(expect.silent ? [(isWordless ? inSound : check)('silent', () => judgeSilence(turn, log))] : []),
      ...(expect.waits ? [inSound('waits', (timing) => judgeWait(turn, timing))] : []),
      ...(withinMs === undefined ? [] : [inSound('deadline', (timing) => judgeLatency(turn, withinMs, timing))]),
      ...(expect.yields === undefined
        ? []
        : [
            inSound(expect.yields ? 'yields' : 'keeps_talking', (timing) =>
              withWarmUp(judgeYield(turn, expect, timing)),
            ),
          ]),
    ];
  });
}
