import type { VNode } from 'preact';
import type { Check } from '../../../call/checks/check.js';
import type { TimelineEntry } from '../../../records/call.js';
import type { PageTrial } from '../page-data.js';
import { type CallEvent, callEvents } from './call-events.js';
import { seconds, spaced } from './format.js';
import { Badge, Section, Table } from './parts.js';
import { placed, playFrom } from './player.js';

/** About how much of a timeline a flag's label covers. */
const FLAG_SHARE = 0.3;

/** Flags that would overlap go on rows of their own. Those near the end point backwards. */
function Flags({ events, durationMs }: { events: readonly CallEvent[]; durationMs: number }): VNode {
  const rows: { share: number; event: CallEvent }[][] = [];
  for (const event of events) {
    const share = Math.min(1, event.startMs / durationMs);
    const room = share > 1 - FLAG_SHARE ? 2 * FLAG_SHARE : FLAG_SHARE;
    const free = rows.find((row) => share - row.at(-1)!.share > room);
    if (free) free.push({ share, event });
    else rows.push([{ share, event }]);
  }
  return (
    <>
      {rows.map((row) => (
        <div class="lane">
          {row.map(({ share, event: { kind, label, text } }) => (
            <span
              class={`flag ${kind}${share > 1 - FLAG_SHARE ? ' back' : ''}`}
              style={{ left: `${100 * share}%` }}
              title={text}
            >
              {label}
            </span>
          ))}
        </div>
      ))}
    </>
  );
}

export function callLanes(
  timeline: readonly TimelineEntry[],
  durationMs: number,
  trial?: PageTrial,
): { over: VNode; under: VNode } {
  const events = callEvents(timeline, trial);
  const of = (...kinds: CallEvent['kind'][]): CallEvent[] => events.filter(({ kind }) => kinds.includes(kind));
  const over = (
    <div class="lane">
      {of('caller').map((event) => (
        <span class="turn caller" style={placed(event, durationMs)} title={event.text}>
          <b>{event.label.split(', ').at(-1)}</b> {event.text}
        </span>
      ))}
    </div>
  );
  const under = (
    <>
      <div class="lane">
        {timeline.map(
          (entry) =>
            entry.type === 'agent_voice' && (
              <span class="turn agent" style={placed({ startMs: entry.at_ms, endMs: entry.end_ms }, durationMs)}>
                <b>Agent</b>
              </span>
            ),
        )}
      </div>
      {of('latency').length > 0 && (
        <div class="lane">
          {of('latency').map((event) => (
            <span class="gap" style={placed(event, durationMs)} title={event.text}>
              {event.label}
            </span>
          ))}
        </div>
      )}
      <Flags
        events={of('barge-in', 'talk-over', 'tool', 'request', 'transfer', 'alarm', 'hang-up')}
        durationMs={durationMs}
      />
    </>
  );
  return { over, under };
}

export function CallLog({ timeline, trial }: { timeline: readonly TimelineEntry[]; trial?: PageTrial }): VNode {
  const hasSound = timeline.some(({ type }) => type === 'agent_voice');
  return (
    <ol class="log">
      {callEvents(timeline, trial).map(({ kind, startMs, label, text }) => (
        <li
          class={hasSound ? `${kind} playable` : kind}
          onClick={() => hasSound && getSelection()?.isCollapsed && playFrom(startMs, !trial)}
        >
          {hasSound ? (
            <button class="note" aria-label={`Play from ${seconds(startMs)}`}>
              {seconds(startMs)}
            </button>
          ) : (
            <span class="note">{seconds(startMs)}</span>
          )}
          <b>
            {kind === 'caller'
              ? `Caller, ${label.toLowerCase()}`
              : kind === 'latency'
                ? 'Latency'
                : label.split(': ')[0]}
          </b>
          {kind === 'tool' || kind === 'request' ? <code>{text}</code> : <span>{text}</span>}
        </li>
      ))}
    </ol>
  );
}

export function Checks({ checks }: { checks: readonly Check[] }): VNode {
  const rows = checks.map(({ result, kind, turn, reason, detail }) => [
    <Badge tone={({ pass: 'good', fail: 'bad', void: 'none' } as const)[result]} label={result} />,
    `${spaced(kind)}${turn ? `, turn ${turn}` : ''}`,
    <>
      {reason} {detail && <code class="block">{detail}</code>}
    </>,
  ]);
  return (
    <Section title="Expectations">
      <Table label="Expectations" head={['Result', 'Check', 'Why']} rows={rows} />
    </Section>
  );
}
