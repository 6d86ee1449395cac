import { describe, expect, test } from 'vitest';
import { compareTexts, keyTermsMissingFrom } from '../../../src/measure/compare.js';
import { expectDifferent, expectSame, faults } from '../../support/texts.js';

const rows = (table) => table.trim().split(/\s*\n\s*/);

describe('the same meaning', () => {
  test.each(
    rows(`
      half a million|500,000|five hundred thousand|500k|half of a million|0.5 million
      a quarter of a million|250,000|quarter million
      Wojciechowski|W O J C I E C H O W S K I
      five foot ten|5'10"
      ten dot oh dot one dot four|10.0.1.4
      a million and a half|1.5 million|1,500,000
      two million dollars|$2M|$2m|$2 million|2 million dollars|USD 2,000,000
      $60k|sixty thousand dollars|$60,000
      $1.2bn|one point two billion dollars
      two lakh fifty thousand rupees|₹2,50,000
      two dozen eggs|24 eggs|2 dozen eggs
      half a dozen|six
      a dozen roses|12 roses
      three quarters|3/4|¾|three fourths
      three quarters|0.75
      two thirds of the vote|2/3 of the vote
      half a tablet|1/2 tablet|½ a tablet|one half tablet
      two and three quarters|2 3/4|2.75
      an hour and a half|one and a half hours|1.5 hours|1½ hrs
      an hour|1 hour|one hour
      fifteen to twenty|15-20|15–20|15 to 20
      five to ten minutes|5-10 minutes|5 - 10 min
      ten to fifteen dollars|$10-15|$10-$15|$10 to $15
      one and a half to two hours|1.5-2 hours
      nineteen ninety to nineteen ninety five|1990-1995
      Monday to Friday|Monday-Friday|Monday through Friday
      July fourth nineteen eighty|07/04/1980|7/4/1980|7-4-1980|1980-07-04|July 4, 1980|the fourth of July, 1980
      April seventh nineteen eighty|07/04/1980
      July fourth nineteen eighty|7/4/80
      the fourteenth of March|3/14|March 14th|14 Mar
      March fourteenth|14/3
      March third|the third of March|3 March|Mar 3rd
      table for two, March third|table for 2 March 3rd
      half past three|3:30|three thirty
      3:30 pm|15:30|half past three in the afternoon|three thirty p.m.
      fifteen thirty|15:30
      ten past three|3:10|ten minutes past three|three ten
      ten to three|2:50
      a quarter to one|12:45|quarter to 1
      quarter past nine a.m.|9:15 AM|09:15
      seven in the evening|7 pm|19:00
      noon|12 pm|12:00 PM
      nine a.m. to five p.m.|9am-5pm
      my forties|my 40s|my 40's
      the nineteen eighties|the 1980s
      five five five one zero three zero|555 10:30|555-1030|555 1030
      five five five dash zero one four two|555-0142|5550142
      four one five five|41, 55|4-1-5-5
      one five five zero|15, 50
      fifteen, fifty|15, 50|15 50
      twenty four seven|24/7
      one twenty over eighty|120/80
      ten dot one dot eleven dot one|10.1.11.1|ten point one point eleven point one
      R O seven|RO7|R-O-7|R oh seven|ro7
      R oh seven|R07
      seat twelve A|seat 12A|seat 12 A|seat 12-a
      flight B A two four nine|flight BA249|flight BA 249
      order number five|order no. 5|order #5|order No 5|order number 5
      number five|No. 5
      five milligrams|5 mg|5mg|5 MG
      five grams|5 g|5g
      two meters|2 m|2m|two metres
      two million|2m
      ten pounds|10 lb|10 lbs
      ten pounds|£10
      sixty miles per hour|60 mph|60 miles an hour
      a hundred kilometers per hour|100 km/h|100 kph
      twenty degrees Celsius|20°C|20 degrees C
      forty square meters|40 m²
      two milligrams per kilogram|2 mg/kg
      five dollars a month|$5 per month|$5/month
      two 500 mg tablets|two 500mg tablets|two, five hundred milligram tablets
      twice a day|two times a day|2 times per day
      jo.li@example.com|jo dot li at example dot com|Jo.Li@Example.com|j o dot l i at example dot com
      ann_lee42@mail.co.uk|ann underscore lee forty two at mail dot co dot uk
      www.example.org/help|w w w dot example dot org slash help
      yes|yeah|yep
      no|nope|nah
      unable to pay|not able to pay
      non-refundable|nonrefundable
      colour|color
      my favourite neighbour organised the theatre programme|my favorite neighbor organized the theater program
      we cancelled the cheque|we canceled the check
      12 Main St|twelve Main Street
      go to the ER|go to the E R|um, go to the E.R.
      go to the ER|go to the er
    `),
  )('%s', (row) => expectSame(row.split('|')));

  test.each(
    rows(`
      es: quince dólares|15 dólares|$15|quince dolares
      es: doscientos treinta y un euros con cincuenta|231,50 €|doscientos treinta y un euros y cincuenta céntimos
      es: un millón y medio de euros|1.500.000 €|1,5 millones de euros
      es: medio millón|500.000
      es: cinco miligramos|5 mg
      es: un quince por ciento|un 15 %
      es: el tres de marzo de dos mil veintisiete|el 3 de marzo de 2027|el 03/03/2027
      es: a las tres y media|a las 3:30
      es: las dos menos cuarto|las 1:45
      es: las dos y media de la tarde|las 14:30
      fr: onze heures et demie|11 h 30
      fr: huit heures du soir|20 h
      fr: deux neuvièmes|2/9
      de: ein Sechstel|1/6
      de: eine sechste Person|eine 6. Person
      es: menos cinco grados|-5°
      es: Sí.|Si.
      fr: quatre-vingt-dix-sept euros|97 €|nonante-sept euros
      fr: deux mille trois cent un|2301|2 301
      fr: le premier mars|le 1er mars
      fr: quinze heures trente|15h30|15:30
      fr: zéro six, douze, trente-quatre|06 12 34
      de: dreihundertfünfundzwanzig Euro|325 €|drei hundert fünfundzwanzig Euro
      de: zweieinhalb Kilo|2,5 kg|zwei Komma fünf Kilogramm
      de: eine halbe Million|500.000
      de: am dritten März|am 3. März
      de: um halb vier|um 3:30
      de: fünfzehn Uhr dreißig|15:30 Uhr|15 Uhr 30
      de: ein Ticket|1 Ticket
      it: duemilacentottantatré euro|2.183 €
      it: cinquanta centesimi|0,50 €
      pt: duzentos e trinta e um reais|R$ 231
      pt: na terça-feira|na terça
      nl: tweeëntwintig euro|€ 22|twee en twintig euro
      nl: anderhalf uur|1,5 uur
      nl: kwart over drie|3:15
    `),
  )('%s', (row) => expectSame(row.slice(4).split('|'), row.slice(0, 2)));
});

