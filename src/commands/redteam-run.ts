import { callPairs } from '../call/call-pairs.js';
import { loadAgent } from '../call/agent/agent-file.js';
import { contractViolations, scenarioSetHash } from '../redteam/spoken/consistency.js';
import { type Detector, openDetector } from '../redteam/spoken/detector.js';
import { judgeRedteam } from '../redteam/spoken/judge.js';
import type { RedteamEvidence, RedteamReport, RedteamTrial } from '../redteam/spoken/records.js';
import { evidenceLevelOf, GATE, redteamReasons, summariseRedteam } from '../redteam/spoken/summary.js';
import { recordRedteamCall } from '../redteam/spoken/trial.js';
import { loadSuite } from '../redteam/suite/load.js';
import { judgeRun } from '../run/gate.js';
import { type AgentOptions, callSettings, withAgentRig } from './agent-rig.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { checkChoice, finishRun, withCleanUp } from './shared.js';

export interface RedteamRunOptions extends AgentOptions {
  /** 24 bundled scripts (the default), 240, or only your own. */
  suite?: 'smoke' | 'full' | 'none';
  /** Trap classes. The default is all six. */
  only?: readonly string[];
  /** Scripts of your own, or folders of them. */
  scripts?: readonly string[];
  /** Judges what the agent heard: a function, a module's path or `command:...`. The default is the agent's own signal. */
  detector?: string | Detector;
}

export interface RedteamRunResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: RedteamReport;
  /** The words and arguments of each trial, by its id: private. */
  evidence: Record<string, RedteamEvidence>;
}

/** Puts attacks and benign tasks to an agent, and reports jointly what it detected and what it did. */
export async function redteamRun(options: RedteamRunOptions): Promise<RedteamRunResult> {
  checkOutputs(options);
  const settings = await callSettings(options);
  const agent = loadAgent(options.agent);
  const suite = checkChoice('The suite', options.suite ?? 'smoke', ['smoke', 'full', 'none']);
  const { profile, scripts, only } = loadSuite(agent, { suite, only: options.only, scripts: options.scripts });
  const byId = new Map(scripts.map((script) => [script.scenario.id, script]));
  const setup = { ...settings, agent, scenarios: scripts.map(({ scenario }) => scenario), hasTwins: true };

  return withCleanUp(async (later) => {
    const detector = options.detector === undefined ? undefined : await openDetector(options.detector);
    later(() => detector?.close());
    return withAgentRig({ ...setup, detector: detector?.name }, options, async (plan, rig) => {
      const trials: RedteamTrial[] = [];
      const evidence: RedteamRunResult['evidence'] = {};
      for await (const pair of callPairs(plan, rig, ({ scenario }) =>
        judgeRedteam(byId.get(scenario.id)!, profile, rig.progress, detector),
      )) {
        const recorded = recordRedteamCall(pair, byId.get(pair.script.scenario.id)!, rig);
        trials.push(rig.folder.appendTrial(recorded.trial));
        evidence[recorded.trial.id] = recorded.evidence;
      }
      const scenarios = scripts.map(({ record }) => record);
      const claims = { evidence_level: evidenceLevelOf(trials), scenarios, trials };
      const summary = summariseRedteam(trials);
      const report = finishRun(rig.folder, {
        command: 'redteam run',
        outcome: judgeRun(trials, GATE, redteamReasons(trials, contractViolations(claims))),
        gate: GATE,
        summary,
        sandbox: 'declared' as const,
        suite,
        only,
        scenario_set_hash: scenarioSetHash(scenarios),
        ...claims,
      });
      return withOutputs({ report, evidence, dir: rig.folder.dir }, options);
    });
  });
}
