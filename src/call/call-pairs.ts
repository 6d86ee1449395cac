import pLimit from 'p-limit';
import { type Channel, loadChannel } from '../channel/channel.js';
import type { Script } from './callers/script.js';
import { type CallOutcome, callUntilCounted, type Judge, type Judgement } from './judged-call.js';
import type { CallRig } from './place-call.js';
import type { CallPair } from './trial-record.js';
import { requireNoPackets } from '../channel/wire.js';
import { factsOf } from '../connectors/table.js';
import { inLanguageOf } from './scenario/language.js';

export interface CallPlan {
  readonly scripts: readonly Script[];
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  /** Whether each script and seed is also called on a clean line. */
  readonly hasTwins: boolean;
}

const AHEAD_PER_LANE = 4;

const isClean = (channel: Channel): boolean => channel.chain === '';

/** With no retries. All the channels of a script and seed share one twin, which is also the call of a clean channel. */
export function countCalls({ scripts, channels, seeds, hasTwins }: CallPlan): number {
  const degraded = channels.filter((channel) => !isClean(channel)).length;
  return scripts.length * seeds.length * (degraded + Number(hasTwins || degraded < channels.length));
}

/** Places the plan's calls, as many at once as the rig's lanes allow, and gives the trials in the plan's order. */
export async function* callPairs<J extends Judgement>(
  plan: CallPlan,
  rig: CallRig,
  judgeOf: (script: Script) => Judge<J>,
): AsyncGenerator<CallPair<CallOutcome<J>>> {
  if (!factsOf(rig.connector.name).packetCodecs) plan.channels.forEach(requireNoPackets);
  const clean = await loadChannel('clean');
  const task = rig.progress.begin('Calling', countCalls(plan));
  const stop = new AbortController();
  const signal = AbortSignal.any([stop.signal, ...(rig.signal ? [rig.signal] : [])]);
  const inTurn = pLimit(rig.lanes.most);
  const placing = new Set<Promise<unknown>>();
  const place = (script: Script, channel: Channel, seed: number): Promise<CallOutcome<J>> => {
    const call = inTurn(() =>
      inLanguageOf(script.scenario.caller, () =>
        callUntilCounted(script, channel, seed, { ...rig, signal }, judgeOf(script)),
      ),
    );
    const settled = call
      .then(
        () => task.advance(1),
        () => {},
      )
      .finally(() => placing.delete(settled));
    placing.add(settled);
    return call;
  };
  function* pairs(): Generator<() => Promise<CallPair<CallOutcome<J>>>> {
    for (const script of plan.scripts) {
      for (const seed of plan.seeds) {
        const onClean = plan.hasTwins || plan.channels.some(isClean) ? place(script, clean, seed) : undefined;
        for (const channel of plan.channels) {
          const call = isClean(channel) ? onClean! : place(script, channel, seed);
          yield async () => ({
            script,
            channel,
            seed,
            twin: plan.hasTwins ? await onClean : undefined,
            call: await call,
          });
        }
      }
    }
  }
  try {
    // Only so far ahead that the lanes stay full. One at a time, no call begins before the last is stored.
    const ahead = [];
    for (const pair of pairs())
      if (ahead.push(pair) > AHEAD_PER_LANE * (rig.lanes.most - 1)) yield await ahead.shift()!();
    for (const pair of ahead) yield await pair();
  } finally {
    stop.abort();
    await Promise.all(placing);
    task.end();
  }
}
