import { execFileSync } from 'node:child_process';
import { once } from 'node:events';
import { readFileSync, writeFileSync } from 'node:fs';
import { connect } from 'node:net';
import { join } from 'node:path';
import { createServer } from 'node:tls';
import { expect, onTestFinished, test } from 'vitest';
import { startChild } from '../../../src/support/child-process.js';
import { BIN, readJson, voicelane } from '../../support/cli.js';
import { hasRedis, startRedis } from '../../support/redis.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

/** Redis behind TLS, as a host puts it, with the server name that each connection sent. */
async function hostedRedis(cwd) {
  const [key, cert] = [join(cwd, 'key.pem'), join(cwd, 'cert.pem')];
  const request = 'req -x509 -nodes -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -subj /CN=localhost -addext';
  const args = [...request.split(' '), 'subjectAltName=DNS:localhost,IP:127.0.0.1', '-keyout', key, '-out', cert];
  execFileSync('openssl', args, { stdio: 'pipe' });
  const [redis, names] = [await startRedis(), []];
  const front = createServer({ key: readFileSync(key), cert: readFileSync(cert) }, (socket) => {
    names.push(socket.servername);
    const back = connect(redis.port, '127.0.0.1').on('error', () => socket.destroy());
    socket.on('error', () => back.destroy());
    socket.pipe(back).pipe(socket);
  });
  await once(front.listen(0, '127.0.0.1'), 'listening');
  onTestFinished(() => void front.close());
  return { port: front.address().port, names, env: { NODE_EXTRA_CA_CERTS: cert } };
}

test.skipIf(!hasRedis).each([
  ['localhost', 'localhost'],
  ['127.0.0.1', false],
])('every connection to rediss://%s has the server name %s', { timeout: 60_000 }, async (host, name) => {
  const cwd = scratchDir();
  const { port, names, env } = await hostedRedis(cwd);
  writeFileSync(join(cwd, 'hear.mjs'), "export default () => 'yes';");
  writeFileSync(join(cwd, 'c.yaml'), JSON.stringify({ fixtures: fixturePath('yes-confirm'), transport: 'offline' }));
  const flags = ['--queue', `rediss://${host}:${port}`, '--recogniser', './hear.mjs'];
  const worker = startChild(process.execPath, [BIN, 'worker', ...flags], { cwd, env: { ...process.env, ...env } });
  onTestFinished(() => worker.stop());
  await voicelane(['campaign', 'c.yaml', '--out', 'run', ...flags], { cwd, env });
  expect(readJson(cwd, 'run', 'report.json').trials).toHaveLength(1);
  expect(names.length).toBeGreaterThanOrEqual(2);
  expect([...new Set(names)]).toEqual([name]);
});
