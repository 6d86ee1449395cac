/** Words that eSpeak reads in one go, and the mark that ends them. */
export interface Clause {
  readonly words: string;
  readonly mark: string;
}

const CURRENCIES: Record<string, readonly [one: string, many: string, onePart: string, manyParts: string]> = {
  $: ['dollar', 'dollars', 'cent', 'cents'],
  '€': ['euro', 'euros', 'cent', 'cents'],
  '£': ['pound', 'pounds', 'penny', 'pence'],
};
const AMOUNT = /([$€£])(\d+(?:,\d{3})*)(?:\.(\d+))?(?: (thousand|million|billion)\b)?/g;
const ISO_DATE = /\b(\d{4})-(0[1-9]|1[0-2])-(0[1-9]|[12]\d|3[01])\b/g;
const DIGIT_GROUPS = /(?<![\w.])(?:\+\d+[ -]?)?(?:\(\d+\) ?)?\d+(?:[ -]\d+)*(?!\w|[.,:]\d| (?:dollar|euro|pound))/g;
const ABBREVIATION = /\b(Mr|Mrs|Ms|Dr|Prof|St|vs|e\.g|i\.e)\.(?= )/g;
/** The network's time and memory grow with the square of a sentence's length. */
const MAX_SENTENCE_CHARS = 240;

function sayAmount(_: string, symbol: string, whole: string, fraction?: string, scale?: string): string {
  const [one, many, onePart, manyParts] = CURRENCIES[symbol]!;
  if (scale || (fraction && fraction.length !== 2)) {
    return [fraction ? `${whole}.${fraction}` : whole, scale, many].filter(Boolean).join(' ');
  }
  const parts = Number(fraction ?? 0);
  const units = `${whole} ${whole === '1' ? one : many}`;
  if (parts === 0) return units;
  return `${whole === '0' ? '' : `${units} and `}${parts} ${parts === 1 ? onePart : manyParts}`;
}

function sayDate(_: string, year: string, month: string, day: string): string {
  const monthName = new Date(Date.UTC(2000, Number(month) - 1)).toLocaleString('en', {
    month: 'long',
    timeZone: 'UTC',
  });
  const suffix = day.startsWith('1') ? 'th' : (['th', 'st', 'nd', 'rd'][Number(day) % 10] ?? 'th');
  return `${monthName} ${Number(day)}${suffix}, ${year}`;
}

/** Phone, card and account numbers go digit by digit, with a pause between groups. Short numbers stay numbers. */
function sayDigitGroups(run: string): string {
  const groups = run.match(/\d+/g)!;
  const digitCount = groups.join('').length;
  const isCode = groups.length === 1 ? digitCount >= 5 && !run.endsWith('000') : digitCount >= 7;
  if (!isCode) return run;
  return (run.startsWith('+') ? 'plus ' : '') + groups.map((group) => [...group].join(' ')).join(', ');
}

/** Rewrites what eSpeak would misread: it says "dollar fifteen" for $15, and "dash" inside a phone number. */
export function asSpoken(text: string, isEnglish = true): string {
  const plain = text
    .normalize('NFKC')
    .replace(/[‘’]/g, "'")
    .replace(/\p{Cf}/gu, '')
    .replace(/[\p{Cc}\p{Cs}\p{Extended_Pictographic}\s"“”*_`[\]{}<>|]+/gu, ' ')
    .replace(/(?<=\d)\p{Pd}(?=\d)/gu, '-')
    .replace(/ ?[—–] ?| -+ /g, ', ')
    .replace(ABBREVIATION, '$1');
  return (isEnglish ? plain.replace(ISO_DATE, sayDate).replace(AMOUNT, sayAmount) : plain)
    .replace(DIGIT_GROUPS, sayDigitGroups)
    .replace(/[() ]+/g, ' ')
    .trim();
}

/** Sentences of bounded length, as clauses. The phonemiser drops punctuation, which the voice needs for its tune. */
export function toSentences(text: string, isEnglish = true): Clause[][] {
  const sentences: Clause[][] = [];
  let room = 0;
  for (const clause of toClauses(asSpoken(text, isEnglish))) {
    if (clause.words.length > room) {
      sentences.push([]);
      room = MAX_SENTENCE_CHARS;
    }
    sentences.at(-1)!.push(clause);
    room = '.!?'.includes(clause.mark) ? 0 : room - clause.words.length;
  }
  return sentences;
}

function toClauses(text: string): Clause[] {
  const piece = new RegExp(`\\S.{0,${MAX_SENTENCE_CHARS - 1}}(?= |$)|\\S{${MAX_SENTENCE_CHARS}}`, 'gu');
  return text.split(/(?<=[,;:.!?]'?) /).flatMap((clause) => {
    const [ending = '', mark = '.'] = /([,;:.!?])[,;:.!?']{0,9}$/.exec(clause) ?? [];
    const pieces = clause.slice(0, clause.length - ending.length).match(piece) ?? [];
    return pieces
      .filter((words) => /[\p{L}\p{N}]/u.test(words))
      .map((words, index, all) => ({ words: words.trim(), mark: index === all.length - 1 ? mark : ',' }));
  });
}
