import type { Random } from '../../support/random.js';
import { defineOperator } from '../operator-kind.js';
import { numberOption, type Option } from '../options.js';

/** Each word of a group, with the others of that group. */
function alternatives(groups: string): ReadonlyMap<string, readonly string[]> {
  const lists = groups.split(/\s+/).map((group) => group.split('/'));
  return new Map(lists.flatMap((list) => list.map((word) => [word, list.filter((other) => other !== word)])));
}

const TEENS_AND_TENS = alternatives(
  `thirteen/thirty fourteen/forty fifteen/fifty sixteen/sixty seventeen/seventy eighteen/eighty nineteen/ninety
  thirteenth/thirtieth fourteenth/fortieth fifteenth/fiftieth sixteenth/sixtieth seventeenth/seventieth
  eighteenth/eightieth nineteenth/ninetieth 13/30 14/40 15/50 16/60 17/70 18/80 19/90`,
);

const HOMOPHONES = alternatives(
  `one/won two/to/too four/for eight/ate oh/owe no/know not/knot new/knew right/write their/there/they're your/you're
  its/it's whose/who's here/hear our/hour week/weak wait/weight buy/by/bye cent/sent/scent cents/sense sell/cell
  sale/sail check/cheque cash/cache loan/lone due/dew fare/fair billed/build close/clothes accept/except
  add/ad allowed/aloud board/bored brake/break mail/male meet/meat made/maid night/knight passed/past piece/peace
  plane/plain principal/principle road/rode root/route see/sea site/sight some/sum son/sun suite/sweet tax/tacks
  through/threw way/weigh weather/whether which/witch whole/hole would/wood aisle/isle flour/flower higher/hire`,
);

/** A bracketed note such as [pause 800ms], a whole numeral, or a word. */
const TOKEN = /\[[^[\]]*\]|\d+(?:[.,:/-]\d+)*\p{L}*|\p{L}[\p{L}\p{M}\d]*(?:['’]\p{L}+)*/gu;
const ENDS_A_TEN =
  /^[ -](one|two|three|four|five|six|seven|eight|nine|first|second|third|(four|fif|six|seven|eigh|nin)th)\b/i;

// Only where the spelling of the stem is plain to see: "booked" loses its ending, and "closed" does not.
const ENDINGS = [
  /^(can)'t$/,
  /^(do|does|did|is|are|was|were|has|have|had|would|could|should)n't$/,
  /^(\p{L}+)'(?:s|d|ll|ve|re)$/u,
  /^(?!always|perhaps|does)(\p{L}{2,}(?:[bdgklmnprtwy]|[bcdgklmnprtv]e))s$/u,
  /^(?!morning)(\p{L}+(?:ck|[lnrs]k|nt|nd|st|all|ill|rm|rn|ss|sh|ait|ook|ay|ew|ow))(?:ed|ing)$/u,
];

function swapNumber(word: string, following: string): string | undefined {
  if (word.endsWith('ty') && ENDS_A_TEN.test(following)) return undefined;
  const [, head = word, tail = ''] = /^(\d\d)(th|(?:,\d{3})*(?:\.\d\d?)?)$/.exec(word) ?? [];
  return TEENS_AND_TENS.get(head)?.[0]?.concat(tail);
}

const withoutEnding = (word: string): string | undefined =>
  ENDINGS.map((ending) => ending.exec(word)?.[1]).find(Boolean);

function inCaseOf(original: string, word: string): string {
  if (original === original.toUpperCase()) return word.toUpperCase();
  return /^\p{Lu}/u.test(original) ? word.charAt(0).toUpperCase() + word.slice(1) : word;
}

/** Loses the last one to three words, and keeps the first. */
function cutShort(text: string, random: Random): string {
  const words = [...text.matchAll(TOKEN)].filter(([token]) => !token.startsWith('['));
  const last = words[Math.max(0, words.length - 2 - random.below(3))];
  return last && words.length > 1 ? text.slice(0, last.index + last[0].length) : text;
}

const percent = (help: string, fallback: number): Option<number> =>
  numberOption(help, { min: 0, max: 100, default: fallback });

export const mishear = defineOperator({
  name: 'mishear',
  summary: 'Corrupts the text as recognisers do. It claims nothing about sound',
  options: {
    numbersPercent: percent('How often 13 to 19 and 30 to 90 are taken for each other', 50),
    homophonesPercent: percent('How often a word that has a homophone becomes it', 10),
    dropPercent: percent('How often a word is lost', 3),
    endingsPercent: percent("How often a word loses an ending such as -s, -ed or n't", 5),
    cutPercent: percent('How often a turn loses its last one to three words', 0),
  },
  prepare: ({ numbersPercent, homophonesPercent, dropPercent, endingsPercent, cutPercent }) => ({
    rewrite(text, random) {
      const happens = (chancePercent: number): boolean => random.next() * 100 < chancePercent;
      const isCut = happens(cutPercent);
      const heard = text.replace(TOKEN, (token, at: number) => {
        if (token.startsWith('[')) return token;
        // Every word draws alike, so that changing one percentage leaves the other faults where they were.
        const [drops, swaps, confuses, clips] = [dropPercent, numbersPercent, homophonesPercent, endingsPercent].map(
          happens,
        );
        const pick = random.next();
        if (drops) return '';
        const word = token.toLowerCase().replaceAll('’', "'");
        const homophones = HOMOPHONES.get(word) ?? [];
        const other =
          (swaps && swapNumber(word, text.slice(at + token.length))) ||
          (confuses && homophones[Math.floor(pick * homophones.length)]) ||
          (clips && withoutEnding(word));
        return other ? (/^\d/.test(word) ? other : inCaseOf(token, other)) : token;
      });
      const kept = isCut ? cutShort(heard, random) : heard;
      return kept === text ? text : tidy(kept);
    },
  }),
});

/** Clears the spaces and the punctuation that lost words leave behind. */
function tidy(text: string): string {
  if (!/[\p{L}\p{N}]/u.test(text)) return '';
  return text
    .replace(/\p{Sc}(?=\s|[.,?!](?!\d)|$)(?<!\d\s?.)/gu, '')
    .replace(/\s+/g, ' ')
    .replace(/ (?=[.,;:?!](?!\d))/g, '')
    .replace(/,+(?=[.,?!](?!\d))|^[\s.,;:?!]+(?!\d)/g, '')
    .trim();
}
