import { once } from 'node:events';
import { createServer } from 'node:http';
import { onTestFinished } from 'vitest';

/** Serves on a free loopback port until the running test ends, and gives its origin. */
export async function localServer(handle, listeners = {}) {
  const server = createServer(handle).listen(0, '127.0.0.1');
  for (const [event, listener] of Object.entries(listeners)) server.on(event, listener);
  await once(server, 'listening');
  onTestFinished(() => {
    server.closeAllConnections();
    server.close();
  });
  return `http://127.0.0.1:${server.address().port}`;
}
