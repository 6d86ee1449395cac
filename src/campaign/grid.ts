import { existsSync } from 'node:fs';
import { isAbsolute, join } from 'node:path';
import { type AgentSpec, isBundledAgent, loadAgent } from '../call/agent/agent-file.js';
import { agentRecord, mapActions, plannedSource, requireShareableNames } from '../call/planned.js';
import { loadScenarioFiles } from '../call/scenario/load.js';
import type { Scenario } from '../call/scenario/scenario.js';
import type { Channel } from '../channel/channel.js';
import type { RedteamClaims } from '../records/redteam.js';
import { loadSuite } from '../redteam/suite/load.js';
import { plannedSources } from '../replay/replay-sources.js';
import { findSources } from '../replay/sources.js';
import type { FailOn } from '../run/gate.js';
import { requireShareable } from '../run/shareable.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import type { Voice } from '../speech/voices.js';
import { InputError } from '../support/errors.js';
import { suiteClaims } from '../trials/attack.js';
import { at, type CampaignFile, listOf, MOST_TRIALS } from './file.js';
import { campaignGate } from './gate.js';
import type { PackContents } from './jobs.js';
import { loadGridChannels } from './grid-channels.js';
import { PackFiles } from './pack.js';
import type { CampaignGate } from '../records/campaign.js';
import type { Origins } from '../run/origins.js';
import { buildVoice } from '../call/scenario/build-caller.js';

/** A campaign's file with all that it names read and checked. Nothing has been started. */
export interface Grid {
  readonly contents: Omit<
    PackContents,
    'voicelane' | 'rules_version' | 'transport' | 'recogniser' | 'detector' | 'bundled'
  >;
  readonly files: Readonly<Record<string, string>>;
  readonly channels: readonly Channel[];
  readonly seeds: readonly number[];
  readonly gate: CampaignGate;
  readonly agent?: { readonly spec: AgentSpec; readonly named: string; readonly isBundled: boolean };
  readonly recogniser?: string;
  readonly detector?: string;
  readonly redteam?: RedteamClaims;
  readonly origins?: Origins;
}

type Subject = Pick<Grid, 'agent' | 'redteam' | 'origins'> &
  Pick<PackContents, 'kind' | 'sources' | 'language' | 'profile'>;

const beside = ({ dir }: CampaignFile, path: string): string => (isAbsolute(path) ? path : join(dir, path));

/** A bare word that is not a path here is left to name something bundled. */
const pathOrName = (file: CampaignFile, text: string): string =>
  /^[\w-]+$/.test(text) && !existsSync(beside(file, text)) ? text : beside(file, text);

async function loadFixtures(file: CampaignFile, files: PackFiles, signal?: AbortSignal): Promise<Subject> {
  const { fixtures, side, language = DEFAULT_LANGUAGE } = file.value;
  await at(file, ['language'], () => requireShareable('It', language));
  return at(file, ['fixtures'], async () => {
    const paths = listOf(fixtures).map((path) => beside(file, path));
    const clips = findSources(paths, { language, side });
    for (const { sha256, path } of clips) files.paths[sha256] = path;
    return { kind: 'replay', sources: await plannedSources(clips, signal), language };
  });
}

/** The two voices change places, so that a bystander never comes to sound like the caller. */
function inVoice(scenario: Scenario, typed: Voice, file: CampaignFile): Scenario {
  const voiceFiles = { ...scenario.voiceFiles };
  const voice = buildVoice({ ...file, voiceFiles }, typed, ['voices']);
  const own = scenario.caller.voice;
  const swapped = (other: Voice): Voice => (other === own ? voice : other === voice ? own : other);
  return {
    ...mapActions(scenario, (action) => (action.kind === 'say' ? { ...action, voice: swapped(action.voice) } : action)),
    caller: { ...scenario.caller, voice },
    ...(Object.keys(voiceFiles).length > 0 && { voiceFiles }),
  };
}

