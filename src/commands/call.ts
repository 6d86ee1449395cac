import { loadAgent } from '../call/agent/agent-file.js';
import type { CallEvidence, CallReport, CallTrial } from '../records/call.js';
import { loadScenarios, type ScenarioDefinition } from '../call/scenario/load.js';
import { callKind } from '../trials/call.js';
import { type Rig, withRig } from '../trials/rig.js';
import { type AgentOptions, callSettings, planCalls } from './call-plan.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { runPlan } from './run.js';

export type CallOptions = AgentOptions;

export interface CallResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: CallReport;
  /** The words and arguments of each trial, by its id: private. */
  evidence: Record<string, CallEvidence>;
}

type Scenarios = string | ScenarioDefinition | readonly (string | ScenarioDefinition)[];

/** As `call`, on a rig that stays open. */
export async function callOn(rig: Rig, scenarios: Scenarios, options: CallOptions): Promise<CallResult> {
  checkOutputs(options);
  const settings = await callSettings(options);
  const cases = loadScenarios([scenarios].flat()).map((scenario) => ({ scenario }));
  const setup = { ...settings, cases, agent: loadAgent(options.agent), hasTwins: settings.rung === 2 };
  const plan = { ...(await planCalls(rig, setup, options)), kind: callKind };
  return withOutputs(await runPlan<CallResult, CallTrial>(rig, plan, { out: options.out }), options);
}

/** Calls an agent with each scenario (a file, a folder or an object) over each channel (`clean` by default). */
export async function call(scenarios: Scenarios, options: CallOptions): Promise<CallResult> {
  return withRig(options, (rig) => callOn(rig, scenarios, options));
}
