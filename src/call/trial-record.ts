import type { Channel } from '../channel/channel.js';
import { type TextComparison } from '../measure/compare.js';
import { countKeyTerms, type PhoneSurvival, rounded, trialId, type Verdict } from '../records/run.js';
import { attemptRecords, voidReason } from '../run/attempts.js';
import { versionsOf } from '../run/versions.js';
import { type CallLog, toolCalls, transcript } from './call-log.js';
import type { Script } from './callers/script.js';
import { isExpected } from './expected.js';
import type { CallOutcome, JudgedCall } from './judged-call.js';
import { withSecretsMasked } from './masked-evidence.js';
import type { CallRig } from './place-call.js';
import { agentRecord } from './planned.js';
import type { AgentTrial, CallAttemptEvidence, CallEvidence } from '../records/call.js';
import { timelineOf } from './timeline.js';
import { returnedTerms } from './hearing/return-terms.js';
import { compareInCall } from './scenario/language.js';

/** A call over a channel, with its clean twin if one was called. On a channel that changes nothing, it is its own twin. */
export interface CallPair<Outcome extends CallOutcome = CallOutcome> {
  readonly script: Script;
  readonly channel: Channel;
  readonly seed: number;
  readonly call: Outcome;
  readonly twin?: Outcome;
}

function verdictOf({ counted }: CallOutcome): Verdict {
  return counted?.judgement.verdict ?? 'void';
}

function reasonOf({ counted, attempts }: CallOutcome): string {
  return counted?.judgement.reason ?? voidReason(attempts);
}

function survivalOf({ script, call, twin }: CallPair): PhoneSurvival {
  if (script.rung === 1)
    return { status: 'untested', tier: 'transcript_level', reason: `rung 1 sends no sound; ${reasonOf(call)}` };
  const survival = (status: PhoneSurvival['status'], reason: string): PhoneSurvival => ({
    status,
    tier: 'channel_simulated',
    reason,
  });
  if (verdictOf(call) === 'void') return survival('untested', reasonOf(call));
  if (verdictOf(twin!) !== 'pass') return survival('untested', `on the clean line, ${reasonOf(twin!)}`);
  const { harm } = call.counted!.judgement;
  const status = harm === undefined ? 'survives' : harm === 'shortfall' ? 'partial' : 'dies';
  return survival(status, reasonOf(call));
}

/** All that was said, bystanders too, against the agent's own transcript, where it shows one. */
export function compareSpeech(log: CallLog | undefined): TextComparison | undefined {
  if (!log?.events.some(({ type }) => type === 'heard')) return undefined;
  const said = log.utterances.flatMap(({ text, bystanderText }) => [text, bystanderText]).filter(Boolean);
  return compareInCall({ said: said.join(' '), heard: transcript(log, 'heard') });
}

export function countReturnedTerms(log: CallLog): AgentTrial['key_terms'] {
  const { outcomes, setAside } = returnedTerms(log);
  return countKeyTerms(outcomes, setAside);
}

function causeOfSilence({ log }: JudgedCall): string {
  if (log.events.length === 0 && log.agentVoiced.length === 0)
    return 'It never spoke or reported anything. Check that it starts a session on joining.';
  if (transcript(log, 'heard')) return 'It heard the caller and made no reply. Check its language model and its voice.';
  return log.rung === 1
    ? 'It showed no sign of the text. Check that it takes text input.'
    : 'It showed no transcript of the caller. Check its voice detection and its recogniser.';
}

function attemptEvidence(attempt: JudgedCall): CallAttemptEvidence {
  const { line, log, observed, judgement, fault } = attempt;
  const wasSilent = judgement.checks.some(({ harm }) => harm === 'silent') && !observed.audibility?.faults.length;
  const leftAtOnce = log.utterances.length === 0;
  return {
    timeline: timelineOf(log),
    watch: log.watch && { at_ms: log.watch.startMs, end_ms: log.watch.endMs },
    caller_replies: attempt.callerReplies,
    observed,
    checks: fault ? [] : judgement.checks,
    cause: line.fault ? line.fault.detail : wasSilent ? causeOfSilence(attempt) : undefined,
    log: line.fault || wasSilent || leftAtOnce ? line.log : undefined,
  };
}

const countedTwins = new WeakSet<CallOutcome>();

