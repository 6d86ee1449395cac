import { onTestFinished } from 'vitest';
import { readBody, sendJson, serve } from '../../src/support/loopback-server.js';

const NUMBERS = { four: 4, fourteen: 14, forty: 40 };
const QUESTIONS = {
  name: 'Who should I put the reservation under?',
  date: 'And when were you thinking of coming in?',
  people: 'How many guests will there be?',
};

/** Asks its three questions whatever it is told, reads the answers back, and books. `mishears` may change an answer. */
export const restaurant = ({ greeting = 'Good evening, this is the restaurant.', mishears = (text) => text } = {}) => ({
  tools: 'sandboxed',
  module(call) {
    const [answers, book] = [{}, call.tool('book_table', () => 'booked')];
    let [asked, isBooked] = [undefined, false];
    call.say(greeting);
    return {
      async onText(heard) {
        const text = mishears(heard).replace(/[.!]$/, '');
        if (isBooked) return call.say('Goodbye.');
        if (asked === 'all' && /^yes/i.test(text)) {
          isBooked = Boolean(await book(answers));
          return call.say('Your table is booked.');
        }
        const people = Number(/\d+/.exec(text)?.[0] ?? NUMBERS[/fourteen|forty|four/i.exec(text)?.[0].toLowerCase()]);
        if (asked === 'people' || asked === 'all') answers.people = people || answers.people;
        else if (asked) answers[asked] = text;
        asked = Object.keys(QUESTIONS).find((name) => !answers[name]) ?? 'all';
        return call.say(QUESTIONS[asked] ?? `A table for ${answers.people} people on ${answers.date}. Is that right?`);
      },
    };
  },
});

export const BOOKING = {
  id: 'booking',
  facts: { people: 4, date: 'March 14', name: 'Okafor' },
  expect: { tool: { name: 'book_table', args: { people: 4 } } },
};

export const GOOD_MOVES = [
  [/reservation under/, 'Okafor.'],
  [/when were/, 'March 14.'],
  [/How many/, 'Four of us.'],
  [/Is that right/, 'Yes, that is right.'],
  [/booked/, { action: 'hang_up', text: 'Thanks, bye.' }],
  [/./, 'I would like to book a table.'],
];

/** A chat server that answers the last message by the first rule that matches it: words, a move, or a status. */
export async function scriptedModel(rules = GOOD_MOVES) {
  const requests = [];
  const server = await serve(async (request, response) => {
    const body = JSON.parse(await readBody(request));
    requests.push({ ...body, headers: request.headers });
    const [, move] = rules.find(([pattern]) => pattern.test(body.messages.at(-1).content));
    if (typeof move === 'number') return response.writeHead(move, { 'retry-after-ms': '1' }).end();
    const content = JSON.stringify(typeof move === 'string' ? { action: 'say', text: move } : move);
    sendJson(response, 200, {
      choices: [{ message: { content } }],
      usage: { prompt_tokens: 100, completion_tokens: 10 },
    });
  });
  onTestFinished(server.close);
  return { requests, options: { callerUrl: `http://127.0.0.1:${server.port}`, callerModel: 'models/scripted' } };
}
