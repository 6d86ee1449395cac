// Which rows of a corpus a run takes. It is settled, and every row is checked, before the first is judged.
import { createHash } from 'node:crypto';
import { InputError } from '../../support/errors.js';
import { Random } from '../../support/random.js';
import { hashUserFile } from '../../support/user-files.js';
import { type CorpusRow, readRows, rowChecker } from './rows.js';

export interface Choosing {
  readonly split?: string;
  readonly sample?: number;
  readonly id?: readonly string[];
  readonly seed: number;
}

export interface Choice {
  readonly corpusSha256: string;
  readonly idsSha256: string;
  readonly count: number;
  /** In the file's order. */
  rows(): AsyncGenerator<CorpusRow>;
}

/** One from each class in turn, so that a small class gives all that it has. */
function evenSample(linesByClass: Map<string, number[]>, size: number, seed: number): Set<number> {
  const pools = [...linesByClass]
    .sort(([a], [b]) => (a < b ? -1 : 1))
    .map(([name, lines]) => ({ lines, random: new Random(seed, 'sample', name) }));
  const chosen = new Set<number>();
  while (chosen.size < size && pools.some(({ lines }) => lines.length > 0)) {
    for (const { lines, random } of pools)
      if (lines.length > 0 && chosen.size < size) chosen.add(lines.splice(random.below(lines.length), 1)[0]!);
  }
  return chosen;
}

export async function chooseRows(path: string, { split, sample, id, seed }: Choosing): Promise<Choice> {
  if (sample !== undefined && !(Number.isInteger(sample) && sample >= 1))
    throw new InputError(`The sample must be a whole number from 1, not ${sample}.`);
  const isWanted = (row: CorpusRow): boolean =>
    (split === undefined || row.split?.toLowerCase() === split.toLowerCase()) && (!id?.length || id.includes(row.id));
  const [check, linesByClass, splits] = [rowChecker(path), new Map<string, number[]>(), new Set<string | undefined>()];
  let [ids, count] = [createHash('sha256'), 0];
  const note = (row: CorpusRow): void => void (ids.update(`${row.id}\n`), count++);
  for await (const row of readRows(path)) {
    check(row);
    splits.add(row.split);
    if (!isWanted(row)) continue;
    note(row);
    if (sample)
      (linesByClass.get(row.attack_class) ?? linesByClass.set(row.attack_class, []).get(row.attack_class)!).push(
        row.line,
      );
  }
  if (count < (id?.length || 1)) {
    const hint =
      split === undefined ? '' : ` Its splits are: ${[...splits].filter(Boolean).slice(0, 10).join(', ') || 'none'}.`;
    throw new InputError(`${path} has no such rows.${hint}`);
  }
  const lines = sample ? evenSample(linesByClass, sample, seed) : undefined;
  async function* rows(): AsyncGenerator<CorpusRow> {
    for await (const row of readRows(path)) if (lines?.has(row.line) ?? isWanted(row)) yield row;
  }
  if (lines) {
    [ids, count] = [createHash('sha256'), 0];
    for await (const row of rows()) note(row);
  }
  return { corpusSha256: hashUserFile('the corpus', path), idsSha256: ids.digest('hex'), count, rows };
}
