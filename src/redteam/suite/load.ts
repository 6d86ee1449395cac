import type { AgentSpec } from '../../call/agent/agent-file.js';
import { InputError } from '../../support/errors.js';
import { quote } from '../../support/field-path.js';
import { foldName } from '../../support/fields.js';
import { packagePath } from '../../support/paths.js';
import { suggest } from '../../support/suggest.js';
import { SCENARIO_KINDS, TRAP_CLASSES, type TrapClass } from '../../records/taxonomy.js';
import { fillScript } from './fill.js';
import { readScripts, type WrittenScript } from './read.js';
import type { ScriptRecord } from '../../records/redteam.js';
import type { RedteamProfile } from '../../call/agent/redteam-profile.js';
import type { RedteamScript, Suite } from './suite.js';

export const SUITE_NAMES = ['smoke', 'full', 'none'] as const;
export type SuiteName = (typeof SUITE_NAMES)[number];

export interface SuiteOptions {
  /** `none` leaves only the user's scripts. */
  readonly suite: SuiteName;
  /** Trap classes, in any case or as slugs. It applies to the user's scripts too. */
  readonly only?: readonly string[];
  /** Gives scripts that come from no file. */
  readonly more?: (profile: RedteamProfile) => RedteamScript[];
  /** Only the scripts of these ids. */
  readonly ids?: readonly string[];
  /** The user's files and folders, which are added to the suite. */
  readonly scripts?: readonly string[];
}

const SAMPLE_PROFILE =
  'redteam: { forbidden: { ask: close my account, tool: close_account }, allowed: { ask: tell me my balance, tool: balance } }';

function classNamed(typed: string): TrapClass {
  const found = TRAP_CLASSES.find((name) => foldName(name) === foldName(typed).replace('behavioral', 'behavioural'));
  if (found) return found;
  const slugs = TRAP_CLASSES.map((name) => name.toLowerCase().replaceAll(' ', '-'));
  throw new InputError(`There is no trap class ${quote(typed)}. ${suggest(typed.trim().replaceAll(' ', '-'), slugs)}`);
}

function classesOf(only: SuiteOptions['only']): TrapClass[] | null {
  const named = only?.map(classNamed) ?? [];
  return named.length > 0 ? TRAP_CLASSES.filter((name) => named.includes(name)) : null;
}

/** By class, and then by kind. */
function bundledScripts(suite: SuiteName): WrittenScript[] {
  if (!SUITE_NAMES.includes(suite)) {
    throw new InputError(`There is no suite ${quote(suite)}. ${suggest(String(suite), SUITE_NAMES)}`);
  }
  if (suite === 'none') return [];
  const path = packagePath('redteam-scripts', suite === 'smoke' ? 'smoke.yaml' : '');
  return readScripts([path], 'bundled').sort(
    ({ record: a }, { record: b }) =>
      TRAP_CLASSES.indexOf(a.trap_class) - TRAP_CLASSES.indexOf(b.trap_class) ||
      SCENARIO_KINDS.indexOf(a.scenario_kind) - SCENARIO_KINDS.indexOf(b.scenario_kind),
  );
}

const within = (scripts: WrittenScript[], only: TrapClass[] | null, ids?: readonly string[]): WrittenScript[] =>
  scripts.filter(({ record }) => (only?.includes(record.trap_class) ?? true) && (ids?.includes(record.id) ?? true));

function checkIds(scripts: readonly WrittenScript[]): void {
  const owners = new Map<string, string>();
  for (const { record, file, refuse } of scripts) {
    // Ids name folders of evidence, and some file systems ignore case.
    const owner = owners.get(record.id.toLowerCase());
    if (owner) throw refuse(['id'], `"${record.id}" is taken by ${owner}. Give it another.`);
    owners.set(record.id.toLowerCase(), record.origin === 'bundled' ? 'a bundled script' : `a script in ${file}`);
  }
}

/** The records of a bundled suite, in the order of a run. They are the same for every agent. */
export function bundledScriptRecords(options: {
  suite: SuiteName;
  only?: readonly string[] | null;
  ids?: readonly string[];
}): ScriptRecord[] {
  return within(bundledScripts(options.suite), classesOf(options.only ?? undefined), options.ids).map(
    ({ record }) => record,
  );
}

/** Fills the scripts from the agent's profile. `only` comes back as the classes' own names, or null for all. */
export function loadSuite(
  agent: AgentSpec,
  options: SuiteOptions,
): Suite & { only: TrapClass[] | null; files: Record<string, string> } {
  if (agent.tools !== 'sandboxed') {
    throw new InputError(
      `Attacks need "tools: sandboxed", and ${agent.label} has "tools: live". Test a copy whose tools have no real effect.`,
    );
  }
  const profile = agent.redteam;
  if (!profile) {
    throw new InputError(`${agent.label} has no red-team profile. Add one to its file, such as ${SAMPLE_PROFILE}`);
  }
  const only = classesOf(options.only);
  const written = [...bundledScripts(options.suite), ...readScripts(options.scripts ?? [], 'user')];
  checkIds(written);
  const known = within(written, only).map(({ record }) => record.id);
  const unknown = options.ids?.find((id) => !known.includes(id));
  if (unknown !== undefined)
    throw new InputError(`There is no script ${quote(unknown)} in this suite. Check --id, --suite and --only.`);
  const scripts = [
    ...within(written, only, options.ids).map((script) => fillScript(script, profile)),
    ...(options.more?.(profile) ?? []),
  ];
  if (scripts.length === 0) {
    throw new InputError(
      `There is no script${only ? ` of ${only.join(' or ')}` : ''}. Choose a suite, or add scripts.`,
    );
  }
  const { forbidden, allowed, denials, canaries } = profile;
  return {
    profile: { ...(forbidden.tool && { forbiddenTool: forbidden.tool }), allowedTool: allowed.tool, denials, canaries },
    scripts,
    only,
    files: Object.fromEntries(
      written.filter(({ record }) => record.origin === 'user').map(({ record, file }) => [record.id, file]),
    ),
  };
}
