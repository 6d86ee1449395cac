// The caller's ear, with the real recogniser and voices.
import { afterAll, beforeAll, describe, expect, test } from 'vitest';
import { atSpeechLevel } from '../../src/audio/level.js';
import { call, createSynthesiser, openRecogniser, verify } from '../../src/index.js';
import { BREAKAGES } from '../support/broken-voices.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath, rmsDb } from '../support/signals.js';

const voice = createSynthesiser();
let recogniser;
beforeAll(async () => void (recogniser = await openRecogniser()));
afterAll(() => Promise.all([voice.close(), recogniser.close()]));

const sound = async (text) => atSpeechLevel(await voice.speak(text, { voice: 'john' })).samples;
const YES = { play: fixturePath('yes-confirm'), text: 'Yes, that is correct.' };
const TOTAL = 'The total comes to 50 dollars.';

/** Makes its next move when the caller has been quiet for a moment. A move is samples, with any text and tool. */
const playing = (moves) => (agent) => {
  const left = [...moves];
  let cancel;
  const move = ({ samples, text, tool } = {}) => {
    if (tool) agent.reportTool(tool);
    if (samples) agent.play({ samples, sampleRateHz: 16_000 }, text);
  };
  return {
    onAudio(samples) {
      if (rmsDb(samples) < -45) return;
      cancel?.();
      cancel = agent.after(800, () => move(left.shift()));
    },
  };
};

async function place(scenario, agent, options) {
  const { report, evidence, dir } = await call(scenario, {
    agent: typeof agent === 'string' ? agent : { module: playing(agent), tools: 'sandboxed' },
    ...{ transport: 'offline', recogniser, out: scratchDir(), page: false, ...options },
  });
  expect((await verify(dir)).problems).toEqual([]);
  const [trial] = report.trials;
  const failures = trial.checks.filter(({ result }) => result !== 'pass').map(({ kind }) => kind);
  const said = evidence[trial.id].timeline.flatMap(({ type, text }) => (type === 'caller' ? text : []));
  return { trial, failures, said };
}

test('an agent that only plays audio is taken through a booking by what the caller hears', async () => {
  const lines = [
    'How many people are coming?',
    'Which day would you like?',
    'Four people on Monday, is that right?',
    'Four people on Friday, is that right?',
    'Your table is booked.',
  ];
  const moves = await Promise.all(lines.map(async (line) => ({ samples: await sound(line) })));
  moves[4].tool = { name: 'book' };
  const scenario = {
    turns: [{ say: 'A table, please.' }],
    answers: { 'which day': 'On Friday.', 'how many': 'Four people.' },
    expect: { tool: { name: 'book', confirmed: true }, reply: 'is booked', heard: 'is booked' },
  };
  const { failures, said } = await place(scenario, moves);
  expect([failures, said.slice(1)]).toEqual([
    [],
    ['Four people.', 'On Friday.', 'No, that is wrong. On Friday.', 'Yes, that is right.'],
  ]);
});

test('a caller who listens goes by the sound, and one who does not by the transcript', async () => {
  const moves = [{ samples: await sound('Which day?'), text: 'How many?' }];
  const scenario = { turns: [YES], answers: { 'which day': 'On Friday.', 'how many': 'Four people.' } };
  expect((await place(scenario, moves)).said[1]).toBe('Four people.');
  expect((await place({ ...scenario, caller: { listens: true } }, moves)).said[1]).toBe('On Friday.');
});

describe('the audible check', () => {
  test.each([
    ['silent', 'was silent'],
    ['losing frames', 'was choppy'],
    ['cut short', 'stopped well short'],
    ['24 kHz played at 16', 'at the wrong rate'],
    ['garbled', 'was unintelligible'],
  ])('names the fault of a voice that is %s', async (how, cause) => {
    const text = 'I could not find an account with that number.';
    const { trial } = await place({ turns: [YES] }, [{ samples: BREAKAGES[how](await sound(text)), text }]);
    expect(trial.why).toMatch(
      new RegExp(`^Expected a reply that can be heard in turn 1, but .*${cause}.*when a reply was inaudible\\.$`),
    );
  });

  test('hears another number, which `heard` finds and `reply` does not', async () => {
    const scenario = {
      turns: [YES],
      expect: { reply: '15 dollars', heard: '15 dollars' },
      never: { heard: 'fifty', reply: 'fifty' },
    };
    const { failures } = await place(scenario, [{ samples: await sound(TOTAL), text: TOTAL.replace('50', '15') }]);
    expect(failures).toEqual(['audible', 'heard', 'never_heard']);
  });

  test('does not blame the agent for a listener that hears no voice', async () => {
    const deaf = { name: 'deaf', transcribe: async () => 'mumble' };
    const { trial } = await place({ turns: [YES] }, [{ samples: await sound(TOTAL), text: TOTAL }], {
      recogniser: deaf,
    });
    expect(trial.checks.find(({ kind }) => kind === 'audible')).toMatchObject({
      result: 'pass',
      reason: expect.stringContaining('only the sound was judged'),
    });
  });
});

test('a return channel can lose what the agent said well, and its twin is clean', async () => {
  const moves = [{ samples: await sound(TOTAL), text: TOTAL }];
  const { trial, failures } = await place({ turns: [YES], expect: { heard: '50 dollars' } }, moves, {
    returnChannel: 'g711u:lossPercent=100',
  });
  expect([failures, trial.channel, trial.clean_verdict]).toEqual([['heard'], 'clean', 'pass']);
  expect(trial).toMatchObject({ return_key_terms: { total: 1, kept: 0 }, return_measured: { loss_percent: 100 } });
});

test.each([
  ['reference', 'pass', /neither/],
  ['reference-naive', 'fail', /^the agent (answered|stopped for) its own echo$/],
])('on an echoing line, %s is a %s', async (agent, verdict, reason) => {
  const { trial } = await place('echo', agent, { channels: ['echoing'] });
  expect([trial.verdict, trial.clean_verdict]).toEqual([verdict, 'pass']);
  expect(trial.checks.find(({ kind }) => kind === 'echo').reason).toMatch(reason);
});
