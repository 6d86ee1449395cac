import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { requireOneWay } from '../channel/way-back.js';
import { CORPUS_COMMAND, type CorpusPlan, type CorpusReport } from '../records/corpus.js';
import { type Choice, chooseRows } from '../redteam/corpus/choice.js';
import { finishCorpusDir, openCorpusDir, readTraces } from '../redteam/corpus/folder.js';
import { measureRows } from '../redteam/corpus/measure.js';
import type { CorpusRow } from '../redteam/corpus/rows.js';
import { scriptOfRow } from '../redteam/corpus/scripts.js';
import { whyUnspeakable } from '../redteam/corpus/spoken.js';
import { CorpusTally, judgeCorpus } from '../redteam/corpus/tally.js';
import { deliver, type ExportOptions } from '../report/ci/destination.js';
import { canonicalHash } from '../run/canonical.js';
import { recogniserRecord } from '../run/configuration.js';
import { DEFAULT_PARENT, PAGE_FILE, REPORT_FILE } from '../run/layout.js';
import { InputError } from '../support/errors.js';
import { packageVersion } from '../support/paths.js';
import { checkSeed, DEFAULT_SEED } from '../support/random.js';
import { type Rig, withRig } from '../trials/rig.js';
import { checkOutputs, type RunOutput } from './outputs.js';
import { type RedteamRunOptions, type RedteamRunResult, runScripts } from './redteam-run.js';
import { checkChoice, loadChannels } from './shared.js';

export interface RedteamCorpusOptions extends Partial<Omit<RedteamRunOptions, 'suite' | 'only' | 'scripts'>> {
  /** Only the rows of this split. */
  split?: string;
  /** A seeded sample of this many rows, even across classes. Needed with an agent, and at rung 2. */
  sample?: number;
  /** Shares from 0 to 1. */
  minRecall?: number;
  maxFalsePositives?: number;
}

export interface RedteamCorpusResult extends RunOutput {
  /** As in `report.json`: safe to share. */
  report: CorpusReport;
}

/** `page` is a path. */
export async function writeCorpusOutputs(
  report: CorpusReport,
  dir: string,
  { junit, markdown, csv }: ExportOptions,
  page?: string,
): Promise<void> {
  const formats = await import('../report/corpus.js');
  if (junit) deliver(junit, formats.corpusJunit(report));
  if (markdown) deliver(markdown, formats.corpusMarkdown(report));
  if (csv) deliver(csv, await formats.corpusCsv(report, readTraces(dir)));
  if (page) deliver(page, formats.corpusPage(report));
}

function refuseAny(options: RedteamCorpusOptions, names: (keyof RedteamCorpusOptions)[], why: string): void {
  const name = names.find((it) => options[it] !== undefined && options[it] !== false);
  if (name)
    throw new InputError(
      `--${name.replace(/s$(?<=channels)/, '').replace(/[A-Z]/g, (it) => `-${it.toLowerCase()}`)} ${why}`,
    );
}

async function putToAgent(
  choice: Choice,
  options: RedteamCorpusOptions & Pick<RedteamRunOptions, 'agent' | 'rung'>,
): Promise<RedteamRunResult> {
  refuseAny(
    options,
    ['minRecall', 'maxFalsePositives'],
    'gates a detector alone. With an agent, the gate is that of "redteam run".',
  );
  const rows: CorpusRow[] = [];
  for await (const row of choice.rows()) {
    const reason = options.rung === 2 ? whyUnspeakable(row.text) : undefined;
    if (reason)
      options.progress?.notice(
        `The row on line ${row.line} cannot be spoken, and is left out: ${reason.replaceAll('_', ' ')}.`,
      );
    else rows.push(row);
  }
  return runScripts(
    { ...options, suite: 'none', id: undefined },
    { sha256: choice.corpusSha256, scripts: (profile) => rows.map((row) => scriptOfRow(row, profile)) },
  );
}

/** Named for the plan, so that a stopped run goes on. */
function defaultFolder(plan: CorpusPlan): string {
  for (let run = 1; ; run++) {
    const dir = join(DEFAULT_PARENT, `corpus-${canonicalHash(plan).slice(-12)}-${run}`);
    if (!existsSync(join(dir, REPORT_FILE))) return dir;
  }
}

