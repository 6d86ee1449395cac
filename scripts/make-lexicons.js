// Writes assets/lexicons/ from Unicode's CLDR: each language's number words, units, currencies, months and days.
// CLDR's units take 107 MB, so its packages are no dependency. Give the folder in which they were installed:
//   npm install --prefix DIR cldr-rbnf@48.2.0 cldr-units-full@48.2.0 && node scripts/make-lexicons.js DIR
import { copyFileSync, existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fileURLToPath } from 'node:url';

if (!process.argv[2]) throw new Error('Give the folder in which cldr-rbnf and cldr-units-full are installed.');
const packages = resolve(process.argv[2], 'node_modules');
process.chdir(fileURLToPath(new URL('..', import.meta.url)));

/** Each language, with the regions whose words it also takes. */
const LOCALES = {
  en: ['en', 'en-GB', 'en-IN'],
  es: ['es', 'es-419'],
  fr: ['fr', 'fr-BE', 'fr-CH'],
  de: ['de', 'de-CH'],
  it: ['it'],
  pt: ['pt', 'pt-PT'],
  nl: ['nl'],
};
/** The units of everyday speech. Where two share a spelling, the first is the likelier. */
const UNITS = Object.entries({
  concentr: 'percent permille millimole-per-liter',
  duration: 'second minute hour day week month year decade century millisecond microsecond nanosecond',
  length: 'meter kilometer centimeter millimeter micrometer nanometer decimeter mile yard foot inch',
  mass: 'gram kilogram milligram microgram pound ounce ton tonne',
  volume:
    'liter milliliter deciliter centiliter gallon quart pint cup fluid-ounce tablespoon teaspoon cubic-meter cubic-centimeter cubic-kilometer cubic-foot cubic-inch',
  area: 'square-meter square-kilometer square-centimeter square-mile square-yard square-foot square-inch hectare acre',
  angle: 'degree',
  temperature: 'celsius fahrenheit kelvin',
  speed: 'kilometer-per-hour mile-per-hour meter-per-second knot',
  consumption: 'mile-per-gallon',
  digital: 'byte kilobyte megabyte gigabyte terabyte petabyte bit kilobit megabit gigabit terabit',
  electric: 'volt ampere milliampere ohm',
  energy: 'calorie kilocalorie joule kilojoule kilowatt-hour',
  power: 'watt kilowatt megawatt gigawatt milliwatt horsepower',
  frequency: 'hertz kilohertz megahertz gigahertz',
  pressure: 'millimeter-ofhg pound-force-per-square-inch millibar pascal hectopascal kilopascal megapascal',
}).flatMap(([kind, names]) => names.split(' ').map((name) => `${kind}-${name}`));
const CURRENCIES = 'USD EUR GBP INR JPY CNY KRW CHF MXN BRL'.split(' ');
const SCALES = [2, 3, 5, 6, 7, 9, 12, 15];

const range = (from, to) => Array.from({ length: to - from + 1 }, (_, i) => from + i);
const unique = (forms) => [...new Set(forms.map((form) => form.replaceAll('\u00ad', '').replace(/\s+/g, ' ').trim()))];
const table = (keys, formsOf) =>
  Object.fromEntries(keys.map((key) => [key, unique(formsOf(key)).join('|')]).filter(([, forms]) => forms));
const read = (...path) => JSON.parse(readFileSync(join(packages, ...path), 'utf8'));

/** Spells a whole number by CLDR's rule-based number format. */
function spell(rules, set, n) {
  const numbered = rules[set].filter(([base]) => /^\d/.test(base));
  const at = numbered.findLastIndex(([base]) => parseInt(base) <= n);
  const [base, radix = 10] = numbered[at][0].split('/').map(Number);
  let divisor = 1;
  while (divisor * radix <= base) divisor *= radix;
  const values = { '←': Math.floor(n / divisor), '→': n % divisor, '=': n };
  return numbered[at][1]
    .replace(/^'|;$/g, '')
    .replace(/\[([^\]|]*)\|?([^\]]*)\]/, n % divisor ? '$1' : '$2')
    .replace(
      /\$\(cardinal,(.*?)\)\$/,
      (_, forms) => (values['←'] === 1 ? /one\{(.*?)\}/ : /other\{(.*?)\}/).exec(forms)[1],
    )
    .replace(/([←→=])(%[\w%-]+)?\1/g, (_, mark, other) => spell(rules, other ?? set, values[mark]));
}

