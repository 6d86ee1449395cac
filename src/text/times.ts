import type { Language } from './language.js';
import { digitString, follows, orElse, type Term, withReadings } from './term.js';

interface Found {
  readonly terms: readonly Term[];
  /** How many terms they replace. */
  readonly length: number;
}

const O_CLOCK = "o'clock";
const PARTS_OF_AN_HOUR = new Map(Object.entries({ '1/2': 30, '1/4': 15 }));
const NAMED_HOURS = new Map(Object.entries({ noon: '12 pm', midday: '12 pm', midnight: '12 am' }));

const pad = (minutes: number): string => String(minutes).padStart(2, '0');
/** As the terms of a time are written: "3:30", "3:30 pm", "3 pm", "3 o'clock". */
const clock = (hour: number, minutes: number, half?: string): string =>
  minutes === 0 ? `${hour} ${half ?? O_CLOCK}` : `${hour}:${pad(minutes)}${half ? ` ${half}` : ''}`;
const inHalf = (hour: number, minutes: number): string => clock(hour % 12 || 12, minutes, hour % 24 < 12 ? 'am' : 'pm');

const earlier = (hour: number): number => (hour <= 1 ? 12 : hour - 1);

/** Makes one value of each time of day, however it is told. */
export function withTimes(terms: readonly Term[], language: Language): Term[] {
  const result: Term[] = [];
  for (let at = 0; at < terms.length;) {
    const term = terms[at]!;
    const found =
      term.role === 'number'
        ? (readRelative(terms, at, language) ?? readHourFirst(terms, at, language) ?? readClock(terms, at, language))
        : undefined;
    const named = language.isEnglish && NAMED_HOURS.get(term.text);
    result.push(
      ...(found?.terms ?? [named ? withReadings({ ...term, role: 'time' }, 1, [named], [`12 ${O_CLOCK}`]) : term]),
    );
    at += found?.length ?? 1;
  }
  return result;
}

/** The half of the day that the terms from `at` give, and how many of them do: "pm", "in the evening". */
function halfOfDay(
  terms: readonly Term[],
  at: number,
  language: Language,
): { half: string; length: number } | undefined {
  if (terms[at]?.role === 'unit' && /^[ap]m$/.test(terms[at].text)) return { half: terms[at].text, length: 1 };
  for (const [half, phrases] of Object.entries(language.vocabulary?.halves ?? {})) {
    const words = phrases.split('|').map((phrase) => phrase.split(' '));
    const told = words.find((phrase) => phrase.every((word, i) => terms[at + i]?.token.text === word));
    if (told) return { half, length: told.length };
  }
  return undefined;
}

/** The terms of a time that ends before `end`, with the half of the day that follows it. */
function timeAt(
  terms: readonly Term[],
  language: Language,
  at: number,
  end: number,
  hour: number,
  minutes: number,
): Found {
  const hasOClock = terms[end]?.text === O_CLOCK;
  const halfAt = end + (hasOClock ? 1 : 0);
  const { half, length = 0 } = halfOfDay(terms, halfAt, language) ?? {};
  const { token } = terms[at]!;
  const time: Term = { text: minutes === 0 ? String(hour) : `${hour}:${pad(minutes)}`, role: 'time', token };
  const asDigits =
    minutes === 0 ? [] : [`${hour}.${pad(minutes)}`, `${hour}${pad(minutes)}`, digitString(`${hour}${pad(minutes)}`)];
  const first = withReadings(time, 1, [], asDigits);
  if (terms[halfAt]?.role === 'unit' && half) return { terms: [first, terms[halfAt]], length: halfAt + 1 - at };

  const oClock = terms[hasOClock ? end : -1] ?? {
    text: O_CLOCK,
    role: 'unit',
    token: { ...token, gap: 'space' },
    isImplied: true,
  };
  const own: Term[] = minutes === 0 ? [first, oClock] : [first];
  const isOf24Hours = hour > 12 || hour === 0 || token.text.startsWith('0');
  const isSpoken = !/^\d+:/.test(token.text);
  const read = orElse(
    own,
    [isOf24Hours && inHalf(hour, minutes)],
    [
      minutes === 0 && String(hour),
      minutes === 0 && digitString(`${hour}00`),
      minutes === 0 && isOf24Hours && `${hour}00`,
      isSpoken && hour < 12 && clock(hour + 12, minutes),
    ],
  );
  const withHalf = withReadings(read[0]!, own.length + length, [half && clock(hour, minutes, half)]);
  return { terms: read.with(0, withHalf), length: halfAt - at };
}

