import type { Script } from '../../call/callers/script.js';
import { callPairs } from '../../call/call-pairs.js';
import { judgeByExpectations } from '../../call/judged-call.js';
import type { CallRig } from '../../call/place-call.js';
import { recordCall } from '../../call/trial-record.js';
import { type Progress, silentProgress } from '../../support/progress.js';
import { ClipTrials } from '../../replay/clip-trials.js';
import type { Hearing, Rig } from '../../replay/listening.js';
import { replayBatch } from '../../replay/replay-sources.js';
import type { Source } from '../../replay/sources.js';
import { trialId } from '../../records/run.js';
import type { RunFolder } from '../../run/run-folder.js';
import type { MarginTrial } from './records.js';
import type { Probe, Search } from './search.js';
import type { Sweep } from './sweep.js';

/** Runs a batch as ordinary trials. Each is on disk when it ends, and the result is in the batch's order. */
export type Prober = (batch: readonly Probe[]) => Promise<MarginTrial[]>;

/** The search shows one bar, in place of one for each batch. */
const withoutBars = (progress: Progress): Progress => ({ ...silentProgress, notice: (text) => progress.notice(text) });

function announce(folder: RunFolder, { source: index, seed }: Probe, channel: string): void {
  const { definition, ...source } = folder.plan.sources[index]!;
  folder.addTrial(trialId({ ...source, channel, rung: 2, seed }), definition);
}

export function clipProber(sources: readonly Source[], language: string, sweep: Sweep, given: Rig): Prober {
  const rig = { ...given, progress: withoutBars(given.progress) };
  const twins = new Map<number, readonly Hearing[]>();

  async function replayTogether(probes: readonly Probe[], trials: Map<number, MarginTrial>): Promise<void> {
    const clips: ClipTrials[] = [];
    for (const probe of probes) {
      const channel = await sweep.channelAt(probe.value);
      announce(rig.folder, probe, channel.name);
      const source = { ...sources[probe.source]!, copy: rig.folder.plan.sources[probe.source]!.copy };
      const plan = { channels: [channel], seed: probe.seed, language };
      clips.push(await ClipTrials.prepare(source, plan, rig, { twin: twins.get(probe.source) }));
    }
    await replayBatch(clips, rig, ({ trial }) => trials.set(trial.seed, rig.folder.appendTrial(trial)));
    for (const [index, { source, seed }] of probes.entries()) {
      if (trials.get(seed)!.clean_attempts.at(-1)?.outcome === 'counted')
        twins.set(source, clips[index]!.twin.attempts);
    }
  }

  return async (batch) => {
    const trials = new Map<number, MarginTrial>();
    for (let left = batch; left.length > 0; left = left.filter(({ seed }) => !trials.has(seed))) {
      // A clip's first probe brings its twin, and its others wait for that.
      const isFirst = (probe: Probe): boolean => left.find(({ source }) => source === probe.source) === probe;
      await replayTogether(
        left.filter((probe) => twins.has(probe.source) || isFirst(probe)),
        trials,
      );
    }
    return batch.map(({ seed }) => trials.get(seed)!);
  };
}

export function callProber(scripts: readonly Script[], sweep: Sweep, given: CallRig): Prober {
  const rig = { ...given, progress: withoutBars(given.progress) };
  return async (batch) => {
    const trials: MarginTrial[] = [];
    for (const probe of batch) {
      const channel = await sweep.channelAt(probe.value);
      announce(rig.folder, probe, channel.name);
      const plan = { scripts: [scripts[probe.source]!], channels: [channel], seeds: [probe.seed], hasTwins: true };
      for await (const pair of callPairs(plan, rig, judgeByExpectations)) {
        const { trial, evidence } = recordCall(pair, rig);
        const checks = evidence.checks.map(({ kind, turn, result, harm, reason }) => ({
          kind,
          turn,
          result,
          harm,
          reason,
        }));
        trials.push(rig.folder.appendTrial({ ...trial, checks }));
      }
    }
    return trials;
  };
}

export async function runSearch(search: Search, prober: Prober, progress: Progress): Promise<MarginTrial[]> {
  const { option, trials: count } = search.setup.search;
  const task = progress.begin(`Searching ${option}`, count);
  const trials: MarginTrial[] = [];
  try {
    for (let batch; (batch = search.nextBatch()).length > 0; task.advance(batch.length)) {
      const found = await prober(batch);
      batch.forEach((probe, index) => search.record(probe, found[index]!));
      trials.push(...found);
    }
  } finally {
    task.end();
  }
  return trials;
}
