import { type Clip, msToSamples } from '../../audio/clip.js';
import type { AgentTrial } from '../../records/call.js';
import { attributedTerm, compareWith, type Reference } from '../../measure/reference.js';
import type { ReplayTrial } from '../../records/replay.js';
import { wasDisturbed } from '../../run/attempts.js';
import { countKeyTerms, rounded } from '../../records/run.js';
import { type Fault, faultsOf, mainFaults, WORDS_PARTIAL } from './faults.js';
import type { Listener } from '../../speech/listener.js';
import { canLosePackets, isCodec, withLastLossless } from './packets.js';
import type { BlameEvidence, Finding, StageName, TrialBlame, UtteranceBlame } from '../../records/blame.js';
import { isAgentTrial } from '../../records/kind.js';
import { stepsThere, type StoredRun, type StoredTrial } from '../../run/stored-run.js';

/** An utterance is cut with this much of the line before and after it. */
const MARGIN_MS = 200;

interface Stage {
  readonly name: StageName;
  readonly clip: Clip;
}

interface Followed {
  readonly shared: UtteranceBlame;
  readonly words: BlameEvidence['utterances'][number];
}

export interface StageBlame extends Pick<TrialBlame, 'blamed' | 'agent_heard' | 'notes'> {
  readonly followed: Followed[];
}

/** The stored stages, and before each codec that lost packets the same codec with none lost. */
async function stagesOf(run: StoredRun, trial: StoredTrial): Promise<Stage[]> {
  const source = await run.audio(trial.audio_hashes[0]!.sha256);
  const stages: Stage[] = [{ name: { kind: 'source', stage: 'source' }, clip: source }];
  for (const [index, typed] of stepsThere(trial.chain).entries()) {
    const place = { stage: typed.name, step: index + 1 };
    const isLossy = canLosePackets(typed) && trial.measured.loss_percent !== 0;
    if (isLossy) {
      const steps = run.steps(trial, index + 1);
      // A call's channel ran as a stream, so its codec starts from the stored stage before it.
      const clip = await (isAgentTrial(trial)
        ? withLastLossless(stages.at(-1)!.clip, steps.slice(-1))
        : withLastLossless(source, steps, trial.channel_seed));
      stages.push({ name: { kind: 'codec', ...place }, clip });
    }
    const kind = isLossy ? 'loss' : isCodec(typed) ? 'codec' : 'room';
    stages.push({ name: { kind, ...place }, clip: await run.audio(trial.audio_hashes[index + 1]!.sha256) });
  }
  const received = trial.audio_hashes.find(({ stage }) => stage === 'received');
  if (received) stages.push({ name: { kind: 'transport', stage: 'received' }, clip: await run.audio(received.sha256) });
  return stages;
}

/** Hears every stage, and follows each fault of the last one back. */
async function follow(
  stages: readonly Stage[],
  spoken: Reference,
  listener: Listener,
  counts: (fault: Fault) => boolean = () => true,
): Promise<Followed> {
  const heard = await Promise.all(stages.map(({ clip }) => listener.hear(clip)));
  const comparisons = heard.map((text) => compareWith(spoken, text));
  const faults = comparisons.map((comparison) => faultsOf(comparison, comparisons[0]!).filter(counts));
  const targets = mainFaults(faults.at(-1)!, faults[0]);
  const findings = targets.map(({ key, fault, key_term }): Finding => {
    const isWrong = faults.map((found) => found.some((other) => other.key === key));
    const [first, forGood] = [isWrong.indexOf(true), isWrong.lastIndexOf(false) + 1];
    return {
      fault,
      key_term,
      first_lost_at: stages[first]!.name,
      lost_for_good_at: forGood > first ? stages[forGood]!.name : undefined,
    };
  });
  const everLost = new Set(faults.flat().flatMap(({ key_term }) => key_term ?? []));
  return {
    shared: {
      stages: stages.map(({ name }, index) => ({
        ...name,
        wer: rounded(comparisons[index]!.wer)!,
        key_terms: countKeyTerms(comparisons[index]!.keyTerms),
      })),
      findings,
      recovered: [...everLost].filter((term) => !targets.some(({ key_term }) => key_term === term)),
    },
    words: {
      said: spoken.text ?? null,
      ...(spoken.text === undefined && { clean_heard: spoken.cleanHeard }),
      heard,
      findings: targets.map(({ said, heard }) => attributedTerm(spoken, { said, heard })),
    },
  };
}

/** The earliest stage that lost a word. What the clean speech already gets wrong does not excuse the channel. */
function firstToLose(stages: readonly Stage[], followed: readonly Followed[]): StageName | null {
  const named = new Set(followed.flatMap(({ shared }) => shared.findings.map((finding) => finding.first_lost_at)));
  const guilty = stages.map(({ name }) => name).filter((name) => named.has(name));
  return guilty.find(({ kind }) => kind !== 'source') ?? guilty[0] ?? null;
}

export async function blameReplay(
  run: StoredRun,
  trial: ReplayTrial,
  spoken: Reference,
  listener: Listener,
): Promise<StageBlame> {
  const stages = await stagesOf(run, trial);
  const followed = [await follow(stages, spoken, listener)];
  const blamed = firstToLose(stages, followed);
  const isUnexplained = !blamed && trial.verdict === 'fail';
  const notes = isUnexplained ? [`The run failed it (${trial.phone_survival.reason}), and this hearing did not.`] : [];
  return { blamed, followed, notes };
}

export async function blameCall(run: StoredRun, trial: AgentTrial, listener: Listener): Promise<StageBlame> {
  const { timeline } = run.evidence(trial);
  const stages = await stagesOf(run, trial);
  const turns = timeline.filter((entry) => entry.type === 'caller').filter(({ text }) => text);
  // One wrong word is a large share of a short turn, and an agent can do without it.
  const counts = ({ key }: Fault): boolean => key !== WORDS_PARTIAL;
  const followed: Followed[] = [];
  for (const { at_ms, end_ms, text } of turns) {
    const cut = stages.map(({ name, clip: { samples, sampleRateHz } }) => {
      const at = (ms: number): number => msToSamples(Math.max(0, ms), sampleRateHz);
      return { name, clip: { samples: samples.subarray(at(at_ms - MARGIN_MS), at(end_ms + MARGIN_MS)), sampleRateHz } };
    });
    const { shared, words } = await follow(cut, { text: text! }, listener, counts);
    followed.push({ shared: { at_ms, ...shared }, words });
  }

  const transcript = timeline.flatMap((entry) => (entry.type === 'heard' ? entry.text : []));
  const spoken = { text: turns.flatMap(({ text, bystander }) => [text, bystander ?? []].flat()).join(' ') };
  const agent_heard =
    transcript.length === 0
      ? null
      : !faultsOf(compareWith(spoken, transcript.join(' ')), compareWith(spoken, spoken.text)).some(counts);
  // The agent's transcript proves that the words arrived, whatever another recogniser makes of them.
  const lostAt = agent_heard ? null : firstToLose(stages, followed);
  const blamed = lostAt ?? (trial.verdict === 'fail' ? ({ kind: 'agent', stage: 'agent' } as const) : null);
  const notes = [
    !agent_heard &&
      wasDisturbed(trial) &&
      'The room concealed or stretched speech after the last stage that is stored.',
    trial.clean_verdict === 'fail' && 'The call fails on a clean line too.',
  ];
  return { blamed, followed, agent_heard, notes: notes.filter((note) => note !== false) };
}
