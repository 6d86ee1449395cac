import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { Document } from 'yaml';
import { freezeCall, type KeepClip } from '../analysis/scenario/freeze.js';
import { turnsOfRecording } from '../analysis/scenario/recording.js';
import type { Clip } from '../audio/clip.js';
import { writeWav } from '../audio/files.js';
import { type Side, SIDES } from '../audio/sides.js';
import type { ScenarioDefinition } from '../call/scenario/definition.js';
import { isAgentTrial } from '../records/kind.js';
import { writing } from '../run/layout.js';
import { StoredRun } from '../run/stored-run.js';
import { isFolder } from '../speech/models/hub.js';
import { InputError } from '../support/errors.js';
import { isFields } from '../support/fields.js';
import { type Rig, type RigOptions, withRig } from '../trials/rig.js';
import { checkChoice } from './shared.js';

export interface ScenarioOptions extends Pick<
  RigOptions,
  'recogniser' | 'recogniserModel' | 'modelDir' | 'progress' | 'signal'
> {
  /** The scenario's file, which must be new. Its recordings go into a folder of the same name. */
  out: string;
  /** Of a run: the trial's id, or the start of it. */
  trial?: string;
  /** Of a stereo recording: the caller's. */
  side?: Side;
  /** Of a recording. */
  language?: string;
}

export interface ScenarioResult {
  file: string;
  turns: number;
  /** For a frozen call: the options of `call` that give it the same line. */
  line?: { rung: 1 | 2; seed: number; chain: string; transport: string };
}

type Draft = Pick<ScenarioResult, 'line'> & { definition: ScenarioDefinition; comment: string };

async function fromRun(dir: string, { trial: id }: ScenarioOptions, keep: KeepClip): Promise<Draft> {
  if (id === undefined) throw new InputError('Name the call to freeze with --trial.');
  const run = new StoredRun(dir);
  const trial = run.find(id);
  if (!isAgentTrial(trial))
    throw new InputError(`Trial ${trial.id} is a replay, and has no call. See "voicelane fixture trial".`);
  const { rung, seed, chain, transport } = trial;
  const comment = `Frozen from trial ${trial.id}. Keep its id: with the seed, ${Number(seed)}, it decides the line's noise and loss.`;
  return { definition: await freezeCall(run, trial, keep), comment, line: { rung, seed, chain, transport } };
}

async function fromRecording(
  path: string,
  { trial, side, language }: ScenarioOptions,
  keep: KeepClip,
  rig: Rig,
): Promise<Draft> {
  if (trial !== undefined) throw new InputError(`--trial is for a run folder, and ${path} is none.`);
  const turns = await turnsOfRecording(
    path,
    side && checkChoice('The side', side, SIDES),
    () => rig.recogniser(language),
    keep,
  );
  const comment = 'Each text is a machine-made draft: check it. Then say under expect what the agent must do.';
  return { definition: { caller: { language, improvises: false }, turns }, comment };
}

/** JSON drops what is absent. An `expect` that is then empty goes too. */
const withoutEmpty = (definition: ScenarioDefinition): unknown =>
  JSON.parse(JSON.stringify(definition), (key, value: unknown) =>
    /^(expect|attributes)$/.test(key) && isFields(value) && Object.keys(value).length === 0 ? undefined : value,
  );

/** Writes a scripted scenario, from one call of a run folder or from a recording of a real call. */
export async function scenario(source: string, options: ScenarioOptions): Promise<ScenarioResult> {
  const { out: file } = options;
  const { dir, name, ext } = parse(file);
  if (!/^\.ya?ml$/i.test(ext)) throw new InputError(`A scenario is a .yaml file, and ${file} is not.`);
  const requireNew = (path: string): void => {
    if (existsSync(path)) throw new InputError(`${path} exists already. Give another --out.`);
  };
  requireNew(file);
  const clips = new Map<string, Clip>();
  const keep: KeepClip = (clip) => {
    const path = `${name}/turn-${clips.size + 1}.wav`;
    requireNew(join(dir, path));
    clips.set(path, clip);
    return path;
  };
  const { definition, comment, line } = await withRig(options, (rig) =>
    isFolder(source) ? fromRun(source, options, keep) : fromRecording(source, options, keep, rig),
  );
  writing(file, () => mkdirSync(clips.size > 0 ? join(dir, name) : dirname(file), { recursive: true }));
  for (const [path, clip] of clips) await writeWav(join(dir, path), clip);
  const document = Object.assign(new Document(withoutEmpty(definition)), { commentBefore: ` ${comment}` });
  writing(file, () => writeFileSync(file, document.toString({ lineWidth: 0 }), { flag: 'wx' }));
  return { file, turns: definition.turns!.length, line };
}
