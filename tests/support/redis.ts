import { spawnSync } from 'node:child_process';
import getPort from 'get-port';
import { Redis } from 'ioredis';
import { onTestFinished, vi } from 'vitest';
import { startChild } from '../../src/support/child-process.js';
import { scratchDir } from './scratch.js';

export const hasRedis = spawnSync('redis-server', ['--version']).status === 0;
if (!hasRedis) {
  const message = 'The queue was NOT tested: redis-server is not installed ("apt install redis-server").';
  if (process.env.CI) throw new Error(message);
  process.stderr.write(`${message}\n`);
}

/** A Redis of the running test's own, on a free loopback port. It keeps only what `client.save()` writes. */
export async function startRedis({ password } = {}) {
  const port = await getPort({ host: '127.0.0.1' });
  let dir = scratchDir();
  let child;
  const start = async () => {
    const args = ['--bind', '127.0.0.1', '--port', `${port}`, '--dir', dir, '--save', ''];
    child = startChild('redis-server', password ? [...args, '--requirepass', password] : args);
    await vi.waitUntil(() => child.logTail().includes('Ready to accept'), { timeout: 20_000, interval: 10 });
  };
  await start();
  const client = new Redis({ host: '127.0.0.1', port, password, maxRetriesPerRequest: null }).on('error', () => {});
  onTestFinished(() => {
    client.disconnect();
    return child.stop();
  });
  return {
    url: `redis://${password ? `:${encodeURIComponent(password)}@` : ''}127.0.0.1:${port}`,
    port,
    client,
    /** As a crash does. */
    async kill() {
      child.process.kill('SIGKILL');
      await child.exited;
    },
    async restart({ keepsData }) {
      await this.kill();
      if (!keepsData) dir = scratchDir();
      await start();
    },
  };
}