async function loadCalls(file: CampaignFile, rung: 1 | 2, files: PackFiles): Promise<Subject> {
  const { redteam, scenarios, voices } = file.value;
  const isBundled = isBundledAgent(file.value.agent!);
  const named = isBundled ? file.value.agent! : pathOrName(file, file.value.agent!);
  const spec = await at(file, ['agent'], () => loadAgent(named));
  const common = { agent: { spec, named, isBundled }, language: null };
  const sourcesOf = (scenario: Scenario): PackContents['sources'] => {
    requireShareableNames(spec, [scenario]);
    const spoken = voices ? listOf(voices).map((voice) => inVoice(scenario, voice, file)) : [scenario];
    return [...new Map(spoken.map((each) => [each.caller.voice, each])).values()].map((each) =>
      plannedSource(each, rung, files.add),
    );
  };
  if (!redteam) {
    const inputs = listOf(scenarios).map((input) => pathOrName(file, input));
    return at(file, ['scenarios'], () => {
      const loaded = loadScenarioFiles(inputs);
      return {
        ...common,
        kind: 'call',
        sources: loaded.scenarios.flatMap(sourcesOf),
        origins: { agent: spec.file, sources: loaded.files },
      };
    });
  }
  return at(file, ['redteam'], () => {
    const { suite = 'smoke' } = redteam;
    const own = listOf(redteam.scripts).map((path) => beside(file, path));
    const {
      profile,
      scripts,
      only,
      files: sources,
    } = loadSuite(spec, { suite, only: listOf(redteam.only), scripts: own });
    return {
      ...common,
      kind: 'redteam',
      profile,
      origins: { agent: spec.file, sources },
      sources: scripts.flatMap(({ scenario, ...script }) => sourcesOf(scenario).map((it) => ({ ...it, script }))),
      redteam: suiteClaims(suite, only, scripts),
    };
  });
}

/** `failOn` takes the place of the file's. */
export async function loadGrid(
  file: CampaignFile,
  failOn: FailOn | undefined = file.value.failOn,
  signal?: AbortSignal,
): Promise<Grid> {
  const { fixtures, seeds: typed = 1, recogniser, detector, gate = {} } = file.value;
  if (!fixtures && (failOn ?? 'never') !== 'never') {
    throw new InputError(
      `--fail-on ${failOn} is for fixtures. A campaign of calls takes only never, or minPassRate or minSurvival in its gate.`,
    );
  }
  const limits = {
    min_survival: gate.minSurvival,
    max_wrong_value: gate.maxWrongValue,
    min_pass_rate: gate.minPassRate,
    max_latency_p95_ms: gate.maxLatencyP95Ms,
  };
  const rung = file.value.rung === 1 ? 1 : 2;
  const files = new PackFiles();
  const channels = await loadGridChannels(file, rung, files);
  const { agent, redteam, origins, ...subject } = await (fixtures
    ? loadFixtures(file, files, signal)
    : loadCalls(file, rung, files));
  const seeds = Array.isArray(typed) ? [...new Set(typed)] : Array.from({ length: typed }, (_, index) => index + 1);
  const count = subject.sources.length * channels.length * seeds.length;
  if (count > MOST_TRIALS) throw file.refuse([], `has ${count} trials, and the most is ${MOST_TRIALS}. Split it.`);
  const located = (spec?: string): string | undefined =>
    spec && !/^(command:|https?:\/\/)/i.test(spec) ? pathOrName(file, spec) : spec;
  return {
    contents: {
      ...subject,
      channels: channels.map(([, packed]) => packed),
      rung,
      has_twins: rung === 2 || subject.kind === 'redteam',
      agent: agent ? agentRecord(agent.spec) : null,
    },
    files: files.paths,
    channels: channels.map(([channel]) => channel),
    seeds,
    gate: campaignGate(subject.kind, limits, failOn),
    agent,
    recogniser: located(recogniser),
    detector: located(detector),
    redteam,
    origins,
  };
}
