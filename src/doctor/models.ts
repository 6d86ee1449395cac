import { existsSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename } from 'node:path';
import { cachePath } from '../support/paths.js';
import { hashModelFile, hubUrl, type ModelOptions, sizeInWords, userModelDir } from '../speech/models/hub.js';
import { PARAKEET, PARAKEET_CONVERTED, PARAKEET_SOURCE, parakeetPath } from '../speech/models/parakeet.js';
import { weightsNamed } from '../speech/models/weights.js';
import { VOICE_MODELS, voiceFile, USUAL_VOICES } from '../speech/voices.js';
import { type CheckName, type DoctorCheck, fail, failFrom, FETCH_FIX, ok, warning } from './check.js';
import { probe } from './probe.js';

export interface ModelCheckOptions extends ModelOptions {
  readonly fetch?: boolean;
}

interface CachedFile {
  readonly path: string;
  readonly sha256: string;
  /** Of its download. */
  readonly bytes: number;
}

const FOLDER_FIX = 'Check the folder that --model-dir or VOICELANE_MODEL_DIR names.';

const recogniserFile = (): CachedFile => ({
  path: parakeetPath(),
  sha256: PARAKEET_CONVERTED.sha256,
  bytes: PARAKEET_SOURCE.bytes,
});

function voiceFiles(): CachedFile[] {
  return USUAL_VOICES.flatMap((voice) => VOICE_MODELS[voice].files).map((file) => ({
    ...file,
    path: cachePath('models', basename(file.path)),
  }));
}

const missingBytes = (files: readonly CachedFile[]): number =>
  files.reduce((sum, { path, bytes }) => sum + (existsSync(path) ? 0 : bytes), 0);

/** The room that the models not yet in the cache will take. */
export function modelBytesWanted({ modelDir }: ModelOptions): number {
  if (modelDir || process.env.VOICELANE_MODEL_DIR) return 0;
  return missingBytes([{ ...recogniserFile(), ...PARAKEET_CONVERTED }, ...voiceFiles()]);
}

/** `canLoad` says whether the addon and the processor are fit to try a user's own weights. */
export async function checkRecogniser(options: ModelCheckOptions, canLoad: boolean): Promise<DoctorCheck> {
  const obtain = (): ReturnType<typeof weightsNamed> => weightsNamed(undefined, options);
  try {
    if (!userModelDir(options))
      return await checkCached('recogniser', PARAKEET.name, [recogniserFile()], options.fetch ? obtain : undefined);
    const { path, name = 'The model' } = await obtain();
    if (!canLoad) return warning('recogniser', `${name} is at ${path}, and was not tried.`, 'Fix the above first.');
    const { fault, crash } = await probe('model', path);
    return (fault ?? crash)
      ? fail('recogniser', `${path} does not load: it is damaged or cut short.`, 'Copy it again.')
      : ok('recogniser', `${name} loads from ${path}.`);
  } catch (error) {
    return failFrom('recogniser', error, FOLDER_FIX);
  }
}

export async function checkVoices(options: ModelCheckOptions): Promise<DoctorCheck> {
  const obtain = async (): Promise<void> => {
    for (const voice of USUAL_VOICES) await voiceFile(VOICE_MODELS[voice], options);
  };
  const label = USUAL_VOICES.join(' and ');
  try {
    if (!userModelDir(options))
      return await checkCached('voices', label, voiceFiles(), options.fetch ? obtain : undefined);
    await obtain();
    return ok('voices', `${label}: in the model folder, and whole.`);
  } catch (error) {
    const check = failFrom('voices', error, FOLDER_FIX);
    // A replay needs no voice, so a model folder may well hold none.
    return / lacks the voice /.test(check.found) ? { ...check, status: 'warning' } : check;
  }
}

async function damagedAmong(files: readonly CachedFile[]): Promise<string[]> {
  const damaged: string[] = [];
  for (const { path, sha256 } of files) {
    if (existsSync(path) && (await hashModelFile(path)) !== sha256) damaged.push(path);
  }
  return damaged;
}

async function checkCached(
  name: CheckName,
  label: string,
  files: readonly CachedFile[],
  fetch?: () => Promise<unknown>,
): Promise<DoctorCheck> {
  if (fetch) {
    for (const path of await damagedAmong(files)) await rm(path);
    await fetch();
  }
  const damaged = await damagedAmong(files);
  if (damaged.length > 0)
    return fail(name, `Damaged or cut short: ${damaged.join(', ')}.`, 'Replace it: voicelane doctor --fetch');
  const bytes = missingBytes(files);
  return bytes > 0
    ? warning(name, `${label}: ${sizeInWords(bytes)} will come from ${hubUrl().host} on first use.`, FETCH_FIX)
    : ok(name, `${label}: in the cache, and whole.`);
}