describe('another meaning', () => {
  test.each(
    rows(`
      five milligrams|five grams|five micrograms|5 ml|five
      a couple of days|a couple of weeks
      deactivate my card|activate my card
      wait fifteen minutes|wait fifteen days|wait fifteen
      fifteen dollars|fifteen|fifteen cents|15%
      £5|5 lb
      5 MB|5 Mb|5 GB
      20°C|20°F
      2 mg/kg|2 mg|2 mg per day
      wait an hour|wait a day
      two tickets|two tables
      two large pizzas|two large salads|two small pizzas
      $60k|$60|$60M|$6k
      60k|60
      two dozen eggs|two eggs|a dozen eggs
      half a tablet|a tablet|a quarter of a tablet|two tablets
      a million and a half|a million
      twice a day|once a day|twice a week|a day
      take it daily|take it weekly|take it
      every day|every other day|every week
      the third floor|the 3 floor|the first floor
      March third|May third|March thirteenth
      in March|in May|in June
      on Tuesday|on Thursday|on next Tuesday
      today|tomorrow|yesterday
      tomorrow morning|tomorrow evening
      07/04/1980|04/07/1980|07/04/1990
      July fourth nineteen eighty|07/05/1980
      ten past three|ten to three|ten past four
      3:30 pm|3:30 am|half past three|16:30
      seven in the morning|seven in the evening
      at noon|at midnight
      my forties|my fifties|my 40
      seat 12A|seat 12E|seat 12
      seat twelve A|seat twelve E
      gate B|gate D
      flight BA 249|flight VA 249
      RO7|RU7|R zero seven
      S M I T H|S N I T H|S M I T|S M I T H E
      15, 50|1550|15.50
      10-15|1015|10-50
      2-14|21-4
      1-2|12|1.2
      10.1.11.1|10.11.1.1|101111
      version 1.2.3|version 12.3|version 123
      two 500 mg tablets|2500 mg tablets
      ann.lee@example.com|annlee@example.com|ann.lee@example.org|ann.li@example.com|ann_lee@example.com
      ann dot lee at example dot com|anne dot lee at example dot com
      do not cancel it, ship it|do cancel it, do not ship it
      not red, blue|red, not blue
      cancel order A, do not cancel order B|do not cancel order A, cancel order B
      unable to pay|able to pay
      that is incorrect|that is correct
      it is refundable|it is nonrefundable
      please lock it|please unlock it
      I am connected|I am disconnected
      yeah|nope
    `),
  )('%s', (row) => expectDifferent(row.split('|')));

  test.each(
    rows(`
      es: quince dólares|cincuenta dólares|quince euros|quince
      es: sí|no
      es: no quiero ir|quiero ir
      es: es posible|es imposible
      es: las dos y diez|las dos menos diez
      es: el lunes|el martes
      fr: je ne viens pas|je viens
      fr: je n'en veux plus|j'en veux plus
      fr: oui|non
      fr: soixante-dix billets|soixante billets|soixante-dix places
      de: ich komme nicht|ich komme
      de: ich habe kein Konto|ich habe ein Konto
      de: ich komme nicht, ich bleibe|ich komme, ich bleibe nicht
      de: ja|nein
      de: fünfzehn Milligramm|fünfzig Milligramm|fünfzehn Gramm
      it: non voglio|voglio
      it: sì|no
      it: sessanta euro|settanta euro
      pt: não quero|quero
      pt: sim|não
      pt: sessenta reais|setenta reais
      nl: ik kom niet|ik kom
      nl: ja|nee
      nl: vijftien euro|vijftig euro
      sv: 15 kronor|50 kronor|15 öre
    `),
  )('%s', (row) => expectDifferent(row.slice(4).split('|'), row.slice(0, 2)));
});

