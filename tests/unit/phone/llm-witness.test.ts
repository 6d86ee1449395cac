import { once } from 'node:events';
import { expect, onTestFinished, test } from 'vitest';
import { WebSocket, WebSocketServer } from 'ws';
import { readBody, serve } from '../../../src/support/loopback-server.js';
import { openLlmWitness } from '../../../src/witnesses/llm/proxy.js';

const KEY = 'sk-not-a-real-key';
const USER = { role: 'user', content: 'Four people' };
const sse = (...events) => events.map((event) => `data: ${JSON.stringify(event)}\n\n`).join('') + 'data: [DONE]\n\n';
const delta = (part) => ({ choices: [{ delta: { tool_calls: [{ index: 0, ...part }] } }] });
const BOOK = { name: 'book', arguments: '{"people":4}' };
const WHOLE = JSON.stringify({ choices: [{ message: { tool_calls: [{ id: 'c1', function: BOOK }] } }] });

async function watching(answer) {
  const [events, seen] = [[], []];
  const model = await serve(async (request, response) => {
    seen.push({ url: request.url, key: request.headers.authorization, body: String(await readBody(request)) });
    await answer(response, seen.length);
  });
  const witness = await openLlmWitness(`http://127.0.0.1:${model.port}/openai/v1`);
  onTestFinished(() => Promise.all([witness.close(), model.close()]));
  const base = witness.variables.OPENAI_BASE_URL;
  const post = (path, body) =>
    fetch(base + path, { method: 'POST', headers: { authorization: KEY }, body: JSON.stringify(body) });
  const watch = await witness.watch({ report: (event) => events.push(event) });
  const tools = () => events.filter(({ type }) => type === 'tool');
  return {
    events,
    seen,
    model,
    base,
    post,
    tools,
    ask: async (...it) => (await post(...it)).text(),
    end: () => watch.end({ hasAgentSpoken: true }),
  };
}

const CHAT = [
  '/chat/completions',
  { messages: [USER] },
  { messages: [USER, { role: 'tool', tool_call_id: 'c1', content: 'Booked' }] },
];
test.each([
  ['a whole answer', WHOLE, ...CHAT],
  [
    'a stream',
    sse(
      delta({ id: 'c1', function: { name: 'book', arguments: '{"peo' } }),
      delta({ function: { arguments: 'ple":4}' } }),
    ),
    ...CHAT,
  ],
  [
    'the Responses API',
    sse({ type: 'response.output_item.done', item: { type: 'function_call', call_id: 'c1', ...BOOK } }),
    '/responses',
    { input: USER.content },
    { input: [{ type: 'function_call_output', call_id: 'c1', output: 'Booked' }] },
  ],
])('a tool that %s asks for is done once, when its result goes back', async (_, reply, path, first, second) => {
  const { ask, events, seen, tools, end } = await watching((response, count) =>
    response.end(count === 1 ? reply : '{}'),
  );
  expect(await ask(path, first)).toBe(reply);
  expect(tools()).toEqual([]);
  await ask(path, second);
  await ask(path, second);
  end();
  expect(events).toMatchObject([
    { type: 'heard', text: USER.content },
    { type: 'tool', name: 'book', args: { people: 4 }, output: 'Booked', isError: false },
  ]);
  expect(seen[0]).toEqual({ url: `/openai/v1${path}`, key: KEY, body: JSON.stringify(first) });
  expect(JSON.stringify(events)).not.toContain(KEY);
});

test('a tool whose result never goes back may have acted', async () => {
  const { ask, tools, end } = await watching((response) => response.end(WHOLE));
  await ask(...CHAT.slice(0, 2));
  end();
  expect(tools()).toMatchObject([{ name: 'book', isError: true, mayHaveActed: true }]);
});

test.each(['/chat/completions', '/audio/speech'])('the start of %s arrives before its end is written', async (path) => {
  const { post } = await watching((response) => response.write('first'));
  const reader = (await post(path, {})).body.getReader();
  expect(Buffer.from((await reader.read()).value).toString()).toBe('first');
  await reader.cancel();
});

test('a socket passes through, and an agent that used only that has gone around the proxy', async () => {
  const { model, base, end } = await watching(() => {});
  new WebSocketServer({ server: model.server }).on('connection', (socket, { url }) => socket.send(url));
  const [url] = await once(new WebSocket(`${base.replace('http', 'ws')}/realtime?model=m`), 'message');
  expect(String(url)).toBe('/openai/v1/realtime?model=m');
  expect(end).toThrow(/never asked through the proxy/);
});

test("a provider's refusal voids the call", async () => {
  const { post, end } = await watching((response) => response.writeHead(429).end());
  expect((await post(...CHAT.slice(0, 2))).status).toBe(429);
  expect(end).toThrow(/provider answered 429/);
});
