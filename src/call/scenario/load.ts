import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { InputError } from '../../support/errors.js';
import { walkFolders } from '../../support/folder-walk.js';
import { packagePath } from '../../support/paths.js';
import { suggest } from '../../support/suggest.js';
import { checkDefinition, readYamlFile } from '../../support/yaml-file.js';
import { buildScenario } from './build.js';
import type { ScenarioDefinition } from './definition.js';
import type { Scenario } from './scenario.js';
import { SCENARIO_ID, scenarioSchema } from './schema.js';
import { z } from 'zod';
import { checkFields } from '../../support/fields.js';
import { casesOf } from './cases.js';

export type { ScenarioDefinition };

/** Those of its subfolders too. */
export function yamlFilesIn(folder: string): string[] {
  return walkFolders(folder).flatMap(({ files }) => files.filter((path) => /\.ya?ml$/i.test(path)));
}

/** The package's own scenario for `NAME` or `scenarios/NAME.yaml`. */
function bundledFile(input: string): string {
  const folder = packagePath('scenarios');
  const [, inFolder, bare] = /^(?:\.[\\/])?scenarios[\\/]([\w-]+)\.ya?ml$|^([\w-]+)$/.exec(input) ?? [];
  const name = inFolder ?? bare;
  const names = name && existsSync(folder) ? yamlFilesIn(folder).map((file) => parse(file).name) : [];
  if (name && names.includes(name)) return join(folder, `${name}.yaml`);
  const fix = name && names.length > 0 ? `, nor is it a bundled one. ${suggest(name, names)}` : '. Check the path.';
  throw new InputError(`Cannot read the scenario ${input}: it does not exist${fix}`);
}

function filesOf(input: string): string[] {
  if (!existsSync(input)) return [bundledFile(input)];
  if (!statSync(input).isDirectory()) return [input];
  const files = yamlFilesIn(input);
  if (files.length === 0) throw new InputError(`${input} holds no .yaml or .yml file. Name a folder of scenarios.`);
  return files;
}

/**
 * Checks scenario files, folders of them, bundled scenarios and objects of a file's shape, in the order given.
 * A file that is named twice counts once.
 */
export const loadScenarios = (inputs: readonly (string | ScenarioDefinition)[]): Scenario[] =>
  loadScenarioFiles(inputs).scenarios;

/** As `loadScenarios`, with the file of each that has one, by its id. */
export function loadScenarioFiles(inputs: readonly (string | ScenarioDefinition)[]): {
  scenarios: Scenario[];
  files: Record<string, string>;
} {
  const scenarios: Scenario[] = [];
  const files: [id: string, path: string][] = [];
  const ownerOfId = new Map<string, string>();
  const seenFiles = new Set<string>();
  for (const input of inputs.flatMap<string | ScenarioDefinition>((it) =>
    typeof it === 'string' ? filesOf(it) : it,
  )) {
    const isFile = typeof input === 'string';
    if (isFile && seenFiles.has(resolve(input))) continue;
    if (isFile) seenFiles.add(resolve(input));
    const position = scenarios.length + 1;
    const owner = isFile ? input : `scenario ${position}`;
    const dir = isFile ? dirname(input) : '.';
    const written = isFile
      ? readYamlFile('the scenario', input, z.unknown(), { hasSlots: true })
      : checkDefinition(owner, input, z.unknown());
    for (const { name, place, fields } of casesOf(written, dir) ?? [{ name: '', place: '', fields: written.value }]) {
      const refuse: typeof written.refuse = (path, problem) => written.refuse(path, problem + (place && ` (${place})`));
      const checked = { ...written, refuse, value: checkFields(scenarioSchema, fields, { refuse, isFile }) };
      const id = (checked.value.id ?? (isFile ? parse(input).name : `scenario-${position}`)) + (name && `.${name}`);
      if (!SCENARIO_ID.test(id)) {
        const cause = name
          ? "and the row's id may hold only letters, digits, dots and hyphens."
          : "is missing, and the file's name cannot be one. Add a line such as id: transfer.";
        throw refuse(['id'], cause);
      }
      if (ownerOfId.has(id)) throw refuse(['id'], `"${id}" is taken by ${ownerOfId.get(id)}. Give it another.`);
      ownerOfId.set(id, place || owner);
      if (isFile) files.push([id, input]);
      scenarios.push(buildScenario(id, checked, dir));
    }
  }
  if (scenarios.length === 0) throw new InputError('There is no scenario. Name a file, a folder or a bundled one.');
  return { scenarios, files: Object.fromEntries(files) };
}

let bundledNames: Map<string, string> | undefined;

/** The name that `call` knows a bundled scenario by, which need not be its id. */
export function bundledScenario(id: string): string | undefined {
  bundledNames ??= new Map(
    yamlFilesIn(packagePath('scenarios')).map((file) => {
      const { name } = parse(file);
      return [/^id: (\S+)/m.exec(readFileSync(file, 'utf8'))?.[1] ?? name, name];
    }),
  );
  return bundledNames.get(id);
}
