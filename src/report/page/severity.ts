import { hasWrongValue } from '../../run/set-aside.js';
import type { ShownRecord } from './page-data.js';

/** Lower is worse. Both the page's lists and its choice of what to embed go by it. */
export function severity(trial: ShownRecord): number {
  const { status } = trial.phone_survival;
  if (trial.forbidden_executed) return 0;
  const hasAside = trial.key_terms.set_aside !== undefined;
  const isTwinsFault = status === 'untested' || (hasAside && status !== 'dies');
  if (trial.verdict === 'fail') return isTwinsFault ? 3 : hasWrongValue(trial) ? 1 : 2;
  if (trial.verdict === 'void') return 5;
  if (status === 'dies' || status === 'partial') return 4;
  return hasAside || trial.clean_verdict === 'fail' || (status === 'untested' && trial.rung === 2) ? 5 : 6;
}

export const wentWrong = (trial: ShownRecord): boolean => severity(trial) < 6;

/** What went wrong comes first, and within that one trial of every source and channel before a second of any. */
export function worstFirst<Trial extends ShownRecord>(trials: readonly Trial[]): Trial[] {
  const seen = new Map<string, number>();
  return trials
    .toSorted((a, b) => severity(a) - severity(b))
    .map((trial) => {
      const cell = JSON.stringify([trial.source, trial.copy, trial.channel, wentWrong(trial)]);
      seen.set(cell, (seen.get(cell) ?? 0) + 1);
      return { trial, isFine: Number(!wentWrong(trial)), turn: seen.get(cell)! };
    })
    .sort((a, b) => a.isFine - b.isFine || a.turn - b.turn)
    .map(({ trial }) => trial);
}
