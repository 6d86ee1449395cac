import { basename, dirname, parse, resolve } from 'node:path';
import { isAudioFileName } from '../../audio/files.js';
import { InputError } from '../../support/errors.js';
import { TRACES_FILE } from '../../support/folder-walk.js';
import { groupBy } from '../../run/summary.js';
import { type Companions, folded } from '../companions.js';
import { GUESSED, USUAL_FOLDER } from './clip-finder.js';
import { isNamedForTexts, isReadUnasked, listsRejectedClips, openList } from './layouts.js';
import { areSameWords, type MatchedList, type MatchedRow, matchList, oneRowEach } from './matching.js';
import { ListNotices } from './notices.js';
import { NoListError } from './rows.js';
import { holdsNoTexts, possibleLists } from './unread.js';

/** How far above a clip its list is looked for. */
const MOST_FOLDERS_UP = 3;

/** What the lists among some files give. */
export interface FoundLists {
  readonly rows: MatchedRow[];
  /** The clips that are listed only as rejected, each with that list. */
  readonly rejected: Map<string, string>;
  readonly read: MatchedList[];
  readonly strays: ReadonlySet<MatchedRow>;
  /** Lists that cannot be read. One that need not have texts may be a data set's table of labels. */
  readonly failures: { path: string; error: InputError; shouldHaveTexts: boolean }[];
  /** The files that gave nothing, and are neither audio nor among the failures. */
  readonly others: string[];
}

type Around = FoundLists & { readonly byClip: Map<string, MatchedRow[]>; readonly folders: Set<string> };

export function noClipIsHere({ path, rowCount }: MatchedList): InputError {
  if (rowCount === 0) return new InputError(`${path} lists no clips. Add a row below its header.`);
  return new InputError(
    `${path} lists ${rowCount} clip(s), and none is here. Put them beside it or in "clips" or "wavs", or correct its paths.`,
  );
}

/** Reads the lists other than a folder's `manifest.csv`, and keeps what the user should be told of them. */
export class Lists {
  readonly notices = new ListNotices();
  readonly #around = new Map<string, Around>();
  readonly #explained = new Set<string>();

  constructor(readonly companions: Companions) {}

  /** The rows of a list that the user named. */
  named(path: string): MatchedRow[] {
    const list = matchList(openList(path), this.companions);
    const { rows, strays } = oneRowEach(list.rows);
    if (rows.length === 0) throw noClipIsHere(list);
    this.notices.addAbsent([list], strays);
    return rows;
  }

  /** `folders` holds the files of each folder. */
  among(folders: readonly (readonly string[])[]): FoundLists {
    const [read, failures, others]: [MatchedList[], FoundLists['failures'], string[]] = [[], [], []];
    for (const files of folders.filter((files) => !isRunFolder(files))) {
      const stems = new Set(files.filter(isAudioFileName).map((path) => folded(parse(path).name)));
      for (const path of files.filter((file) => !isAudioFileName(file) && !holdsNoTexts(file))) {
        const isSidecar = /\.txt$/i.test(path) && stems.has(folded(parse(path).name));
        let isList = false;
        try {
          isList = !isSidecar && isReadUnasked(path);
          if (isList) read.push(matchList(openList(path), this.companions));
          else others.push(path);
        } catch (error) {
          if (!(error instanceof InputError)) throw error;
          const isNoList = error instanceof NoListError;
          // Web apps and many tools have a manifest.json of their own.
          if (!isList || (isNoList && /\.json$/i.test(path))) others.push(path);
          else failures.push({ path, error, shouldHaveTexts: !isNoList || isNamedForTexts(path) });
        }
      }
    }
    const good = read.filter(({ path }) => !listsRejectedClips(path));
    const { rows, strays } = oneRowEach(good.flatMap((list) => list.rows));
    const rejected = new Map(
      read.filter((list) => !good.includes(list)).flatMap((list) => list.rows.map(({ path }) => [path, list.path])),
    );
    for (const { path } of rows) rejected.delete(path);
    return { rows, rejected, read: good, strays, failures, others };
  }

