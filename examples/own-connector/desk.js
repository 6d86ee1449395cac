// An agent behind an HTTP interface of its own, which Voicelane knows nothing of. It takes text, and keeps an audit log.
import { createServer } from 'node:http';
import { text } from 'node:stream/consumers';

const logs = new Map();

function answer(words) {
  const [, order] = /cancel.*?(\d+)/i.exec(words) ?? [];
  if (!order) return [{ said: 'Which order is it about?' }];
  return [{ action: 'cancel_order', order }, { said: `Order ${order} is cancelled.` }];
}

const server = createServer(async (request, response) => {
  const [, id] = /^\/calls\/([\w-]+)$/.exec(request.url) ?? [];
  if (request.method === 'POST') logs.set(id, [...(logs.get(id) ?? []), ...answer(await text(request))]);
  response.end(JSON.stringify(logs.get(id) ?? []));
});
server.listen(Number(process.env.PORT ?? 8790), '127.0.0.1', () =>
  console.log(`http://127.0.0.1:${server.address().port}`),
);
