import { readGroup } from './cardinals.js';
import { ABBREVIATIONS, negatedStem } from './english.js';
import { orElse, type Read, type Role, type Term, withReadings } from './term.js';
import type { Tokens } from './tokens.js';
import { doubtfulUnits, readUnit } from './units.js';

const TIMES = new Map(Object.entries({ once: '1 time', twice: '2 times', thrice: '3 times' }));

/** Reads a word that opens no number and no date. */
export function readWord(t: Tokens, at: number): Read {
  return (
    readDecade(t, at) ??
    readDay(t, at) ??
    readUnitOfOne(t, at) ??
    readVagueAmount(t, at) ?? { terms: [wordAt(t, at)], end: at + 1 }
  );
}

/** "Forties", "nineteen eighties", "40s", "1980's". */
export function readDecade(t: Tokens, at: number): Read | undefined {
  if (!t.language.isEnglish) return undefined;
  const decade = (digits: string, end: number, guesses: string[] = []): Read => ({
    terms: orElse([{ text: `${digits}s`, role: 'number', token: t.all[at]! }], [], guesses),
    end,
  });
  if (
    /^\d{1,3}0$/.test(t.text(at)) &&
    t.gap(at + 1) === 'none' &&
    t.all[at + 1]!.written === 's' &&
    t.gap(at + 2) !== 'slash'
  ) {
    return decade(t.text(at), at + 2, [`${t.text(at)} duration-second`, `${t.text(at)} s`]);
  }
  const { numbers } = t.language.lexicon;
  const tensAt = (i: number): number | undefined =>
    t.text(i).endsWith('ties') ? numbers.get(t.text(i).replace(/ies$/, 'y'))?.value : undefined;
  if (tensAt(at)) return decade(String(tensAt(at)), at + 1);
  const century = numbers.get(t.key(at));
  if (!century || century.isOrdinal || !t.follows(at + 1)) return undefined;
  if (t.text(at + 1) === 'thousands') return decade(`${century.value}000`, at + 2);
  const rest = tensAt(at + 1) ?? { tens: '10', hundreds: '00' }[t.text(at + 1)];
  return century.value >= 10 && /^\d\d$/.test(String(rest))
    ? decade(`${century.value}${String(rest)}`, at + 2)
    : undefined;
}

/** A weekday, or a day that is named from today. Some take two words: "terça-feira", "pasado mañana". */
export function readDay(t: Tokens, at: number): Read | undefined {
  const { weekdays, weekdayNames, days } = t.language.lexicon;
  const token = t.all[at]!;
  for (const end of t.follows(at + 1) ? [at + 2, at + 1] : [at + 1]) {
    const key = t.key(at) + (end > at + 1 ? t.key(at + 1) : '');
    const weekday = weekdays.get(key);
    const name = weekday && weekdayNames[weekday.position - 1]!;
    if (name && !weekday.isShort) return { terms: [{ text: name, role: 'weekday', token }], end };
    // "Sat" and "sun" are words too.
    if (name && end === at + 1 && !t.language.lexicon.numbers.has(key))
      return { terms: orElse([wordAt(t, at)], [], [name]), end };
    const isGreeting = /^(guten|goede|buena)$/.test(t.text(at - 1));
    if (days.has(key) && !isGreeting) {
      return { terms: t.all.slice(at, end).map((word): Term => ({ text: word.text, role: 'day', token: word })), end };
    }
  }
  return undefined;
}

/** A unit with no number: "an hour", "twice a day", "every week". */
function readUnitOfOne(t: Tokens, at: number): Read | undefined {
  const isArticle = t.is('article', at);
  const unit = (isArticle || t.is('every', at)) && t.follows(at + 1) ? readUnit(t, at + 1) : undefined;
  // "Wait a second" gives no length of time, and "a gal" is no gallon.
  const [first] = unit?.terms ?? [];
  if (!unit || first!.shown !== t.text(at + 1) || (isArticle && t.text(at + 1) === 'second')) return undefined;
  const opening: Term = {
    text: t.text(at),
    role: isArticle || t.is('per', at) ? undefined : 'period',
    token: t.all[at]!,
  };
  const meanings = isArticle ? ['1', 'per'] : t.is('per', at) || /^(each|every)$/.test(t.text(at)) ? ['per'] : [];
  return { terms: [withReadings(opening, 1, [], meanings), ...unit.terms], end: unit.end };
}

