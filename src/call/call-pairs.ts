import { type Channel, loadChannel } from '../channel/channel.js';
import type { Script } from './callers/script.js';
import { type CallOutcome, callUntilCounted, type Judge, type Judgement } from './judged-call.js';
import type { CallRig } from './place-call.js';
import type { CallPair } from './trial-record.js';

export interface CallPlan {
  readonly scripts: readonly Script[];
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  /** Whether each script and seed is also called on a clean line. */
  readonly hasTwins: boolean;
}

const isClean = (channel: Channel): boolean => channel.steps.length === 0;

/** With no retries. All the channels of a script and seed share one twin, which is also the call of a clean channel. */
export function countCalls({ scripts, channels, seeds, hasTwins }: CallPlan): number {
  const degraded = channels.filter((channel) => !isClean(channel)).length;
  return scripts.length * seeds.length * (degraded + Number(hasTwins || degraded < channels.length));
}

/** Places the plan's calls one after another, and gives each trial as it ends. */
export async function* callPairs<J extends Judgement>(
  plan: CallPlan,
  rig: CallRig,
  judgeOf: (script: Script) => Judge<J>,
): AsyncGenerator<CallPair<CallOutcome<J>>> {
  const clean = await loadChannel('clean');
  const task = rig.progress.begin('Calling', countCalls(plan));
  try {
    for (const script of plan.scripts) {
      for (const seed of plan.seeds) {
        const place = (channel: Channel): Promise<CallOutcome<J>> =>
          callUntilCounted(script, channel, seed, rig, judgeOf(script)).finally(() => task.advance(1));
        const onClean = plan.hasTwins || plan.channels.some(isClean) ? await place(clean) : undefined;
        for (const channel of plan.channels) {
          const call = isClean(channel) ? onClean! : await place(channel);
          yield { script, channel, seed, call, twin: plan.hasTwins ? onClean : undefined };
        }
      }
    }
  } finally {
    task.end();
  }
}
