import { existsSync, statSync } from 'node:fs';
import { basename, dirname, parse, resolve } from 'node:path';
import { z } from 'zod';
import type { Connector } from '../../connectors/connector.js';
import type { AgentAccess } from '../../connectors/kind.js';
import { causeOf, InputError } from '../../support/errors.js';
import { packageVersion } from '../../support/paths.js';
import { suggest } from '../../support/suggest.js';
import { readEnvFile } from '../../support/env-file.js';
import { spelledOnDisk } from '../../support/user-files.js';
import { type Checked, checkDefinition, readYamlFile } from '../../support/yaml-file.js';
import type { StandIns } from '../../witnesses/stand-ins.js';
import type { Witness } from '../../witnesses/witness.js';
import type { StandInsDefinition } from '../scenario/definition.js';
import { allowTools } from '../scenario/schema.js';
import { buildStandIns, standInFields } from '../scenario/stand-ins.js';
import type { AgentModule } from '../../connectors/module-host/agent-module.js';
import { importFunction, makeConnector, type Maker, makeWitnesses } from './own-code.js';
import {
  BANK_PROFILE,
  buildProfile,
  profileSchema,
  type RedteamProfile,
  type RedteamProfileDefinition,
} from './redteam-profile.js';
import { buildPhoneAccess, phoneFields, type PhoneDefinition } from './phone-fields.js';
import { HOST_AND_PORT, type SandboxSettings } from '../../sandbox/policy.js';
import { oneOrMany } from '../scenario/schema-parts.js';

const HOSTINGS = ['self', 'livekit-cloud'] as const;
export const MOST_CALLS_AT_ONCE = 64;

/** An agent once its file is checked. */
export interface AgentSpec extends AgentAccess, StandIns {
  /** Safe to share: a bundled agent's name, or the name of the agent's file, or of the folder of an `agent.yaml`. */
  readonly label: string;
  /** The path of its file, as it was given. */
  readonly file?: string;
  /** The user's word on whether its tools have a real effect. */
  readonly tools: 'sandboxed' | 'live';
  readonly version?: string;
  /** A line for the shell, run before every call. */
  readonly reset?: string;
  readonly redteam?: RedteamProfile;
  /** How many calls it takes at once. */
  readonly concurrency?: number;
  /** The built-in witnesses that its file names. */
  readonly watchedBy?: readonly (typeof NAMED_WITNESSES)[number][];
  readonly sandboxSettings?: SandboxSettings;
  /** Loads the others. */
  readonly loadWitnesses?: () => Promise<Witness[]>;
  /** Tools that it may call in any scenario. */
  readonly allowTools: readonly string[];
}

/** What an agent file holds: one of `command`, `name`, `module`, `websocket`, `sip` and `connector`. Paths are relative to the working folder. */
export interface AgentDefinition extends StandInsDefinition, PhoneDefinition {
  /** A line for the shell that starts a LiveKit worker, or the program behind `websocket` or `sip`. */
  readonly command?: string;
  /** A worker that is already registered with the server at `LIVEKIT_URL`. */
  readonly name?: string;
  /** A module's path, or its function. */
  readonly module?: string | AgentModule;
  /** The path of a module whose default export makes a `Connector`, or that function. */
  readonly connector?: string | Maker<Connector>;
  /** `pipecat`, `llm`, the same for a `Witness`, or a list of them. */
  readonly witness?: string | Maker<Witness> | readonly (string | Maker<Witness>)[];
  /** How many calls it takes at once. The default is 1. */
  readonly concurrency?: number;
  /** Whether its tools have a real effect. */
  readonly tools: 'sandboxed' | 'live';
  readonly envFile?: string;
  readonly env?: Readonly<Record<string, string | number | boolean>>;
  readonly version?: string;
  /** A line for the shell, run before every call. */
  readonly reset?: string;
  /** Where a worker runs in production. The default is `self`. */
  readonly hosted?: 'self' | 'livekit-cloud';
  /** For a worker's job and room: text, or an object sent as JSON. With only the keys `job` and `room`, each gets its own. */
  readonly metadata?: string | Readonly<Record<string, unknown>>;
  /** Tools that it may call though a scenario does not name them, such as look-ups. */
  readonly allowTools?: string | readonly string[];
  /** With `--sandbox`: the hosts that it may reach, and further paths that it may read. */
  readonly sandbox?: { readonly allow?: string | readonly string[]; readonly read?: string | readonly string[] };
  /** The actions from which red-team scripts are filled. */
  readonly redteam?: RedteamProfileDefinition;
}

export const RESET_IS_ALONE =
  'A reset would wipe the state of the calls under way: remove it, or place one call at a time.';
const KINDS = ['command', 'name', 'module', 'websocket', 'sip', 'connector'] as const;
const ONE_OF = `one of ${KINDS.slice(0, -1).join(', ')} and ${KINDS.at(-1)}`;
const NAMED_WITNESSES = ['pipecat', 'llm'] as const;
const BUNDLED = new Map(Object.entries({ reference: 'referenceAgent', 'reference-naive': 'naiveAgent' } as const));

