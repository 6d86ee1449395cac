import { loadAgent } from '../call/agent/agent-file.js';
import type { CallEvidence, CallReport, CallTrial } from '../records/call.js';
import { loadScenarioFiles, type ScenarioDefinition } from '../call/scenario/load.js';
import { callKind } from '../trials/call.js';
import { type Rig, withRig } from '../trials/rig.js';
import { type AgentOptions, callSettings, planCalls } from './call-plan.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { runPlan } from './run.js';
import { type UnusedAnswer, unusedAnswers } from '../analysis/unused-answers.js';
import { InputError } from '../support/errors.js';
import { findAgent, findScenario } from './find.js';
import type { Scenario } from '../call/scenario/scenario.js';

export interface CallOptions extends AgentOptions {
  /** The share of its repeats that each scenario must pass, in place of all. It stops repeating once that is settled. */
  minPassRate?: number;
}

export interface CallResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: CallReport;
  /** The words and arguments of each trial, by its id: private. */
  evidence: Record<string, CallEvidence>;
  /** The scenarios' answers that no call used: private. */
  unusedAnswers: UnusedAnswer[];
}

type Scenarios = string | ScenarioDefinition | readonly (string | ScenarioDefinition)[];

function gateOf({ minPassRate: rate }: CallOptions): CallReport['gate'] & object {
  if (rate !== undefined && !(rate > 0 && rate <= 1)) {
    throw new InputError(`The pass rate must be a share above 0 and up to 1, such as 0.9, not ${rate}.`);
  }
  return { fail_on: 'expectation', ...(rate !== undefined && { min_pass_rate: rate }) };
}

/** As `call`, on a rig that stays open. */
export async function callOn(rig: Rig, scenarios: Scenarios, options: CallOptions): Promise<CallResult> {
  checkOutputs(options);
  const [gate, settings] = [gateOf(options), await callSettings(options)];
  const named = options.find ? findAgent(options.agent) : options.agent;
  const { scenarios: loaded, files } = loadScenarioFiles(
    [scenarios].flat().map((it) => (options.find ? findScenario(it, named) : it)),
  );
  // The id of one row finds its whole table.
  const rows = options.find ? loaded.filter(({ id }) => [scenarios].flat().includes(id)) : [];
  const isAskedFor = ({ id }: Scenario): boolean =>
    rows.some((row) => row.id === id) || !rows.some((row) => files[row.id] === files[id]);
  const setup = {
    ...settings,
    cases: loaded.filter(isAskedFor).map((scenario) => ({ scenario })),
    files,
    agent: loadAgent(named),
    hasTwins: settings.rung === 2,
    stopsEarly: gate.min_pass_rate !== undefined,
  };
  const plan = { ...(await planCalls(rig, setup, options)), kind: callKind };
  const result = await runPlan<CallResult, CallTrial>(rig, plan, { out: options.out, gate });
  return withOutputs({ ...result, unusedAnswers: unusedAnswers(result.dir, result.report.trials) }, options);
}

/** Calls an agent with each scenario (a file, a folder or an object) over each channel (`clean` by default). */
export async function call(scenarios: Scenarios, options: CallOptions): Promise<CallResult> {
  return withRig(options, (rig) => callOn(rig, scenarios, options));
}
