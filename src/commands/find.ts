// A report holds names and no paths. These find the files again, under the working folder.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, parse, resolve } from 'node:path';
import { type AgentDefinition, isBundledAgent, labelOfAgentFile, loadAgent } from '../call/agent/agent-file.js';
import { bundledScenario, loadScenarios, type ScenarioDefinition, yamlFilesIn } from '../call/scenario/load.js';
import { readScripts } from '../redteam/suite/read.js';
import { DEFAULT_PARENT, TRACES_FILE } from '../run/layout.js';
import { InputError } from '../support/errors.js';
import { isWithin, walkFolders } from '../support/folder-walk.js';

type Agent = string | AgentDefinition;

/** A file that does not load is of another kind. */
function filesThat(isIt: (file: string) => unknown): string[] {
  return yamlFilesIn('.').filter((file) => {
    try {
      return isIt(file);
    } catch {
      return false;
    }
  });
}

/** Of several, those in the agent's own folder come first. */
function theOne(what: string, found: readonly string[], agent?: Agent): string {
  const near =
    typeof agent === 'string' ? found.filter((file) => isWithin(resolve(dirname(agent)), resolve(file))) : [];
  const [file, other] = near.length > 0 ? near : found;
  if (file === undefined)
    throw new InputError(
      `No file under this folder holds ${what}. Run this in the project's folder, or give its path.`,
    );
  if (other !== undefined) throw new InputError(`Both ${file} and ${other} hold ${what}. Give the path of one.`);
  return file;
}

const isFile = (path: string): boolean => existsSync(path) && statSync(path).isFile();
const mentions = (file: string, id: string): boolean =>
  parse(file).name === id || readFileSync(file, 'utf8').replaceAll('\0', '').includes(id);

export function findAgent(agent: Agent): Agent {
  if (typeof agent !== 'string' || isBundledAgent(agent) || isFile(agent)) return agent;
  return theOne(
    `the agent "${agent}"`,
    filesThat((file) => labelOfAgentFile(file) === agent && loadAgent(resolve(file))),
  );
}

export function findScenario(id: string | ScenarioDefinition, agent: Agent): string | ScenarioDefinition {
  if (typeof id !== 'string' || isFile(id)) return id;
  const found = filesThat(
    (file) => mentions(file, id.split('.')[0]!) && loadScenarios([file]).some((it) => it.id === id),
  );
  return (found.length === 0 && bundledScenario(id)) || theOne(`the scenario "${id}"`, found, agent);
}

export function findScripts(id: string, agent: Agent): string {
  if (isFile(id)) return id;
  const holds = (file: string): boolean =>
    mentions(file, id) && readScripts([file], 'user').some(({ record }) => record.id === id);
  return theOne(`the script "${id}"`, filesThat(holds), agent);
}

/** The latest run that holds the trial. */
export function findRun(trialId: string): string {
  const parents = walkFolders('.').map(({ dir }) => join(dir, DEFAULT_PARENT));
  const [latest] = ['.', ...parents.filter((dir) => existsSync(dir))]
    .flatMap((root) => walkFolders(root))
    .map(({ dir }) => join(dir, TRACES_FILE))
    .filter((path) => isFile(path) && readFileSync(path, 'utf8').includes(`"id":"${trialId.trim().toLowerCase()}`))
    .sort((a, b) => statSync(b).mtimeMs - statSync(a).mtimeMs);
  if (latest === undefined)
    throw new InputError(`No run under this folder holds the trial ${trialId}. Name its folder with --from.`);
  return dirname(latest);
}
