// What calls and attacks share: everything but the judge, and what a record adds.
import { callPairs } from '../call/call-pairs.js';
import { prepareScript, type Script } from '../call/callers/script.js';
import type { CallOutcome, Judge, Judgement } from '../call/judged-call.js';
import type { CallRig } from '../call/place-call.js';
import type { AgentTrial } from '../records/call.js';
import type { CallPair } from '../call/trial-record.js';
import { type Progress, silentProgress } from '../support/progress.js';
import type { Bench, Finished, Subject, TrialSource } from './kind.js';
import type { Rig } from './rig.js';
import { needsOf, requireMet } from '../call/needs.js';
import { inLanguageOf } from '../call/scenario/language.js';

/** Speaks each source's scenario, which also fills the synthesiser's cache. */
export async function speakAhead(
  sources: readonly TrialSource[],
  rung: 1 | 2,
  rig: Rig,
  onSpoken?: (source: TrialSource) => void,
): Promise<void> {
  const speech = await rig.speech(rung);
  if (sources.some(({ scenario }) => scenario!.goal)) await rig.callerModel();
  const task = (rung === 2 ? rig.progress : silentProgress).begin("Speaking the caller's lines", sources.length);
  try {
    for (const source of sources) {
      rig.signal?.throwIfAborted();
      const spoken = await prepareScript(source.scenario!, rung, speech);
      onSpoken?.({ ...source, spoken });
      task.advance(1);
    }
  } finally {
    task.end();
  }
}

export async function openCalls<J extends Judgement, Trial>(
  { agent, sources: all, transport, rung, has_twins: hasTwins }: Subject,
  rig: Rig,
  judge: (script: Script, source: TrialSource, progress: Progress) => Judge<J>,
  record: (pair: CallPair<CallOutcome<J>>, source: TrialSource, parts: CallRig) => Finished<Trial>,
): Promise<Bench<Trial>> {
  const speech = await rig.speech(rung);
  const scenarios = all.map(({ scenario }) => scenario!);
  const model = scenarios.some(({ goal }) => goal) ? await rig.callerModel() : undefined;
  const { connector, witnesses, lanes, sandbox } = await rig.agent(agent!, transport, rung, needsOf(agent!, scenarios));
  requireMet({ connector, witnesses }, agent!, scenarios);
  // What is sure to be needed opens before the first call, so that a download or a mistake does not come in one.
  const mustListen =
    scenarios.some(({ caller }) => caller.listens) || !witnesses.some(({ sees }) => sees.includes('said'));
  if (rung === 2 && (mustListen || (rig.options.recogniser !== undefined && agent!.runs.kind !== 'module')))
    for (const language of new Set(scenarios.map(({ caller }) => caller.language)))
      await (await rig.speech(2, language)).openRecogniser();
  // Blocks come source by source, so one script is all that is worth keeping.
  let last: { source: TrialSource; script: Promise<Script> } | undefined;
  const scriptOf = (source: TrialSource): Promise<Script> => {
    if (last?.source !== source) last = { source, script: prepareScript(source.scenario!, rung, speech) };
    return last.script;
  };
  return {
    transport: connector.name,
    concurrency: lanes.most,
    wantsBatches: false,
    sandbox,
    recogniser: () => speech.recogniser,
    async run(blocks, to, onTrial) {
      const parts = { ...to, agent: agent!, connector, witnesses, lanes, sandbox, speech, model, signal: rig.signal };
      for (const { sources, channels, seeds } of blocks) {
        rig.signal?.throwIfAborted();
        const sourceOf = new Map<Script, TrialSource>();
        for (const source of sources) sourceOf.set(source.spoken ?? (await scriptOf(source)), source);
        const plan = { scripts: [...sourceOf.keys()], channels, seeds, hasTwins };
        for await (const pair of callPairs(plan, parts, (it) => judge(it, sourceOf.get(it)!, to.progress))) {
          rig.signal?.throwIfAborted();
          onTrial(inLanguageOf(pair.script.scenario.caller, () => record(pair, sourceOf.get(pair.script)!, parts)));
        }
      }
    },
  };
}

/** A pass says nothing of the channel where the clean line failed, so that is told in its place. */
export function unlessCleanFails({ verdict, clean_verdict }: AgentTrial, phrases: string[]): string[] {
  return verdict === 'pass' && clean_verdict === 'fail' ? ['pass; on a clean line: fail'] : phrases;
}
