import { isInCapitals, respelled, type Token } from './tokens.js';

const words = (list: string): ReadonlySet<string> => new Set(list.split(' '));
const table = (entries: Record<string, string>): ReadonlyMap<string, string> => new Map(Object.entries(entries));

/** After these, "one" is a pronoun and "point" a noun. */
export const DETERMINERS = words('the this that which no any every some each another other');

const HESITATIONS = words('uh um umm er erm');
const TAKES_IS = words('it he she that there here what who where when why how');
const PERFECT = words('been got had better');
const ENDINGS = table({ re: 'are', ve: 'have', ll: 'will', m: 'am' });
const NEGATED = /^(do|does|did|is|are|was|were|has|have|had|would|could|should|must|need|might)n'?t$/;

const SPELLINGS = table({
  "can't": 'can not',
  cant: 'can not',
  cannot: 'can not',
  "won't": 'will not',
  wont: 'will not',
  "shan't": 'shall not',
  "ain't": 'is not',
  "let's": 'let us',
  "o'clock": "o'clock",
  oclock: "o'clock",
  gonna: 'going to',
  wanna: 'want to',
  alright: 'all right',
  noone: 'no one',
  ok: 'okay',
  mr: 'mister',
  mrs: 'missus',
  dr: 'doctor',
  prof: 'professor',
  '&': 'and',
  '@': 'at',
  '+': 'plus',
});

const PAIRS = table({
  'o k': 'okay',
  'per cent': 'percent',
  'o clock': "o'clock",
  'uh huh': 'uhhuh',
  'uh uh': 'uhuh',
  'mm hmm': 'mmhmm',
});

/** What an abbreviation may stand for. It may as well be a word or a name. */
export const ABBREVIATIONS = table({
  dr: 'drive',
  st: 'street|saint',
  ave: 'avenue',
  rd: 'road',
  blvd: 'boulevard',
  ln: 'lane',
  hwy: 'highway',
  apt: 'apartment',
  ext: 'extension',
  dept: 'department',
  mt: 'mount',
  jr: 'junior',
  sr: 'senior',
  ms: 'miss|miz',
  mrs: 'misses',
  vs: 'versus',
  etc: 'et cetera|etcetera',
  approx: 'approximately',
});

/** The hesitations that a text writes in capitals, which makes them words: "the ER". A shouted sentence has none. */
export function hesitationsInCapitals(tokens: readonly Token[]): string[] {
  const isShouted = tokens.length > 5 && !tokens.some(({ written }) => /\p{Ll}/u.test(written));
  return tokens.filter((it) => HESITATIONS.has(it.text) && isInCapitals(it) && !isShouted).map(({ text }) => text);
}

/** Writes out contractions, titles and symbols, and drops the hesitations that are not `kept`. */
export function respellEnglish(tokens: readonly Token[], kept: (word: string) => boolean): Token[] {
  const result: Token[] = [];
  const textAt = (at: number): string => tokens[at]?.text ?? '';
  const isLetter = (at: number): boolean => /^[b-hj-z]$/.test(textAt(at));
  let lostGap: Token['gap'] | undefined;
  for (let i = 0; i < tokens.length; i++) {
    const token = tokens[i]!;
    const [text, next] = [token.text, textAt(i + 1)];
    const isInSpelling =
      text === 'o' && (isLetter(i - 1) || isLetter(i + 2) || (textAt(i + 2).length === 1 && isLetter(i + 3)));
    const isPair = !isInSpelling && (text !== 'uh' || tokens[i + 1]?.gap === 'hyphen');
    let spelling = isPair ? PAIRS.get(`${text} ${next}`) : undefined;
    const isInCode = token.isInAddress || token.gap === 'none' || tokens[i + 1]?.gap === 'none';
    if (spelling) i++;
    else if (HESITATIONS.has(text) && !isInCode && !kept(text)) {
      if (token.gap === 'stop') lostGap = token.gap;
      continue;
    } else if (text === 'double' && next !== 'o' && isLetter(i + 1)) spelling = next;
    else spelling = isInCode && /^[a-z]+$/.test(text) ? text : writeOut(text, next);
    const placed = lostGap ? { ...token, gap: lostGap } : token;
    result.push(...(spelling === text ? [placed] : respelled(placed, spelling.split(' '))));
    lostGap = undefined;
  }
  return result;
}

