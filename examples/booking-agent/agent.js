// A restaurant's booking line. Like a language model, it asks its questions in no fixed order, sometimes asks one
// again, and asks to confirm. It has only `onText`, so at rung 2 Voicelane lends it ears and a voice.

const MONTHS = 'January February March April May June July August September October November December'.split(' ');
const NUMBERS = 'zero one two three four five six seven eight nine ten eleven twelve'.split(' ');
const ORDINALS = (
  'zeroth first second third fourth fifth sixth seventh eighth ninth tenth eleventh twelfth thirteenth fourteenth ' +
  'fifteenth sixteenth seventeenth eighteenth nineteenth twentieth'
).split(' ');
// A recogniser may write the day in digits or in words.
const DATE = new RegExp(
  `(${MONTHS.join('|')}) (?:the )?(twenty|thirty)?[ -]?(\\d\\d?|${ORDINALS.join('|')}|thirtieth)`,
  'i',
);

const withDigits = (text) =>
  text.replace(/[a-z]+/gi, (word) =>
    NUMBERS.includes(word.toLowerCase()) ? NUMBERS.indexOf(word.toLowerCase()) : word,
  );

/** The next such day, as YYYY-MM-DD. */
function readDate(text) {
  const [, monthName, tens, ones] = DATE.exec(text.toLowerCase()) ?? [];
  if (!ones) return undefined;
  const day =
    ({ twenty: 20, thirty: 30 }[tens] ?? 0) + (Number(ones) || (ones === 'thirtieth' ? 30 : ORDINALS.indexOf(ones)));
  const month = MONTHS.findIndex((name) => name.toLowerCase() === monthName);
  const now = new Date();
  const hasPassed = new Date(now.getFullYear(), month, day + 1) <= now;
  return new Date(Date.UTC(now.getFullYear() + Number(hasPassed), month, day)).toISOString().slice(0, 10);
}

/** The restaurant opens only in the evening. */
function readTime(text) {
  const [, hour, minutes = '00'] = /\b(1[01]|[5-9])(?:[:. ]?([0-5]\d))?(?!\d)/.exec(withDigits(text)) ?? [];
  return hour && `${Number(hour) + 12}:${minutes}`;
}

const QUESTIONS = {
  name: { ask: 'What name is the booking under?', read: (text) => /(\p{L}+)\P{L}*$/u.exec(text)?.[1] },
  date: { ask: 'Which day would you like to come?', read: readDate },
  time: { ask: 'What time would suit you?', read: readTime },
  partySize: { ask: 'How many people are coming?', read: (text) => Number(/\d+/.exec(withDigits(text))?.[0]) },
};

function readBack({ name, date, time, partySize }) {
  const [, month, day] = date.split('-').map(Number);
  const clock = `${time.slice(0, 2) - 12}${time.slice(2).replace(':00', '')} PM`;
  return `A table for ${partySize} on ${MONTHS[month - 1]} ${day} at ${clock}, for ${name}. Is that right?`;
}

function permutations(items) {
  if (items.length === 0) return [[]];
  return items.flatMap((first) => permutations(items.filter((item) => item !== first)).map((rest) => [first, ...rest]));
}

const ORDERS = permutations(Object.keys(QUESTIONS));
let calls = 0;

export default async function bookingAgent(call) {
  // Seven shares no factor with 24, so 24 calls in a row take every order.
  const order = ORDERS[(calls * 7) % ORDERS.length];
  let missed = calls++ % 3 === 1 ? order[1] : undefined;
  let booking = {};
  let stage = 'greeting';

  const nextField = () => order.find((field) => !booking[field]);
  const goOn = (lead = '') => call.say(lead + (QUESTIONS[nextField()]?.ask ?? readBack(booking)));

  function takeAnswer(field, text) {
    if (field === missed) missed = undefined;
    else booking[field] = QUESTIONS[field].read(text);
    return goOn(booking[field] ? '' : 'Sorry, I missed that. ');
  }

  function confirm(text) {
    if (/\b(no|not|wrong)\b/i.test(text)) {
      booking = {};
      return goOn('Let us start over. ');
    }
    if (!/\b(yes|yeah|right|correct)\b/i.test(text)) return goOn();
    stage = 'booked';
    call.reportTool({ name: 'book_table', args: booking, output: 'Dry run: booked.' });
    return call.say('Your table is booked. Goodbye.');
  }

  await call.say('Good evening. How can I help?');
  return {
    onText(text) {
      if (stage === 'booked') return call.hangUp();
      if (stage === 'asking') return nextField() ? takeAnswer(nextField(), text) : confirm(text);
      stage = 'asking';
      return goOn();
    },
  };
}
