import { readFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';
import envPaths from 'env-paths';

/** A path inside the installed package, whether the code runs from `src/` or from `dist/`. */
export function packagePath(...parts: string[]): string {
  return join(fileURLToPath(new URL('../..', import.meta.url)), ...parts);
}

/** A path in the user's cache of models, speech and the server, which `VOICELANE_CACHE_DIR` moves. */
export function cachePath(...parts: string[]): string {
  return resolve(process.env.VOICELANE_CACHE_DIR || envPaths('voicelane', { suffix: '' }).cache, ...parts);
}

export function packageVersion(): string {
  return (JSON.parse(readFileSync(packagePath('package.json'), 'utf8')) as { version: string }).version;
}