function writeOut(word: string, next: string): string {
  const known = SPELLINGS.get(word) ?? NEGATED.exec(word)?.[1]?.concat(' not');
  if (known) return known;
  const [, stem, ending] = /^(.+)'(re|ve|ll|m|d|s)$/.exec(word) ?? [];
  if (!stem || !ending || (ending === 's' && !TAKES_IS.has(stem))) return word.replaceAll("'", '');
  const [perfect, otherwise] = ending === 's' ? ['has', 'is'] : ['had', 'would'];
  const isPerfect = PERFECT.has(next) && !(ending === 's' && next === 'better');
  return `${writeOut(stem, '')} ${ENDINGS.get(ending) ?? (isPerfect ? perfect : otherwise)}`;
}

const NEGATIVE_WORD = new RegExp(
  `^(?:${[
    'un(?!der|i[^mn])(?=[a-z]{2,}(?:ed|ing|ble|ful)$|able|paid|known|sure|well|safe|true|fair|happy|clear|aware|likely|necessary|certain|conscious)',
    'non(?!sense|etheless)(?=[a-z]{4})',
    'in(?=correct|valid|active|eligible|sufficient|complete|accurate|convenient)',
    'im(?=possible)',
    'il(?=legal)',
    'dis(?=agree|approve|allow|satisfied|like)',
  ].join('|')})(.+)`,
);

/** The "able" of "unable". */
export const negatedStem = (word: string): string | undefined => NEGATIVE_WORD.exec(word)?.[1];

const AMERICAN: readonly (readonly [RegExp, string])[] = [
  [/(?<=[a-z]{3}|^od)our(?=s?$|ed|ing|ite|abl|ful|less|hood|er|y$)/, 'or'],
  [/(?<=[a-z]{3}[iy])s(?=(e[drs]?|ers|ing|ations?)$)/, 'z'],
  [/(?<=[a-z]{2}[tb])re(?=s?$)/, 'er'],
  [/(?<=^(lic|def|off|pret)en)c/, 's'],
  [/(?<=[a-z]{2}log)ue(?=s?$)/, ''],
  [/(?<=[a-z]{2}[ea]l)l(?=ed$|ing$|[eo]rs?$|ation)/, ''],
  [/(?<=^(p|an|h|orthop|leuk|gyn|c|encyclop))ae|(?<=^(diarrh|f|))oe(?=[ast].?)/, 'e'],
  [/(?<=^(enro|fulfi|insta|ski|wi))l(?=$|s$|ment|ful)/, 'll'],
];
const AMERICAN_WORDS = table({
  grey: 'gray',
  cheque: 'check',
  tyre: 'tire',
  programme: 'program',
  aluminium: 'aluminum',
  jewellery: 'jewelry',
  pyjama: 'pajama',
  aeroplane: 'airplane',
  practise: 'practice',
  judgement: 'judgment',
  acknowledgement: 'acknowledgment',
  ageing: 'aging',
  kerb: 'curb',
  mould: 'mold',
  plough: 'plow',
  storey: 'story',
  cosy: 'cozy',
  doughnut: 'donut',
  yoghurt: 'yogurt',
  manoeuvre: 'maneuver',
  sceptical: 'skeptical',
});

/** The same for a word's British and American spellings. It need not be a word itself. */
export function americanised(word: string): string {
  const singular = word.replace(/s$/, '');
  const known = AMERICAN_WORDS.get(singular)?.concat(word.slice(singular.length));
  return known ?? AMERICAN.reduce((spelling, [british, american]) => spelling.replace(british, american), word);
}
