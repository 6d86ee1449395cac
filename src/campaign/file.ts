import { dirname } from 'node:path';
import { z } from 'zod';
import { SIDES } from '../audio/sides.js';
import { oneOrMany } from '../call/scenario/schema-parts.js';
import { TRANSPORT_CHOICES } from '../connectors/table.js';
import { FAIL_ON_CHOICES } from '../records/limits.js';
import { SUITE_NAMES } from '../redteam/suite/load.js';
import { spelledOnDisk } from '../support/user-files.js';
import { checkDefinition, type Checked, readYamlFile } from '../support/yaml-file.js';
import { InputError } from '../support/errors.js';
import type { FieldPath } from '../support/field-path.js';

export const MOST_TRIALS = 100_000;

const text = z.string().trim().min(1);
const paths = oneOrMany(text, 'a path');
const SHARE = 'must be a share from 0 to 1, such as 0.9.';
const share = z.number(SHARE).min(0, SHARE).max(1, SHARE);
const step = z.record(z.string(), z.record(z.string(), oneOrMany(z.string(), 'a value')).optional());
const channel = z.union(
  [text, z.strictObject({ name: text.optional(), steps: z.array(z.union([text, step])).min(1) })],
  { error: 'must be a preset, a chain, a channel file, or "steps:" with a list.' },
);

export const campaignSchema = z
  .strictObject({
    fixtures: paths.optional().describe('Recordings, folders or manifests to replay.'),
    side: z.enum(SIDES).optional().describe('The side of each stereo fixture to replay.'),
    agent: text.optional().describe('reference, reference-naive or an agent file.'),
    scenarios: paths.optional().describe('Scenario files, folders or bundled names to call the agent with.'),
    redteam: z
      .strictObject({
        suite: z.enum(SUITE_NAMES).optional(),
        only: oneOrMany(text, 'a trap class').optional(),
        scripts: paths.optional(),
      })
      .optional()
      .describe('The red-team scripts to call the agent with.'),
    detector: text.optional().describe('With redteam: a module or command:... that judges what the agent heard.'),
    channels: oneOrMany(channel, 'a channel')
      .optional()
      .describe('An option with several values, as in noise:snrDb=20|10|0, gives a channel for each.'),
    returnChannel: channel
      .optional()
      .describe("Takes the agent's voice to the caller. The default is each channel's line half."),
    voices: oneOrMany(text, 'a voice').optional().describe("The caller's voices."),
    seeds: z
      .union([z.number().int().min(1).max(MOST_TRIALS), z.array(z.number().int().min(0)).min(1)], {
        error: 'must be a count, such as 5, or a list of seeds.',
      })
      .optional()
      .describe('How many seeds, counting from 1, or a list of them.'),
    rung: z.number().int().min(1).max(2).optional().describe('1 sends text, and 2 (the default) sound.'),
    transport: z.enum(TRANSPORT_CHOICES).optional(),
    recogniser: text.optional().describe('What hears the fixtures, or the agent.'),
    recogniserModel: text.optional().describe('The model that a URL, a module or a command is asked for.'),
    language: text.optional().describe('Of the fixtures.'),
    failOn: z
      .enum(FAIL_ON_CHOICES)
      .optional()
      .describe('In place of any failed trial: a status of fixtures, or never, for exploring.'),
    gate: z
      .strictObject({
        minSurvival: share.optional().describe('The least share of tested trials that must survive.'),
        maxWrongValue: share.optional().describe('The most in which a key term may become another value.'),
        minPassRate: share
          .gt(0, SHARE.replace('from 0', 'above 0, up'))
          .optional()
          .describe('The least share of its seeds that each scenario must pass, on each channel.'),
        maxLatencyP95Ms: z.number().min(1).optional().describe('Of calls on LiveKit.'),
      })
      .optional(),
  })
  .meta({ title: 'Voicelane campaign', description: 'A grid of trials with a gate. Paths are relative to this file.' });

export type CampaignFields = z.output<typeof campaignSchema>;
export type ChannelEntry = z.output<typeof channel>;

type Values = string | number | boolean | readonly (string | number | boolean)[];
type SweptChannel = string | { name?: string; steps: (string | Record<string, Record<string, Values>>)[] };

/** What a campaign file holds. Paths are relative to the working folder. */
export type CampaignDefinition = Omit<CampaignFields, 'channels' | 'returnChannel'> & {
  channels?: SweptChannel | SweptChannel[];
  returnChannel?: SweptChannel;
};

