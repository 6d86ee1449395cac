import { type CallPlan, countCalls } from '../call/call-pairs.js';
import { prepareScript, type Script } from '../call/callers/script.js';
import { type OpenAgent, openAgent } from '../call/open-agent.js';
import { LocalSpeech } from '../speech/local-speech.js';
import type { CallRig } from '../call/place-call.js';
import { agentRecord, plannedSource, requireShareableNames } from '../call/planned.js';
import type { Scenario } from '../call/scenario/scenario.js';
import type { AgentDefinition, AgentSpec } from '../call/agent/agent-file.js';
import { warnOfSounds } from '../channel/sounds.js';
import { requireRung } from '../channel/text.js';
import { requireStreaming } from '../channel/apply.js';
import type { Channel } from '../channel/channel.js';
import { InputError } from '../support/errors.js';
import { silentProgress } from '../support/progress.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { RunFolder } from '../run/run-folder.js';
import type { Recogniser } from '../speech/recogniser.js';
import type { KeptOpen } from './kept-open.js';
import { checkChoice, loadChannels, type RunOptions, withCleanUp } from './shared.js';

const MOST_REPEATS = 1000;

/** The options of every command that calls an agent. */
export interface AgentOptions extends RunOptions {
  /** `reference`, `reference-naive`, the path of an agent file, or what such a file holds. */
  agent: string | AgentDefinition;
  /** 1 sends text, and 2 (the default) sound. */
  rung?: 1 | 2;
  /** How many times each scenario is called, with seeds counting up. The default is 1. */
  repeat?: number;
  /** How many calls are placed at once. The default is the agent file's, or 1. */
  concurrency?: number;
  /** The local recogniser that an agent in process listens with. A worker has its own. */
  recogniser?: string | Recogniser;
  /** @internal Holds the speech and the agent, which must be the same one in every run. */
  kept?: KeptOpen;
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
  const channels = await loadChannels(options.channels?.length ? options.channels : ['clean']);
  for (const channel of channels) {
    requireRung(channel, rung);
    requireStreaming(channel);
  }
  return { rung, channels, seeds: Array.from({ length: repeat }, (_, index) => firstSeed + index) };
}

/** Speaks the scenarios, starts the agent, says how many calls will follow, and stops everything after `work`. */
export function withAgentRig<T>(
  setup: CallSettings & { agent: AgentSpec; scenarios: readonly Scenario[]; hasTwins: boolean; detector?: string },
  options: AgentOptions,
  work: (plan: CallPlan, rig: CallRig) => Promise<T>,
): Promise<T> {
  const { agent, scenarios, rung } = setup;
  const { progress = silentProgress, modelDir, remote, kept, transport = 'auto' } = options;
  const isInProcess = agent.runs.kind === 'module';
  if (options.recogniser !== undefined && !isInProcess) {
    throw new InputError(
      'A worker listens with its own recogniser. Leave out --recogniser, which is for an agent in process.',
    );
  }
  requireShareableNames(agent, scenarios);
  const sources = scenarios.map((scenario) => plannedSource(scenario, rung));
  return withCleanUp(async (later) => {
    await warnOfSounds(setup.channels, options.progress);
    const speech = (await kept?.speech(rung)) ?? new LocalSpeech(options.recogniser, { modelDir, progress });
    if (!kept) later(() => speech.close());
    const scripts: Script[] = [];
    const speaking = rung === 2 ? progress.begin("Speaking the caller's lines", scenarios.length) : undefined;
    try {
      for (const scenario of scenarios) {
        scripts.push(await prepareScript(scenario, rung, speech));
        speaking?.advance(1);
      }
    } finally {
      speaking?.end();
    }
    const open = (): Promise<OpenAgent> => openAgent(agent, transport, { concurrency: options.concurrency, remote, progress, speech, rung });
    // One worker serves both rungs.
    const target = await (kept?.part(`agent ${transport} ${isInProcess ? rung : ''}`, open) ?? open());
    if (!kept) later(() => target.close());

    const plan = { ...setup, scripts };
    const count = setup.calls ?? countCalls(plan);
    const twins =
      setup.hasTwins && setup.channels.some(({ steps }) => steps.length > 0) ? ', clean twins included' : '';
    const warning = agent.tools === 'live' ? ' Its tools are live: each call may have real effects.' : '';
    progress.notice(
      `Placing ${count} ${count === 1 ? 'call' : 'calls'} to ${agent.label}${twins}; a void one is tried twice more.${warning}`,
    );
    const folder = new RunFolder(options.out, progress, {
      sources,
      channels: setup.channels,
      seeds: setup.seeds,
      rung,
      transport: target.connector.name,
      has_twins: setup.hasTwins,
      agent: agentRecord(agent),
      recogniser: () => speech.recogniser,
      detector: setup.detector,
      language: null,
    });
    return work(plan, { agent, ...target, speech, progress, folder });
  });
}
