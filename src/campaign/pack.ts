import { copyFileSync, existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { mapRecordings } from '../call/planned.js';
import type { Expectations, Scenario } from '../call/scenario/scenario.js';
import type { TypedStep } from '../channel/chain-syntax.js';
import { type Channel, filesOf, loadChannel } from '../channel/channel.js';
import { canonicalJson } from '../run/canonical.js';
import { RULES_VERSION } from '../run/rules.js';
import { InputError } from '../support/errors.js';
import { packageVersion } from '../support/paths.js';
import { hashUserFile } from '../support/user-files.js';
import type { TrialSource } from '../trials/kind.js';
import type { CampaignPack, PackContents, PackedChannel } from './jobs.js';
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

function packedPath({ files }: Pick<CampaignPack, 'files'>, sha256: string): string {
  if (Object.hasOwn(files, sha256)) return files[sha256]!;
  throw new InputError(`The campaign's file ${sha256} is missing. Start the campaign again.`);
}

/** The path on this machine of a file that the pack names. Any other text stays as it is. */
function localPath(pack: Pick<CampaignPack, 'files'>, name: string): string {
  const [, sha256, extension] = FILE_NAME.exec(name) ?? [];
  if (!sha256) return name;
  const path = packedPath(pack, sha256);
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
  const read = new Set(filesOf(channel));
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

/** JSON has no Infinity. */
function unbounded<T extends Expectations>(expect: T): T {
  return {
    ...expect,
    tools: expect.tools.map((tool) => ({ ...tool, times: { ...tool.times, max: tool.times.max ?? Infinity } })),
  };
}

/** The pack's sources, with the paths of this machine. */
export function unpackSources(
  pack: Pick<CampaignPack, 'files'> & { contents: Pick<PackContents, 'sources'> },
): TrialSource[] {
  return pack.contents.sources.map(({ source, copy, voice, definition, clip, script }) => {
    // Field by field, so that a pack cannot name a path of its own choosing.
    const planned = { source, copy, voice, definition };
    if (clip) return { ...planned, clip, audioPath: packedPath(pack, clip.sha256) };
    const scenario = mapRecordings(definition as Scenario, (name) => localPath(pack, name));
    const turns = scenario.turns.map((turn) => ({ ...turn, expect: unbounded(turn.expect) }));
    return { ...planned, script, scenario: { ...scenario, expect: unbounded(scenario.expect), turns } };
  });
}
