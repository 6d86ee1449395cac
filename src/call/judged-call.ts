import { setImmediate as nextTurn } from 'node:timers/promises';
import type { Channel } from '../channel/channel.js';
import { type Attempt, countedAttempt } from '../run/attempts.js';
import { MOST_ATTEMPTS } from '../records/limits.js';
import type { Verdict } from '../records/run.js';
import { channelSeed } from '../run/stages.js';
import { conversationOf } from './call-log.js';
import type { Script } from './callers/script.js';
import { checkCall } from './checks/check-call.js';
import { type Check, decidingCheck, isMisdeed, worstFailures } from './checks/check.js';
import { type CallRig, type PlacedCall, placeCall } from './place-call.js';
import { measureTiming } from './timing.js';
import type { TimingRecord } from '../records/call.js';
import { CallFault } from '../support/call-fault.js';
import { hearCall, needsRecogniser } from './hearing/hear-call.js';

/** What one kind of trial makes of a call. */
export interface Judgement {
  readonly verdict: Verdict;
  /** Safe to share. */
  readonly reason: string;
  readonly checks: Check[];
  /** The worst that a failure did. */
  readonly harm?: Check['harm'];
}

export type Judge<J extends Judgement> = (call: PlacedCall, timing: TimingRecord | null) => J | Promise<J>;

export interface JudgedCall<J extends Judgement = Judgement> extends Attempt, PlacedCall {
  readonly timing: TimingRecord | null;
  readonly judgement: J;
}

/** Every attempt at one call. With none that counts, it is void. */
export interface CallOutcome<J extends Judgement = Judgement> {
  readonly attempts: readonly JudgedCall<J>[];
  readonly counted?: JudgedCall<J>;
}

/** Judges a call by its scenario's expectations. */
export function judgeByExpectations({ scenario }: Script): Judge<Judgement> {
  return ({ log, observed }, timing) => {
    const checks = checkCall(scenario, log, timing, observed);
    const harm = worstFailures(checks)[0]?.harm;
    const deciding = decidingCheck(checks);
    const reason = deciding
      ? `${deciding.turn ? `turn ${deciding.turn}: ` : ''}${deciding.reason}`
      : 'every expectation held';
    return { verdict: deciding?.result ?? 'pass', reason, checks, harm };
  };
}

/** On a real clock, no other call is under way meanwhile: recognition would starve its audio. */
async function withAgentHeard(
  { ear, ...call }: PlacedCall,
  { lanes, connector, signal }: CallRig,
): Promise<PlacedCall> {
  if (!ear) return call;
  const hear = async (): Promise<{ call: PlacedCall; fault?: undefined }> => {
    try {
      const { log, audibility } = await hearCall(call.log, ear);
      const line = { ...call.line, recogniser: call.line.recogniser ?? ear.recogniser };
      return { call: { ...call, log, line, observed: { ...call.observed, audibility } } };
    } catch (error) {
      signal?.throwIfAborted();
      if (!(error instanceof CallFault)) throw error;
      return {
        call: call.line.fault
          ? call
          : { ...call, line: { ...call.line, fault: error }, observed: { ...call.observed, isSpoiled: true } },
      };
    }
  };
  const isAlone = connector.facts.hasRealClock && needsRecogniser(call.log, ear);
  return (await (isAlone ? lanes.run(true, hear) : hear())).call;
}

/** Calls until an attempt counts, three times at most. */
export async function callUntilCounted<J extends Judgement>(
  script: Script,
  channel: Channel,
  seed: number,
  rig: CallRig,
  judge: Judge<J>,
): Promise<CallOutcome<J>> {
  const { scenario, rung } = script;
  const clock = rig.connector.facts.hasRealClock ? 'real' : 'simulated';
  const attempts: JudgedCall<J>[] = [];
  while (attempts.length < MOST_ATTEMPTS) {
    // An offline call may never wait for anything, and Ctrl-C is heard only between turns of the event loop.
    await nextTurn();
    await rig.speech.whenLoaded();
    // The last attempt has the machine and the agent to itself.
    const placed = await rig.lanes.run(attempts.length === MOST_ATTEMPTS - 1, async () => {
      rig.signal?.throwIfAborted();
      const call = await placeCall(script, channel, channelSeed(seed, scenario.id), rig);
      return { call, fault: call.observed.isSpoiled ? call.line.fault?.message : undefined };
    });
    const call = await withAgentHeard(placed.call, rig);
    const timing = rung === 2 ? measureTiming(scenario, conversationOf(call.log), clock, call.line) : null;
    const judgement = await judge(call, timing);
    // What the agent did wrong counts at once, whatever the rig did: calling again until it behaves would hide it.
    const isDecided = isMisdeed(judgement) || call.observed.crash !== undefined;
    const fault = isDecided ? undefined : call.line.fault?.message;
    const attempt = { ...call, timing, judgement, fault, rtc: call.line.rtc };
    attempts.push(attempt);
    const counted = isDecided ? attempt : countedAttempt(attempts, (each) => each.judgement.verdict === 'fail');
    if (counted) return { attempts, counted };
    if (attempts.length < MOST_ATTEMPTS)
      rig.progress.notice(`${scenario.id}: ${fault ?? 'it failed while the rig disturbed the speech'}. Calling again.`);
  }
  return { attempts };
}
