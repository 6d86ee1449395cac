import { join } from 'node:path';
import type { Progress } from '../../support/progress.js';
import { REPORT_FILE, startRunDir, TRACES_FILE, writeWhole } from '../../run/layout.js';
import type { SmokeReport, SmokeTrace } from './contract.js';

/** Gives the folder, which has no evidence. */
export function saveSmoke(
  { report, traces }: { report: SmokeReport; traces: readonly SmokeTrace[] },
  out: string | undefined,
  progress: Progress,
): string {
  const dir = startRunDir(out, progress, { hasEvidence: false });
  writeWhole(join(dir, TRACES_FILE), traces.map((trace) => `${JSON.stringify(trace)}\n`).join(''));
  writeWhole(join(dir, REPORT_FILE), `${JSON.stringify(report, null, 2)}\n`);
  return dir;
}
