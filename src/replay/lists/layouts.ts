import { basename, extname } from 'node:path';
import { readUserStart, readUserText } from '../../support/user-files.js';
import { MAX_MANIFEST_BYTES } from '../manifest.js';
import { givesWords } from './columns.js';
import { hasPipedRows, pipedRows, spacedRows } from './headless-rows.js';
import { jsonRows } from './json-rows.js';
import type { WrittenRow } from './rows.js';
import { findHeader, requireHeader, tableRows } from './table.js';

/** About 700,000 rows of Common Voice. */
const MAX_DATA_SET_BYTES = 256 * 2 ** 20;
export const HEAD_BYTES = 2 ** 16;

const LIST_EXTENSION = /\.([ctp]sv|jsonl?|ndjson|txt)$/i;
const JSON_EXTENSION = /\.(jsonl?|ndjson)$/i;
const LIBRISPEECH_NAME = /\.trans\.txt$/i;
/** A file of this name is surely meant to give the texts. */
const TEXTS_NAME = /manifest|transcript/i;
const USUAL_NAME = /manifest|transcript|metadata|^(train|dev|test|eval|val|valid|validation|(in)?validated|other)\./i;

export interface List {
  readonly path: string;
  /** A data set is often downloaded in part, or moved. A list that a user wrote must be right in every row. */
  readonly isDataSet: boolean;
  /** NeMo's rows may give a part of a recording. */
  readonly hasParts?: boolean;
  rows(): Iterable<WrittenRow>;
}

export const hasListExtension = (path: string): boolean => LIST_EXTENSION.test(path);

export const isNamedForTexts = (path: string): boolean => TEXTS_NAME.test(basename(path));

/** Common Voice's listeners found that these clips do not say their sentences. */
export const listsRejectedClips = (path: string): boolean => /^invalidated\./i.test(basename(path));

const unixLines = (text: string): string => text.replace(/\r\n?/g, '\n');
const headOf = (path: string): string => unixLines(readUserStart('the list', path, HEAD_BYTES));
const isNemo = (head: string): boolean => /"audio_file(path|name)"\s*:/.test(head);

/** Whether a file in a folder gives the texts of its clips. Any other list may hold anything, such as a recogniser's output. */
export function isReadUnasked(path: string): boolean {
  if (LIBRISPEECH_NAME.test(path)) return true;
  if (!hasListExtension(path)) return false;
  const extension = extname(path).toLowerCase();
  if (USUAL_NAME.test(basename(path))) return extension !== '.txt' || hasPipedRows(headOf(path));
  if (JSON_EXTENSION.test(path)) return isNemo(headOf(path));
  return extension === '.tsv' && /^client_id\tpath\t/.test(headOf(path));
}

/** Tells a list's layout by its name and its first lines. */
export function openList(path: string): List {
  const list = (isDataSet: boolean, read: (path: string, content: string) => Iterable<WrittenRow>): List => ({
    path,
    isDataSet,
    rows: () =>
      read(path, unixLines(readUserText('the list', path, isDataSet ? MAX_DATA_SET_BYTES : MAX_MANIFEST_BYTES))),
  });
  if (LIBRISPEECH_NAME.test(path)) return list(true, spacedRows);
  const head = headOf(path);
  const isMetadata = /metadata/i.test(basename(path));
  if (JSON_EXTENSION.test(path)) {
    return { ...list(isNemo(head) || isMetadata || /"file_name"\s*:/.test(head), jsonRows), hasParts: true };
  }
  const { columns = [], headings = [], delimiter } = findHeader(head) ?? {};
  if (!givesWords(columns) && delimiter !== '|' && hasPipedRows(head)) return list(true, pipedRows);
  const isCommonVoice = headings.includes('path') && headings.includes('sentence');
  return list(isCommonVoice || (isMetadata && !headings.includes('file')), (_, content) =>
    tableRows(path, content, requireHeader(path, content)),
  );
}
