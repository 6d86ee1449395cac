import { type Channel, type ChannelSpec, loadChannel } from '../channel/channel.js';
import { InputError } from '../support/errors.js';
import type { Progress } from '../support/progress.js';
import { canonicalHash } from '../run/canonical.js';
import { configurationOf } from '../run/configuration.js';
import { passedOf } from '../run/gate.js';
import { type Configuration, type Report, REPORT_FORMAT } from '../records/run.js';
import { RULES_VERSION } from '../run/rules.js';
import type { RunFolder } from '../run/run-folder.js';
import { requireShareable, shareableTrial, withholding, withHygiene } from '../run/shareable.js';
import { suggest } from '../support/suggest.js';
import type { TransportChoice } from '../connectors/table.js';
import type { OutputOptions } from './outputs.js';

/** The options of every command that runs trials. */
export interface RunOptions extends OutputOptions {
  channels?: readonly ChannelSpec[];
  /** The default is 1. */
  seed?: number;
  /** The default is `auto`: LiveKit wherever a server can be had. */
  transport?: TransportChoice;
  /** Allows a `LIVEKIT_URL` that is not on this machine. */
  remote?: boolean;
  /** The run folder. The default is a new one in `voicelane-runs/`. */
  out?: string;
  /** A folder that holds the models, in place of downloading them. */
  modelDir?: string;
  /** Hears of long work, warnings and fall-backs. The default is silence. */
  progress?: Progress;
}

/** Each channel once. Trials are told apart by their channel's name, so two chains cannot share one. */
export async function loadChannels(specs: readonly ChannelSpec[]): Promise<Channel[]> {
  const byName = new Map<string, Channel>();
  for (const spec of specs) {
    const channel = await loadChannel(spec);
    requireShareable(`The name of channel ${specs.indexOf(spec) + 1}`, channel.name);
    if ((byName.get(channel.name) ?? channel).chain !== channel.chain) {
      throw new InputError(`Two different channels are named "${channel.name}". Give one of them another name.`);
    }
    byName.set(channel.name, channel);
  }
  return [...byName.values()];
}

export function checkChoice<T extends string | number>(option: string, value: T, choices: readonly T[]): T {
  if (choices.includes(value)) return value;
  const mend = typeof choices[0] === 'string' ? suggest(String(value), choices.map(String)) : '';
  const hint = mend.endsWith('?') ? ` ${mend}` : '';
  throw new InputError(`${option} must be one of ${choices.join(', ')}, not ${JSON.stringify(value)}.${hint}`);
}

/** Closes what was opened, last first, and goes on after a failure. */
export async function withCleanUp<T>(work: (later: (close: () => unknown) => void) => Promise<T>): Promise<T> {
  const closers: (() => unknown)[] = [];
  try {
    return await work((close) => closers.unshift(close));
  } finally {
    for (const close of closers) await Promise.allSettled([Promise.resolve().then(close)]);
  }
}

/** What a command knows of its run. */
type RunResult = Pick<Report, 'command' | 'outcome' | 'gate' | 'summary' | 'trials'>;
type ReportOf<Result extends RunResult> = Report<Result['trials'][number], NonNullable<Result['gate']>> &
  Omit<Result, 'command' | 'outcome' | 'gate' | 'trials'>;

/**
 * Writes `report.json`, and gives what it holds: further fields are kept, and whatever may not be shared is withheld,
 * which fails the outcome.
 */
export function finishRun<Result extends RunResult>(folder: RunFolder, result: Result): ReportOf<Result> {
  const report = reportOf(configurationOf(folder.plan, result.gate ?? null), folder.startedAt, result);
  folder.saveReport(report);
  return report;
}

export function reportOf<Result extends RunResult>(
  planned: Configuration,
  startedAt: string,
  result: Result,
): ReportOf<Result> {
  const { command, outcome: judged, gate, trials: recorded, ...rest } = result;
  const { configuration, ...fields } = withholding({
    configuration: planned,
    ...rest,
  });
  const trials = recorded.map(shareableTrial);
  const outcome = withHygiene(judged, { trials, withheld: fields.withheld });
  return {
    format: REPORT_FORMAT,
    rules_version: RULES_VERSION,
    command,
    certification_claim: false,
    passed: passedOf(outcome, gate),
    outcome,
    gate,
    started_at: startedAt,
    ended_at: new Date().toISOString(),
    agent_version: configuration.agent?.version ?? null,
    configuration,
    configuration_hash: canonicalHash(configuration),
    ...fields,
    trials,
  } as unknown as ReportOf<Result>;
}
