import type { AgentTrial } from '../records/call.js';
import { stepsThere } from '../run/stored-run.js';
import { factsOf } from '../connectors/table.js';
import type { FieldPath } from '../support/field-path.js';
import { MOST_ATTEMPTS } from '../records/limits.js';
import { wasDisturbed } from '../run/attempts.js';
import type { AttemptRecord, Configuration, TrialRecord } from '../records/run.js';
import { judgedTerms } from '../run/set-aside.js';
import { withholding } from '../run/shareable.js';
import { broken, differences } from './differences.js';

// What holds for a trial of any kind, judged from its shareable record alone.

type AnyTrial = TrialRecord & Partial<AgentTrial>;
type Rules = (string | false | undefined | null)[];

export function hasCounted(attempts: readonly AttemptRecord[]): boolean {
  return attempts.at(-1)?.outcome === 'counted';
}

export function stageHash({ audio_hashes }: TrialRecord, stage: string): string | undefined {
  return audio_hashes.find((audio) => audio.stage === stage)?.sha256;
}

function attemptRules(attempts: readonly AttemptRecord[]): Rules {
  const repeated = attempts.filter(({ outcome }) => outcome === 'repeated');
  return [
    attempts.slice(0, -1).some(({ outcome }) => outcome === 'counted') && 'goes on after one that counted',
    attempts.length > 0 && attempts.length < MOST_ATTEMPTS && !hasCounted(attempts) && 'stops before one has counted',
    repeated.length > 1 && 'repeats a failure more than once',
    !repeated.every(wasDisturbed) && 'repeats a failure that the rig did not disturb',
    attempts.some(({ outcome, reason }) => (outcome === 'void') !== (reason !== undefined)) &&
      'must give a reason for each void one, and for no other',
  ];
}

function transportRules(trial: AnyTrial): Rules {
  const { versions, timing, agent } = trial;
  const tries = [...trial.attempts, ...trial.clean_attempts];
  const hasCounters = Boolean(trial.rtc ?? trial.caller_rtc);
  const { isWebRtc, hasRealClock } = factsOf(trial.transport);
  if (!isWebRtc) {
    return [
      (hasCounters || tries.some(({ rtc }) => rtc)) && `is ${trial.transport}, and has WebRTC counters`,
      Object.keys(versions).some((name) => name.startsWith('livekit_')) &&
        `is ${trial.transport}, and has LiveKit's versions`,
      !hasRealClock && timing?.clock === 'real' && `is ${trial.transport}, and claims a real clock`,
    ];
  }
  // An agent that crashes, or never publishes a track, gives nothing to count, and cannot pass.
  const mayBeMute = agent && trial.verdict !== 'pass';
  return [
    trial.rung === 2 &&
      hasCounted(trial.attempts) &&
      !mayBeMute &&
      !hasCounters &&
      'claims LiveKit, and has no WebRTC counters',
    !(versions.livekit_server && versions.livekit_rtc_node) && "claims LiveKit, and lacks LiveKit's versions",
    timing?.clock === 'simulated' && 'claims LiveKit, and has a simulated clock',
  ];
}

function expectedStages(trial: AnyTrial): string[] {
  const operators = stepsThere(trial.chain).map(({ name }) => name);
  const [isHeard, isTwinHeard] = [hasCounted(trial.attempts), hasCounted(trial.clean_attempts)];
  if (!trial.agent)
    return ['source', ...operators, ...(isHeard ? ['received'] : []), ...(isTwinHeard ? ['clean_twin'] : [])];
  const wasDialled = isHeard || stageHash(trial, 'source') !== undefined;
  return [
    ...(wasDialled ? ['source', ...operators, 'sent', 'agent', ...(trial.return_chain ? ['returned'] : [])] : []),
    ...(isTwinHeard ? ['clean_twin', 'clean_twin_agent'] : []),
  ];
}

function rungRules(trial: AnyTrial): Rules {
  const { status, tier } = trial.phone_survival;
  if (trial.rung === 1) {
    return [
      (status !== 'untested' || tier !== 'transcript_level') && 'is at rung 1, and makes a claim of survival',
      trial.audio_hashes.length > 0 && 'is at rung 1, and lists audio',
      (trial.wer ?? trial.clean_wer ?? trial.stoi ?? trial.timing ?? null) !== null &&
        'is at rung 1, and measures sound',
    ];
  }
  const stages = expectedStages(trial).join(', ');
  return [
    tier !== 'channel_simulated' && 'is at rung 2, and has the tier of rung 1',
    trial.audio_hashes.map(({ stage }) => stage).join(', ') !== stages &&
      `must list the audio of: ${stages || 'nothing'}`,
  ];
}

function keyTermRules(trial: AnyTrial): Rules {
  const { set_aside: aside } = trial.key_terms;
  const judged = judgedTerms(trial);
  const parts = aside ? [judged, aside] : [judged];
  return [
    parts.some(({ total, kept, wrong_value }) => Math.min(kept, wrong_value, total - kept - wrong_value) < 0) &&
      'counts more key terms than it has',
    aside &&
      (trial.agent !== undefined || trial.phone_survival.status === 'untested' || judged.total === 0) &&
      'sets key terms aside, and is no replay that was tested on the rest',
  ];
}

export function trialProblems(path: FieldPath, trial: AnyTrial, { has_twins }: Configuration): string[] {
  const { verdict, attempts, clean_attempts } = trial;
  const isTested = trial.phone_survival.status !== 'untested';
  return [
    ...broken([...path, 'attempts'], attemptRules(attempts)),
    ...broken([...path, 'clean_attempts'], attemptRules(clean_attempts)),
    ...broken(path, [
      has_twins !== clean_attempts.length > 0 && 'must have a clean twin if, and only if, the configuration has them',
      verdict !== 'void' && !hasCounted(attempts) && 'has a verdict, and no attempt that counted',
      verdict === 'pass' && has_twins && !hasCounted(clean_attempts) && 'passes, and no clean twin counted',
      isTested && (verdict === 'void' || !hasCounted(clean_attempts)) && 'has a status, though it or its twin is void',
      ...keyTermRules(trial),
      ...transportRules(trial),
      ...rungRules(trial),
    ]),
    ...differences([...path, 'rtc'], trial.rtc, attempts.at(-1)!.rtc, 'its last attempt'),
    ...differences([...path, 'withheld'], trial.withheld, withholding(trial).withheld, 'its markers'),
  ];
}
