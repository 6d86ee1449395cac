import { channel } from 'node:diagnostics_channel';
import { agentRecord } from '../call/planned.js';
import type { Channel } from '../channel/channel.js';
import { type Gate, type Report, trialId } from '../records/run.js';
import type { ScriptRecord } from '../records/redteam.js';
import { keepChannelFiles } from '../run/channel-files.js';
import { configurationOf, plannedTrials, sourceRecords } from '../run/configuration.js';
import { EvidenceFolder } from '../run/evidence.js';
import { judgeRun } from '../run/gate.js';
import { RUN_STARTED, startRunDir } from '../run/layout.js';
import { reportOf, type ReportOf, type RunResult } from '../run/new-report.js';
import { RunStore } from '../run/store.js';
import type { Progress } from '../support/progress.js';
import type { AnyTrial, Block, Finished, Subject, TrialKind } from '../trials/kind.js';
import type { Rig } from '../trials/rig.js';
import { repeatsBySource, stoppingRate } from '../run/pass-rate.js';
import { groupBy } from '../run/summary.js';
import { keepOrigins, type Origins } from '../run/origins.js';
import type { SandboxRecord } from '../records/sandbox.js';
import { canonicalHash } from '../run/canonical.js';

/** What a command sets out to do. It is fixed before the first trial. */
export interface Plan<Trial extends AnyTrial = AnyTrial> extends Subject {
  readonly kind: TrialKind<Trial>;
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  /** Said once the rig is ready, before the first trial. */
  readonly announcement?: string;
  readonly origins?: Origins;
}

/** A run in this process, whose folder has been started. */
export interface Run<Trial extends AnyTrial> {
  readonly store: RunStore<Trial>;
  readonly sandbox?: SandboxRecord;
  /** Each trial is on disk when it ends, and is given as it was written. */
  perform(blocks: readonly Block[], progress: Progress): Promise<Finished<Trial>[]>;
  /** Writes `report.json`, and gives what it holds. `more` goes into its configuration. */
  finish<Result extends RunResult>(result: Result, more?: object): ReportOf<Result>;
}

export async function startRun<Trial extends AnyTrial>(
  rig: Rig,
  plan: Plan<Trial>,
  out: string | undefined,
): Promise<Run<Trial>> {
  const ids = plannedTrials(plan).map(trialId);
  const bench = await plan.kind.open(plan, rig);
  const detector = (await rig.detector())?.name;
  const caller = await rig.callerRecord(plan.sources.some(({ scenario }) => scenario?.goal));
  rig.signal?.throwIfAborted();
  if (plan.announcement) rig.progress.notice(plan.announcement);
  const sandbox = bench.sandbox && { ...bench.sandbox, sample_sha256: canonicalHash(sourceRecords(plan)) };
  const startedAt = new Date().toISOString();
  const store = new RunStore<Trial>(startRunDir(out, rig.progress), ids, rig.signal);
  channel(RUN_STARTED).publish(store.dir);
  keepChannelFiles(store.dir, plan.channels);
  keepOrigins(store.dir, plan.origins);
  const folder = new EvidenceFolder(plan.sources, store.keep);
  return {
    store,
    sandbox,
    async perform(blocks, progress) {
      const finished: Finished<Trial>[] = [];
      await bench.run(blocks, { folder, progress }, ({ trial, evidence }) =>
        finished.push({ trial: store.append(trial), evidence }),
      );
      return finished;
    },
    finish(result, more) {
      const agent = plan.agent ? agentRecord(plan.agent) : null;
      // An agent's recogniser opens only when it is used.
      const used = { transport: bench.transport, agent, recogniser: bench.recogniser(), detector, ...caller };
      const report = reportOf(
        { ...configurationOf({ ...plan, ...used }, result.gate), ...(sandbox && { sandbox }), ...more },
        startedAt,
        result,
      );
      store.finish(report);
      return report;
    },
  };
}

/** Repeats each source, a round at a time, until its outcome under the pass rate is settled. */
async function performUntilSettled<Trial extends AnyTrial>(
  run: Run<Trial>,
  plan: Plan<Trial>,
  rate: number,
  progress: Progress,
): Promise<Finished<Trial>[]> {
  const finished: Finished<Trial>[] = [];
  for (;;) {
    const due = repeatsBySource(plan, run.store.trials(), rate)
      .map(({ begun, needed }, index) => ({ source: plan.sources[index]!, seeds: plan.seeds.slice(begun, needed) }))
      .filter(({ seeds }) => seeds.length > 0);
    if (due.length === 0) return finished;
    const blocks = [...groupBy(due, ({ seeds }) => seeds.join()).values()].map((group) => ({
      sources: group.map(({ source }) => source),
      seeds: group[0]!.seeds,
      channels: plan.channels,
    }));
    finished.push(...(await run.perform(blocks, progress)));
  }
}

/** Runs the trials of a plan, and sums and judges them as their kind does. `claims` go into the report. */
export async function runPlan<Result extends { report: Report; evidence: object; dir: string }, Trial extends AnyTrial>(
  rig: Rig,
  plan: Plan<Trial>,
  options: {
    out?: string;
    gate?: Gate;
    claims?: (trials: Trial[], sandbox?: SandboxRecord) => { scenarios: ScriptRecord[] };
  },
): Promise<Pick<Result, 'report' | 'evidence' | 'dir'>> {
  const { kind } = plan;
  const { out, gate = kind.gate } = options;
  const run = await startRun(rig, plan, out);
  const rate = stoppingRate(gate);
  const finished = await (rate === undefined
    ? run.perform([plan], rig.progress)
    : performUntilSettled(run, plan, rate, rig.progress));
  const words = new Map(finished.map(({ trial, evidence }) => [trial.id, evidence]));
  const trials = run.store.trials();
  const claims = options.claims?.(trials, run.sandbox);
  const outcome = judgeRun(trials, gate, kind.reasons?.(trials, claims?.scenarios ?? []));
  return {
    report: run.finish({ command: kind.command, outcome, gate, summary: kind.summarise(trials), ...claims, trials }),
    evidence: Object.fromEntries(trials.map(({ id }) => [id, words.get(id)])),
    dir: run.store.dir,
  };
}
