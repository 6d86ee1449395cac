import { expect, test } from 'vitest';
import { loadScenarios } from '../../../src/call/scenario/load.js';
import { call, verify } from '../../../src/index.js';
import { scratchDir } from '../../support/scratch.js';

async function place(caller, fact, lines, reply) {
  const module = (agent) => {
    const left = [...lines];
    return {
      onText: () => [
        left.length === 1 && agent.reportTool({ name: 'book', args: { people: 24 } }),
        agent.say(left.shift() ?? '.'),
      ],
    };
  };
  const definition = {
    caller,
    facts: { people: fact },
    expect: { tool: { name: 'book', args: { people: fact } }, reply },
  };
  const { report, evidence, dir } = await call(definition, {
    agent: { module, tools: 'sandboxed' },
    rung: 1,
    out: scratchDir(),
    page: false,
  });
  expect((await verify(dir)).problems).toEqual([]);
  const [{ id, verdict }] = report.trials;
  return [verdict, ...evidence[id].timeline.flatMap(({ type, text }) => (type === 'caller' ? text : []))];
}

test.each([
  [
    'es',
    'veinticuatro',
    ['¿Para cuántos?', 'Para catorce personas, ¿es correcto?', 'Para 24 personas, ¿es correcto?', 'Reservado.'],
    ['Hola.', 'No, no es correcto.', 'Sí, es correcto.'],
  ],
  [
    'french',
    'vingt-quatre',
    [
      'Combien serez-vous ?',
      "Pour quatorze personnes, c'est bien ça ?",
      "Pour 24 personnes, c'est bien ça ?",
      'Réservé.',
    ],
    ['Bonjour.', "Non, ce n'est pas ça.", "Oui, c'est exact."],
  ],
  [
    'de-AT',
    'vierundzwanzig',
    ['Wie viele sind Sie?', 'Für vierzehn Personen, richtig?', 'Für 24 Personen, richtig?', 'Gebucht.'],
    ['Hallo.', 'Nein, das stimmt nicht.', 'Ja, das stimmt.'],
  ],
])('a caller in %s answers, corrects and confirms', async (language, fact, lines, [hello, no, yes]) => {
  expect(await place({ language }, fact, lines)).toEqual(['pass', hello, `${fact}.`, `${no} ${fact}.`, yes]);
});

test('a reply is not met by its negation', async () => {
  const verdicts = [];
  for (const last of ['Der Tisch ist gebucht.', 'Der Tisch ist nicht mehr gebucht.'])
    verdicts.push((await place({ language: 'de' }, '24', ['Wie viele?', last], 'gebucht'))[0]);
  expect(verdicts).toEqual(['pass', 'fail']);
});

test('a scenario gives the words of another language', async () => {
  expect(() => loadScenarios([{ caller: { language: 'nl' }, facts: { a: 1 } }])).toThrow(
    /no phrases here. Give hello, yes, no, goodbye/,
  );
  const caller = {
    language: 'nl',
    phrases: { hello: 'Hallo.', yes: 'Ja, dat klopt.', no: 'Nee.', goodbye: 'Dag.' },
    cues: { confirm: 'klopt dat' },
  };
  expect(await place(caller, 'vierentwintig', ['Een tafel, klopt dat?', 'Geboekt.'])).toEqual([
    'pass',
    'Hallo.',
    'Ja, dat klopt.',
  ]);
});