export interface CampaignFile extends Checked<CampaignFields> {
  readonly dir: string;
}

export const listOf = <T>(value: T | T[] | undefined): T[] =>
  value === undefined ? [] : Array.isArray(value) ? value : [value];

function checkTogether({ value, refuse }: Checked<CampaignFields>): void {
  const [kind, second] = (['fixtures', 'scenarios', 'redteam'] as const).filter((name) => value[name]);
  if (!kind) throw refuse([], 'has nothing to try. Give fixtures, or an agent with scenarios or redteam.');
  if (second) throw refuse([second], `stands beside ${kind}. A campaign has one of fixtures, scenarios and redteam.`);
  for (const name of ['fixtures', 'scenarios', 'channels', 'voices'] as const) {
    if (name in value && listOf<unknown>(value[name]).length === 0) throw refuse([name], 'is empty. Fill it in.');
  }
  if ('gate' in value && Object.values(value.gate ?? {}).every((limit) => limit === undefined)) {
    throw refuse(['gate'], 'is empty. Give it a limit, such as minSurvival: 0.9, or remove it.');
  }
  const forbid = (path: string[], isGiven: unknown, why: string): void => {
    if (isGiven !== undefined && isGiven !== false) throw refuse(path, `${why}. Remove it.`);
  };
  forbid(['failOn'], value.failOn === 'never' && 'gate' in value, 'is never, which would turn the gate off');
  forbid(['detector'], kind !== 'redteam' && value.detector, 'judges attacks, and needs redteam');
  forbid(['gate', 'minPassRate'], kind !== 'scenarios' && value.gate?.minPassRate, 'is for scenarios');
  if (kind === 'fixtures') {
    forbid(['agent'], value.agent, 'is called with scenarios or redteam, not with fixtures');
    forbid(['voices'], value.voices, 'is for calls: a recording has its own voice');
    forbid(['returnChannel'], value.returnChannel, 'is for calls: a recording goes one way');
    forbid(['rung'], value.rung === 1, 'can be 1 only for calls');
    forbid(['gate', 'maxLatencyP95Ms'], value.gate?.maxLatencyP95Ms, 'is for calls: a replay has no latency');
    return;
  }
  if (!value.agent) throw refuse([kind], 'needs an agent. Add a line such as agent: reference.');
  forbid(['failOn'], (value.failOn ?? 'never') !== 'never', 'can only be never in a campaign of calls');
  forbid(['side'], value.side, 'is for fixtures: a scenario gives one beside its play');
  forbid(['language'], value.language, 'is for fixtures: an agent chooses its own');
  if (value.rung !== 1) return;
  forbid(['voices'], value.voices, 'needs sound, and rung 1 sends text');
  for (const [name, limit] of Object.entries(value.gate ?? {})) {
    forbid(['gate', name], name !== 'minPassRate' && limit, 'needs sound, and rung 1 sends text');
  }
}

function withDiskPaths(fields: CampaignFields, dir: string): CampaignFields {
  const { fixtures, scenarios, agent, redteam } = fields;
  const onDisk = (paths?: string | string[]): string[] | undefined =>
    paths === undefined ? undefined : listOf(paths).map((path) => spelledOnDisk(dir, path));
  return {
    ...fields,
    ...(fixtures && { fixtures: onDisk(fixtures) }),
    ...(scenarios && { scenarios: onDisk(scenarios) }),
    ...(agent && { agent: spelledOnDisk(dir, agent) }),
    ...(redteam?.scripts && { redteam: { ...redteam, scripts: onDisk(redteam.scripts) } }),
  };
}

export function readCampaign(campaign: string | CampaignDefinition): CampaignFile {
  const isFile = typeof campaign === 'string';
  const checked = isFile
    ? readYamlFile('the campaign', campaign, campaignSchema)
    : checkDefinition('the campaign', campaign, campaignSchema);
  checkTogether(checked);
  const dir = isFile ? dirname(campaign) : '.';
  return { ...checked, value: withDiskPaths(checked.value, dir), dir };
}

/** Puts the file, line and field before a refusal. */
export async function at<T>(file: CampaignFile, path: FieldPath, load: () => T | Promise<T>): Promise<T> {
  try {
    return await load();
  } catch (error) {
    throw error instanceof InputError ? file.refuse(path, `cannot be used. ${error.message}`) : error;
  }
}
