import { copyFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import type { TypedStep } from '../channel/chain-syntax.js';
import { type Channel, loadChannel } from '../channel/channel.js';
import { InputError } from '../support/errors.js';
import { packageVersion } from '../support/paths.js';
import { silentProgress } from '../support/progress.js';
import { canonicalJson } from '../run/canonical.js';
import { RULES_VERSION } from '../run/rules.js';
import { RunFolder } from '../run/run-folder.js';
import { hashUserFile } from '../support/user-files.js';
import type { CampaignJob, CampaignPack, JobResult, PackedChannel } from './jobs.js';
import type { CampaignTrial } from './records.js';
import type { SweptChannel } from './sweep.js';

const FILE_NAME = /^sha256:([0-9a-f]{64})(\.mjs)?$/;
const MODULE = /\.m?js$/i;

/** Collects the files of a pack. */
export class PackFiles {
  readonly paths: Record<string, string> = {};

  /** Gives the name by which the pack knows the file. */
  readonly add = (path: string): string => {
    const sha256 = hashUserFile('the file', path);
    this.paths[sha256] = resolve(path);
    return `sha256:${sha256}`;
  };
}

/** The path on this machine of a file that the pack names. Any other text stays as it is. */
export function localPath({ files }: CampaignPack, name: string): string {
  const [, sha256, extension] = FILE_NAME.exec(name) ?? [];
  if (!sha256) return name;
  const path = files[sha256];
  if (!path) throw new InputError(`The campaign's file ${sha256} is missing. Start the campaign again.`);
  if (!extension || MODULE.test(path)) return path;
  // Node tells a module by its name.
  if (!existsSync(path + extension)) copyFileSync(path, path + extension);
  return path + extension;
}

function mapValues(steps: readonly TypedStep[], change: (value: string) => string): TypedStep[] {
  return steps.map(({ name, options }) => ({
    name,
    options: Object.fromEntries(Object.entries(options).map(([option, value]) => [option, change(String(value))])),
  }));
}

export function loadSwept({ name, steps, baseDir }: SweptChannel): Promise<Channel> {
  return loadChannel({ name, steps: steps.map((step) => ({ [step.name]: step.options })) }, { baseDir });
}

export function packChannel({ steps, baseDir }: SweptChannel, channel: Channel, files: PackFiles): PackedChannel {
  const read = new Set(channel.steps.flatMap((step) => Object.values(step.files)));
  const packed = (value: string): string => {
    const path = resolve(baseDir, value);
    return read.has(path) ? files.add(path) + (MODULE.test(path) ? '.mjs' : '') : value;
  };
  return { name: channel.name, steps: mapValues(steps, packed) };
}

/** Gives each of the pack's channels, and loads it once. */
export function channelsOf(pack: CampaignPack): (index: number) => Promise<Channel> {
  const loaded: Promise<Channel>[] = [];
  return (index) => {
    const { name, steps } = pack.contents.channels[index]!;
    return (loaded[index] ??= loadSwept({
      name,
      steps: mapValues(steps, (value) => localPath(pack, value)),
      baseDir: '.',
    }));
  };
}

export function requireSame(what: string, wanted: unknown, found: unknown): void {
  if (canonicalJson(wanted) === canonicalJson(found)) return;
  throw new InputError(
    `The campaign's ${what} is ${canonicalJson(wanted)}, and this worker's is ${canonicalJson(found)}. Give it the same.`,
  );
}

/** Every worker refuses a pack of another release, even one that knows nothing of rules. So the rules are part of it. */
export const packRelease = (): string => `${packageVersion()}+rules.${RULES_VERSION}`;

export function requireSameRelease({ contents }: CampaignPack): void {
  requireSame('release of Voicelane', contents.voicelane, packRelease());
}

/** The files in `evidence/` that a trial's record names. */
export function evidenceNames(trial: CampaignTrial): string[] {
  const hashes = [
    ...trial.audio_hashes.map(({ sha256 }) => sha256),
    ...[...trial.attempts, ...trial.clean_attempts].flatMap(({ received_sha256 }) => received_sha256 ?? []),
  ];
  return [...new Set(hashes.map((sha256) => `${sha256}.wav`)), `${trial.id}.json`];
}

/** Holds the evidence of some jobs in memory, until it goes into their results. */
export class HeldEvidence {
  readonly #files = new Map<string, Uint8Array>();
  readonly folder: RunFolder;

  constructor({ contents }: CampaignPack, jobs: readonly CampaignJob[], channels: readonly Channel[]) {
    this.folder = new RunFolder(this.#files, silentProgress, {
      ...contents,
      sources: [...new Set(jobs.map(({ source }) => contents.sources[source]!))],
      seeds: [...new Set(jobs.map(({ seed }) => seed))],
      channels: [...new Set(channels)],
      recogniser: () => undefined,
    });
  }

  /** The audio of a twin that an earlier job heard came with that job. */
  resultOf(job: CampaignJob, trials: readonly CampaignTrial[]): JobResult {
    const names = trials.flatMap(evidenceNames).filter((name) => this.#files.has(name));
    return { jobId: job.id, trials, files: Object.fromEntries(names.map((name) => [name, this.#files.get(name)!])) };
  }
}