const text = z.string().trim().min(1);

/** @internal */
export const agentSchema = z
  .strictObject({
    command: text
      .optional()
      .describe(
        "Starts a LiveKit worker, or the program behind websocket or sip, in this file's folder. Voicelane stops it again.",
      ),
    name: text.optional().describe('A worker that is already registered with the server at LIVEKIT_URL.'),
    module: text.optional().describe('A JavaScript module, relative to this file, whose default export is the agent.'),
    connector: text
      .optional()
      .describe('A JavaScript module, relative to this file, that reaches the agent in a way of its own.'),
    ...phoneFields,
    witness: z
      .union([text, z.array(text)])
      .optional()
      .describe('What reports what the agent did: pipecat, llm, a JavaScript module, or several.'),
    concurrency: z.coerce
      .number()
      .int()
      .min(1)
      .max(MOST_CALLS_AT_ONCE)
      .optional()
      .describe('How many calls it takes at once. The default is 1.'),
    tools: z
      .enum(['sandboxed', 'live'], {
        error:
          'must say sandboxed or live, because test calls run the agent\'s tools and may make real bookings. Write "tools: sandboxed" if they have no real effect.',
      })
      .describe("Whether the agent's tools have a real effect. Test calls run them."),
    envFile: text.optional().describe('A file of NAME=value lines, relative to this file.'),
    env: z
      .record(z.string().regex(/^[^=\s]+$/), z.string({ error: 'must be text. Put it in quotes, or write "".' }), {
        error: 'must be variables, each written "NAME: value".',
      })
      .optional()
      .describe('Environment variables, which win over those of envFile.'),
    version: text.optional().describe("The agent's build, for the report."),
    reset: text.optional().describe('A line for the shell, run before every call.'),
    hosted: z
      .enum(HOSTINGS)
      .optional()
      .describe('Where a worker runs in production. With livekit-cloud, what a local worker cannot show is void.'),
    metadata: z
      .union([z.string(), z.record(z.string(), z.unknown())], { error: 'must be text, or fields to send as JSON.' })
      .optional()
      .describe("For a worker's job and room: text, or fields sent as JSON. Under job: and room:, each gets its own."),
    allowTools: allowTools.optional(),
    ...standInFields,
    sandbox: z
      .strictObject({
        allow: oneOrMany(
          text.refine(
            (it) => HOST_AND_PORT.test(it) && URL.canParse(`http://${it}`),
            'must be a host, with a port unless that is 443.',
          ),
          'a host',
        )
          .optional()
          .describe("Such as its model's provider."),
        read: oneOrMany(text, 'a path').optional().describe('Beside its own folder and its runtime.'),
      })
      .optional()
      .describe('What it may reach and read under --sandbox.'),
    redteam: profileSchema.optional().describe('The actions from which red-team scripts are filled.'),
  })
  .meta({
    title: 'Voicelane agent',
    description: 'How to reach the agent under test.',
    oneOf: KINDS.map((kind) => ({
      required: [kind],
      ...(kind === 'command' && { not: { anyOf: [{ required: ['websocket'] }, { required: ['sip'] }] } }),
    })),
  });

const pathOr = <T>(): z.ZodType<string | T> =>
  z.union([text, z.custom<T>((value) => typeof value === 'function', 'must be a path or a function.')]);
const definitionSchema = agentSchema.extend({
  module: pathOr<AgentModule>().optional(),
  connector: pathOr<Maker<Connector>>().optional(),
  witness: z.union([pathOr<Maker<Witness>>(), z.array(pathOr<Maker<Witness>>())]).optional(),
});

type Source = Checked<z.output<typeof definitionSchema>>;

function readEnv({ value: { envFile, env }, refuse }: Source, dir: string): Record<string, string> {
  try {
    const fromFile = envFile ? readEnvFile(resolve(dir, spelledOnDisk(dir, envFile))) : {};
    return { ...fromFile, ...env };
  } catch (error) {
    throw refuse(['envFile'], `did not load. ${causeOf(error)}`);
  }
}

function readMetadata({ value: { metadata } }: Source): AgentSpec['metadata'] {
  if (metadata === undefined) return undefined;
  // A field that is left empty in YAML is null, and JSON would drop it.
  const asText = (value: unknown): string | undefined =>
    typeof value === 'string' || value === undefined
      ? value
      : JSON.stringify(value, (_, inner: unknown) => inner ?? null);
  const keys = typeof metadata === 'string' ? [] : Object.keys(metadata);
  const isSplit =
    typeof metadata !== 'string' && keys.length > 0 && keys.every((key) => key === 'job' || key === 'room');
  const { job, room } = isSplit ? metadata : { job: metadata, room: metadata };
  return { job: asText(job), room: asText(room) };
}

