import type { MatchedList, MatchedRow } from './matching.js';

const MOST_NAMED = 5;

export function firstFew(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : '';
  return names.slice(0, MOST_NAMED).join(', ') + more;
}

/** What a user should know of how the lists were used, by kind. Each is said once, of all that it concerns. */
const WORDING = {
  unread: (names: string) =>
    `Not read for texts: ${names}. To use a table with a file and a text column, or JSON Lines, name it in place of the clips.`,
  absent: (names: string) => `Rows are passed over, as their clips are not here: ${names}.`,
  rowless: (names: string) => `Left out, as no list has a row for it: ${names}. Add the rows, or name the clips.`,
  textless: (names: string) => `No list has a row for ${names}, so there is no text to check against.`,
  empty: (names: string) => `No clip has a text in ${names}.`,
  rejected: (names: string) =>
    `The texts of ${names} are not used, as listeners rejected those clips, which a folder leaves out. Name the list to replay them.`,
  guessed: (names: string) => `Matched to a row by its name alone, as the row gives another folder: ${names}.`,
  outranked: (names: string) => `A list gives another text than the .txt file of ${names}. The list's is used.`,
  failed: (messages: string) => `A list was not read. ${messages}`,
  language: (names: string) => `The clips are in another language than the run, by ${names}. Set it with --language.`,
};

export class ListNotices {
  readonly #names = new Map<keyof typeof WORDING, Set<string>>();

  add(kind: keyof typeof WORDING, names: readonly string[]): void {
    for (const name of names) this.#names.set(kind, (this.#names.get(kind) ?? new Set<string>()).add(name));
  }

  addAbsent(lists: readonly MatchedList[], strays: ReadonlySet<MatchedRow>): void {
    for (const { path, rows, rowCount } of lists) {
      const absent = rowCount - rows.filter((row) => !strays.has(row)).length;
      if (absent > 0) this.add('absent', [`${absent} of ${rowCount} in ${path}`]);
    }
  }

  /** `used` are lists that were read after all, as when they are named beside their folder. */
  messages(used: (name: string) => boolean): string[] {
    return [...this.#names].flatMap(([kind, all]) => {
      const names = [...all].filter((name) => !['unread', 'rowless', 'rejected'].includes(kind) || !used(name));
      if (kind === 'failed') return names.slice(0, MOST_NAMED).map(WORDING.failed);
      return names.length > 0 ? [WORDING[kind](firstFew(names))] : [];
    });
  }
}
