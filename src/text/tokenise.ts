import type { Language } from './language.js';
import { squeezed } from './lexicon.js';
import { type Gap, MINUS_SIGN, ORDINAL_MARK, type Token } from './tokens.js';

const SOUND =
  /\b(?:music|nois[ey]|silence|static|blank|inaudible|indistinct|unintelligible|crosstalk|foreign|applause|laugh|chuckl|cough|sigh|sniff|sneez|gasp|groan|grunt|scream|breath|throat|mumbl|whisper|speak|chatter|sing(?:ing|s)|beep|buzz|ring|tone\b|bell\b|click|typing|humming|whistl|wind\b|engine\b|crowd|siren|bark|chirp|footstep|sound|audio|pause)/i;
const UNSPACED = '\\p{sc=Han}\\p{sc=Hiragana}\\p{sc=Katakana}\\p{sc=Thai}\\p{sc=Lao}\\p{sc=Khmer}\\p{sc=Myanmar}';
const HAS_UNSPACED = new RegExp(`[${UNSPACED}]`, 'u');
const SPACE_IN_UNSPACED = new RegExp(`(?<=[${UNSPACED}])\\s+(?=[${UNSPACED}])`, 'gu');

export const TOP_LEVEL_DOMAINS = 'com|org|net|edu|gov|info|biz|app|dev|io|ai|co|uk|eu|ca|au|de|fr|nl|br|mx|pt|es';
const HOST = '[\\p{L}\\d-]{1,63}(?:\\.[\\p{L}\\d-]{1,63}){0,8}';
const PATH = '(?:/[\\p{L}\\d._/-]{0,200}[\\p{L}\\d])?';
const ADDRESS = [
  `[\\p{L}\\d][\\p{L}\\d._+-]{0,63}@${HOST}`,
  `(?:[a-z]{3,5}://|www\\.)${HOST}${PATH}`,
  `${HOST}\\.(?:${TOP_LEVEL_DOMAINS}|COM|ORG|NET)(?![\\p{L}\\d])${PATH}`,
].join('|');
const TOKEN = new RegExp(
  [
    `(?<![\\p{L}\\d._+-])(?<address>${ADDRESS})`,
    // The French way with thousands, where decimals follow: 1 500,50.
    '(?<numeral>(?<![\\d,] )\\d{1,3}(?: \\d{3}){1,4},\\d\\d?(?!\\d)|(?:(?<![^\\s\\p{Sc}−])\\.)?\\d+(?:[.,:/]\\d+)*)',
    "\\p{L}[\\p{L}\\p{M}]*(?:'[\\p{L}\\p{M}]+)*",
    '[\\p{Sc}%‰+&@°−#]',
  ].join('|'),
  'gu',
);
const ADDRESS_MARKS = '.@-_/:+';

/** Cuts a text into words, numerals and symbols. An address is written out as it is spoken. */
export function tokenise(text: string, language: Language): Token[] {
  const folded = fold(text);
  const segmenter = HAS_UNSPACED.test(folded) && new Intl.Segmenter(language.locale, { granularity: 'word' });
  const tokens: Token[] = [];
  const add = (written: string, gap: Gap, spelling = written, isInAddress?: boolean): void => {
    const lower = lowerCase(spelling, language);
    tokens.push({ text: lower, key: squeezed(lower), written, gap, isInAddress });
  };
  let end = 0;
  for (const match of folded.matchAll(TOKEN)) {
    const [found] = match;
    const last = tokens.at(-1);
    const gap = last
      ? gapOf(folded.slice(end, match.index), /\d$/.test(last.text) && /^[\d\p{Sc}]/u.test(found))
      : 'stop';
    end = match.index + found.length;
    if (match.groups?.address) {
      const marks = [...language.words('marks')];
      found.match(/\p{L}+|\d+|./gu)!.forEach((part, i) => {
        add(part, i === 0 ? gap : 'space', marks[ADDRESS_MARKS.indexOf(part)] ?? part, true);
      });
    } else if (match.groups?.numeral) {
      splitNumeral(found, language).forEach((part, i) => add(part, i === 0 ? gap : 'comma'));
    } else if (gap === 'none' && /^\d+$/.test(last!.text) && isOrdinalEnding(found, language)) {
      add(last!.written + found, tokens.pop()!.gap, last!.text + ORDINAL_MARK);
    } else if (found === '#') {
      if (/^ ?\d/.test(folded.slice(end, end + 2))) add(found, gap, language.word('label'));
    } else {
      splitWord(found, language, segmenter).forEach((part, i) => add(part, i === 0 ? gap : 'space'));
    }
  }
  return tokens;
}