function buildAgent(source: Source, label: string, dir: string): AgentSpec {
  const { command, name, module, connector, witness, concurrency, tools, version, reset, hosted } = source.value;
  const phone = buildPhoneAccess(source);
  const [kind, second] = KINDS.filter((it) => source.value[it] !== undefined && !(phone && it === 'command'));
  if (!kind) throw source.refuse([], `does not say how to reach the agent. Give ${ONE_OF}.`);
  if (second) throw source.refuse([second], `stands beside ${kind}. Keep ${ONE_OF}.`);
  const [forWorker] = phone
    ? (['metadata', 'hosted'] as const).filter((field) => source.value[field] !== undefined)
    : [];
  if (forWorker) throw source.refuse([forWorker], 'is for a LiveKit worker. Remove it.');
  const watchedBy = NAMED_WITNESSES.filter((named) => [witness].flat().includes(named));
  const ownWitnesses = [witness ?? []].flat().filter((it) => !watchedBy.some((named) => named === it));
  if (watchedBy.length > 0 && !(command ?? (watchedBy[0] === 'llm' && module))) {
    throw source.refuse(
      ['witness'],
      `${watchedBy[0]} reaches the agent through its environment. Give the command that starts it.`,
    );
  }
  const metadata = readMetadata(source);
  if ((module ?? connector) && metadata) {
    throw source.refuse(
      ['metadata'],
      'is for a LiveKit worker: a module has no job and sees no room. Use env: instead.',
    );
  }
  if ((module ?? connector) && hosted === 'livekit-cloud') {
    throw source.refuse(['hosted'], "is for a LiveKit worker: a module runs in Voicelane's process. Remove it.");
  }
  const env = readEnv(source, dir);
  if (reset && (concurrency ?? 1) > 1) throw source.refuse(['concurrency'], `stands beside reset. ${RESET_IS_ALONE}`);
  const place = { dir, env, refuse: source.refuse };
  const runs: AgentSpec['runs'] = phone
    ? phone
    : command
      ? { kind: 'command', command }
      : name
        ? { kind: 'name', name }
        : connector
          ? { kind: 'connector', load: (env) => makeConnector(connector, { ...place, env }) }
          : {
              kind: 'module',
              load: () => importFunction('module', module!, place),
              ...(typeof module === 'string' && { env }),
            };
  const { allow = [], read = [] } = source.value.sandbox ?? {};
  const redteam = source.value.redteam && buildProfile(source.value.redteam, source.refuse);
  return {
    runs,
    label,
    tools,
    dir,
    env,
    allowTools: [source.value.allowTools ?? []].flat(),
    ...(version && { version }),
    ...(reset && { reset }),
    ...(concurrency && { concurrency }),
    ...(watchedBy.length > 0 && { watchedBy }),
    ...(ownWitnesses.length > 0 && { loadWitnesses: () => makeWitnesses(ownWitnesses, place) }),
    ...(hosted && { hosted }),
    ...(metadata && { metadata }),
    ...(redteam && { redteam }),
    ...(source.value.sandbox && {
      sandboxSettings: { allow: [allow].flat(), read: [read].flat().map((path) => resolve(dir, path)) },
    }),
    ...buildStandIns(source),
  };
}

export function labelOfAgentFile(path: string): string {
  const { dir, name } = parse(resolve(path));
  return name === 'agent' ? basename(dir) : name;
}

export const isBundledAgent = (name: string): boolean => BUNDLED.has(name);

/** Checks an agent: a bundled one's name, the path of an agent file, or what such a file holds. It starts nothing. */
export function loadAgent(agent: string | AgentDefinition): AgentSpec {
  const options = { hasSecrets: true };
  if (typeof agent !== 'string') {
    return buildAgent(checkDefinition('the agent', agent, definitionSchema, options), 'agent', resolve());
  }
  const bundled = BUNDLED.get(agent);
  if (bundled) {
    const load = async (): Promise<AgentModule> => (await import('../reference/agents.js'))[bundled];
    const runs = { kind: 'module', load } as const;
    return {
      runs,
      label: agent,
      tools: 'sandboxed',
      dir: resolve(),
      env: {},
      allowTools: [],
      version: packageVersion(),
      redteam: BANK_PROFILE,
    };
  }
  if (!existsSync(agent)) {
    const fix = /[./\\]/.test(agent) ? 'Check the path.' : suggest(agent, [...BUNDLED.keys()]);
    throw new InputError(`There is no agent file or bundled agent "${agent}". ${fix}`);
  }
  if (statSync(agent).isDirectory() || /\.([cm]?[jt]s|py)$/i.test(agent)) {
    throw new InputError(`${agent} is not an agent file. Name a YAML file that has command: or module:, and tools:.`);
  }
  const source = readYamlFile('the agent file', agent, agentSchema, options);
  return { ...buildAgent(source, labelOfAgentFile(agent), dirname(resolve(agent))), file: agent };
}
