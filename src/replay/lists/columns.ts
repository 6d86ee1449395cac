const OTHER_NAMES = new Map(
  Object.entries({
    filename: 'file',
    path: 'file',
    transcript: 'text',
    transcription: 'text',
    keyterm: 'keyterms',
    license: 'licence',
  }),
);

/** Where no column has one of the names above, the first of these that is there serves. */
const STAND_INS = {
  file: 'audiofilepath audiofilename audiopath audiofile filepath wavfilename wavpath wavfile audio wav clip id',
  text: 'sentence normalizedtext normalisedtext textnormalized normalizedtranscription rawtext rawtranscription',
  language: 'locale lang sourcelang',
};

/** A heading without its case, spaces and marks. */
export const plainHeading = (heading: string): string => heading.toLowerCase().replace(/[\s"“”_-]/g, '');

export function columnName(heading: string): string {
  return OTHER_NAMES.get(plainHeading(heading)) ?? plainHeading(heading);
}

/** What each column of a header holds: `file`, `text` and so on, or else its plain heading. */
export function columnsOf(headings: readonly string[]): string[] {
  const plain = headings.map(plainHeading);
  // Beside Hugging Face's file_name, a path is where the clip once came from.
  const columns = plain.map((name) => (name === 'path' && plain.includes('filename') ? name : columnName(name)));
  for (const [column, names] of Object.entries(STAND_INS)) {
    const standIn = names.split(' ').find((name) => columns.includes(name));
    if (standIn && !columns.includes(column)) columns[columns.indexOf(standIn)] = column;
  }
  return columns;
}

/** A list gives each clip's text, its key terms, or both. */
export const givesWords = (columns: readonly string[]): boolean =>
  columns.includes('text') || columns.includes('keyterms');

const READ_COLUMNS = ['file', 'side', 'text', 'keyterms', 'sha256', 'levelled', 'textorigin'];

export const repeatedColumn = (columns: readonly string[]): string | undefined =>
  READ_COLUMNS.find((name) => columns.indexOf(name) !== columns.lastIndexOf(name));
