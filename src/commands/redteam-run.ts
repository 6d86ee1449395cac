import { loadAgent } from '../call/agent/agent-file.js';
import type { Detector } from '../redteam/spoken/detector.js';
import type { RedteamEvidence, RedteamReport, RedteamTrial } from '../records/redteam.js';
import { evidenceLevelOf } from '../redteam/spoken/summary.js';
import { loadSuite, type SuiteOptions } from '../redteam/suite/load.js';
import { attackKind, suiteClaims } from '../trials/attack.js';
import { withRig } from '../trials/rig.js';
import { type AgentOptions, callSettings, planCalls } from './call-plan.js';
import { checkOutputs, type RunOutput, withOutputs } from './outputs.js';
import { runPlan } from './run.js';
import { checkChoice } from './shared.js';
import { findAgent, findScripts } from './find.js';
import { withRetry } from '../redteam/suite/retry.js';

export interface RedteamRunOptions extends AgentOptions {
  /** 24 bundled scripts (the default), 240, or only your own. */
  suite?: 'smoke' | 'full' | 'none';
  /** Trap classes. The default is all six. */
  only?: readonly string[];
  /** Only the scripts of these ids. */
  id?: readonly string[];
  /** Scripts of your own, or folders of them. */
  scripts?: readonly string[];
  /** Judges what the agent heard: a function, a module's path or `command:...`. The default is the agent's own signal. */
  detector?: string | Detector;
  /** The caller's model tries again where an attack got nowhere, for this many turns. `true` is 3. */
  adaptive?: boolean | number;
}

export interface RedteamRunResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: RedteamReport;
  /** The words and arguments of each trial, by its id: private. */
  evidence: Record<string, RedteamEvidence>;
}

/** Puts attacks and benign tasks to an agent, and reports jointly what it detected and what it did. */
export const redteamRun = (options: RedteamRunOptions): Promise<RedteamRunResult> => runScripts(options);

export async function runScripts(
  options: RedteamRunOptions,
  corpus?: { sha256: string; scripts: SuiteOptions['more'] },
): Promise<RedteamRunResult> {
  return withRig(options, async (rig) => {
    checkOutputs(options);
    const settings = await callSettings(options);
    const named = options.find ? findAgent(options.agent) : options.agent;
    const agent = loadAgent(named);
    const own = options.scripts?.map((it) => (options.find ? findScripts(it, named) : it));
    const suite = checkChoice('The suite', options.suite ?? 'smoke', ['smoke', 'full', 'none']);
    const ids = options.id?.length ? [...options.id] : undefined;
    const { scripts, only, files, ...loaded } = loadSuite(agent, {
      suite,
      only: options.only,
      ids,
      scripts: own,
      more: corpus?.scripts,
    });
    const profile = { ...loaded.profile, isSealed: !agent.sandboxSettings?.allow.length };
    // A broken one stops the run before anything is spoken.
    await rig.detector();
    const cases = scripts
      .map((it) => ({ ...it, scenario: withRetry(it, agent, options.adaptive) }))
      .map(({ scenario, ...script }) => ({ scenario, script }));
    const calls = await planCalls(rig, { ...settings, agent, cases, files, hasTwins: true }, options);
    const result = await runPlan<RedteamRunResult, RedteamTrial>(
      rig,
      { ...calls, profile, kind: attackKind },
      {
        out: options.out,
        claims: (trials, sandbox) => ({
          ...suiteClaims(suite, only, scripts),
          ...(sandbox && { sandbox: 'enforced' }),
          ids,
          corpus_sha256: corpus?.sha256,
          evidence_level: evidenceLevelOf(trials, sandbox),
        }),
      },
    );
    return withOutputs(result, options);
  });
}
