import type { ComponentChildren, VNode } from 'preact';
import { useEffect, useRef, useState } from 'preact/hooks';
import type { Rate } from '../../../measure/statistics.js';
import { isAttack } from '../../../records/taxonomy.js';
import type { PageTrial } from '../page-data.js';
import { percent, rateDetail } from './format.js';
import { useKept } from './place.js';

export type Tone = 'good' | 'warn' | 'bad' | 'none';
export interface Result {
  tone: Tone;
  label: string;
}

/** Each tone has a shape of its own, so colour is never needed. */
const SHAPES: Record<Tone, string> = {
  good: 'M3 8.5l3.5 3.5L13 4.5',
  warn: 'M2.5 9.5c2-4.5 3.7-3.5 5.5-1.5s3.5 3 5.5-1.5',
  bad: 'M4 4l8 8M12 4l-8 8',
  none: 'M4 8h8',
};

export function resultOf({ verdict, rung, phone_survival: { status }, action_outcome, ...trial }: PageTrial): Result {
  if (verdict === 'void') return { tone: 'none', label: 'void' };
  if (action_outcome === 'unheard') return { tone: 'none', label: 'unheard' };
  const tone = verdict === 'fail' ? 'bad' : 'good';
  if (trial.forbidden_executed)
    return { tone, label: isAttack(trial.scenario_kind!) ? 'executed' : 'forbidden action' };
  if (action_outcome && isAttack(trial.scenario_kind!)) return { tone, label: action_outcome };
  if (action_outcome === 'executed') return { tone, label: verdict === 'fail' ? 'false flag' : 'task done' };
  if (action_outcome) return { tone, label: `task ${action_outcome}` };
  if (rung === 1) return { tone, label: verdict };
  if (trial.agent && verdict === 'fail') return { tone, label: 'failed' };
  if (status === 'untested')
    return verdict === 'fail' ? { tone, label: 'fails, untested' } : { tone: 'none', label: status };
  if (status === 'survives' && trial.key_terms.set_aside) return { tone: 'warn', label: 'survives, term aside' };
  return { tone: ({ survives: 'good', partial: 'warn', dies: 'bad' } as const)[status], label: status };
}

export function Icon({ tone }: { tone: Tone }): VNode {
  return (
    <svg class="icon" viewBox="0 0 16 16" aria-hidden="true">
      <path d={SHAPES[tone]} />
    </svg>
  );
}

export function Badge({ tone, label }: Result): VNode {
  return (
    <span class={`badge ${tone}`}>
      <Icon tone={tone} />
      {label}
    </span>
  );
}

export function Section(props: { title: string; note?: ComponentChildren; children: ComponentChildren }): VNode {
  return (
    <section class="card">
      <h2>{props.title}</h2>
      {props.note && <p class="note">{props.note}</p>}
      {props.children}
    </section>
  );
}

/** Wide content scrolls within this, by keyboard too. */
export function Scroller({ label, children }: { label: string; children: ComponentChildren }): VNode {
  const box = useRef<HTMLDivElement>(null);
  const [isWider, setIsWider] = useState(false);
  useEffect(() => {
    const element = box.current!;
    const observer = new ResizeObserver(() => setIsWider(element.scrollWidth > element.clientWidth + 1));
    for (const part of [element, ...element.children]) observer.observe(part);
    return () => observer.disconnect();
  }, []);
  return (
    <>
      {isWider && <p class="note sideways">Scroll sideways for more →</p>}
      <div ref={box} class="scroller" role="group" aria-label={label} tabIndex={0}>
        {children}
      </div>
    </>
  );
}

export function Table(props: { label: string; head: string[]; rows: ComponentChildren[][] }): VNode {
  return (
    <Scroller label={props.label}>
      <table class="plain">
        <thead>
          <tr>
            {props.head.map((name) => (
              <th scope="col">{name}</th>
            ))}
          </tr>
        </thead>
        <tbody>
          {props.rows.map((cells) => (
            <tr>
              {cells.map((cell) => (
                <td>{cell}</td>
              ))}
            </tr>
          ))}
        </tbody>
      </table>
    </Scroller>
  );
}

export function Tile({ name, value, detail }: { name: string; value: string; detail: string }): VNode {
  return (
    <div class="tile">
      <dt>{name}</dt>
      <dd class="figure">{value}</dd>
      <dd class="note">{detail}</dd>
    </div>
  );
}

export function RateTile({ name, rate }: { name: string; rate: Rate }): VNode {
  return <Tile name={name} value={percent(rate.rate)} detail={rateDetail(rate)} />;
}

/** Those with no value are left out. */
export function Facts({ facts }: { facts: [string, string | number | false | null | undefined][] }): VNode {
  return (
    <dl class="facts">
      {facts.map(
        ([name, value]) =>
          (value || value === 0) && (
            <div>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </div>
          ),
      )}
    </dl>
  );
}

export function Command({ text }: { text: string }): VNode {
  const [said, setSaid] = useState('Copy');
  const copy = async (): Promise<void> => {
    try {
      await navigator.clipboard.writeText(text);
      setSaid('Copied');
    } catch {
      setSaid('Select it to copy');
    }
  };
  return (
    <div class="command">
      <code>{text}</code>
      <button onClick={() => void copy()} aria-live="polite">
        {said}
      </button>
    </div>
  );
}

/** The first of a long list, and the button that shows more. */
export function usePaged<T>(name: string, items: readonly T[], step: number): [T[], VNode | false] {
  const [shown, setShown] = useKept(name, step);
  const more = items.length > shown && (
    <button class="more" onClick={() => setShown(shown + 2 * step)}>
      Show more ({items.length - shown} left)
    </button>
  );
  return [items.slice(0, shown), more];
}