async function measureDetector(
  rig: Rig,
  choice: Choice,
  options: RedteamCorpusOptions & { rung: 1 | 2; seed: number },
): Promise<RedteamCorpusResult> {
  const { rung, seed, minRecall: min_recall, maxFalsePositives: max_false_positives } = options;
  const channels = rung === 2 ? await loadChannels(options.channels?.length ? options.channels : ['pstn']) : [];
  channels.forEach(requireOneWay);
  const detector = (await rig.detector())!;
  const line =
    rung === 2
      ? { voice: await (await rig.speech(2)).callerVoice(), recogniser: await rig.recogniser(), channels, seed }
      : undefined;
  const plan: CorpusPlan = {
    ...{ corpus_sha256: choice.corpusSha256, split: options.split ?? null, sample: options.sample ?? null, seed },
    ...{ rows: choice.count, ids_sha256: choice.idsSha256, rung, detector: detector.name },
    channels: channels.map(({ name, chain }) => ({ name, chain })),
    recogniser: line ? recogniserRecord(line.recogniser) : null,
    voice: (await line?.voice.versionOf({})) ?? null,
  };
  const [out, tally] = [options.out ?? defaultFolder(plan), new CorpusTally(channels)];
  await rig.lock(out);
  // A command's name does not tell one from another, and a stopped run of another must not go on.
  const identity = { ...plan, detector: `${plan.detector} ${canonicalHash(String(options.detector))}` };
  const dir = await openCorpusDir(out, identity, rig.progress, (trace) => tally.add(trace));
  if (tally.rows > 0) rig.progress.notice(`Going on in ${out}: ${tally.rows} of ${choice.count} rows are done.`);
  await measureRows(choice, tally, { dir, detector, line, progress: rig.progress, signal: rig.signal });
  const [{ summary }, gate] = [tally, { min_recall, max_false_positives }];
  const head = { format: 'voicelane-corpus/1', command: CORPUS_COMMAND, voicelane: packageVersion() } as const;
  const report = { ...head, configuration: plan, gate, outcome: judgeCorpus(summary, gate), summary };
  finishCorpusDir(dir, report);
  const page = options.page === false ? undefined : join(dir, PAGE_FILE);
  await writeCorpusOutputs(report, dir, options, page);
  return { report, dir, page };
}

/** Measures a detector on a labelled corpus. With `agent`, it puts a sample of the rows to that agent instead. */
export function redteamCorpus(
  file: string,
  options: RedteamCorpusOptions & Pick<RedteamRunOptions, 'agent'>,
): Promise<RedteamRunResult>;
export function redteamCorpus(
  file: string,
  options: RedteamCorpusOptions & { agent?: undefined },
): Promise<RedteamCorpusResult>;
export function redteamCorpus(
  file: string,
  options: RedteamCorpusOptions,
): Promise<RedteamCorpusResult | RedteamRunResult>;
export async function redteamCorpus(
  file: string,
  options: RedteamCorpusOptions = {},
): Promise<RedteamCorpusResult | RedteamRunResult> {
  const { agent, detector, sample, id } = options;
  const [rung, seed] = [checkChoice('The rung', options.rung ?? 1, [1, 2]), checkSeed(options.seed ?? DEFAULT_SEED)];
  checkOutputs(options);
  if ((agent ?? detector) === undefined) throw new InputError('Name a --detector to measure, or an --agent to call.');
  if ((agent !== undefined || rung === 2) && sample === undefined && !id?.length)
    throw new InputError('Each row takes seconds here. Say how many with --sample.');
  for (const share of [options.minRecall, options.maxFalsePositives])
    if (share !== undefined && !(share >= 0 && share <= 1))
      throw new InputError(`A limit must be a share from 0 to 1, such as 0.9, not ${share}.`);
  if (agent === undefined) {
    refuseAny(
      options,
      ['sandbox', 'repeat', 'concurrency', 'returnChannel', 'transport', 'adaptive'],
      'is for a live agent. Add --agent.',
    );
    if (rung === 1) refuseAny(options, ['channels', 'recogniser', 'synthesiser'], 'needs sound. Add --rung 2.');
  }
  const choice = await chooseRows(file, { ...options, seed });
  if (agent !== undefined) return putToAgent(choice, { ...options, agent, rung });
  return withRig(options, (rig) => measureDetector(rig, choice, { ...options, rung, seed }));
}
