import { readFileSync } from 'node:fs';
import { packagePath } from '../support/paths.js';
import type { Vocabulary } from './vocabulary.js';

export interface NumberWord {
  readonly value: number;
  readonly isOrdinal: boolean;
}

export interface UnitSpelling {
  readonly id: string;
  readonly written: string;
  readonly isSymbol: boolean;
}

export interface CalendarWord {
  /** From 1: January, Monday. */
  readonly position: number;
  readonly isShort: boolean;
}

/** What a language's words stand for. Every key is `squeezed`. */
export interface Lexicon {
  /** Up to 99. */
  readonly numbers: ReadonlyMap<string, NumberWord>;
  /** "Hundred" and up, each with its power of ten. */
  readonly scales: ReadonlyMap<string, NumberWord>;
  /** Words that stand for others: "quinientos" is "cinco cien". */
  readonly rewrites: ReadonlyMap<string, readonly string[]>;
  readonly denominators: ReadonlyMap<string, number>;
  /** The likeliest unit comes first. */
  readonly units: ReadonlyMap<string, readonly UnitSpelling[]>;
  /** The plural by which a unit is shown, by its id. */
  readonly unitNames: ReadonlyMap<string, string>;
  readonly months: ReadonlyMap<string, CalendarWord>;
  readonly monthNames: readonly string[];
  readonly weekdays: ReadonlyMap<string, CalendarWord>;
  readonly weekdayNames: readonly string[];
  /** "Today", "tomorrow". */
  readonly days: ReadonlySet<string>;
}

export const CURRENCIES = [
  { id: 'dollars', code: 'USD', symbols: ['$', 'US$'], hundredth: 'cents' },
  { id: 'euros', code: 'EUR', symbols: ['€'], hundredth: 'cents' },
  { id: 'pounds', code: 'GBP', symbols: ['£'], hundredth: 'pence' },
  { id: 'rupees', code: 'INR', symbols: ['₹'], hundredth: 'paise' },
  { id: 'yen', code: 'JPY', symbols: ['¥'], hundredth: 'sen' },
  { id: 'yuan', code: 'CNY', symbols: ['¥'], hundredth: 'fen' },
  { id: 'won', code: 'KRW', symbols: ['₩'], hundredth: 'jeon' },
  { id: 'francs', code: 'CHF', symbols: [], hundredth: 'cents' },
  { id: 'pesos', code: 'MXN', symbols: ['$'], hundredth: 'cents' },
  { id: 'reais', code: 'BRL', symbols: ['R$'], hundredth: 'cents' },
];

type Section = 'cardinals' | 'ordinals' | 'scales' | 'ordinalScales' | 'hundreds' | 'unitNames' | 'unitSymbols';
/** As `scripts/make-lexicons.js` writes it: each entry's spellings, with `|` between them. */
type LexiconFile = Partial<Record<Section | 'currencies' | 'months' | 'weekdays' | 'days', Record<string, string>>>;

/** Lower case, with no accents, spaces or punctuation. */
export function squeezed(text: string): string {
  if (/^[a-z\d]*$/.test(text)) return text;
  return text
    .toLowerCase()
    .normalize('NFKD')
    .replace(/ß/g, 'ss')
    .replace(/[\p{M}\s'’./-]/gu, '');
}

const spellings = (table: Readonly<Record<string, string>> = {}, separator = '|'): [key: string, form: string][] =>
  Object.entries(table).flatMap(([key, forms]) => forms.split(separator).map((form): [string, string] => [key, form]));

const firstOfEach = (table: Record<string, string> = {}): string[] =>
  Object.values(table).map((forms) => forms.split('|')[0]!);

function numbered(cardinals?: Record<string, string>, ordinals?: Record<string, string>): Map<string, NumberWord> {
  return new Map(
    [ordinals, cardinals].flatMap((table) =>
      spellings(table).map(([n, form]) => [squeezed(form), { value: Number(n), isOrdinal: table === ordinals }]),
    ),
  );
}

function calendar(table: Record<string, string> = {}): Map<string, CalendarWord> {
  const names = firstOfEach(table);
  return new Map(
    spellings(table).map(([n, form]) => [squeezed(form), { position: Number(n), isShort: !names.includes(form) }]),
  );
}

function unitsOf(file: LexiconFile, vocabulary: Vocabulary | undefined): Pick<Lexicon, 'units' | 'unitNames'> {
  const own = spellings(vocabulary?.units, ' ').map(([id, form]) => [id, form.replaceAll('-', ' ')] as const);
  const isOfCldr = ([id]: readonly [string, string]): boolean => id.includes('-');
  const names = [
    ...own.filter((entry) => !isOfCldr(entry)),
    ...spellings(file.currencies).map(([code, form]) => [CURRENCIES.find((it) => it.code === code)!.id, form] as const),
    ...spellings(file.unitNames),
    ...own.filter(isOfCldr),
  ];
  const symbols = [
    ...CURRENCIES.flatMap(({ id, code, symbols }) => [code, ...symbols].map((form) => [id, form] as const)),
    ...spellings({ cents: '¢', pence: 'p', 'concentr-percent': '%' }),
    ...spellings(file.unitSymbols),
  ];
  const units = new Map<string, UnitSpelling[]>();
  for (const list of [names, symbols]) {
    for (const [id, written] of list) {
      const key = squeezed(written);
      units.set(key, [...(units.get(key) ?? []), { id, written, isSymbol: list === symbols }]);
    }
  }
  return { units, unitNames: new Map(names.toReversed().map(([id, form]) => [id, form.toLowerCase()])) };
}

/** Without a vocabulary, it knows the symbols of currencies alone. */
export function loadLexicon(code: string, vocabulary: Vocabulary | undefined): Lexicon {
  const file: LexiconFile = vocabulary
    ? (JSON.parse(readFileSync(packagePath('assets', 'lexicons', `${code}.json`), 'utf8')) as LexiconFile)
    : {};
  const first = (forms = ''): string => squeezed(forms.split('|')[0]!);
  const [numbers, scales] = [numbered(file.cardinals, file.ordinals), numbered(file.scales, file.ordinalScales)];
  const rewrites = new Map<string, string[]>(
    spellings(file.hundreds).map(([n, form]) => [
      squeezed(form),
      [first(file.cardinals?.[n]), first(file.scales?.[2])],
    ]),
  );
  for (const [form, meaning] of Object.entries(vocabulary?.numbers ?? {})) {
    const table = [numbers, scales].find((words) => words.has(meaning));
    if (table) table.set(squeezed(form), table.get(meaning)!);
    else rewrites.set(form, meaning.split(' '));
  }
  return {
    numbers,
    scales,
    rewrites,
    denominators: new Map(spellings(vocabulary?.fractions, ' ').map(([n, form]) => [squeezed(form), Number(n)])),
    ...unitsOf(file, vocabulary),
    months: calendar(file.months),
    monthNames: firstOfEach(file.months),
    weekdays: calendar(file.weekdays),
    weekdayNames: firstOfEach(file.weekdays),
    days: new Set(spellings(file.days).map(([, form]) => squeezed(form))),
  };
}
