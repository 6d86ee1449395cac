import { existsSync, statSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { basename, join, resolve } from 'node:path';
import { downloadFile, hasChecksum, hashFile } from '../../support/download.js';
import { InputError } from '../../support/errors.js';
import { type Progress, silentProgress } from '../../support/progress.js';
import { unreadable } from '../../support/user-files.js';

export interface ModelOptions {
  /** A folder that holds the models, so that nothing is downloaded. The default is `VOICELANE_MODEL_DIR`. */
  readonly modelDir?: string;
  readonly progress?: Progress;
}

export interface HubFile {
  /** Inside the repository. */
  readonly path: string;
  readonly bytes: number;
  readonly sha256: string;
}

/** One that an index lists. */
export type ListedFile = Omit<HubFile, 'sha256'> & { readonly md5: string };
type AnyModel = HubModel<HubFile | ListedFile>;

/** Files of a huggingface.co repository at one commit. */
export interface HubModel<File = HubFile> {
  readonly name: string;
  readonly repository: string;
  readonly commit: string;
  readonly files: readonly File[];
}

const OFFLINE_FIX = 'With no network, set VOICELANE_MODEL_DIR to a folder that holds the model.';

/** The folder of models that the user named, if any. */
export function userModelDir({ modelDir }: ModelOptions): string | undefined {
  const folder = modelDir || process.env.VOICELANE_MODEL_DIR;
  if (folder && !isFolder(folder)) {
    throw new InputError(
      `The model folder ${folder} is not a folder. Check the path, or name none to download models.`,
    );
  }
  return folder ? resolve(folder) : undefined;
}

export function isFolder(path: string): boolean {
  return existsSync(path) && statSync(path).isDirectory();
}

/** Hugging Face, or the mirror that `HF_ENDPOINT` names. */
export function hubUrl(): URL {
  const endpoint = process.env.HF_ENDPOINT?.trim() || 'https://huggingface.co';
  const url = URL.canParse(endpoint) ? new URL(endpoint.replace(/\/*$/, '/')) : undefined;
  if (url && /^https?:$/.test(url.protocol) && !url.username && !url.password) return url;
  throw new InputError('HF_ENDPOINT must be an http(s) URL with no login, such as https://hub.example.com.');
}

export function downloadOf(model: AnyModel, file: { path: string }): { url: string; label: string; fix: string } {
  const url = `${hubUrl().href}${model.repository}/resolve/${model.commit}/${file.path}`;
  return { url, label: `${model.name}/${basename(file.path)}`, fix: OFFLINE_FIX };
}

export const sizeInWords = (bytes: number): string =>
  bytes < 1e9 ? `${Math.ceil(bytes / 1e6)} MB` : `${(bytes / 1e9).toFixed(1)} GB`;

export const downloadNotice = (model: AnyModel, size: string): string =>
  `Downloading ${model.name} (${size}) from ${hubUrl().host}/${model.repository}, once.`;

/** Downloads those of the model's files that `folder` lacks or holds damaged, each under its base name. */
export async function downloadModel(model: AnyModel, folder: string, progress = silentProgress): Promise<void> {
  const pathOf = (file: { path: string }): string => join(folder, basename(file.path));
  const missing = [];
  for (const file of model.files) {
    const isWhole = await hasChecksum(pathOf(file), file).catch(() => undefined);
    if (isWhole) continue;
    if (isWhole === false) await removeDamaged(pathOf(file), progress);
    missing.push(file);
  }
  if (missing.length === 0) return;
  progress.notice(downloadNotice(model, sizeInWords(missing.reduce((sum, file) => sum + file.bytes, 0))));
  for (const file of missing) {
    await downloadFile({ ...file, ...downloadOf(model, file), path: pathOf(file), progress });
  }
}

export async function removeDamaged(path: string, progress = silentProgress): Promise<void> {
  progress.notice(`${path} is damaged, and will be replaced.`);
  await rm(path, { force: true });
}

export function hashModelFile(path: string): Promise<string> {
  return hashFile(path).catch((error) => Promise.reject(unreadable('the model', path, error)));
}
