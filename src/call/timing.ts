import type { Span } from '../audio/clip.js';
import { overlapMs } from '../connectors/livekit/delivery.js';
import { type CallLog, isAddressed, speechOf, startOf, toolCalls, type Utterance } from './call-log.js';
import { type Percentiles, type Stage, STAGES, type TimingRecord } from '../records/call.js';
import { isBackchannel, type Scenario, turnOf } from './scenario/scenario.js';
import type { LineReport } from '../connectors/connector.js';
import { LONGEST_PAUSE_MS } from './voice-activity.js';

/** An agent yields if it stops before the caller has finished, or within this long of a short interruption's start. */
const YIELD_WINDOW_MS = 1500;
/** How far an agent's report that an utterance ended may be from the end of its sound. */
const REPORT_DOUBT_MS = 1000;
/** A witness's word that an answer has begun may trail its sound. */
const STAGES_LAG_MS = 300;

/** By nearest rank, so each is a latency that really occurred. */
export function percentiles(valuesMs: readonly number[]): Percentiles {
  const sorted = valuesMs.toSorted((a, b) => a - b);
  const at = (share: number): number | null => sorted[Math.ceil(share * sorted.length) - 1] ?? null;
  return { count: sorted.length, p50_ms: at(0.5), p95_ms: at(0.95) };
}

/** Nothing where no answer has stages. */
export function stageSpreads(responses: TimingRecord['responses']): TimingRecord['stages'] {
  const spreads = STAGES.map(
    (stage) => [stage, percentiles(responses.flatMap(({ stages_ms }) => stages_ms?.[stage] ?? []))] as const,
  ).filter(([, { count }]) => count > 0);
  return spreads.length > 0 ? Object.fromEntries(spreads) : undefined;
}

/** The total comes from the audio, so what the witnesses leave of it, or claim beyond it, is unexplained. */
function stagesOf(log: CallLog, wait: Span, latencyMs: number, path: number): Partial<Record<Stage, number>> {
  const reports = log.events.filter((event) => event.type === 'stages');
  const report = reports.findLast(({ atMs }) => atMs >= wait.startMs && atMs <= wait.endMs + STAGES_LAG_MS);
  const tools = overlapMs(
    toolCalls(log).map((tool) => ({ startMs: startOf(tool), endMs: tool.atMs })),
    wait,
  );
  const known = Object.entries({ ...(tools > 0 && { tools }), ...report?.ms }).map(
    ([stage, ms]) => [stage, Math.round(ms)] as const,
  );
  return { ...Object.fromEntries(known), path, unexplained: known.reduce((rest, [, ms]) => rest - ms, latencyMs) };
}

/** From the caller's first sound to the last. Keys have no sound, and take the time of their cue. */
function soundOf(utterance: Utterance): Span {
  return {
    startMs: utterance.voiced[0]?.startMs ?? utterance.startMs,
    endMs: utterance.voiced.at(-1)?.endMs ?? utterance.endMs,
  };
}

/** The part of the rig in the time that an agent seems to take. */
interface RigDelays {
  readonly pathDelayMs: number;
  /** Of the wait between two moments, as the caller hears them. It is never more than the path leaves. */
  lentWithin(startMs: number, endMs: number): { lent_ms?: number };
}

function rigDelays({ pathDelayMs: exactMs = 0, lent = [] }: Pick<LineReport, 'pathDelayMs' | 'lent'>): RigDelays {
  const pathDelayMs = Math.round(exactMs);
  return {
    pathDelayMs,
    lentWithin(startMs, endMs) {
      const lentMs = Math.round(Math.min(overlapMs(lent, { startMs, endMs }), endMs - startMs - pathDelayMs));
      return lentMs > 0 ? { lent_ms: lentMs } : {};
    },
  };
}

