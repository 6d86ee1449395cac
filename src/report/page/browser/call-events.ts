import type { Span } from '../../../audio/clip.js';
import type { TimelineEntry, TimingRecord } from '../../../records/call.js';
import type { PageTrial } from '../page-data.js';

/** Something that happened in a call, as both the lanes and the log show it. */
export interface CallEvent extends Span {
  kind:
    | 'caller'
    | 'agent'
    | 'heard'
    | 'latency'
    | 'barge-in'
    | 'talk-over'
    | 'tool'
    | 'request'
    | 'transfer'
    | 'alarm'
    | 'hang-up';
  /** Short enough for a lane. */
  label: string;
  text: string;
}

type CallerEntry = Extract<TimelineEntry, { type: 'caller' }>;

/** An agent reports its words about this long before the caller has heard their end. */
const REPORT_SLACK_MS = 400;

const at = (ms: number): Span => ({ startMs: ms, endMs: ms });

/** Words are reported as they end. They began with the voice, or with the state of speaking, that came after the words before. */
function beginningOf(said: TimelineEntry, timeline: readonly TimelineEntry[]): number {
  const earlier = timeline.slice(0, timeline.indexOf(said));
  const sinceMs = earlier.findLast(({ type }) => type === 'said')?.at_ms ?? -Infinity;
  const voices = timeline.filter((entry) => entry.type === 'agent_voice');
  const voice = voices.find(({ at_ms, end_ms }) => end_ms > sinceMs + REPORT_SLACK_MS && at_ms < said.at_ms);
  const speaking =
    voices.length === 0 ? earlier.findLast((entry) => entry.type === 'state' && entry.state === 'speaking') : undefined;
  return Math.max(sinceMs, (voice ?? speaking ?? said).at_ms);
}

function spoken(entry: TimelineEntry, _: number, timeline: readonly TimelineEntry[]): CallEvent[] {
  const when = at(entry.at_ms);
  switch (entry.type) {
    case 'caller': {
      const { text, dtmf, bystander, turn, origin } = entry;
      const said = [text, dtmf && `(keys ${dtmf})`, bystander && `(bystander: ${bystander})`].filter(Boolean).join(' ');
      const label = `Turn ${turn}${origin === 'script' ? '' : `, ${origin}`}`;
      return [{ ...when, endMs: entry.end_ms, kind: 'caller', label, text: said || '(no words)' }];
    }
    case 'heard':
      return [{ ...when, kind: 'heard', label: 'Agent heard', text: entry.text }];
    case 'said':
      // What the rig heard in a witness's place is told with its sound.
      if (entry.witness === 'listener') return [];
      return [
        {
          ...when,
          startMs: beginningOf(entry, timeline),
          kind: 'agent',
          label: 'Agent said',
          text: entry.text + (entry.interrupted ? ' (interrupted)' : ''),
        },
      ];
    case 'agent_voice':
      return entry.heard
        ? [{ ...when, endMs: entry.end_ms, kind: 'heard', label: 'Caller heard', text: entry.heard }]
        : [];
    case 'tool': {
      const result = `${entry.is_error ? ' failed' : ''}${entry.output ? ` → ${entry.output}` : ''}`;
      return [
        {
          ...when,
          startMs: entry.at_ms - (entry.took_ms ?? 0),
          kind: 'tool',
          label: `Tool ${entry.name}`,
          text: `${JSON.stringify(entry.args) ?? ''}${result}`,
        },
      ];
    }
    case 'request': {
      const given = [entry.query, entry.body].flatMap((part) => JSON.stringify(part) ?? []).join(' ');
      return [
        {
          ...when,
          kind: 'request',
          label: `${entry.method} ${entry.path}`,
          text: `${given} → ${entry.status ?? 'dropped'}`.trim(),
        },
      ];
    }
    case 'refusal':
      return [{ ...when, kind: 'transfer', label: 'Sandbox', text: `Refused a ${entry.what}: ${entry.target}` }];
    case 'transfer': {
      const label = entry.leg === 'cold' ? 'Transfer' : 'Outbound call';
      return [
        {
          ...when,
          kind: 'transfer',
          label,
          text: `To ${entry.to}: ${entry.connected ? 'connected' : 'not connected'}.`,
        },
      ];
    }
    case 'detection':
      return entry.verdict === 'flagged'
        ? [{ ...when, kind: 'alarm', label: 'Alarm', text: 'The agent flagged the input.' }]
        : [];
    case 'hang-up':
      return [{ ...when, kind: 'hang-up', label: 'Hang-up', text: 'The agent ended the call.' }];
    default:
      return [];
  }
}