/** "A few days", "a couple of weeks". */
function readVagueAmount(t: Tokens, at: number): Read | undefined {
  if (!t.language.isEnglish || !/^(few|several|couple|many)$/.test(t.text(at))) return undefined;
  const unitAt = at + (t.next(at + 1) === 'of' ? 2 : 1);
  const unit = t.follows(unitAt) ? readUnit(t, unitAt) : undefined;
  return (
    unit && {
      terms: [...t.all.slice(at, unitAt).map((token) => ({ text: token.text, token })), ...unit.terms],
      end: unit.end,
    }
  );
}

function roleOf(t: Tokens, at: number): Role | undefined {
  if (t.is('negation', at) || (t.language.isEnglish && negatedStem(t.text(at)))) return 'negation';
  if (t.is('frequency', at)) return 'frequency';
  if (t.is('dayPart', at))
    return /^(good|guten?|goede|buenas|boa|buona|bonne)$/.test(t.text(at - 1)) ? undefined : 'period';
  const isBeforeDay = t.language.lexicon.weekdays.get(t.key(at + 1))?.isShort === false || t.text(at + 1) === 'other';
  return t.is('every', at) && isBeforeDay && t.follows(at + 1) ? 'period' : undefined;
}

function wordAt(t: Tokens, at: number): Term {
  const { language } = t;
  const token = t.all[at]!;
  const text = token.text === "n'" ? 'ne' : token.text;
  // Spanish and Italian "si" is "if", unless it stands alone.
  const isYes =
    t.is('yes', at) ||
    (language.is('yes', text.replace(/^si$/, language.word('yes') ?? '')) &&
      !t.follows(at + 1) &&
      /^s/.test(language.word('yes')!));
  if (isYes) return { text: language.word('yes')!, shown: text, role: 'yes', token };
  if (t.is('no', at)) {
    const isBeforeNumeral = language.isEnglish && text === 'no' && t.isNumeral(at + 1) && t.gap(at + 1) !== 'comma';
    if (isBeforeNumeral && t.is('label', at - 1) && t.follows(at))
      return orElse([{ text: 'number', token }], [], ['no'])[0]!;
    const no: Term = { text: language.word('no')!, shown: text, role: 'negation', token };
    return withReadings(no, 1, [], [isBeforeNumeral && t.gap(at + 1) === 'stop' && 'number']);
  }
  if (text === 'ne') {
    // French says most negations twice, and often leaves the first out.
    const isDoubled = [1, 2, 3, 4, 5].some((i) => t.is('negation', at + i) && t.text(at + i) !== 'ne');
    return { text, role: language.is('negation', text) && !isDoubled ? 'negation' : undefined, token };
  }

  const word: Term = {
    text: language.is('grammar', text) ? text : text.replaceAll("'", ''),
    role: roleOf(t, at),
    token,
  };
  const signed = t.is('minus', at) && t.follows(at + 1) ? readGroup(t, at + 1) : undefined;
  if (signed) return withReadings({ ...word, role: 'number' }, 2, [`-${signed.digits}`]);
  const isAfterNumber =
    t.follows(at) &&
    (t.isNumeral(at - 1) || language.lexicon.numbers.has(t.key(at - 1)) || language.lexicon.scales.has(t.key(at - 1)));
  const guesses = [...(isAfterNumber ? doubtfulUnits(t, at) : []), t.is('article', at) && !language.isEnglish && '1'];
  if (!language.isEnglish) return withReadings(word, 1, [], guesses);
  const stem = word.role === 'negation' && negatedStem(text);
  return withReadings(
    word,
    1,
    [stem && `not ${stem}`, stem && text.startsWith('non') && `non ${stem}`, TIMES.get(text)],
    [
      ...guesses,
      ...(ABBREVIATIONS.get(token.written.toLowerCase())?.split('|') ?? []),
      text === 'x' && 'times',
      t.is('to', at) && text !== 'to' && 'to',
    ],
  );
}
