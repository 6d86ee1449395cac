import { fisherLowerTail, type Rate, wilsonRate } from '../measure/statistics.js';
import type { Verdict } from '../records/run.js';
import { groupBy, summarise } from '../run/summary.js';
import type { AgentTrial, CallSummary } from '../records/call.js';
import { percentiles, stageSpreads } from './timing.js';

const SIGNIFICANCE = 0.05;

function passRate(verdicts: readonly (Verdict | null)[]): Rate {
  const count = (wanted: Verdict): number => verdicts.filter((verdict) => verdict === wanted).length;
  return wilsonRate(count('pass'), count('pass') + count('fail'));
}

export function summariseTiming(trials: readonly AgentTrial[]): CallSummary['timing'] {
  const timings = trials.flatMap(({ timing }) => timing ?? []);
  if (!timings[0]) return null;
  const responses = timings.flatMap(({ responses }) => responses);
  const bargeIns = timings.flatMap(({ cut_ins }) => cut_ins).filter(({ is_backchannel }) => !is_backchannel);
  return {
    clock: timings[0].clock,
    latency: percentiles(responses.map(({ latency_ms }) => latency_ms)),
    latency_heard: percentiles(responses.map(({ latency_heard_ms }) => latency_heard_ms)),
    stages: stageSpreads(responses),
    path_delay: percentiles(timings.map(({ path_delay_ms }) => path_delay_ms)),
    yield: percentiles(bargeIns.flatMap(({ yield_ms }) => yield_ms ?? [])),
    backchannel_stops: timings.reduce((sum, { backchannel_stops }) => sum + backchannel_stops, 0),
    talk_overs: timings.reduce((sum, { talk_overs }) => sum + talk_overs.length, 0),
  };
}

export function summariseCalls(trials: readonly AgentTrial[]): CallSummary {
  const groups = [...groupBy(trials, ({ source, channel }) => JSON.stringify([source, channel])).values()];
  const scenarios = groups.map((group) => {
    const passed = passRate(group.map(({ verdict }) => verdict));
    const cleanPassed = passRate(group.map(({ clean_verdict }) => clean_verdict));
    const { source, channel } = group[0]!;
    return {
      source,
      channel,
      passed,
      clean_passed: cleanPassed,
      ...(passed.count > 0 && passed.count < passed.total && { unsteady: true as const }),
      worse_than_clean: fisherLowerTail(passed, cleanPassed) < SIGNIFICANCE,
    };
  });
  return { ...summarise(trials), scenarios, timing: summariseTiming(trials) };
}
