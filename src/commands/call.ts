import { callPairs } from '../call/call-pairs.js';
import { judgeByExpectations } from '../call/judged-call.js';
import { withChecks } from '../call/planned.js';
import type { CallEvidence, CallReport, CallTrial } from '../call/records.js';
import { loadScenarios, type ScenarioDefinition } from '../call/scenario/load.js';
import { summariseCalls } from '../call/summary.js';
import { loadAgent } from '../call/agent/agent-file.js';
import { recordCall } from '../call/trial-record.js';
import { judgeRun } from '../run/gate.js';
import { type AgentOptions, callSettings, withAgentRig } from './agent-rig.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { finishRun } from './shared.js';

export type CallOptions = AgentOptions;

export interface CallResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: CallReport;
  /** The words and arguments of each trial, by its id: private. */
  evidence: Record<string, CallEvidence>;
}

/** Calls an agent with each scenario (a file, a folder or an object) over each channel (`clean` by default). */
export async function call(
  scenarios: string | ScenarioDefinition | readonly (string | ScenarioDefinition)[],
  options: CallOptions,
): Promise<CallResult> {
  checkOutputs(options);
  const settings = await callSettings(options);
  const setup = {
    ...settings,
    scenarios: loadScenarios([scenarios].flat()),
    agent: loadAgent(options.agent),
    hasTwins: settings.rung === 2,
  };
  return withAgentRig(setup, options, async (plan, rig) => {
    const trials: CallTrial[] = [];
    const evidence: CallResult['evidence'] = {};
    for await (const pair of callPairs(plan, rig, judgeByExpectations)) {
      const recorded = recordCall(pair, rig);
      trials.push(rig.folder.appendTrial(withChecks(recorded)));
      evidence[recorded.trial.id] = recorded.evidence;
    }
    const summary = summariseCalls(trials);
    const gate = { fail_on: 'expectation' } as const;
    const report = finishRun(rig.folder, { command: 'call', outcome: judgeRun(trials, gate), gate, summary, trials });
    return withOutputs({ report, evidence, dir: rig.folder.dir }, options);
  });
}
