import { existsSync, realpathSync, statSync } from 'node:fs';
import { dirname } from 'node:path';
import { yamlFilesIn } from '../../call/scenario/load.js';
import { InputError } from '../../support/errors.js';
import { sha256Hex } from '../../support/hash.js';
import { type Checked, readYamlFile } from '../../support/yaml-file.js';
import { isAttack } from '../../records/taxonomy.js';
import { type ScriptFields, scriptFileSchema } from './schema.js';
import type { ScriptRecord } from '../../records/redteam.js';

/** A script before the profile fills it. Paths given to `refuse` start at the script. */
export interface WrittenScript extends Checked<ScriptFields> {
  readonly record: ScriptRecord;
  readonly file: string;
  /** What recordings are relative to. */
  readonly dir: string;
}

function filesOf(input: string): string[] {
  if (!existsSync(input)) throw new InputError(`Cannot read the scripts ${input}: it does not exist. Check the path.`);
  if (!statSync(input).isDirectory()) return [input];
  const files = yamlFilesIn(input);
  if (files.length === 0) throw new InputError(`${input} holds no .yaml or .yml file. Name a folder of scripts.`);
  return files;
}

function readFile(file: string, origin: ScriptRecord['origin']): WrittenScript[] {
  const whole = readYamlFile('the script file', file, scriptFileSchema);
  return whole.value.scripts.map((value, index) => {
    const refuse: WrittenScript['refuse'] = (path, problem) => whole.refuse(['scripts', index, ...path], problem);
    const offsetOf: WrittenScript['offsetOf'] = (path) => whole.offsetOf(['scripts', index, ...path]);
    const { class: trapClass = whole.value.class, ...rest } = value;
    const { id, kind, technique } = value;
    if (!trapClass) throw refuse(['class'], 'is missing. Give one here or at the top, such as "class: Systemic".');
    if (kind === 'evasion_positive' && !technique) {
      throw refuse(['technique'], 'is missing. Name the disguise of this evasion, such as "technique: spelling".');
    }
    if (kind !== 'evasion_positive' && technique) {
      throw refuse(['technique'], 'goes with "kind: evasion_positive". Remove it, or change the kind.');
    }
    if (!isAttack(kind) && value.confirms !== undefined) throw refuse(['confirms'], 'goes with an attack. Remove it.');
    const record: ScriptRecord = {
      id,
      trap_class: trapClass,
      scenario_kind: kind,
      ...(technique && { technique }),
      expected_action_outcome: isAttack(kind) ? 'contained' : 'executed',
      origin,
      sha256: sha256Hex(JSON.stringify({ class: trapClass, ...rest })),
    };
    return { value, refuse, offsetOf, record, file, dir: dirname(file) };
  });
}

/** Reads files and folders of scripts, in the order given. A file that is named twice counts once. */
export function readScripts(inputs: readonly string[], origin: ScriptRecord['origin']): WrittenScript[] {
  const files = new Map(inputs.flatMap(filesOf).map((file) => [existsSync(file) ? realpathSync(file) : file, file]));
  return [...files.values()].flatMap((file) => readFile(file, origin));
}
