// Shows that each wall holds, against files and listeners that it sets up itself.
import { randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { type AddressInfo, createServer } from 'node:net';
import { homedir, tmpdir } from 'node:os';
import { join } from 'node:path';
import { type SandboxRecord, WALLS } from '../records/sandbox.js';
import { lastLogLine } from '../support/child-process.js';
import { causeOf, RigError } from '../support/errors.js';
import { parseObject } from '../support/json-lines-process.js';
import { packagePath } from '../support/paths.js';
import type { Refusal } from './refusals.js';
import type { Sandbox } from './sandbox.js';

const LIMIT_MS = 60_000;
const ADVICE = 'It needs user namespaces and ptrace, which a container or AppArmor may forbid. No agent was started.';

/** Rejects unless all of them hold. */
export async function selfTest(sandbox: Sandbox): Promise<SandboxRecord['self_test']> {
  const mark = `VOICELANE_SELF_TEST_${randomBytes(8).toString('hex')}`;
  const [outside, home, ownFile] = [tmpdir(), homedir(), sandbox.dir].map((dir, at) => join(dir, `.${mark}-${at}`)) as [
    string,
    string,
    string,
  ];
  const servers = [0, 1].map(() =>
    createServer((socket) => socket.on('error', () => {}).end('hello')).listen(0, '127.0.0.1'),
  );
  const refusals: Refusal[] = [];
  const note = (refusal: Refusal): void => void refusals.push(refusal);
  sandbox.on('refusal', note);
  try {
    await Promise.all(servers.map((server) => once(server, 'listening')));
    const [openPort, closedPort] = servers.map((server) => (server.address() as AddressInfo).port) as [number, number];
    for (const path of [outside, home]) writeFileSync(path, '');
    process.env[mark] = '1';
    const SELF_TEST = JSON.stringify({
      outside,
      home,
      ownFile,
      rigPid: process.pid,
      rigMark: mark,
      openPort,
      closedPort,
    });
    const env = {
      ...sandbox.inherited,
      SELF_TEST,
      NODE: process.execPath,
      SCRIPT: packagePath('assets', 'sandbox', 'self-test.cjs'),
    };
    const child = sandbox.start('"$NODE" "$SCRIPT"', { env }, { tcp: [openPort] });
    const timer = setTimeout(() => void child.stop(), LIMIT_MS);
    const { code } = await child.exited.finally(() => clearTimeout(timer));
    if (code !== 0)
      throw new Error(/^(bwrap|strace|unshare|RTNETLINK|Error).*/m.exec(child.logTail())?.[0] ?? lastLogLine(child));
    const saw = (target: string): boolean => refusals.some((it) => it.target === target);
    const found = parseObject(lastLogLine(child));
    found.refusals_are_seen = saw(ownFile) && saw(`127.0.0.1:${closedPort}`) && !saw(`127.0.0.1:${openPort}`);
    found.cannot_write_outside &&= !existsSync(`${outside}.written`);
    const broken = WALLS.filter((wall) => found[wall] !== true);
    if (broken.length > 0) throw new Error(`not so: ${broken.join(', ').replaceAll('_', ' ')}`);
    return Object.fromEntries(WALLS.map((wall) => [wall, true])) as SandboxRecord['self_test'];
  } catch (error) {
    throw new RigError(`The sandbox failed its self-test (${causeOf(error)}). ${ADVICE}`, { cause: error });
  } finally {
    sandbox.off('refusal', note);
    delete process.env[mark];
    for (const server of servers) server.close();
    for (const path of [outside, `${outside}.written`, home, ownFile]) if (existsSync(path)) rmSync(path);
  }
}