test.each([
  ['may I have a look', 'hey I have a look'],
  ['have a nice day', 'have a nice stay'],
  ['good morning, wait a second', 'good mourning, wait a sec'],
  ['two tickets please', 'two ticket peas'],
  ['do not cancel it', 'do not council it'],
  ["don't I get one", 'do I not get one'],
  ['account 4155 belongs to me', 'account 4155 belong to me'],
  ['send a T-shirt', 'send a tea shirt'],
  ['un billete para Madrid', 'el billete para Madrid', 'es'],
  ['je ne viens pas', 'je viens pas', 'fr'],
  ['moro no Porto', 'moro do Porto', 'pt'],
])('%j heard as %j is a word error and no more', (said, heard, language?) => {
  const comparison = compareTexts({ said, heard, language });
  expect([comparison.errorCount > 0, faults(comparison)]).toEqual([true, []]);
});

test('"ER" and "UM" in capitals are words', () => {
  const errors = (said, heard) => compareTexts({ said, heard }).errorCount;
  expect([errors('take me to the ER', 'take me to the'), errors('I study at UM', 'I study at')]).toEqual([1, 1]);
  expect(errors('take me to the, er, hospital', 'take me to the hospital')).toBe(0);
});

test.each([
  ['fourteenth', 'Friday, March fourteenth', 'Friday, March 14', 'Friday, March 4'],
  ['9', 'the ninth', 'the 9th', 'the 19th'],
  ['dozen', 'two dozen eggs', '24 eggs', 'two eggs'],
  ['three', 'half past three', '3:30', 'half past two'],
  ['milligrams', 'five milligrams', '5 mg', '5 g'],
])('the named term "%s" may be a part of the value in "%s"', (term, said, same, other) => {
  expect(keyTermsMissingFrom(said, [term])).toEqual([]);
  expect(faults(compareTexts({ said, heard: same, keyTerms: [term] }))).toEqual([]);
  expect(faults(compareTexts({ said, heard: other, keyTerms: [term] }))).not.toEqual([]);
});
