// A corpus's run folder, which a stopped run goes on in.
import { createReadStream, existsSync, mkdirSync, rmSync, truncateSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { type CorpusPlan, type CorpusTrace, corpusTraceSchema } from '../../records/corpus.js';
import { canonicalJson } from '../../run/canonical.js';
import { EVIDENCE_DIR, REPORT_FILE, startRunDir, TRACES_FILE, writeWhole, writing } from '../../run/layout.js';
import { readInside, refuseLink } from '../../run/plain-files.js';
import { sha256Hex } from '../../support/hash.js';
import { parseObject } from '../../support/json-lines-process.js';
import type { Progress } from '../../support/progress.js';

/** There only while the run is unfinished. */
const PLAN_FILE = 'corpus.json';

/** An id is anyone's text, and names no file. */
export const evidenceName = (id: string): string => `${sha256Hex(id).slice(0, 32)}.json`;

/** A line that is no trace gives nothing. */
export async function* readTraces(dir: string): AsyncGenerator<{ trace?: CorpusTrace; bytes: number }> {
  refuseLink(join(dir, TRACES_FILE));
  for await (const line of createInterface({ input: createReadStream(join(dir, TRACES_FILE)) })) {
    yield { trace: corpusTraceSchema.safeParse(parseObject(line)).data, bytes: Buffer.byteLength(line) + 1 };
  }
}

/** Gives each trace that an unfinished run of the same plan left to `onTrace`. Any other run in `out` moves to `earlier/`. */
export async function openCorpusDir(
  out: string,
  plan: CorpusPlan,
  progress: Progress,
  onTrace: (trace: CorpusTrace) => void,
): Promise<string> {
  const text = canonicalJson(plan);
  const goesOn =
    existsSync(join(out, TRACES_FILE)) &&
    !existsSync(join(out, REPORT_FILE)) &&
    readInside(out, PLAN_FILE).bytes?.toString() === text;
  const dir = goesOn ? resolve(out) : startRunDir(out, progress);
  const [whole, size] = [{ bytes: 0 }, goesOn ? readInside(dir, TRACES_FILE).bytes!.length : 0];
  for await (const { trace, bytes } of readTraces(dir)) {
    if (!trace || whole.bytes + bytes > size) break;
    whole.bytes += bytes;
    onTrace(trace);
  }
  refuseLink(join(dir, EVIDENCE_DIR));
  writing(dir, () => {
    truncateSync(join(dir, TRACES_FILE), whole.bytes);
    if (plan.rung === 2) mkdirSync(join(dir, EVIDENCE_DIR), { recursive: true });
  });
  writeWhole(join(dir, PLAN_FILE), text);
  return dir;
}

export function finishCorpusDir(dir: string, report: object): void {
  writeWhole(join(dir, REPORT_FILE), `${JSON.stringify(report, null, 2)}\n`);
  rmSync(join(dir, PLAN_FILE));
}
