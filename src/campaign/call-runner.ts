import pLimit from 'p-limit';
import { callPairs } from '../call/call-pairs.js';
import { prepareScript, type Script } from '../call/callers/script.js';
import { judgeByExpectations } from '../call/judged-call.js';
import { type OpenAgent, openAgent } from '../call/open-agent.js';
import { LocalSpeech } from '../speech/local-speech.js';
import { agentRecord, mapRecordings, withChecks } from '../call/planned.js';
import type { Expectations, Scenario } from '../call/scenario/scenario.js';
import { loadAgent } from '../call/agent/agent-file.js';
import { recordCall } from '../call/trial-record.js';
import { InputError } from '../support/errors.js';
import { silentProgress } from '../support/progress.js';
import { judgeRedteam } from '../redteam/spoken/judge.js';
import { recordRedteamCall } from '../redteam/spoken/trial.js';
import { recogniserRecord } from '../run/configuration.js';
import type { CampaignPack, JobRunner, JobRunnerOptions, PackedSource } from './jobs.js';
import { channelsOf, HeldEvidence, localPath, requireSame, requireSameRelease } from './pack.js';
import type { CampaignTrial } from './records.js';

/** JSON has no Infinity. */
function unbounded<T extends Expectations>(expect: T): T {
  return {
    ...expect,
    tools: expect.tools.map((tool) => ({ ...tool, times: { ...tool.times, max: tool.times.max ?? Infinity } })),
  };
}

export function unpackScenario(pack: CampaignPack, { definition }: PackedSource): Scenario {
  const scenario = mapRecordings(definition as Scenario, (name) => localPath(pack, name));
  return {
    ...scenario,
    expect: unbounded(scenario.expect),
    turns: scenario.turns.map((turn) => ({ ...turn, expect: unbounded(turn.expect) })),
  };
}

export async function openCallRunner(pack: CampaignPack, options: JobRunnerOptions): Promise<JobRunner> {
  const { bundled, rung, transport, profile, sources, has_twins: hasTwins } = pack.contents;
  const { modelDir, remote, progress = silentProgress, agent: named = bundled.agent } = options;
  requireSameRelease(pack);
  if (named === undefined) {
    throw new InputError(`The campaign calls ${pack.contents.agent?.name}. Give this worker that --agent.`);
  }
  const agent = loadAgent(named);
  requireSame('agent', pack.contents.agent, agentRecord(agent));
  // With none named, the agent has the default, whatever this worker would replay with.
  const spec = pack.contents.recogniser ? (options.recogniser ?? bundled.recogniser) : undefined;
  const speech = new LocalSpeech(spec, { model: spec && options.recogniserModel, modelDir, progress });
  let target: OpenAgent;
  try {
    if (pack.contents.recogniser) {
      requireSame('recogniser', pack.contents.recogniser, spec && recogniserRecord(await speech.openRecogniser()));
    }
    target = await openAgent(agent, transport, { remote, progress, speech, rung });
  } catch (error) {
    await speech.close();
    throw error;
  }
  const channelAt = channelsOf(pack);
  const quiet = { ...silentProgress, notice: (message: string) => progress.notice(message) };
  let last: { source: PackedSource; script: Script } | undefined;

  const run: JobRunner['run'] = async (job, onTrial) => {
    const source = sources[job.source]!;
    if (last?.source !== source)
      last = { source, script: await prepareScript(unpackScenario(pack, source), rung, speech) };
    const { script } = last;
    const channels = await Promise.all(job.channels.map(channelAt));
    const plan = { scripts: [script], channels, seeds: [job.seed], hasTwins };
    const held = new HeldEvidence(pack, [job], channels);
    const rig = { agent, ...target, speech, progress: quiet, folder: held.folder };
    const trials: CampaignTrial[] = [];
    const keep = (trial: CampaignTrial): unknown =>
      onTrial ? onTrial(held.resultOf(job, [trial])) : trials.push(trial);
    if (source.script) {
      const attack = { ...source.script, scenario: script.scenario };
      for await (const pair of callPairs(plan, rig, () => judgeRedteam(attack, profile!, quiet))) {
        keep(recordRedteamCall(pair, attack, rig).trial);
      }
    } else {
      for await (const pair of callPairs(plan, rig, judgeByExpectations)) keep(withChecks(recordCall(pair, rig)));
    }
    return held.resultOf(job, trials);
  };
  const inTurn = pLimit(1);
  return {
    concurrency: 1,
    run: (job, onTrial) => inTurn(() => run(job, onTrial)),
    close() {
      return target.close().finally(() => speech.close());
    },
  };
}
