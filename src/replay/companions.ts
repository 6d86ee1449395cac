import { type Dirent, existsSync, readdirSync, statSync } from 'node:fs';
import { dirname, join, parse } from 'node:path';
import { isAudioFileName } from '../audio/files.js';
import { InputError } from '../support/errors.js';
import { readUserText } from '../support/user-files.js';
import { MANIFEST_NAME } from './manifest.js';

/** Two hours of speech are about 100 KB. */
const MAX_TRANSCRIPT_BYTES = 2 ** 20;

/** Names that fold alike are one file to Windows and macOS. */
export const folded = (file: string): string => file.normalize().toLowerCase();

/** Finds the manifests and text files beside clips, whatever the case of their names. It lists a folder once. */
export class Companions {
  readonly #entries = new Map<string, { files: string[]; folders: string[] }>();
  readonly #byStem = new Map<string, Map<string, string[]>>();

  manifestIn(folder: string): string | undefined {
    return this.#find(folder, MANIFEST_NAME);
  }

  hasText(clipPath: string): boolean {
    return this.namesOfStem(dirname(clipPath), parse(clipPath).name).some((name) => /\.txt$/i.test(name));
  }

  /** What `clip.txt` says that `clip.wav` says. */
  textOf(clipPath: string): string | undefined {
    const path = this.#find(dirname(clipPath), `${parse(clipPath).name}.txt`);
    const text = path && readUserText('the text', path, MAX_TRANSCRIPT_BYTES);
    return text?.replace(/\s+/g, ' ').trim().normalize() || undefined;
  }

  /** The paths of a folder's files, without the hidden ones. */
  filesIn(folder: string): string[] {
    return visible(folder, this.#namesIn(folder).files);
  }

  foldersIn(folder: string): string[] {
    return visible(folder, this.#namesIn(folder).folders);
  }

  /** The files of that name, with any extension and in any case. */
  namesOfStem(folder: string, stem: string): string[] {
    return this.#listing(folder).get(folded(stem)) ?? [];
  }

  #find(folder: string, wanted: string): string | undefined {
    if (existsSync(join(folder, wanted))) return join(folder, wanted);
    const stem = parse(wanted).name;
    const alike = this.namesOfStem(folder, stem);
    // Where A.wav stands beside a.wav, a.txt is not its text.
    const othersStems = alike
      .filter(isAudioFileName)
      .map((name) => parse(name).name)
      .filter((it) => it !== stem);
    const [found, second] = alike.filter(
      (name) => folded(name) === folded(wanted) && !othersStems.includes(parse(name).name),
    );
    if (second) throw new InputError(`${folder} holds both ${found} and ${second}. Keep one.`);
    return found && join(folder, found);
  }

  #listing(folder: string): Map<string, string[]> {
    if (!this.#byStem.has(folder)) {
      const listing = new Map<string, string[]>();
      for (const name of this.#namesIn(folder).files) {
        const stem = folded(parse(name).name);
        listing.set(stem, [...(listing.get(stem) ?? []), name]);
      }
      this.#byStem.set(folder, listing);
    }
    return this.#byStem.get(folder)!;
  }

  #namesIn(folder: string): { files: string[]; folders: string[] } {
    if (!this.#entries.has(folder)) {
      const leadsToFolder = (entry: Dirent): boolean =>
        entry.isSymbolicLink() ? isFolder(join(folder, entry.name)) : entry.isDirectory();
      const entries = entriesIn(folder);
      const names = (areFolders: boolean): string[] =>
        entries
          .filter((entry) => leadsToFolder(entry) === areFolders)
          .map(({ name }) => name)
          .sort();
      this.#entries.set(folder, { files: names(false), folders: names(true) });
    }
    return this.#entries.get(folder)!;
  }
}

const visible = (folder: string, names: readonly string[]): string[] =>
  names.filter((name) => !name.startsWith('.')).map((name) => join(folder, name));

export function isFolder(path: string): boolean {
  try {
    return statSync(path).isDirectory();
  } catch {
    return false;
  }
}

/** A clip can be read in a folder that cannot be listed. */
function entriesIn(folder: string): Dirent[] {
  try {
    return readdirSync(folder, { withFileTypes: true });
  } catch {
    return [];
  }
}
