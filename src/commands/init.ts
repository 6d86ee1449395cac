import { lstatSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { type ProjectKind, survey } from '../init/survey.js';
import { AGENT_FILE, agentFile, FIRST_SCENARIO, firstCommand, SCENARIO_DIR, workflow } from '../init/templates.js';
import { writing } from '../run/layout.js';

export interface InitResult {
  kind: ProjectKind;
  /** The agent's main file, or the folder of the recordings. */
  path: string;
  written: string[];
  /** They were there already. */
  kept: string[];
  /** The command to run now. */
  next: string;
}

/** Writes an agent file, a first scenario and a CI workflow for the project in `dir`. It overwrites nothing. */
export function init(dir = '.'): InitResult {
  const project = survey(dir);
  const files = {
    ...(project.kind !== 'recordings' && {
      [AGENT_FILE]: agentFile(project),
      [`${SCENARIO_DIR}/first.yaml`]: FIRST_SCENARIO,
    }),
    '.github/workflows/voicelane.yml': workflow(project),
  };
  const result: InitResult = {
    kind: project.kind,
    path: project.path,
    written: [],
    kept: [],
    next: firstCommand(project),
  };
  for (const [name, text] of Object.entries(files)) {
    const path = join(dir, name);
    const isThere = writing(path, () => lstatSync(path, { throwIfNoEntry: false }));
    result[isThere ? 'kept' : 'written'].push(name);
    if (!isThere)
      writing(path, () => (mkdirSync(dirname(path), { recursive: true }), writeFileSync(path, text, { flag: 'wx' })));
  }
  return result;
}
