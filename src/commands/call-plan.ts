import type { AgentDefinition, AgentSpec } from '../call/agent/agent-file.js';
import { countCalls } from '../call/call-pairs.js';
import { plannedSource, requireShareableNames } from '../call/planned.js';
import type { Scenario } from '../call/scenario/scenario.js';
import { type Channel, type ChannelSpec, loadChannel } from '../channel/channel.js';
import { warnOfSounds } from '../channel/sounds.js';
import { requireCallable, withWayBack } from '../channel/way-back.js';
import type { Recogniser } from '../speech/recogniser.js';
import { InputError } from '../support/errors.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { speakAhead } from '../trials/calling.js';
import type { TrialSource } from '../trials/kind.js';
import type { CallerOptions, Rig, RigOptions } from '../trials/rig.js';
import type { Plan } from './run.js';
import { checkChoice, loadChannels, type RunOptions } from './shared.js';
import type { Origins } from '../run/origins.js';

const MOST_REPEATS = 1000;

/** The options of every command that calls an agent. */
export interface AgentOptions extends RunOptions, CallerOptions, Pick<RigOptions, 'concurrency' | 'sandbox'> {
  /** `reference`, `reference-naive`, the path of an agent file, or what such a file holds. */
  agent: string | AgentDefinition;
  /** 1 sends text, and 2 (the default) sound. */
  rung?: 1 | 2;
  /** How many times each scenario is called, with seeds counting up. The default is 1. */
  repeat?: number;
  /** Takes the agent's voice to the caller. The default is each channel's band limits and codecs, with their loss. */
  returnChannel?: ChannelSpec;
  /** What hears the agent, and what an agent in process listens with. */
  recogniser?: string | Recogniser;
  /** Takes the agent, and scenarios or scripts, by the names that a report gives them, and looks for their files under the working folder. */
  find?: boolean;
}

export interface CallSettings {
  readonly rung: 1 | 2;
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  /** How many calls to announce, where the channels and seeds do not say. */
  readonly calls?: number;
}

export async function callSettings(options: AgentOptions): Promise<CallSettings> {
  const { repeat = 1 } = options;
  const rung = checkChoice('The rung', options.rung ?? 2, [1, 2]);
  if (!Number.isInteger(repeat) || repeat < 1 || repeat > MOST_REPEATS) {
    throw new InputError(`The repeat must be a whole number from 1 to ${MOST_REPEATS}, not ${repeat}.`);
  }
  const firstSeed = checkSeed(options.seed ?? DEFAULT_SEED);
  const back = options.returnChannel === undefined ? undefined : await loadChannel(options.returnChannel);
  const given = await loadChannels(options.channels?.length ? options.channels : ['clean']);
  const channels = given.map((channel) => (back ? withWayBack(channel, back) : channel));
  for (const channel of channels) requireCallable(channel, rung);
  return { rung, channels, seeds: Array.from({ length: repeat }, (_, index) => firstSeed + index) };
}

export interface CallSetup extends CallSettings {
  readonly agent: AgentSpec;
  readonly cases: readonly { scenario: Scenario; script?: TrialSource['script'] }[];
  readonly hasTwins: boolean;
  /** The file of each case that has one, by its id. */
  readonly files?: Origins['sources'];
  /** Some repeats may not be needed. */
  readonly stopsEarly?: boolean;
}

/** Speaks the scenarios, and plans their calls. */
export async function planCalls(rig: Rig, setup: CallSetup, options: AgentOptions): Promise<Omit<Plan, 'kind'>> {
  const { agent, cases, rung, channels, seeds, hasTwins } = setup;
  requireShareableNames(
    agent,
    cases.map(({ scenario }) => scenario),
  );
  const unspoken = cases.map((it) => ({ ...plannedSource(it.scenario, rung), ...it }));
  await warnOfSounds(channels, options.progress);
  const sources: TrialSource[] = [];
  await speakAhead(unspoken, rung, rig, (source) => sources.push(source));

  const count = setup.calls ?? countCalls({ ...setup, scripts: sources.map(({ spoken }) => spoken!) });
  const twins = hasTwins && channels.some(({ chain }) => chain !== '') ? ', clean twins included' : '';
  const warning = agent.tools === 'live' ? ' Its tools are live: each call may have real effects.' : '';
  return {
    ...{ agent, sources, rung, channels, seeds, has_twins: hasTwins, language: null },
    transport: options.transport ?? 'auto',
    origins: { agent: agent.file, sources: setup.files ?? {} },
    announcement: `Placing ${setup.stopsEarly ? 'up to ' : ''}${count} ${count === 1 ? 'call' : 'calls'} to ${agent.label}${twins}; a void one is tried twice more.${warning}`,
  };
}
