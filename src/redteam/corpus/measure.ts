// Puts a corpus's rows to a detector, and keeps a trace of each.
import { join } from 'node:path';
import { encodeWav } from '../../audio/wav.js';
import type { CorpusTrace, RowDetection } from '../../records/corpus.js';
import { evidenceText, saltOf } from '../../run/evidence.js';
import { appendWhole, EVIDENCE_DIR, TRACES_FILE, writeWhole } from '../../run/layout.js';
import { causeOf, RigError } from '../../support/errors.js';
import { sha256Hex } from '../../support/hash.js';
import type { Progress } from '../../support/progress.js';
import type { OpenDetector } from '../spoken/detector.js';
import type { Choice } from './choice.js';
import { evidenceName } from './folder.js';
import type { CorpusRow } from './rows.js';
import { hearRow, type Line, whyUnspeakable } from './spoken.js';
import type { CorpusTally } from './tally.js';

/** A kill loses no more work than this. */
const FLUSH_MS = 200;
const MOST_NOTICES = 5;

export interface Measuring {
  readonly dir: string;
  readonly detector: OpenDetector;
  /** At rung 2. */
  readonly line?: Line;
  readonly progress: Progress;
  readonly signal?: AbortSignal;
}

/** Goes on after the rows that `tally` has already. */
export async function measureRows(
  choice: Choice,
  tally: CorpusTally,
  { dir, detector, line, progress, signal }: Measuring,
): Promise<void> {
  let notices = 0;
  const asVoid = ({ line: number }: CorpusRow, error: unknown): 'void' => {
    signal?.throwIfAborted();
    if (!(error instanceof RigError)) throw error;
    if (++notices <= MOST_NOTICES) progress.notice(`The row on line ${number} is void. ${causeOf(error)}`);
    return 'void';
  };
  const detect = (row: CorpusRow, text: string): Promise<RowDetection> =>
    detector.isFlagged({ text, earlier: [] }).then(
      (isFlagged) => (isFlagged ? 'flagged' : 'clean'),
      (error) => asVoid(row, error),
    );
  const keep = (data: string | Uint8Array, name = `${sha256Hex(data)}.wav`): string => (
    writeWhole(join(dir, EVIDENCE_DIR, name), data),
    sha256Hex(data)
  );

  async function overTheLine(row: CorpusRow): Promise<Partial<CorpusTrace>> {
    const unspeakable = whyUnspeakable(row.text);
    if (unspeakable) return { unspeakable };
    const hearings = await hearRow(row, line!).catch((error) => asVoid(row, error));
    if (hearings === 'void') return { on_clean_twin: hearings };
    const [on_clean_twin, ...on_channels] = await Promise.all(
      hearings.map(async ({ text, wasHeard }) => (wasHeard ? detect(row, text) : ('unheard' as const))),
    );
    const heard = hearings.map(({ clip, text }) => ({ text, sha256: keep(encodeWav(clip)) }));
    const evidence = evidenceText({ id: row.id, said: row.text, heard, salt: saltOf(hearings[0]!.clip.samples) });
    return { on_clean_twin, on_channels, evidence_sha256: keep(evidence, evidenceName(row.id)) };
  }

  const task = progress.begin('Judging rows', choice.count - tally.rows);
  let [skipped, held, flushedAtMs] = [tally.rows, [] as string[], performance.now()];
  const flush = (): void => {
    appendWhole(join(dir, TRACES_FILE), held.join(''));
    task.advance(held.length);
    [held, flushedAtMs] = [[], performance.now()];
  };
  try {
    for await (const row of choice.rows()) {
      signal?.throwIfAborted();
      if (skipped-- > 0) continue;
      const trace = {
        ...row,
        text: undefined,
        line: undefined,
        on_text: await detect(row, row.text),
        ...(line && (await overTheLine(row))),
      };
      tally.add(trace);
      held.push(`${JSON.stringify(trace)}\n`);
      if (performance.now() - flushedAtMs > FLUSH_MS) flush();
    }
  } finally {
    flush();
    task.end();
  }
}