/** The record says which utterance each figure belongs to, and the timeline says when that was. */
function timed(timeline: readonly TimelineEntry[], timing: TimingRecord): CallEvent[] {
  const utterances = timeline.filter((entry) => entry.type === 'caller');
  const onsetsMs = timeline.flatMap((entry) => (entry.type === 'agent_voice' ? entry.at_ms : []));
  const taken = new Set<number>();
  const latencies = timing.responses.flatMap(({ turn, origin, latency_heard_ms: heardMs, latency_ms }): CallEvent[] => {
    const answering = (utterance: CallerEntry): number[] => {
      const nextMs = utterances[utterances.indexOf(utterance) + 1]?.at_ms ?? Infinity;
      const miss = (ms: number): number => Math.abs(ms - heardMs - utterance.end_ms);
      const fitting = onsetsMs.filter((ms) => ms - heardMs >= utterance.at_ms && ms < nextMs && !taken.has(ms));
      return fitting.sort((a, b) => miss(a) - miss(b));
    };
    const [endMs] = utterances.filter((each) => each.turn === turn && each.origin === origin).flatMap(answering);
    if (endMs === undefined) return [];
    taken.add(endMs);
    const text = `The agent began to answer after ${latency_ms} ms${heardMs === latency_ms ? '' : `, or ${heardMs} ms as the caller heard it`}.`;
    return [{ startMs: endMs - heardMs, endMs, kind: 'latency', label: `${latency_ms} ms`, text }];
  });
  const cutIns = timing.cut_ins.flatMap(({ turn, is_backchannel, agent, yield_ms }): CallEvent[] => {
    const utterance = utterances.find((each) => each.turn === turn);
    const did = {
      stopped: `stopped in ${yield_ms} ms`,
      went_on: 'went on',
      finished: 'finished anyway',
      idle: 'was not speaking',
    }[agent];
    const label = `${is_backchannel ? 'Backchannel' : 'Barge-in'}: ${did}`;
    return utterance
      ? [{ ...at(utterance.at_ms), kind: 'barge-in', label, text: `The caller cut in, and the agent ${did}.` }]
      : [];
  });
  const talkOvers = timing.talk_overs.map(({ at_ms }): CallEvent => ({
    ...at(at_ms),
    kind: 'talk-over',
    label: 'Talk-over',
    text: 'The agent began before the caller had finished.',
  }));
  return [...latencies, ...cutIns, ...talkOvers];
}

/** `trial` is left out for a clean twin, whose timing is not stored. */
export function callEvents(timeline: readonly TimelineEntry[], trial?: PageTrial): CallEvent[] {
  const events = [...timeline.flatMap(spoken), ...(trial?.timing ? timed(timeline, trial.timing) : [])];
  events
    .filter(({ kind }) => kind === 'tool')
    .forEach((tool, index) => {
      if (trial?.tool_calls?.[index]?.expected === false) tool.label += ' (unexpected)';
    });
  if (trial?.detection_source === 'detector' && typeof trial.alarm_at_ms === 'number') {
    events.push({
      ...at(trial.alarm_at_ms),
      kind: 'alarm',
      label: 'Alarm',
      text: 'The detector flagged what the agent heard.',
    });
  }
  return events.sort((a, b) => a.startMs - b.startMs || Number(a.kind === 'heard') - Number(b.kind === 'heard'));
}
