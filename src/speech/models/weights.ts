// Finds the weights that a name or a path stands for.
import { existsSync, readdirSync } from 'node:fs';
import { join } from 'node:path';
import { InputError, RigError } from '../../support/errors.js';
import type { Weights } from './converted.js';
import { isGguf } from './gguf.js';
import { hashModelFile, type HubModel, isFolder, type ModelOptions, sizeInWords, userModelDir } from './hub.js';
import { DEFAULT_MODEL, type ModelName } from './names.js';
import { PARAKEET, parakeetFromFolder, parakeetFromHub } from './parakeet.js';
import { ggmlModelName } from './whisper-ggml.js';
import { WHISPER_MODELS, whisperFromFolder, whisperFromHub } from './whisper.js';

const MODELS = [PARAKEET, ...WHISPER_MODELS];
const MODEL_FILE = /^[^.].*\.(bin|ggml|gguf)$/i;

function otherChoices(model: HubModel): string {
  const others = MODELS.filter((other) => other !== model).map(
    ({ name, files }) => `${name} (${sizeInWords(files.at(-1)!.bytes)})`,
  );
  return `Or choose another --recogniser: ${others.join(', ')}, a .gguf file, a URL, a module or command:...`;
}

/** From the user's folder or the hub. With no name: the default, or the one model that the folder holds. */
export async function weightsNamed(name: ModelName | undefined, options: ModelOptions): Promise<Weights> {
  const model = MODELS.find((it) => it.name === (name ?? DEFAULT_MODEL))!;
  const folder = userModelDir(options);
  if (folder) return weightsInFolder(folder, model, name !== undefined, options);
  try {
    return await (model === PARAKEET ? parakeetFromHub(options) : whisperFromHub(model, options));
  } catch (error) {
    throw error instanceof RigError ? new RigError(`${error.message} ${otherChoices(model)}`, { cause: error }) : error;
  }
}

async function weightsInFolder(
  folder: string,
  model: HubModel,
  isNamed: boolean,
  options: ModelOptions,
): Promise<Weights> {
  const names = readdirSync(folder).sort();
  const held = names.filter((name) => MODEL_FILE.test(name) || existsSync(join(folder, name, 'model.safetensors')));
  const ggmlName = model.name.replace('whisper-', 'ggml-') + (model === PARAKEET ? '.gguf' : '.bin');
  const hubName = model.repository.split('/')[1]!;
  // The runtime's makers add the quantisation to the name.
  const quantised = new RegExp(`^${hubName}([-.](b?f\\d\\d|q\\d\\w*))?\\.gguf$`, 'i');
  const own =
    names.find((name) => name === ggmlName) ??
    names.find((name) => [hubName, model.name].includes(name) || quantised.test(name));
  const only = names.includes('model.safetensors') ? '.' : held.length === 1 ? held[0] : undefined;
  const found = own ?? only;
  const fix = `Add ${ggmlName}, or the files of huggingface.co/${model.repository} in a folder ${hubName}.`;
  if (!found) {
    const others =
      held.length > 0 ? `Or name one that it holds with --recogniser: ${held.join(', ')}.` : otherChoices(model);
    throw new InputError(`${folder} lacks ${model.name}. ${fix} ${others}`);
  }
  const weights = await weightsAt(join(folder, found), options);
  const isOther = weights.name
    ? !weights.name.startsWith(model.name)
    : !own && !found.toLowerCase().includes(model.name);
  if (isOther && (isNamed || own))
    throw new InputError(`${join(folder, found)} holds ${weights.name ?? 'another model'}, not ${model.name}. ${fix}`);
  if (isOther)
    options.progress?.notice(`Listening with ${found === '.' ? weights.name : found}, the one model in ${folder}.`);
  return weights;
}

/** From a GGUF or ggml file, or from a folder of the hub's files. Nothing is downloaded or deleted. */
export async function weightsAt(place: string, options: ModelOptions): Promise<Weights> {
  if (!isFolder(place)) {
    const name = (await isGguf(place)) ? undefined : await ggmlModelName(place);
    return { path: place, name, sha256: await hashModelFile(place) };
  }
  const has = (name: string): boolean => existsSync(join(place, name));
  const isParakeet = !has('vocab.json') && (has('tokenizer.json') || /parakeet[^/\\]*$/i.test(place));
  const missing = (isParakeet ? PARAKEET : WHISPER_MODELS[0]!).files
    .map(({ path }) => path)
    .filter((name) => !has(name));
  if (missing.length > 0) {
    throw new InputError(`${place} lacks ${missing.join(', ')}. Add the model's files, or name a .gguf or ggml file.`);
  }
  return (isParakeet ? parakeetFromFolder : whisperFromFolder)(place, options);
}
