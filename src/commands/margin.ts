import { proberOf, runSearch } from '../analysis/margin/probes.js';
import {
  FEWEST_TRIALS,
  type MarginGate,
  type MarginReport,
  type MarginTrial,
  MOST_TRIALS,
  RATE_LIMITS,
  type SearchRecord,
} from '../records/margin.js';
import { Search } from '../analysis/margin/search.js';
import { judgeMargin, summariseMargin } from '../analysis/margin/summary.js';
import { loadSweep } from '../analysis/margin/sweep.js';
import { type AgentDefinition, loadAgent } from '../call/agent/agent-file.js';
import { loadScenarios, type ScenarioDefinition } from '../call/scenario/load.js';
import type { Channel } from '../channel/channel.js';
import { RETURN } from '../channel/chain-syntax.js';
import { InputError } from '../support/errors.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { callKind } from '../trials/call.js';
import { withoutBars } from '../trials/kind.js';
import { type CallerOptions, type Rig, withRig } from '../trials/rig.js';
import { callSettings, planCalls } from './call-plan.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { planReplay, type ReplayOptions } from './replay.js';
import { type Plan, startRun } from './run.js';
import { loadChannels } from './shared.js';
import { requireOneWay } from '../channel/way-back.js';

const DEFAULT_RATE = 0.5;
const DEFAULT_TRIALS = 64;
const CLIP_FLAGS = {
  text: 'text',
  expect: 'expect',
  side: 'side',
  language: 'language',
  recogniserModel: 'recogniser-model',
};

export interface MarginOptions extends Omit<ReplayOptions, 'channels' | 'failOn'>, CallerOptions {
  /** A chain with one option marked `?`, such as `noise:snrDb=?,pstn`. */
  channel: string;
  /** With an agent: the return channel, as a chain. The `?` may stand here. */
  returnChannel?: string;
  /** The easy end of the range. The usual options have a default. */
  from?: number;
  /** The hard end. */
  to?: number;
  /** The survival whose crossing is sought. The default is 0.5. */
  rate?: number;
  /** How many probes to make. The default is 64. */
  trials?: number;
  /** Makes the run a gate: the interval's cautious end must be this value or a harder one. */
  minMargin?: number;
  /** With an agent, the sources are scenarios, and each probe is a call. */
  agent?: string | AgentDefinition;
}

export interface MarginResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: MarginReport;
  /** A short name for each of the configuration's sources: private. */
  labels: string[];
}

function gateOf({ option, values }: SearchRecord, minMargin: number | undefined): MarginGate | null {
  if (minMargin === undefined) return null;
  if (minMargin >= Math.min(...values) && minMargin <= Math.max(...values)) return { min_margin: minMargin };
  throw new InputError(
    `--min-margin ${minMargin} is outside the range of ${option}, ${values[0]} to ${values.at(-1)}. Change one of them.`,
  );
}

type Sources = string | ScenarioDefinition | readonly (string | ScenarioDefinition)[];

/** The channels are the two ends of the range. */
async function planProbes(
  rig: Rig,
  sources: Sources,
  ends: { channels: readonly Channel[]; seed: number; count: number },
  options: MarginOptions,
): Promise<Plan<MarginTrial>> {
  const { agent } = options;
  const given = [sources].flat();
  if (agent === undefined) {
    const paths = given.filter((source): source is string => typeof source === 'string' && !/\.ya?ml$/i.test(source));
    if (paths.length < given.length) throw new InputError('A scenario needs an agent to call. Add --agent.');
    for (const channel of ends.channels) requireOneWay(channel);
    return planReplay(paths, ends, options);
  }
  const [, flag] = Object.entries(CLIP_FLAGS).find(([name]) => options[name as 'text'] !== undefined) ?? [];
  if (flag) throw new InputError(`--${flag} is for recordings. Leave it out of a search with --agent.`);
  const settings = await callSettings({ agent, ...ends });
  const cases = loadScenarios(given).map((scenario) => ({ scenario }));
  const setup = { ...settings, cases, agent: loadAgent(agent), hasTwins: true, calls: 2 * ends.count };
  return { ...(await planCalls(rig, setup, { ...options, agent })), kind: callKind };
}

async function marginOn(rig: Rig, sources: Sources, options: MarginOptions): Promise<MarginResult> {
  const { rate = DEFAULT_RATE, trials: count = DEFAULT_TRIALS } = options;
  checkOutputs(options);
  if (!(rate >= RATE_LIMITS.least && rate <= RATE_LIMITS.most))
    throw new InputError(`The rate must be a share from ${RATE_LIMITS.least} to ${RATE_LIMITS.most}, not ${rate}.`);
  if (!Number.isInteger(count) || count < FEWEST_TRIALS || count > MOST_TRIALS)
    throw new InputError(`The trials must be a whole number from ${FEWEST_TRIALS} to ${MOST_TRIALS}, not ${count}.`);
  const seed = checkSeed(options.seed ?? DEFAULT_SEED);
  if (seed > Number.MAX_SAFE_INTEGER - count)
    throw new InputError(`The probes count up from the seed, and ${seed} leaves no room. Give a smaller one.`);
  if (typeof options.channel !== 'string')
    throw new InputError('A margin needs one channel, as a chain with a "?", such as noise:snrDb=?,pstn.');
  const back = options.returnChannel === undefined ? [] : [RETURN, options.returnChannel];
  const sweep = await loadSweep([options.channel, ...back].join(','), options);
  const { option, values, scale } = sweep;
  const record: SearchRecord = { option, values, scale, rate, trials: count };
  const gate = gateOf(record, options.minMargin);
  const channels = await loadChannels([await sweep.channelAt(values[0]!), await sweep.channelAt(values.at(-1)!)]);

  const plan = await planProbes(rig, sources, { channels, seed, count }, options);
  const labels = plan.sources.map(({ clip, source }) => clip?.label ?? source);
  const run = await startRun(rig, plan, options.out);
  const search = new Search({ search: record, sources: labels.length, seed, hasOneTwin: plan.kind.sharesTwin });
  const prober = proberOf(plan, sweep, (blocks) => run.perform(blocks, withoutBars(rig.progress)));
  const trials = await runSearch(search, prober, rig.progress);
  const summary = summariseMargin(search, plan.sources, trials);
  const outcome = judgeMargin(record, summary, gate, trials);
  const report = run.finish({ command: 'margin', outcome, gate, summary, trials }, { search: record }) as MarginReport;
  return withOutputs({ report, labels, dir: run.store.dir }, options);
}

/** Finds the value of one channel option at which survival falls through a rate, for recordings or for scenarios. */
export async function margin(sources: Sources, options: MarginOptions): Promise<MarginResult> {
  return withRig(options, (rig) => marginOn(rig, sources, options));
}
