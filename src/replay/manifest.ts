import { dirname, resolve } from 'node:path';
import { readUserText, spelledOnDisk } from '../support/user-files.js';
import { fileCellOf, listedTwice, type ManifestRow, readRow, uncurled } from './lists/rows.js';
import { requireHeader, tableRows } from './lists/table.js';

export const MANIFEST_NAME = 'manifest.csv';
/** Room for the 100,000 rows of the largest campaign. */
export const MAX_MANIFEST_BYTES = 32 * 2 ** 20;

/** A manifest as it was typed, so that it can be written again. */
export interface ManifestTable {
  /** Any title, and then the header. */
  readonly head: string;
  readonly delimiter: string;
  /** As `columnsOf` gives them. */
  readonly columns: string[];
  readonly lines: { row: ManifestRow; cells: string[]; raw: string }[];
}

export function readManifest(path: string): ManifestRow[] {
  return readManifestTable(path).lines.map(({ row }) => row);
}

export function readManifestTable(path: string): ManifestTable {
  const content = readUserText('the manifest', path, MAX_MANIFEST_BYTES).replace(/\r\n?/g, '\n');
  const header = requireHeader(path, content);
  const rows = new Map<string, ManifestTable['lines'][number]>();
  for (const written of tableRows(path, content, header)) {
    const row = readRow(written, clipPath(dirname(path), fileCellOf(written)));
    const key = `${row.side} ${row.path}`;
    if (rows.has(key)) throw listedTwice(row);
    rows.set(key, { row, cells: written.cells, raw: written.raw });
  }
  const { bodyStart, delimiter, columns } = header;
  return { head: content.slice(0, bodyStart - 1), delimiter, columns, lines: [...rows.values()] };
}

/** The clip that a file cell names. */
export function clipPath(folder: string, cell: string): string {
  return resolve(folder, spelledOnDisk(folder, uncurled(cell)));
}
