import type { AgentTrial } from '../records/call.js';
import { summariseTiming } from '../call/summary.js';
import { clusteredRate, type Rate } from '../measure/statistics.js';
import type { TrialKind } from '../records/kind.js';
import { type Outcome, rounded } from '../records/run.js';
import { judgeRun } from '../run/gate.js';
import { hasWrongValue } from '../run/set-aside.js';
import { groupBy } from '../run/summary.js';
import { cleanVerdictOf, KINDS } from '../trials/table.js';
import type { CampaignReport, CampaignSummary, CampaignTrial, Figures, Mean } from '../records/campaign.js';

type Trials = readonly CampaignTrial[];
type ClusterOf = (trial: CampaignTrial) => string;

const bySource: ClusterOf = (trial) => trial.source;
const byChannel: ClusterOf = (trial) => trial.channel;
const sum = (values: readonly number[]): number => values.reduce((all, value) => all + value, 0);

/** Student's two-sided 95% point. Beyond the table, the series is right to 0.005. */
function studentT(freedom: number): number {
  return [12.706, 4.303, 3.182, 2.776, 2.571][freedom - 1] ?? 1.96 + 2.372 / freedom + 3.26 / freedom ** 2;
}

/** The mean of all the values, with the cluster-robust standard error. */
export function clusteredMean(clusters: readonly (readonly number[])[]): Mean {
  const filled = clusters.filter((values) => values.length > 0);
  const total = sum(filled.map((values) => values.length));
  const mean = total > 0 ? sum(filled.map(sum)) / total : null;
  const freedom = filled.length - 1;
  if (mean === null || freedom < 1) return { mean: rounded(mean), low: null, high: null };
  const spread = sum(filled.map((values) => (sum(values) - mean * values.length) ** 2));
  const margin = (studentT(freedom) * Math.sqrt((spread * filled.length) / freedom)) / total;
  return { mean: rounded(mean), low: rounded(Math.max(0, mean - margin)), high: rounded(mean + margin) };
}

function figures(trials: Trials, clusterOf: ClusterOf): Figures {
  const clusters = (among: Trials): CampaignTrial[][] => [...groupBy(among, clusterOf).values()];
  const rate = (among: Trials, counts: (trial: CampaignTrial) => boolean): Rate =>
    clusteredRate(clusters(among).map((group) => ({ count: group.filter(counts).length, total: group.length })));
  const tested = trials.filter((trial) => trial.phone_survival.status !== 'untested');
  const withTwins = trials.filter((trial) => (cleanVerdictOf(trial) ?? 'void') !== 'void');
  const twins = [...groupBy(withTwins, ({ source, voice, seed }) => JSON.stringify([source, voice, seed])).values()];
  return {
    trials: trials.length,
    survival: rate(tested, (trial) => trial.phone_survival.status === 'survives'),
    wrong_value: rate(tested, hasWrongValue),
    wer: clusteredMean(clusters(trials).map((group) => group.flatMap(({ wer }) => wer ?? []))),
    failure: rate(
      trials.filter(({ verdict }) => verdict !== 'void'),
      ({ verdict }) => verdict === 'fail',
    ),
    clean_failure:
      twins.length === 0
        ? null
        : rate(
            twins.map(([first]) => first!),
            (trial) => cleanVerdictOf(trial) === 'fail',
          ),
  };
}

function flakyOf(trials: Trials): CampaignSummary['flaky'] {
  const cells = groupBy(trials, ({ source, copy, voice, channel }) => JSON.stringify([source, copy, voice, channel]));
  return [...cells.values()].flatMap((cell) => {
    const { source, copy, voice, channel } = cell[0]!;
    const passed = cell.filter(({ verdict }) => verdict === 'pass').length;
    const failed_seeds = cell.filter(({ verdict }) => verdict === 'fail').map(({ seed }) => seed);
    if (passed === 0 || failed_seeds.length === 0) return [];
    return { source, ...(copy && { copy }), ...(voice && { voice }), channel, passed, failed_seeds };
  });
}

export function summariseCampaign(kind: TrialKind, trials: Trials): CampaignSummary {
  const { unit } = KINDS[kind];
  const voices = [...groupBy(trials, ({ voice = '' }) => voice)];
  return {
    ...KINDS[kind].summarise(trials),
    timing: unit === 'call' ? summariseTiming(trials as readonly AgentTrial[]) : null,
    wer: figures(trials, bySource).wer,
    by_channel: [...groupBy(trials, byChannel)].map(([channel, group]) => ({ channel, ...figures(group, bySource) })),
    by_source: [...groupBy(trials, bySource)].map(([source, group]) => ({ source, ...figures(group, byChannel) })),
    ...(voices.length > 1 && { by_voice: voices.map(([voice, group]) => ({ voice, ...figures(group, bySource) })) }),
    flaky: flakyOf(trials),
  };
}

/** The outcome before hygiene. */
export function judgeCampaign(
  report: Pick<CampaignReport, 'trial_kind' | 'gate' | 'summary' | 'trials' | 'scenarios'>,
): Outcome {
  const {
    trial_kind: kind,
    gate,
    summary: { timing },
    trials,
    scenarios = [],
  } = report;
  const slowestMs = gate?.max_latency_p95_ms;
  const latencyMs = timing?.latency.p95_ms ?? null;
  const tooSlow =
    slowestMs !== undefined &&
    timing?.clock === 'real' &&
    (latencyMs ?? 0) > slowestMs &&
    `the 95th percentile of latency is ${latencyMs} ms, over ${slowestMs} ms`;
  const unmeasured =
    slowestMs !== undefined &&
    (timing?.clock === 'simulated'
      ? 'timing was simulated, which passes no latency gate'
      : latencyMs === null && 'no latency was measured');
  const { failures = [], doubts = [] } = KINDS[kind].reasons?.(trials, scenarios) ?? {};
  return judgeRun(trials, gate, { failures: [tooSlow, ...failures], doubts: [unmeasured, ...doubts] });
}
