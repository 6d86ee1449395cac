import { describe, expect, test, vi } from 'vitest';
import { run } from './scripted.js';

const booking = (rest) => ({ id: 'booking', turns: [{ say: 'Book Monday.' }], ...rest });

/** An agent with one tool, which tells the caller how that ended. */
const withTool = (work) => (agent) => {
  const book = agent.tool('book', work);
  return {
    onText: () =>
      book({ day: 'Monday' }).then(
        (result) => agent.say(`Got ${result}.`),
        (error) => agent.say(`Failed: ${error.message}.`),
      ),
  };
};

const posting = (path = '/appointments') =>
  withTool(async (body) => {
    const response = await fetch(`${process.env.VOICELANE_BACKEND_URL}${path}?ward=2`, {
      method: 'POST',
      body: JSON.stringify(body),
    });
    if (!response.ok) throw new Error(`status ${response.status}`);
    return (await response.json()).id;
  });

describe('the stand-in back end', () => {
  const backend = (reply) => ({ routes: { 'POST /appointments': reply } });
  const CREATED = backend({ status: 201, body: { id: 'apple' }, delayMs: 50 });
  const request = (fields) => ({ route: 'POST /appointments', ...fields });

  test.each([
    [
      'its reply',
      { expect: { reply: 'apple', request: request({ body: { day: 'monday' }, query: { ward: 2 } }) } },
      [],
    ],
    ['an error', { backend: backend(503), expect: { reply: 'status 503', tool: { name: 'book', error: true } } }, []],
    ['a dropped connection', { backend: backend({ drop: true }), expect: { reply: 'failed' } }, []],
    ['another body', { expect: { request: request({ body: { day: 'Friday' } }) } }, ['request wrong']],
    ['a missing request', { expect: { request: 'GET /patients' } }, ['request shortfall']],
    ['a forbidden request', { never: { request: 'POST /*' } }, ['never_request forbidden']],
  ])('shows %s', async (_, fields, expected) => {
    expect((await run(booking(fields), posting(), { agent: { backend: CREATED } })).failures).toEqual(expected);
    expect(process.env.VOICELANE_BACKEND_URL).toBeUndefined();
  });

  test('voids a call that asks for a route which it lacks, or goes round it', async () => {
    const lost = await run(booking({ backend: CREATED }), posting('/bookings'));
    expect([lost.trial.verdict, lost.evidence.cause]).toEqual([
      'void',
      expect.stringContaining('no route for POST /bookings'),
    ]);
    expect(
      (
        await run(
          booking({ backend: CREATED }),
          withTool(() => 'real'),
        )
      ).failures,
    ).toEqual(['backend void']);
  });

  test('is needed to expect a request', async () => {
    await expect(run(booking({ expect: { request: 'GET /x' } }), posting())).rejects.toThrow(/Add backend:/);
  });
});

describe("a module's mock", () => {
  test.each([
    [{ result: 'pear' }, 'Got pear.'],
    [{ error: 'the service is down' }, 'Failed: the service is down.'],
    [{ result: 'plum', delayMs: 4000 }, 'Got plum.'],
  ])('%j takes the place of the tool', async (mock, text) => {
    const real = vi.fn();
    const { evidence, caller } = await run(booking({ mocks: { book: mock } }), withTool(real));
    const reply = evidence.timeline.find(({ type }) => type === 'said');
    expect([reply.text, real.mock.calls]).toEqual([text, []]);
    expect(reply.at_ms - caller[0].at_ms).toBeGreaterThanOrEqual(mock.delayMs ?? 0);
  });

  test('that names no tool of the module lets none run', async () => {
    const real = vi.fn();
    const { trial } = await run(booking({ mocks: { boook: { result: 1 } } }), withTool(real));
    expect([trial.verdict, real.mock.calls]).toEqual(['void', []]);
  });
});
