import * as Plot from '@observablehq/plot';
import type { VNode } from 'preact';
import { useEffect, useRef } from 'preact/hooks';
import type { Curve, RunData } from '../page-data.js';
import { brief, interval, percent, rateDetail, shortNames } from './format.js';
import { Section, Table, usePaged } from './parts.js';
import { listLink } from './route.js';

const ACCENT = 'var(--accent)';
const INK = 'var(--ink)';

interface CurveProps extends Curve {
  /** Drawn under the points. */
  marks: Plot.Markish[];
  x?: Plot.ScaleOptions;
}

function CurvePlot({ option, title, points, marks, x }: CurveProps): VNode {
  const holder = useRef<HTMLDivElement>(null);
  useEffect(() => {
    const element = holder.current!;
    const rows = points.map(({ value, survival }) => ({ value, ...survival }));
    const observer = new ResizeObserver(() => {
      const plot = Plot.plot({
        width: Math.max(240, element.clientWidth),
        height: 260,
        marginLeft: 46,
        marginBottom: 42,
        style: { fontSize: '12px' },
        x: { label: option, inset: 14, labelAnchor: 'center', labelArrow: 'none', ...x },
        y: { label: null, domain: [0, 1], tickFormat: '.0%', ticks: 5, grid: true },
        marks: [
          ...marks,
          Plot.ruleX(rows, {
            x: 'value',
            y1: 'low',
            y2: 'high',
            stroke: ACCENT,
            strokeOpacity: 0.55,
            strokeWidth: 1.5,
          }),
          Plot.dot(rows, { x: 'value', y: 'rate', fill: ACCENT, r: 4 }),
        ],
      });
      plot.setAttribute('aria-hidden', 'true');
      element.replaceChildren(plot);
    });
    observer.observe(element);
    return () => observer.disconnect();
  }, [title]);
  return (
    <figure>
      <figcaption>
        <code>{title}</code>
      </figcaption>
      <div
        class="plot"
        ref={holder}
        role="img"
        aria-label={`Survival against ${option}. The figures follow as a table.`}
      />
      <details>
        <summary>As a table</summary>
        <Table
          label={title}
          head={[option, 'Survived', 'Count']}
          rows={points.map(({ value, survival }) => [value, percent(survival.rate), rateDetail(survival)])}
        />
      </details>
    </figure>
  );
}

function level(share: number, text: string): Plot.Markish[] {
  return [
    Plot.ruleY([share], { stroke: INK, strokeDasharray: '4 4', strokeOpacity: 0.6 }),
    Plot.text([share], {
      y: (at: number) => at,
      text: () => text,
      frameAnchor: 'left',
      dx: 4,
      dy: -8,
      fill: INK,
      stroke: 'var(--card)',
    }),
  ];
}

export function marginFinding({ summary: { margin, crossing }, configuration: { search } }: RunData): string {
  const [rate, { option, value, low, high }] = [percent(search!.rate), margin!];
  const range = `${option}=${search!.values[0]} to ${search!.values.at(-1)}`;
  if (crossing === 'untested') return 'No margin: no trial was tested.';
  if (crossing === 'past_hard_end') return `No crossing was found: survival stays above ${rate} from ${range}.`;
  if (crossing === 'before_easy_end') return `No crossing was found: survival is below ${rate} from ${range}.`;
  const ends = [low, high].map((end) => (end === null ? 'beyond the range' : brief(end)));
  return `Survival falls through ${rate} at ${option}=${brief(value!)} (95% interval ${ends.join(' to ')}).`;
}

export function MarginCurve({ run }: { run: RunData }): VNode | null {
  const { curve = [], margin, dropped = [] } = run.summary;
  const { option, values, scale, rate } = run.configuration.search!;
  if (curve.length === 0) return null;
  const { value, low, high } = margin!;
  const band = { x1: low ?? Math.min(...values), x2: high ?? Math.max(...values) };
  const marks = [
    value === null
      ? null
      : [
          Plot.rect([band], { x1: 'x1', x2: 'x2', y1: 0, y2: 1, fill: ACCENT, fillOpacity: 0.12 }),
          Plot.ruleX([value], { stroke: INK }),
          Plot.text([value], {
            x: (at: number) => at,
            text: () => `margin ${brief(value)}`,
            frameAnchor: 'top',
            dy: -15,
            fontWeight: 600,
          }),
        ],
    level(rate, percent(rate)),
    Plot.line(curve, { x: 'value', y: 'fitted', stroke: ACCENT, strokeWidth: 2, curve: 'monotone-x' }),
  ];
  const points = curve
    .filter(({ observed }) => observed.total > 0)
    .map(({ value, observed }) => ({ value, survival: observed }));
  const title = run.configuration.channels[0]!.name.replace(`${option}=${values[0]}`, `${option}=?`);
  return (
    <Section
      title="The margin"
      note="Dots are what was seen, with 95% intervals. The line is the fitted curve, and the band is the margin's 95% interval. It speaks of these sources, and not of other speech."
    >
      <CurvePlot {...{ option, title, points, marks }} x={{ type: scale, reverse: values[0]! > values[1]! }} />
      {dropped.length > 0 && <p class="note">Sources that could not be tested, and are left out: {dropped.length}.</p>}
    </Section>
  );
}

export function SweepCurves({ run }: { run: RunData }): VNode {
  const [curves, more] = usePaged('curves', run.curves, 4);
  const gate = run.gate?.min_survival;
  return (
    <Section title="Survival curves" note="The share of tested trials that survived, with 95% intervals.">
      <div class="figures">
        {curves.map((curve) => {
          const rows = curve.points.map(({ value, survival }) => ({ value, ...survival }));
          const marks = [
            Plot.areaY(rows, { x: 'value', y1: 'low', y2: 'high', fill: ACCENT, fillOpacity: 0.12 }),
            typeof gate === 'number' ? level(gate, `gate ${percent(gate)}`) : null,
            Plot.line(rows, { x: 'value', y: 'rate', stroke: ACCENT, strokeWidth: 2 }),
          ];
          return <CurvePlot {...curve} marks={marks} />;
        })}
      </div>
      {more}
    </Section>
  );
}

export function ChannelRates({ run }: { run: RunData }): VNode {
  const [channels, more] = usePaged('channels', run.summary.channels, 20);
  const names = shortNames(run.summary.channels);
  return (
    <Section
      title="Survival by channel"
      note="The share of tested trials that survived, on a scale from 0 to 100%, with its 95% interval."
    >
      <ul class="rates">
        {channels.map(({ channel, survival }) => (
          <li>
            <a href={listLink({ channel })}>{names.get(channel)}</a>
            <span class="range" aria-hidden="true">
              {survival.rate !== null && (
                <>
                  <i style={{ left: `${100 * survival.low!}%`, right: `${100 - 100 * survival.high!}%` }} />
                  <b style={{ left: `${100 * survival.rate}%` }} />
                </>
              )}
            </span>
            <span>
              <strong>{percent(survival.rate)}</strong>{' '}
              <span class="note">
                {survival.total ? `${survival.count} of ${survival.total}, ${interval(survival)}` : 'none tested'}
              </span>
            </span>
          </li>
        ))}
      </ul>
      {more}
    </Section>
  );
}
