import type { VNode } from 'preact';
import { useMemo } from 'preact/hooks';
import type { PageTrial, RunData } from '../page-data.js';
import { count, distinguish } from './format.js';
import { Badge, Icon, resultOf, Scroller, Section, type Tone, usePaged } from './parts.js';
import { listLink, trialLink } from './route.js';
import { useKept } from './place.js';

const TONES: readonly Tone[] = ['bad', 'warn', 'none', 'good'];
const MOVES: Record<string, [rows: number, columns: number]> = {
  ArrowUp: [-1, 0],
  ArrowDown: [1, 0],
  ArrowLeft: [0, -1],
  ArrowRight: [0, 1],
};
const ROWS_A_STEP = 25;
/** With more, a cell shows its shape without the word. */
const MOST_WORDED_COLUMNS = 8;

/** A margin chooses its own channels, which are put from the easy end to the hard one. */
function channelsOf({ configuration: { channels, search }, summary }: RunData): string[] {
  if (!search) return channels.map(({ name }) => name);
  const names = summary.channels.map(({ channel }) => channel);
  const labels = distinguish(names);
  const place = (name: string): number => search.values.indexOf(Number(labels[names.indexOf(name)]!.split('=').at(-1)));
  return names.toSorted((a, b) => place(a) - place(b));
}

/** Rows with the most failures come first, and then those with the worst. */
function cellsOf(trials: readonly PageTrial[]): [row: number, cells: Map<string, PageTrial[]>][] {
  const rows = new Map<number, Map<string, PageTrial[]>>();
  for (const trial of trials) {
    const cells = rows.get(trial.row) ?? rows.set(trial.row, new Map()).get(trial.row)!;
    (cells.get(trial.channel) ?? cells.set(trial.channel, []).get(trial.channel)!).push(trial);
  }
  const failures = (cells: Map<string, PageTrial[]>): number =>
    [...cells.values()].flat().filter(({ verdict }) => verdict === 'fail').length;
  return [...rows].sort(([, a], [, b]) => failures(b) - failures(a));
}

function moveFocus(event: KeyboardEvent): void {
  const [move, cell] = [MOVES[event.key], (event.target as Element).closest('td')];
  if (!move || !cell || event.altKey || event.metaKey) return;
  event.preventDefault();
  const { rows } = cell.closest('table')!;
  let [row, column] = [cell.closest('tr')!.rowIndex, cell.cellIndex];
  // A margin's grid has empty cells, which are passed over.
  for (;;) {
    const next = rows[(row += move[0])]?.cells[(column += move[1])];
    if (next?.tagName !== 'TD') return;
    const link = next.querySelector('a');
    if (link) return link.focus();
  }
}

function Cell({ trials, name, isStop }: { trials: PageTrial[]; name: string; isStop: boolean }): VNode {
  const [first, results] = [trials[0]!, trials.map(resultOf)];
  const groups = TONES.map((tone) => ({ tone, alike: results.filter((result) => result.tone === tone) })).filter(
    ({ alike }) => alike.length > 0,
  );
  const labels = [...new Set(results.map(({ label }) => label))];
  const told = labels
    .map((label) => `${results.filter((result) => result.label === label).length} ${label}`)
    .join(', ');
  return (
    <a
      class={`cell ${groups[0]!.tone}`}
      href={trials.length === 1 ? trialLink(first) : listLink({ row: String(first.row), channel: first.channel })}
      tabIndex={isStop ? 0 : -1}
      aria-label={`${name} on ${first.channel}: ${told}`}
      title={told}
    >
      {trials.length === 1 ? (
        <span class="share">
          <Icon tone={results[0]!.tone} />
          <span>{results[0]!.label}</span>
        </span>
      ) : (
        groups.map(({ tone, alike }) => (
          <span class={`share ${tone}`} style={{ flexGrow: alike.length }}>
            <Icon tone={tone} />
            {count(alike.length)}
          </span>
        ))
      )}
    </a>
  );
}

export function Grid({ run }: { run: RunData }): VNode {
  const [sought, setSought] = useKept('search', '');
  const all = useMemo(() => cellsOf(run.trials), [run]);
  const legend = useMemo(
    () => [...new Map(run.trials.map(resultOf).map((one) => [one.tone + one.label, one])).values()],
    [run],
  );
  const found = all.filter(([row]) => run.sources[row]!.toLowerCase().includes(sought.toLowerCase()));
  const [rows, more] = usePaged('rows', found, ROWS_A_STEP);
  const channels = channelsOf(run);
  const isDense = channels.length > MOST_WORDED_COLUMNS;
  const option = run.configuration.search?.option;
  const labels = distinguish(channels).map((label) => (option ? label.split('=').at(-1)! : label));
  const firstStop = channels.find((channel) => rows[0]?.[1].has(channel));
  return (
    <Section
      title="Sources by channels"
      note="Worst source first. A cell holds every seed and voice, and opens them. Arrow keys move between cells."
    >
      <div class="toolbar">
        {legend.map((result) => (
          <Badge {...result} />
        ))}
        {all.length > ROWS_A_STEP && (
          <input
            type="search"
            aria-label="Find a source"
            placeholder="Find a source"
            value={sought}
            onInput={(event) => setSought(event.currentTarget.value)}
          />
        )}
      </div>
      <Scroller label="Sources by channels">
        <table
          class={isDense ? 'grid dense' : 'grid'}
          style={{ maxWidth: `${260 + 240 * channels.length}px` }}
          onKeyDown={moveFocus}
        >
          <thead>
            <tr>
              <th scope="col">Source{option && `, by ${option}`}</th>
              {labels.map((label, index) => (
                <th scope="col" title={channels[index]}>
                  {label.split(/(?<=[,:])/).map((part) => (
                    <>
                      {part}
                      <wbr />
                    </>
                  ))}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {rows.map(([row, cells], place) => (
              <tr key={row}>
                <th scope="row">{run.sources[row]}</th>
                {channels.map((channel) => (
                  <td>
                    {cells.has(channel) && (
                      <Cell
                        trials={cells.get(channel)!}
                        name={run.sources[row]!}
                        isStop={place === 0 && channel === firstStop}
                      />
                    )}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </Scroller>
      {more}
    </Section>
  );
}