function measureCutIn(
  log: CallLog,
  speech: Span,
  isBackchannel: boolean,
  rig: RigDelays,
): Omit<TimingRecord['cut_ins'][number], 'turn' | 'is_backchannel'> {
  const reports = speechOf(log);
  const span = log.agentVoiced.find(
    ({ startMs, endMs }) => startMs <= speech.startMs && speech.startMs < endMs + LONGEST_PAUSE_MS,
  );
  if (!span) return { agent: 'idle' };
  // An agent that breaks off and at once begins a new reply leaves too short a gap to be heard as a stop.
  const brokeOffMs = reports.find(({ atMs, interrupted }) => interrupted && atMs >= speech.startMs)?.atMs ?? Infinity;
  const stoppedMs = Math.min(span.endMs, brokeOffMs);
  // A backchannel may stop an agent only once it has been recognised, which is after its end.
  const latestMs = Math.max(speech.endMs, (isBackchannel ? speech.endMs : speech.startMs) + YIELD_WINDOW_MS);
  const lent = rig.lentWithin(speech.startMs, stoppedMs);
  const rigMs = rig.pathDelayMs + (lent.lent_ms ?? 0);
  if (stoppedMs > latestMs + rigMs) return { agent: 'went_on' };
  const isNearStop = ({ atMs }: { atMs: number }): boolean => Math.abs(atMs - stoppedMs) <= REPORT_DOUBT_MS;
  const near = reports.filter(isNearStop);
  if (near.length > 0 && near.every(({ interrupted }) => interrupted === false)) {
    return { agent: stoppedMs <= speech.startMs ? 'idle' : 'finished' };
  }
  const heardMs = Math.round(Math.max(0, stoppedMs - speech.startMs));
  return { agent: 'stopped', yield_heard_ms: heardMs, yield_ms: Math.max(0, heardMs - rigMs), ...lent };
}

export function measureTiming(
  scenario: Scenario,
  log: CallLog,
  clock: TimingRecord['clock'],
  line: Pick<LineReport, 'pathDelayMs' | 'lent'>,
): TimingRecord {
  const rig = rigDelays(line);
  const { pathDelayMs } = rig;
  const responses: TimingRecord['responses'] = [];
  const cutIns: TimingRecord['cut_ins'] = [];
  const talkOvers: TimingRecord['talk_overs'] = [];
  for (const [index, utterance] of log.utterances.entries()) {
    if (!isAddressed(utterance) && utterance.voiced.length === 0) continue;
    const { origin } = utterance;
    const turn = utterance.turn + 1;
    const speech = soundOf(utterance);
    const { cutInMs, expect } = turnOf(scenario, utterance.turn);
    let isAnswerDue = !expect.silent;
    if (origin === 'script' && cutInMs !== undefined) {
      const isHum = isBackchannel(turnOf(scenario, utterance.turn));
      cutIns.push({ turn, is_backchannel: isHum, ...measureCutIn(log, speech, isHum, rig) });
      isAnswerDue &&= !isHum && cutIns.at(-1)!.agent !== 'went_on';
    }
    if (expect.silent) continue;
    const onsetsMs = log.agentVoiced.map(({ startMs }) => startMs);
    // Sound that starts within the path's delay was on its way before the agent could have heard the caller.
    for (const atMs of onsetsMs.filter((ms) => ms > speech.startMs + pathDelayMs && ms < speech.endMs))
      talkOvers.push({ turn, at_ms: atMs });
    const onsetMs = onsetsMs.find((ms) => ms >= speech.endMs && ms < (log.utterances[index + 1]?.startMs ?? Infinity));
    if (!isAnswerDue || onsetMs === undefined) continue;
    // An agent cannot tell that the turn is over while a bystander goes on.
    const quietFromMs = Math.max(
      speech.endMs,
      ...utterance.allVoiced.map(({ endMs }) => endMs).filter((ms) => ms <= onsetMs),
    );
    const heardMs = Math.round(onsetMs - quietFromMs);
    const lent = rig.lentWithin(quietFromMs, onsetMs);
    const latencyMs = heardMs - pathDelayMs - (lent.lent_ms ?? 0);
    const stages_ms = stagesOf(log, { startMs: quietFromMs, endMs: onsetMs }, latencyMs, pathDelayMs);
    responses.push({ turn, origin, latency_heard_ms: heardMs, latency_ms: latencyMs, ...lent, stages_ms });
  }
  return {
    clock,
    path_delay_ms: pathDelayMs,
    responses,
    latency: percentiles(responses.map(({ latency_ms }) => latency_ms)),
    stages: stageSpreads(responses),
    cut_ins: cutIns,
    backchannel_stops: cutIns.filter(({ is_backchannel, agent }) => is_backchannel && agent === 'stopped').length,
    talk_overs: talkOvers,
  };
}