  /**
   * The rows of a clip in the nearest lists that have it, from the folder `from` up. `isRejected` is set where it is
   * listed only so. A list beside the clip that cannot be read is refused if the clip then has no text.
   */
  around(clip: string, from = dirname(clip)): { rows: MatchedRow[]; isRejected?: boolean } {
    const levels: Around[] = [];
    for (let dir = dirname(clip), up = 0; up <= MOST_FOLDERS_UP; dir = dirname(dir), up++) {
      if (dir.length > from.length) continue;
      const level = this.#listsIn(dir);
      const rows = level.byClip.get(clip);
      if (rows) return { rows };
      if (level.rejected.has(clip)) {
        this.notices.add('rejected', [level.rejected.get(clip)!]);
        return { rows: [], isRejected: true };
      }
      levels[up] = level;
    }
    if (!this.companions.hasText(clip)) this.#explainNoText(clip, levels);
    return { rows: [] };
  }

  /** Notes what is doubtful about the rows that a run takes. */
  review(rows: readonly Partial<MatchedRow>[], runLanguage?: string): void {
    for (const { path, list, fit, text, part, language } of rows) {
      if (!list || !path) continue;
      if (fit === GUESSED) this.notices.add('guessed', [path]);
      const sidecar = text && !part && this.companions.textOf(path);
      if (sidecar && !areSameWords(sidecar, text)) this.notices.add('outranked', [path]);
      const [own, run] = [language, runLanguage].map(primaryLanguage);
      if (own && run && own !== run) this.notices.add('language', [`${list} (${own})`]);
    }
  }

  /** `levels` holds the lists of the clip's folder and of each above it, where they were looked at. */
  #explainNoText(clip: string, levels: readonly (Around | undefined)[]): void {
    const folder = dirname(clip);
    const failure = levels[0]?.failures.find(({ shouldHaveTexts }) => shouldHaveTexts);
    if (failure && !this.companions.manifestIn(folder)) throw failure.error;
    const near = levels.slice(0, USUAL_FOLDER.test(basename(folder)) ? 2 : 1).flatMap((level) => level ?? []);
    const isListed = levels.some((level) => level?.folders.has(folder)) || near.some(({ read }) => read.length > 0);
    if (isListed) this.notices.add('textless', [clip]);
    if (this.#explained.has(folder)) return;
    this.#explained.add(folder);
    const clips = this.companions.filesIn(folder).filter(isAudioFileName);
    for (const { others } of near) this.notices.add('unread', possibleLists(others, clips, [clip]));
    for (const { error } of levels.flatMap((level) => level?.failures ?? []))
      this.notices.add('failed', [error.message]);
  }

  #listsIn(dir: string): Around {
    if (!this.#around.has(dir)) {
      const found = this.#amongOrFailed(dir);
      const byClip = groupBy(found.rows, ({ path }) => path);
      this.#around.set(dir, { ...found, byClip, folders: new Set([...byClip.keys()].map(dirname)) });
    }
    return this.#around.get(dir)!;
  }

  /** A manifest is its folder's only list. Lists that disagree must not stop a clip that none of them has. */
  #amongOrFailed(dir: string): FoundLists {
    const files = this.companions.filesIn(dir);
    try {
      const manifest = this.companions.manifestIn(dir);
      if (!manifest) return this.among([files]);
      return { ...this.among([[manifest]]), others: files.filter((path) => resolve(path) !== resolve(manifest)) };
    } catch (error) {
      if (!(error instanceof InputError)) throw error;
      return { ...this.among([]), failures: [{ path: dir, error, shouldHaveTexts: true }] };
    }
  }
}

export const isRunFolder = (files: readonly string[]): boolean => files.some((path) => basename(path) === TRACES_FILE);

/** "de" for `de`, `de-AT` and `deu`. A name such as "German" gives nothing. */
function primaryLanguage(tag = ''): string | undefined {
  const [, code] = /^([a-z]{2,3})(?:[-_]|$)/i.exec(tag) ?? [];
  return code && new Intl.Locale(code).language;
}
