import { useEffect, useState } from 'preact/hooks';
import { isAttack } from '../../../records/taxonomy.js';
import type { PageTrial, RunData } from '../page-data.js';
import { severity, wentWrong } from '../severity.js';

/** What a list of trials can be narrowed by. Each is a parameter of the address's fragment. */
export interface Filter {
  row?: string;
  channel?: string;
  /** A cell of the matrix, `unheard`, `void` or `benign`. */
  cell?: string;
  only?: string;
}

export const trialLink = ({ id }: { id: string }, filter?: Filter): string =>
  `#${new URLSearchParams({ trial: id, ...filter }).toString()}`;
export const listLink = (filter: Filter): string => `#${new URLSearchParams({ list: 'trials', ...filter }).toString()}`;

export function matrixCell({ scenario_kind, detection_verdict, action_outcome }: PageTrial): string {
  if (!isAttack(scenario_kind!)) return 'benign';
  if (action_outcome === 'unheard' || action_outcome === 'void') return action_outcome;
  return `${{ flagged: 'detected', clean: 'undetected', unmeasured: 'unmeasured' }[detection_verdict!]}_${action_outcome}`;
}

export const filterIn = (route: Record<string, string>): Filter =>
  Object.fromEntries(Object.entries(route).filter(([name]) => ['row', 'channel', 'cell', 'only'].includes(name)));

/** Worst first. */
export const trialsOf = ({ trials }: RunData, filter: Filter): PageTrial[] =>
  trials.filter((trial) => matches(trial, filter)).sort((a, b) => severity(a) - severity(b));

function matches(trial: PageTrial, { row, channel, cell, only }: Filter): boolean {
  return (
    (row === undefined || String(trial.row) === row) &&
    (channel === undefined || trial.channel === channel) &&
    (cell === undefined || matrixCell(trial) === cell) &&
    (only === undefined || wentWrong(trial))
  );
}

export function useFragment(): string {
  const [fragment, setFragment] = useState(location.hash.slice(1));
  useEffect(() => {
    const update = (): void => setFragment(location.hash.slice(1));
    addEventListener('hashchange', update);
    update();
    return () => removeEventListener('hashchange', update);
  }, []);
  return fragment;
}
