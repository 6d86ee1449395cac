import type { VNode } from 'preact';
import type { TimingRecord } from '../../../records/call.js';
import { namedStages } from '../../stages.js';
import { Section, Table } from './parts.js';

const Key = ({ stage, name }: { stage: string; name: string }): VNode => (
  <span class="stage-key">
    <i class={`stage ${stage}`} /> {name}
  </span>
);

/** One bar for each answer, all on one scale. */
export function StageBars({ responses }: Pick<TimingRecord, 'responses'>): VNode | null {
  const bars = responses
    .map(({ turn, origin, stages_ms }) => ({
      turn,
      origin,
      parts: namedStages(stages_ms).filter(({ value }) => value > 0),
    }))
    .filter(({ parts }) => parts.length > 0);
  if (bars.length === 0) return null;
  const longestMs = Math.max(...bars.map(({ parts }) => parts.reduce((sum, { value }) => sum + value, 0)));
  return (
    <Section
      title="Where the time went"
      note="From the end of the caller's speech to the start of the answer, as far as a witness gives the stages."
    >
      <ol class="stages">
        {bars.map(({ turn, origin, parts }) => (
          <li>
            <b>{`Turn ${turn}${origin === 'script' ? '' : `, ${origin}`}`}</b>
            <div class="stage-bar" aria-hidden="true">
              {parts.map(({ stage, name, value }) => (
                <i
                  class={`stage ${stage}`}
                  style={{ width: `${(100 * value) / longestMs}%` }}
                  title={`${name}: ${value} ms`}
                />
              ))}
            </div>
            <span class="note">
              {parts.map(({ stage, name, value }) => (
                <Key stage={stage} name={`${name} ${value} ms`} />
              ))}
            </span>
          </li>
        ))}
      </ol>
    </Section>
  );
}

export function StageTable({ stages }: Pick<TimingRecord, 'stages'>): VNode | null {
  const rows = namedStages(stages).map(({ stage, name, value }) => [
    <Key stage={stage} name={name} />,
    `${value.p50_ms} ms`,
    `${value.p95_ms} ms`,
    value.count,
  ]);
  if (rows.length <= 2) return null;
  return (
    <Section title="Where the time went">
      <Table label="Stages of the latency" head={['Stage', 'Median', '95th percentile', 'Answers']} rows={rows} />
    </Section>
  );
}
