import { callCommand, type CallCommandOptions } from '../../analysis/blame/call-command.js';
import { recogniserArgs } from '../../analysis/blame/run-recogniser.js';
import { isAgentTrial } from '../../records/kind.js';
import type { StoredRun } from '../../run/stored-run.js';
import { formatChain } from '../../channel/chain-syntax.js';
import { factsOf } from '../../connectors/table.js';
import { resultOf } from '../../run/gate.js';
import { earlierRulesNote } from '../../run/rules.js';
import { groupBy } from '../../run/summary.js';
import { isModelName } from '../../speech/models/names.js';
import type { RunReport, RunTrial } from '../../records/reports.js';
import { curvesOf } from './curves.js';
import type { PageTrial, RunData } from './page-data.js';
import { worstFirst } from './severity.js';
import { ifReadable, stepsIn, trialEvidence } from './trial-evidence.js';

/** Past this, a trial links to its words. */
const MOST_WORDS_BYTES = 8_000_000;
const UNSHOWN = new Set(['versions', 'audio_hashes', 'attempts', 'clean_attempts', 'evidence_sha256']);

const sourceKey = ({ source, copy }: RunTrial): string => JSON.stringify([source, copy]);

/** The report knows a user's recording only by its hash, and the evidence by its name. */
function labelOf(trials: readonly RunTrial[], run: StoredRun | undefined): string {
  const { source, copy } = trials[0]!;
  if (!source.startsWith('sha256:')) return copy ? `${source} (${copy})` : source;
  for (const trial of run ? trials : []) {
    const label = ifReadable(() => (isAgentTrial(trial) ? source : run!.evidence(trial).label));
    if (label) return label;
  }
  return `recording ${source.replace(/^sha256:(.{8})\w*/, '$1')}${copy ? ` (${copy})` : ''}`;
}

async function pageTrial(trial: RunTrial, row: number, report: RunReport, run?: StoredRun): Promise<PageTrial> {
  const record = Object.fromEntries(Object.entries(trial).filter(([field]) => !UNSHOWN.has(field)));
  const shown = { ...record, row } as PageTrial;
  const setAside = trial.attempts.flatMap(({ outcome, reason }) => (outcome === 'counted' ? [] : (reason ?? outcome)));
  if (setAside.length > 0) shown.setAside = setAside;
  if (isAgentTrial(trial)) {
    shown.callCommand = await callCommand(trial, {
      chain: formatChain(stepsIn(run, trial)),
      redteam: 'suite' in report ? (report as CallCommandOptions['redteam']) : undefined,
    });
  }
  return shown;
}

/** With no `run`, it is made of the shareable report alone. The trials come worst first. */
export async function runData(report: RunReport, run: StoredRun | undefined): Promise<Omit<RunData, 'evidence'>> {
  const records: readonly RunTrial[] = report.trials;
  const bySource = groupBy(records, sourceKey);
  const rows = new Map([...bySource.keys()].map((key, row) => [key, row]));
  const trials: PageTrial[] = [];
  let wordsBytes = 0;
  for (const record of worstFirst(records)) {
    const trial = await pageTrial(record, rows.get(sourceKey(record))!, report, run);
    if (run) {
      trial.evidence =
        wordsBytes > MOST_WORDS_BYTES ? 'linked' : (ifReadable(() => trialEvidence(run, record)) ?? 'missing');
      wordsBytes += Buffer.byteLength(JSON.stringify(trial.evidence));
    }
    trials.push(trial);
  }
  const outcome = { ...report.outcome, result: resultOf(report) };
  const { command, started_at, ended_at, configuration, configuration_hash, summary } = report;
  return {
    kind: 'run',
    ...{ command, outcome, started_at, ended_at, configuration, configuration_hash, summary, trials },
    rulesNote: earlierRulesNote(report) || undefined,
    gate: report.gate as RunData['gate'],
    evidence_level: 'evidence_level' in report ? report.evidence_level : undefined,
    shard: 'shard' in report ? report.shard : undefined,
    versions: Object.fromEntries(records.flatMap(({ versions }) => Object.entries(versions))),
    sources: [...bySource.values()].map((ofSource) => labelOf(ofSource, run)),
    path: factsOf(configuration.transport),
    curves: command === 'margin' ? [] : curvesOf(report),
    // A built-in model is opened again by its name.
    recogniserArgs: records[0] && !isModelName(configuration.recogniser?.name) ? recogniserArgs(records[0], {}) : [],
  };
}
