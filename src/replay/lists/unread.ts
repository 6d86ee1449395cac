import { basename, parse } from 'node:path';
import { isAudioFileName } from '../../audio/files.js';
import { InputError } from '../../support/errors.js';
import { readUserStart } from '../../support/user-files.js';
import { folded } from '../companions.js';
import { HEAD_BYTES } from './layouts.js';

const FOREIGN_LIST = /\.(parquet|arrow|feather|xlsx?|ods|numbers|stm|ctm|trn|mlf|lst|list|([ct]sv|jsonl?)\.(gz|zip))$/i;
const TABLE = /\.([ctp]sv|jsonl|ndjson)$/i;
/** These are lists only if they are named so, or name a clip. */
const ANY_TEXT = /^[^.]*$|\.(txt|json|ya?ml|xml|data|dat|tab)$/i;
const LIST_NAME = /transcript|prompts|labels|^text$/i;
/** What aligners, subtitlers and recognisers write for one clip. */
const ONE_CLIPS_TEXT = /\.(lab|srt|vtt|textgrid|wrd|json|txt)$/i;
/** Common Voice's tables of other things, what describes any data set, and the lock of an open spreadsheet. */
const NO_TEXTS = /^(clip_durations\.tsv|reported\.tsv|(un)?validated_sentences\.tsv|times\.txt|readme|licen[cs]e|~\$)/i;

export const isForeignList = (path: string): boolean => FOREIGN_LIST.test(path);

export const holdsNoTexts = (path: string): boolean => NO_TEXTS.test(basename(path));

/** Those of some files that may hold texts of `clips`. One that is named after a clip counts if that has no text. */
export function possibleLists(
  files: readonly string[],
  clips: readonly string[],
  textless: readonly string[],
): string[] {
  const stemsOf = (paths: readonly string[]): Set<string> => new Set(paths.map((path) => folded(parse(path).name)));
  const [stems, textlessStems] = [stemsOf(clips), stemsOf(textless)];
  const namesClip = (path: string): boolean => {
    const head = headOrNothing(path);
    const words = head.match(/[^\s"',;|:=()<>/\\]+/g) ?? [];
    // A bare stem, such as "yes" or "12", is a name only at the start of a line or as a key.
    const firsts = [...head.matchAll(/^[\s("]*([^\s"',;|:]+)|"([^"\s]+)"\s*:/gm)].map((match) => match[1] ?? match[2]!);
    return [...firsts, ...words.filter(isAudioFileName).map((word) => parse(word).name)].some((it) => stems.has(it));
  };
  return files.filter((path) => {
    const name = folded(basename(path));
    if (isAudioFileName(name) || holdsNoTexts(name)) return false;
    if (FOREIGN_LIST.test(name) || TABLE.test(name)) return true;
    const owner = [parse(name).name, parse(parse(name).name).name].find((stem) => stems.has(stem));
    if (owner !== undefined) return ONE_CLIPS_TEXT.test(name) && name !== `${owner}.txt` && textlessStems.has(owner);
    return ANY_TEXT.test(name) && (LIST_NAME.test(name) || (textless.length > 0 && namesClip(path)));
  });
}

function headOrNothing(path: string): string {
  try {
    return folded(readUserStart('the list', path, HEAD_BYTES));
  } catch (error) {
    if (error instanceof InputError) return '';
    throw error;
  }
}
