// What a project's folder holds.
import { existsSync, readFileSync, statSync } from 'node:fs';
import { dirname, join, relative, sep } from 'node:path';
import { isAudioFileName } from '../audio/files.js';
import { InputError } from '../support/errors.js';
import { walkFolders } from '../support/folder-walk.js';

const MOST_SOURCE_BYTES = 2 ** 20;
const NOT_ITS_OWN = /(^|\/)(node_modules|venv|env|site-packages|tests?|dist|build)\//;
/** Each is how a program of that kind starts. */
const SIGNS = [
  ['livekit-python', /\.py$/, [/livekit/, /\brun_app\(/]],
  ['livekit-node', /\.[cm]?[jt]s$/, [/@livekit\/agents/, /\brunApp\(/]],
  ['pipecat', /\.py$/, [/pipecat\.runner\.run/]],
] as const;

export type ProjectKind = (typeof SIGNS)[number][0] | 'recordings';

export interface Project {
  readonly kind: ProjectKind;
  /** The agent's main file, or the folder of the recordings, with forward slashes. */
  readonly path: string;
  readonly has: (name: string) => boolean;
}

export function survey(dir: string): Project {
  const files = walkFolders(dir)
    .flatMap(({ files }) => files.map((file) => relative(dir, file).replaceAll(sep, '/')))
    .filter((file) => !NOT_ITS_OWN.test(file))
    .sort((a, b) => a.split('/').length - b.split('/').length);
  const has = (name: string): boolean => existsSync(join(dir, name));
  const textOf = (file: string): string =>
    statSync(join(dir, file)).size > MOST_SOURCE_BYTES ? '' : readFileSync(join(dir, file), 'utf8');
  for (const path of files) {
    const [kind] =
      SIGNS.find(([, name, signs]) => name.test(path) && signs.every((sign) => sign.test(textOf(path)))) ?? [];
    if (kind) return { kind, path, has };
  }
  const recording = files.find(isAudioFileName);
  if (recording) return { kind: 'recordings', path: dirname(recording), has };
  throw new InputError(
    "This folder holds no LiveKit worker, no Pipecat bot and no recording. Run this in your agent's folder, or see docs/agents.md.",
  );
}