/** Takes out what a recogniser writes for sounds. People put words in round brackets too, so those must name one. */
export function withoutTags(text: string): string {
  return text
    .replace(/\[(?=[^\]]{0,60}\p{L})[^[\]]{1,60}\]|<\|[^|]{1,30}\|>|<\/?[a-z_]{1,20}>/giu, ' ')
    .replace(/\([^()\d]{1,60}\)|\*[^*\d]{1,60}\*/g, (aside) => (SOUND.test(aside) ? ' ' : aside));
}

function fold(text: string): string {
  return (
    text
      .replace(/[‘’ʼ`´′]/g, "'")
      .replace(/\b(\d)' ?(1[01]|\d)(?:["”″]|'')/g, '$1 ft $2')
      .replace(/[¼-¾⅐-⅞]/g, ' $& ') // Or 1½ would become 11/2.
      .replace(/(?:№|\bn\.?[º°]|\bnr\.)\s?(?=\d)/gi, '#')
      .replace(/(?<=\d)º(?=[CF]\b)/g, '°')
      .replace(/(?<=\d)\.?[ºª]/g, ORDINAL_MARK)
      .replace(/[^º]+/g, (part) => part.normalize('NFKC'))
      .replace(/\p{Cf}/gu, '')
      .replace(/(?![0-9])\p{Nd}/gu, asciiDigit)
      .replace(/⁄/g, '/')
      .replace(/٫/g, '.')
      .replace(/[‐‑‒–]/g, '-')
      // A hyphen is a sign only where it opens a number that follows no other.
      .replace(/-(?=(?:R|US)?\p{Sc}\s?\d|\.?\d)(?<=(?:^|[\s(\p{Sc}])-)(?<!\d\)?\s+-)/gu, MINUS_SIGN)
      .replace(/(?<!\d)(\p{Sc})\s?−/gu, '−$1')
      .replace(SPACE_IN_UNSPACED, '')
  );
}

function lowerCase(text: string, language: Language): string {
  if (!language.isEnglish) return text.toLocaleLowerCase(language.locale);
  return text.toLowerCase().replace(/[à-ž]/g, (letter) => letter.normalize('NFD').charAt(0));
}

function gapOf(between: string, isBetweenDigits: boolean): Gap {
  if (between === '' || (between === "'" && !isBetweenDigits)) return 'none';
  if (between === ' ') return 'space';
  if (/[.;!?。]/.test(between)) return 'stop';
  if (between.trim() === '-' && (between === '-' || isBetweenDigits)) return 'hyphen';
  if (between.trim() === '/') return 'slash';
  return /[,:—、]|\s-+\s/.test(between) || (!isBetweenDigits && /[()]/.test(between)) ? 'comma' : 'space';
}

/** Unicode lays out every script's digits in runs from zero to nine. */
function asciiDigit(digit: string): string {
  const code = digit.codePointAt(0)!;
  let zero = code;
  while (/\p{Nd}/u.test(String.fromCodePoint(zero - 1))) zero--;
  return String((code - zero) % 10);
}

/** "12E" is a seat, in French too. */
function isOrdinalEnding(letters: string, language: Language): boolean {
  return letters === ORDINAL_MARK || language.is('ordinalEnding', language.isEnglish ? letters.toLowerCase() : letters);
}

function splitWord(word: string, language: Language, segmenter: Intl.Segmenter | false): string[] {
  if (segmenter && HAS_UNSPACED.test(word)) return Array.from(segmenter.segment(word), ({ segment }) => segment);
  const elides = language.code === 'fr' || language.code === 'it';
  return elides ? word.split(/(?<=')(?!hui)/i) : [word];
}

/** Drops thousands separators, makes the decimal mark a point, and splits a list that has no spaces: `4,1,5`. */
function splitNumeral(written: string, language: Language): string[] {
  if (written.includes(' ') && !language.hasDecimalComma) {
    return written.split(' ').flatMap((part) => splitNumeral(part, language));
  }
  const swapped = (text: string): string => text.replace(/[.,]/g, (mark) => (mark === '.' ? ',' : '.'));
  const numeral = language.hasDecimalComma ? swapped(written.replaceAll(' ', '')) : written;
  if (/^[1-9]\d{0,2}(,\d{2,3})*,\d{3}(\.\d+)?$/.test(numeral)) return [numeral.replaceAll(',', '')];
  const isDecimal = !language.isEnglish && /^\d*[.,]\d+$/.test(numeral);
  const parts = isDecimal ? [numeral.replace(',', '.')] : written.split(',');
  return parts.map((part) => part.replace(/^\./, '0.'));
}
