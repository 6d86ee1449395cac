import { accessSync, appendFileSync, constants, existsSync, mkdirSync, statSync, writeFileSync } from 'node:fs';
import { basename, dirname, resolve, sep } from 'node:path';
import { InputError } from '../../support/errors.js';
import { PAGE_FILE, writing } from '../../run/layout.js';
import { startOfFile } from '../../support/user-files.js';

/** A file's path, or a function that takes the text. */
export type Destination = string | ((text: string) => void);

/** Without `quote`, all three hold only what `report.json` does, and so are safe to share. */
export interface ExportOptions {
  /** JUnit XML, for a CI's list of tests. */
  junit?: Destination;
  /** A summary that fits a pull request's comment. It is added to the end of `GITHUB_STEP_SUMMARY`, and elsewhere replaces an earlier one. */
  markdown?: Destination;
  /** One row for each trial. */
  csv?: Destination;
  /** Puts words, values and file names into `junit` and `markdown`, which are then private. */
  quote?: boolean;
}

/** `--junit a.wav b.wav`, typed as if the flag took no value, must not cost a recording. */
const KEPT_NAME = /\.(wav|flac|mp3|ogg|ya?ml|jsonl?)$|^manifest\.csv$/i;

/** How each flag's file begins. Only such a file is replaced, so no input is, under whatever name or link. */
const OWN_START: Readonly<Record<string, RegExp>> = {
  junit: /^(<\?xml[^>]*>)?\s*<testsuites?[\s>]/,
  markdown: /^\s*### \S+ Voicelane /,
  csv: /^id,(source,copy,voice,channel|attack_class,bypass_class),/,
  out: /^<!doctype html>[^]*<title>Voicelane<\/title>/,
};

function isStepSummary(path: string): boolean {
  const summary = process.env.GITHUB_STEP_SUMMARY;
  return Boolean(summary) && resolve(summary!) === resolve(path);
}

function requireReplaceable(flag: string, path: string): void {
  const start = isStepSummary(path) ? '' : startOfFile(path);
  if (start.trim() === '' || OWN_START[flag]?.test(start)) return;
  throw new InputError(
    `--${flag} would replace ${path}, which it did not write. Name another file, or delete that one.`,
  );
}

/** Creates nothing, so a run that is refused later leaves nothing behind. */
function requireWritable(path: string): void {
  let nearest = resolve(path);
  while (!existsSync(nearest)) nearest = dirname(nearest);
  const isItself = nearest === resolve(path);
  const isFolder = statSync(nearest).isDirectory();
  if (/[\\/]$/.test(path) || (isItself && isFolder))
    throw new InputError(`Cannot write ${path}: it is a folder. Name a file.`);
  if (!isItself && !isFolder)
    throw new InputError(`Cannot write ${path}: ${nearest} is not a folder. Choose another place.`);
  writing(path, () => accessSync(nearest, constants.W_OK));
}

/** Refuses, before any work, a file that could not be written afterwards. `files` is by flag; `runDir` may not exist yet. */
export function checkDestinations(files: Record<string, Destination | undefined>, runDir?: string): void {
  const flags = new Map<string, string>();
  for (const [flag, path] of Object.entries(files)) {
    if (path === undefined || typeof path === 'function') continue;
    if (typeof path !== 'string' || path === '') throw new InputError(`--${flag} needs the name of a file.`);
    const whole = resolve(path);
    if (KEPT_NAME.test(basename(path)) || (flag !== 'out' && basename(path) === PAGE_FILE))
      throw new InputError(
        `--${flag} would write ${path}, which is named like an input or a run's record. Name another file.`,
      );
    if (runDir !== undefined && (resolve(runDir) + sep).startsWith(whole + sep))
      throw new InputError(`Cannot write ${path}: it is a folder of the run. Name a file.`);
    if (flags.has(whole))
      throw new InputError(`--${flags.get(whole)} and --${flag} both name ${path}. Give each a file.`);
    flags.set(whole, flag);
    requireWritable(path);
    requireReplaceable(flag, path);
  }
}

/** Writes in place, as the file may be a pipe or belong to a CI's runner. */
export function deliver(destination: Destination, text: string): void {
  if (typeof destination === 'function') return destination(text);
  const isSummary = isStepSummary(destination);
  writing(destination, () => mkdirSync(dirname(destination), { recursive: true }));
  writing(destination, () => (isSummary ? appendFileSync(destination, `\n${text}`) : writeFileSync(destination, text)));
}