function callerUse({ script, call, twin }: CallPair, model: string): AgentTrial['caller'] {
  const outcomes = [...new Set([call, twin ?? call])].filter((it) => !countedTwins.has(it) && countedTwins.add(it));
  const replies = outcomes.flatMap(({ attempts }) => attempts.flatMap(({ callerReplies = [] }) => callerReplies));
  const total = (name: 'prompt_tokens' | 'completion_tokens'): number =>
    replies.reduce((sum, reply) => sum + reply[name], 0);
  return {
    model,
    most_turns: script.scenario.goal!.mostTurns,
    prompt_tokens: total('prompt_tokens'),
    completion_tokens: total('completion_tokens'),
  };
}

const shownAttempt = ({ counted, attempts }: CallOutcome): JudgedCall => counted ?? attempts.at(-1)!;

/** Saves the private side of a trial, and gives it with the shareable side. */
export function recordCall(
  pair: CallPair,
  { agent, connector, witnesses, folder, model }: CallRig,
): { trial: AgentTrial; evidence: CallEvidence } {
  const { script, channel, seed, call, twin } = pair;
  const { scenario, rung } = script;
  const shown = shownAttempt(call);
  const identity = {
    source: scenario.id,
    channel: channel.name,
    voice: rung === 2 ? scenario.caller.voice : undefined,
    rung,
    seed,
  };
  const id = trialId(identity);
  const evidenceOf = (attempt: JudgedCall): CallAttemptEvidence =>
    withSecretsMasked(attemptEvidence(attempt), scenario, agent.env);
  const evidence: CallEvidence = {
    ...evidenceOf(shown),
    clean: twin && twin !== call ? evidenceOf(shownAttempt(twin)) : undefined,
    earlier_attempts: call.attempts.filter((attempt) => attempt !== shown).map(evidenceOf),
  };
  const comparison = compareSpeech(call.counted?.log);
  const twinAudio = twin?.counted?.audio.filter(({ stage }) => stage === 'sent' || stage === 'agent') ?? [];
  const { returnChain } = shown;
  const trial: AgentTrial = {
    id,
    ...identity,
    transport: connector.name,
    wire_codec: rung === 2 ? (shown.line.wireCodec ?? connector.facts.wireCodec) : undefined,
    caller: scenario.goal && callerUse(pair, model!.name),
    witnesses: witnesses.map(({ name }) => name),
    // A pass with no twin to stand beside it says less than was asked.
    verdict: verdictOf(call) === 'pass' && twin && !twin.counted ? 'void' : verdictOf(call),
    phone_survival: survivalOf(pair),
    clean_verdict: twin ? verdictOf(twin) : null,
    agent: agentRecord(agent),
    tool_calls: shown.line.showsTools
      ? toolCalls(shown.log).map((tool) => ({
          name: tool.name,
          expected: isExpected(scenario, tool),
          at_ms: Math.round(tool.atMs),
          is_error: tool.isError,
        }))
      : undefined,
    timing: call.counted?.timing ?? null,
    wer: rung === 2 ? rounded(comparison?.wer) : null,
    clean_wer: rung === 2 ? rounded(compareSpeech(twin?.counted?.log)?.wer) : null,
    stoi: rounded(call.counted?.stoi),
    key_terms: countKeyTerms(comparison?.keyTerms ?? []),
    chain: channel.chain,
    asked: channel.asked,
    measured: shown.measured,
    return_chain: returnChain,
    return_measured: shown.returnMeasured,
    return_key_terms: returnChain && call.counted ? countReturnedTerms(call.counted.log) : undefined,
    rtc: shown.line.rtc,
    caller_rtc: shown.line.callerRtc,
    versions: {
      ...versionsOf(channel, connector, shown.line.recogniser ?? twin?.counted?.line.recogniser),
      ...(script.voiceVersion && { voice: script.voiceVersion }),
    },
    audio_hashes: [
      ...shown.audio,
      ...twinAudio.map(({ stage, sha256 }) => ({
        stage: stage === 'sent' ? 'clean_twin' : 'clean_twin_agent',
        sha256,
      })),
    ],
    attempts: attemptRecords(call.attempts, call.counted),
    clean_attempts: twin ? attemptRecords(twin.attempts, twin.counted) : [],
    evidence_sha256: folder.saveEvidence(identity, evidence, shown.salt),
  };
  return { trial, evidence };
}
