import { createHash } from 'node:crypto';
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { corpusReportSchema, type CorpusTrace } from '../records/corpus.js';
import { evidenceName, readTraces } from '../redteam/corpus/folder.js';
import { CorpusTally, judgeCorpus } from '../redteam/corpus/tally.js';
import { checkRecord } from '../redteam/smoke/check.js';
import { EVIDENCE_DIR, TRACES_FILE } from '../run/layout.js';
import { readInside } from '../run/plain-files.js';
import { sha256Hex } from '../support/hash.js';
import { broken, fieldDifferences } from './differences.js';

const MOST_PROBLEMS = 20;

function hasEvidence(dir: string, { id, evidence_sha256 }: CorpusTrace): boolean {
  const read = (name: string, sha256?: string): Buffer | undefined => {
    const bytes = existsSync(join(dir, EVIDENCE_DIR)) ? readInside(dir, EVIDENCE_DIR, name).bytes : undefined;
    return bytes && sha256Hex(bytes) === sha256 ? bytes : undefined;
  };
  const words = read(evidenceName(id), evidence_sha256)?.toString();
  return (
    words !== undefined &&
    [...words.matchAll(/"sha256": "([\da-f]{64})"/g)].every(([, sha256]) => read(`${sha256}.wav`, sha256))
  );
}

/** Sums a corpus's traces again, and judges them by its gate. */
export async function corpusProblems(dir: string, fields: object, metadataOnly: boolean): Promise<string[]> {
  const { record: report, problems } = checkRecord('report', corpusReportSchema, fields);
  if (!report) return problems;
  const { channels, rung, rows, ids_sha256 } = report.configuration;
  const [tally, ids, found] = [new CorpusTally(channels), createHash('sha256'), [] as string[]];
  let line = 0;
  for await (const { trace } of readTraces(dir)) {
    line++;
    const isSpoken = rung === 2 && !trace?.unspeakable && trace?.on_clean_twin !== 'void';
    const fits =
      trace &&
      (trace.on_channels?.length ?? 0) === (isSpoken ? channels.length : 0) &&
      (!isSpoken || trace.on_clean_twin);
    if (!fits) found.push(`${TRACES_FILE}, line ${line}, is not the trace of a row of this run.`);
    else if (isSpoken && !metadataOnly && !hasEvidence(dir, trace))
      found.push(`The evidence of ${TRACES_FILE}, line ${line}, is missing or has been changed.`);
    if (found.length >= MOST_PROBLEMS) return found;
    if (!fits) continue;
    tally.add(trace);
    ids.update(`${trace.id}\n`);
  }
  const { summary } = tally;
  return [
    ...found,
    ...broken(
      ['report', 'configuration'],
      [(tally.rows !== rows || ids.digest('hex') !== ids_sha256) && 'has other rows than the traces'],
    ),
    ...fieldDifferences(['report'], report, { summary, outcome: judgeCorpus(summary, report.gate) }, 'its traces'),
  ];
}