function numberWords(locales) {
  const files = locales.filter((locale) => existsSync(join(packages, 'cldr-rbnf/rbnf', `${locale}.json`)));
  const rulesOf = (locale) => read('cldr-rbnf/rbnf', `${locale}.json`).rbnf.rbnf.SpelloutRules;
  const ruleSets = files.map((locale) => ({ ...rulesOf(locales[0]), ...rulesOf(locale) }));
  const forms = (pattern, n, among = ruleSets) =>
    among.flatMap((rules) =>
      Object.keys(rules)
        .filter((set) => pattern.test(set))
        .map((set) => spell(rules, set, n).toLowerCase()),
    );
  const cardinals = (n, among) => unique(forms(/^%spellout-(cardinal(?!-verbose)|numbering$)/, n, among));
  const ordinals = (n) => unique(forms(/^%spellout-ordinal(?!-verbose)/, n));
  const isWord = (form) => /^\p{L}+$/u.test(form);
  /** The "hundred" of "two hundred". Nothing if the form does not open with its count, as "quinientos" does not. */
  const counted = (form, count) => {
    const longestFirst = cardinals(count).sort((a, b) => b.length - a.length);
    const opening = longestFirst.find((word) => form.startsWith(word));
    return opening || count === 1 ? form.slice(opening?.length).trim() : '';
  };
  const scales = table(SCALES, (power) =>
    [1, 2]
      .flatMap((count) => cardinals(count * 10 ** power).map((form) => counted(form, count)))
      .filter(isWord)
      // Only India's English has a word of its own for 100,000 and 10,000,000.
      .filter((form) => ![5, 7].includes(power) || /^(lakh|crore)$/.test(form)),
  );
  const isRegular = (form, count) => scales[2].split('|').includes(counted(form, count));
  return {
    cardinals: table(range(0, 99), cardinals),
    ordinals: table(range(1, 99), ordinals),
    scales,
    ordinalScales: table([2, 3, 6, 9], (power) =>
      ordinals(10 ** power)
        .map((form) => counted(form, 1))
        .filter(isWord),
    ),
    hundreds: table(range(2, 9), (count) => cardinals(count * 100).filter((form) => !isRegular(form, count))),
  };
}

function unitWords(locales, widths) {
  const files = locales.map((locale) => read('cldr-units-full/main', locale, 'units.json').main[locale].units);
  const patterns = (unit) =>
    Object.entries(unit ?? {})
      .filter(([key]) => key.includes('unitPattern'))
      // The plain plural comes first, and is the name that is shown.
      .sort(([a], [b]) => (b === 'unitPattern-count-other') - (a === 'unitPattern-count-other'))
      .flatMap(([, pattern]) => (pattern.startsWith('{0}') ? pattern.slice(3) : []));
  return table(UNITS, (id) => files.flatMap((file) => widths.flatMap((width) => patterns(file[width][id]))));
}

function currencyNames(locales, currency) {
  const options = { style: 'currency', currency, currencyDisplay: 'name', maximumFractionDigits: 0 };
  return locales.flatMap((locale) =>
    [2, 1].map(
      (n) => new Intl.NumberFormat(locale, options).formatToParts(n).find(({ type }) => type === 'currency').value,
    ),
  );
}

function calendarWords(locales) {
  const named = (options, date) =>
    options.flatMap((option) => locales.map((locale) => date.toLocaleDateString(locale, option).toLowerCase()));
  const relative = new Intl.RelativeTimeFormat(locales[0], { numeric: 'auto' });
  return {
    months: table(range(1, 12), (n) => named([{ month: 'long' }, { month: 'short' }], new Date(2024, n - 1, 15))),
    weekdays: table(range(1, 7), (n) => named([{ weekday: 'long' }, { weekday: 'short' }], new Date(2024, 0, n, 12))),
    days: table(range(-2, 2), (n) => [relative.format(n, 'day')].filter((form) => !/\d/.test(form))),
  };
}

mkdirSync('assets/lexicons', { recursive: true });
copyFileSync(join(packages, 'cldr-rbnf/LICENSE'), 'assets/lexicons/LICENSE');
for (const [language, locales] of Object.entries(LOCALES)) {
  const lexicon = {
    ...numberWords(locales),
    unitNames: unitWords(locales, ['long']),
    unitSymbols: unitWords(locales, ['short', 'narrow']),
    currencies: table(CURRENCIES, (currency) => currencyNames(locales, currency)),
    ...calendarWords(locales),
  };
  writeFileSync(`assets/lexicons/${language}.json`, `${JSON.stringify(lexicon, null, 2)}\n`);
}