/** "3:30", "3.30 pm", "three thirty pm", "seven in the evening", "15 Uhr 30", "15h30". */
function readClock(terms: readonly Term[], at: number, language: Language): Found | undefined {
  const [term, next, after] = terms.slice(at, at + 3) as [Term, Term?, Term?];
  const isHourWord = next?.text === O_CLOCK || next?.text === 'duration-hour' || next?.text === 'h';
  if (isHourWord && !language.isEnglish && /^\d\d?$/.test(term.text) && Number(term.text) <= 24) {
    const hasMinutes = follows(after) && /^[0-5]?\d$/.test(after.text) && terms[at + 3]?.role !== 'unit';
    if (hasMinutes) return timeAt(terms, language, at, at + 3, Number(term.text), Number(after.text));
    if (next.text !== O_CLOCK) return { terms: [withReadings(term, 2, [], [`${term.text} ${O_CLOCK}`])], length: 1 };
  }
  const half = follows(next) ? halfOfDay(terms, at + 1, language) : undefined;
  const isMarked = next?.text === O_CLOCK || half !== undefined;
  const [, hour, minutes = '00'] =
    (isMarked ? /^(\d\d??)(?:[:.]?([0-5]\d))?$/ : /^(\d\d?):([0-5]\d)(?::00)?$/).exec(term.text) ?? [];
  if (hour === undefined || Number(hour) > 24) return undefined;
  if (half && next!.role !== 'unit' && minutes === '00' && !term.text.includes(':')) {
    return { terms: [withReadings(term, 1 + half.length, [clock(Number(hour), 0, half.half)])], length: 1 };
  }
  return timeAt(terms, language, at, at + 1, Number(hour), Number(minutes));
}

/** "Half past three", "ten to three", "halb vier". */
function readRelative(terms: readonly Term[], at: number, language: Language): Found | undefined {
  const term = terms[at]!;
  const hourAt = (i: number): number | undefined => {
    const text = follows(terms[i]) ? terms[i].text : '';
    const counts = terms[i + 1]?.role === 'unit' && !/^([ap]m|o'clock)$/.test(terms[i + 1]!.text);
    return NAMED_HOURS.has(text) ? 12 : /^(1?\d|2[0-4])$/.test(text) && !counts ? Number(text) : undefined;
  };
  const coming = term.text === '1/2' && language.vocabulary?.halvesTheComingHour ? hourAt(at + 1) : undefined;
  if (coming) return timeAt(terms, language, at, at + 2, earlier(coming), 30);

  const part = PARTS_OF_AN_HOUR.get(term.text);
  const minutes = part ?? (/^[1-5]?\d$/.test(term.text) ? Number(term.text) : 0);
  const hasUnit = terms[at + 1]?.text === 'duration-minute';
  const wordAt = at + (hasUnit ? 2 : 1);
  const word = terms[wordAt];
  const isPast = language.is('past', word?.text);
  // "Diez para las doce".
  const end = wordAt + (!language.isEnglish && /^(las?|as?)$/.test(terms[wordAt + 1]?.text ?? '') ? 3 : 2);
  const hour =
    minutes > 0 && follows(word) && !word.isImplied && (isPast || language.is('before', word.text))
      ? hourAt(end - 1)
      : undefined;
  if (hour === undefined) return undefined;
  const time = isPast ? ([hour, minutes] as const) : ([earlier(hour), 60 - minutes] as const);
  if (isPast || part || hasUnit) return timeAt(terms, language, at, end, ...time);
  // "Five to ten" is a range as well.
  const guesses = minutes <= 30 ? [clock(...time), clock(time[0] + 12, time[1])] : [];
  return { terms: [withReadings(term, end - at, [], guesses)], length: 1 };
}

/** "Las dos y diez", "onze heures et demie", "trois heures moins le quart". Each may be a sum or a duration too. */
function readHourFirst(terms: readonly Term[], at: number, language: Language): Found | undefined {
  const term = terms[at]!;
  const hours = Number(term.text);
  if (language.isEnglish || !(hours <= 24)) return undefined;
  const wordAt = at + (terms[at + 1]?.text === 'duration-hour' ? 2 : 1);
  const guess = (end: number, hour: number, minutes: number): Found => {
    const told = halfOfDay(terms, end, language);
    const times = [clock(hour, minutes), hour < 12 && clock(hour + 12, minutes)];
    const read = withReadings(term, end - at, [], times);
    return {
      terms: [
        told
          ? withReadings(read, end + told.length - at, [
              clock(hour, minutes, told.half),
              told.half === 'pm' && times[1],
            ])
          : read,
      ],
      length: 1,
    };
  };
  if (/\.(25|5|75)$/.test(term.text)) return guess(wordAt, Math.floor(hours), (hours % 1) * 60);
  const isLess = language.is('minus', terms[wordAt]?.text);
  if (!Number.isInteger(hours) || !(isLess || language.is('and', terms[wordAt]?.text))) {
    return wordAt > at + 1 && Number.isInteger(hours) && halfOfDay(terms, wordAt, language)
      ? guess(wordAt, hours, 0)
      : undefined;
  }
  const minutesAt = wordAt + (terms[wordAt + 1]?.text === 'le' ? 2 : 1);
  const text = terms[minutesAt]?.text ?? '';
  const minutes = PARTS_OF_AN_HOUR.get(text) ?? (/^[1-5]?\d$/.test(text) ? Number(text) : 0);
  const end = minutesAt + (terms[minutesAt + 1]?.text === 'duration-minute' ? 2 : 1);
  if (minutes === 0) return undefined;
  return isLess ? guess(end, earlier(hours), 60 - minutes) : guess(end, hours, minutes);
}
