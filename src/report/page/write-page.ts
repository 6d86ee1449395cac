import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { pathToFileURL } from 'node:url';
import { StoredRun } from '../../run/stored-run.js';
import { isFields } from '../../support/fields.js';
import { isWithin } from '../../support/folder-walk.js';
import { type Progress, silentProgress } from '../../support/progress.js';
import { reportSchema } from '../../redteam/smoke/contract.js';
import { ignoreForGit, patternOf } from '../../run/git-ignore.js';
import { EVIDENCE_DIR, ignorePrivateParts, PAGE_FILE, writeWhole, writing } from '../../run/layout.js';
import { damaged, readReport, readReportFile } from '../../run/report-file.js';
import { embedAudio } from './embed-audio.js';
import { inertJson, pageHtml } from './html.js';
import type { RunData } from './page-data.js';
import { runData } from './run-data.js';

export interface PageOptions {
  /** False leaves out all audio and words, which makes the page safe to share. The default is true. */
  evidence?: boolean;
  /** The default is `report.html` in the run folder. */
  out?: string;
  progress?: Progress;
}

/** Of the data and the audio together, which leaves room for the script within 25 MB. */
const MOST_BYTES = 23_000_000;
/** A run whose records alone fill the page still embeds its worst failures. */
const LEAST_AUDIO_BYTES = 2_000_000;
const OWNER_ONLY = 0o600;

function folderUrl(dir: string, page: string): string {
  const path = relative(dirname(page), dir);
  if (isAbsolute(path)) return `${pathToFileURL(path).href}/`;
  return `${(path || '.').split(sep).map(encodeURIComponent).join('/')}/`;
}

function smokePage(file: string, value: unknown): string {
  const report = reportSchema.safeParse(value).data;
  if (!report) throw damaged(file, 'it breaks the contract of a smoke report');
  return pageHtml({ kind: 'smoke', report });
}

async function runPage(file: string, out: string, { evidence = true, progress }: PageOptions): Promise<string> {
  const [report, dir] = [readReport(file), resolve(dirname(file))];
  const run = evidence && existsSync(join(dir, EVIDENCE_DIR)) ? new StoredRun(dir, [], report.trials) : undefined;
  const shown = await runData(report, run);
  if (!run) return pageHtml({ ...shown, evidence: evidence ? 'absent' : 'left_out' });
  const data: RunData = { ...shown, evidence: 'included', folderUrl: folderUrl(dir, out) };
  const stages = data.trials.flatMap((trial) => (typeof trial.evidence === 'object' ? [trial.evidence.stages] : []));
  const mostBytes = Math.max(LEAST_AUDIO_BYTES, MOST_BYTES - Buffer.byteLength(inertJson(data)));
  return pageHtml(data, await embedAudio(run, stages, mostBytes, progress ?? silentProgress));
}

function ignorePage(dir: string, page: string): void {
  if (!isWithin(dir, page) || !existsSync(join(dir, EVIDENCE_DIR))) return;
  ignorePrivateParts(dir);
  ignoreForGit(dir, [patternOf(relative(dir, page).split(sep).join('/'))]);
}

/** Writes the page of a finished run from its folder alone, and gives the page's path. */
export async function writePage(dir: string, options: PageOptions = {}): Promise<string> {
  const { file, value } = readReportFile(dir);
  const out = options.out ?? join(dirname(file), PAGE_FILE);
  const html = isFields(value) && 'benchmark' in value ? smokePage(file, value) : await runPage(file, out, options);
  writing(out, () => mkdirSync(dirname(out), { recursive: true }));
  if (options.evidence !== false) ignorePage(resolve(dirname(file)), resolve(out));
  writeWhole(out, html, options.evidence === false ? undefined : OWNER_ONLY);
  return out;
}

/** Whether the folder's page was made to be shared, so that it must not gain the evidence unasked. */
export function leavesOutEvidence(dir: string): boolean {
  const page = join(dir, PAGE_FILE);
  return existsSync(page) && readFileSync(page).includes('"evidence":"left_out"');
}
