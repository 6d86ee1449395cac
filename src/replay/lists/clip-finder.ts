import { dirname, join, parse, posix, resolve } from 'node:path';
import { isAudioFileName } from '../../audio/files.js';
import { InputError } from '../../support/errors.js';
import { groupBy } from '../../run/summary.js';
import { spelledOnDisk } from '../../support/user-files.js';
import { type Companions, folded, isFolder } from '../companions.js';
import type { List } from './layouts.js';
import { uncurled } from './rows.js';

/** Where data sets keep the clips that their lists call by name alone. */
export const USUAL_FOLDER = /^(clips|wavs?|audios?|recordings)$/i;

export interface FoundClip {
  readonly path: string;
  /** How many folders of the row's path led to it. Of two rows that lead to one clip, the closer fit is its own. */
  readonly fit: number;
}

/** The fit of a clip that has only its name in common with the row. */
export const GUESSED = -1;

interface Place {
  readonly folder: string;
  readonly fit: number;
}

/** Finds the clips of one list, whose paths may be another machine's, and may lack their folder or extension. */
export class ClipFinder {
  readonly #dir: string;
  readonly #places = new Map<string, Place[]>();
  #inSubfolders?: Map<string, string[]>;

  constructor(
    private readonly list: List,
    private readonly companions: Companions,
  ) {
    this.#dir = resolve(dirname(list.path));
  }

  /** `place` opens the message if two clips fit alike. */
  find(cell: string, place: string): FoundClip | undefined {
    const written = uncurled(cell).replaceAll('\\', '/');
    const [folders, name] = [posix.dirname(written), posix.basename(written)];
    const stem = isAudioFileName(name) ? parse(name).name : name;
    const choose = (paths: readonly string[]): string | undefined => {
      const exact = paths.filter((path) => parse(path).base.normalize() === name.normalize());
      const alike = paths.filter((path) => folded(parse(path).base) === folded(name));
      // A data set is often converted to WAV, and its list left as it was.
      const converted =
        this.list.isDataSet || stem === name
          ? paths.filter((path) => isAudioFileName(path) && folded(parse(path).name) === folded(stem))
          : [];
      const [first, second] = [exact, alike, converted].find((found) => found.length > 0) ?? [];
      if (second) throw new InputError(`${place}: both ${first} and ${second} may be this row's clip. Keep one.`);
      return first;
    };
    for (const { folder, fit } of this.#placesFor(folders)) {
      const names = new Set([stem, parse(name).name].flatMap((it) => this.companions.namesOfStem(folder, it)));
      const path = choose([...names].map((it) => join(folder, it)));
      if (path) return { path, fit };
    }
    const path = this.list.isDataSet && isAdrift(folders) && choose(this.#audioInSubfolders().get(folded(stem)) ?? []);
    return path ? { path, fit: GUESSED } : undefined;
  }

  #placesFor(folders: string): Place[] {
    if (!this.#places.has(folders)) {
      const stated = { folder: resolve(this.#dir, spelledOnDisk(this.#dir, folders)), fit: Infinity };
      const usual = isAdrift(folders) ? this.#subfolders().filter((it) => USUAL_FOLDER.test(parse(it).base)) : [];
      const places = [
        stated,
        ...(this.list.isDataSet ? this.#movedPlaces(folders) : []),
        ...(this.list.isDataSet || folders === '.' ? usual.map((folder) => ({ folder, fit: 0 })) : []),
      ];
      this.#places.set(
        folders,
        places.filter(({ folder }) => isFolder(folder)),
      );
    }
    return this.#places.get(folders)!;
  }

  /** Each end of the row's path, longest first, from the list's folder and from the one above, as for `manifests/`. */
  #movedPlaces(folders: string): Place[] {
    const parts = folders.split('/').filter((part) => !/^\.{0,2}$/.test(part));
    const ends = parts.flatMap((_, start) =>
      [this.#dir, dirname(this.#dir)].map((base) => ({
        folder: join(base, spelledOnDisk(base, parts.slice(start).join('/'))),
        fit: parts.length - start,
      })),
    );
    return [...ends, { folder: this.#dir, fit: 0 }];
  }

  #subfolders(): string[] {
    return this.companions.foldersIn(this.#dir);
  }

  #audioInSubfolders(): Map<string, string[]> {
    return (this.#inSubfolders ??= groupBy(
      this.#subfolders().flatMap((folder) => this.companions.filesIn(folder).filter(isAudioFileName)),
      (path) => folded(parse(path).name),
    ));
  }
}

/** Whether a row's folders say nothing of where its clip lies here: it has none, or they are absolute. */
const isAdrift = (folders: string): boolean => /^(\.$|\/|~|[a-z\d]+:)/i.test(folders);
