import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync, readdirSync, readFileSync, renameSync, rmSync } from 'node:fs';
import { writeFile } from 'node:fs/promises';
import { isBuiltin } from 'node:module';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { afterAll, beforeAll, expect, onTestFinished, test } from 'vitest';
import { checkAddon } from '../../src/doctor/machine.js';
import { platformName } from '../../src/support/native.js';
import { packagePath } from '../../src/support/paths.js';
import { readJson } from '../support/cli.js';
import { REAL_TIME } from '../support/real-time.js';
import { FROM_GIT, installProject, must, run, userEnv } from './project.js';

const scratch = mkdtempSync(join(tmpdir(), 'voicelane-install-'));
const NO_NETWORK = ['unshare', '--net', '--map-root-user'];
const ADD_INTERFACE = [
  'ip link add rig0 type veth peer name rig1',
  'ip address add 10.77.0.1/24 dev rig0',
  'for link in lo rig0 rig1; do ip link set $link up; done',
].join(' && ');
const REPLAY = ['replay', 'call.wav', '--text', 'Yes, that is correct', '--channel', 'pstn', '--transport', 'livekit'];
let project;

const voicelane = (...args) => run(['npx', '--no', 'voicelane', ...args], project.dir, project.env);
const command = (...args) => [process.execPath, join(project.installed, 'bin', 'voicelane.js'), ...args];
const checksOf = ({ stdout }) => Object.fromEntries(JSON.parse(stdout).checks.map((check) => [check.name, check]));
const packedFiles = () =>
  readdirSync(project.installed, { recursive: true }).filter((path) => !path.startsWith('node_modules'));

function needs(skip, [program, ...args], what) {
  if (spawnSync(program, args).status === 0) return;
  process.stderr.write(`NOT CHECKED: this machine cannot ${what}.\n`);
  skip();
}

function moveAside(path, to = `${path}.aside`) {
  renameSync(path, to);
  onTestFinished(() => renameSync(to, path));
}

function expectHeardThroughLiveKit(folder) {
  const [trial] = readJson(project.dir, folder, 'report.json').trials;
  expect(trial).toMatchObject({ transport: 'livekit', verdict: expect.stringMatching(/pass|fail/) });
  expect(trial.rtc.packets_received).toBeGreaterThan(0);
  expect(trial.clean_wer).toBeLessThan(1);
}

beforeAll(async () => {
  project = await installProject(scratch);
  copyFileSync(join(project.installed, 'audio-fixtures', 'yes-confirm.wav'), join(project.dir, 'call.wav'));
  // Building the server, where it cannot be downloaded, takes the Go of this machine.
  await must(command('doctor', '--fetch'), project.dir);
});
afterAll(() => rmSync(scratch, { recursive: true, force: true }));

test('holds what a user needs, with its notices, and nothing else', () => {
  const files = packedFiles();
  const wanted = [
    'dist/page/page.js',
    'docs/install.md',
    'schemas',
    'LICENSE',
    `native/prebuilt/${platformName()}.node`,
  ];
  expect(files).toEqual(expect.arrayContaining(wanted));
  expect(files.filter((path) => /\.(map|tgz|log|part)$|(^|\/)\.|^(src|tests|native\/target)/.test(path))).toEqual([]);
  const notices = readFileSync(join(project.installed, 'THIRD-PARTY-NOTICES.txt'), 'utf8');
  for (const holder of ['Xiph.Org', 'The ggml authors', 'Mozilla Public License', 'Mozilla Foundation', 'rvoip'])
    expect(notices).toContain(holder);
});

test('imports only its own files and its dependencies', () => {
  const { dependencies, peerDependencies } = readJson(project.installed, 'package.json');
  const declared = Object.keys({ ...dependencies, ...peerDependencies });
  const imports = packedFiles()
    .filter((path) => path.endsWith('.js') && !/^(dist\/page|examples)\//.test(path))
    .map((path) => join(project.installed, path))
    .flatMap((path) =>
      ts.preProcessFile(readFileSync(path, 'utf8'), true, true).importedFiles.map(({ fileName }) => [path, fileName]),
    );
  const isThere = ([path, name]) =>
    name.startsWith('.')
      ? existsSync(join(dirname(path), name))
      : isBuiltin(name) || declared.some((each) => `${name}/`.startsWith(`${each}/`));
  expect(imports.length).toBeGreaterThan(500);
  expect(imports.filter((each) => !isThere(each))).toEqual([]);
});

test('replays a WAV through LiveKit and writes its page, with no build tool on PATH', REAL_TIME, async () => {
  rmSync(join(project.dir, 'run'), { recursive: true, force: true });
  expect(await voicelane(...REPLAY, '--out', 'run')).toMatchObject({ code: 0 });
  expectHeardThroughLiveKit('run');
  const script = readFileSync(join(project.installed, 'dist', 'page', 'page.js'), 'utf8');
  expect(readFileSync(join(project.dir, 'run', 'report.html'), 'utf8').includes(script.trim())).toBe(true);
});

test('works with no network once the cache is filled', REAL_TIME, async ({ skip }) => {
  needs(skip, [...NO_NETWORK, 'sh', '-c', ADD_INTERFACE], 'make a network namespace');
  const offline = (...args) => [...NO_NETWORK, 'sh', '-c', `${ADD_INTERFACE} && exec "$@"`, 'sh', ...command(...args)];
  const checks = checksOf({ stdout: await must(offline('doctor', '--json'), project.dir) });
  for (const name of ['addon', 'processor', 'recogniser', 'voices', 'server', 'client', 'network'])
    expect(checks[name]).toMatchObject({ status: 'ok' });
  rmSync(join(project.dir, 'offline'), { recursive: true, force: true });
  await must(offline(...REPLAY, '--out', 'offline'), project.dir);
  expectHeardThroughLiveKit('offline');
});

test('doctor fails a machine with only loopback', async ({ skip }) => {
  needs(skip, [...NO_NETWORK, 'ip', 'link', 'set', 'lo', 'up'], 'make a network namespace');
  const loopbackOnly = [...NO_NETWORK, 'sh', '-c', 'ip link set lo up && exec "$@"', 'sh'];
  const { code, stdout } = await run([...loopbackOnly, ...command('doctor')], project.dir);
  expect([code, stdout]).toEqual([3, expect.stringMatching(/^fail +network +Only loopback[^]*Fix: Bring up/m)]);
});

test('the addon loads on a processor without AVX2, which doctor fails', async ({ skip }) => {
  const nehalem = ['qemu-x86_64', '-cpu', 'Nehalem', process.execPath];
  needs(skip, [...nehalem, '--version'], 'emulate an old processor (install qemu-user)');
  expect(await checkAddon(join(project.installed, 'native'), nehalem)).toMatchObject([
    { status: 'ok' },
    { status: 'fail', found: expect.stringContaining('Lacks AVX2'), mend: expect.stringContaining('--recogniser') },
  ]);
});

function packForAnotherPlatform() {
  const prebuilt = join(project.installed, 'native', 'prebuilt');
  moveAside(join(prebuilt, `${platformName()}.node`), join(prebuilt, 'aix-ppc64.node'));
  moveAside(join(project.dir, 'node_modules', '@livekit', 'rtc-ffi-bindings'));
  const script = join(project.installed, 'scripts', 'build-addon.js');
  return { script, degrade: command('degrade', 'call.wav', 'out.wav', '--channel', 'pstn') };
}

test("on another platform's package, a command and doctor say what is missing and how to build it", async () => {
  const { script, degrade } = packForAnotherPlatform();

  const refused = await run(degrade, project.dir);
  expect(refused).toMatchObject({ code: 3, stderr: expect.stringContaining(`${platformName()}, only for aix-ppc64`) });
  expect(refused.stderr).toContain(script);
  const examined = await run(command('doctor', '--json'), project.dir);
  expect(examined.code).toBe(3);
  expect(checksOf(examined)).toMatchObject({
    addon: { status: 'fail', mend: expect.stringContaining(script) },
    client: { status: 'fail', mend: expect.stringContaining('npm install') },
  });
  expect(await run(['node', script], project.dir, project.env)).toMatchObject({
    code: 3,
    stderr: expect.stringContaining('needs Rust'),
  });
});

// Minutes of compiling, so it goes with the other test that compiles.
test.runIf(FROM_GIT)('the script that they name builds an addon that works', { timeout: 2_400_000 }, async () => {
  const { script, degrade } = packForAnotherPlatform();
  expect(await run(degrade, project.dir)).toMatchObject({ code: 3 });
  await must(['node', script], project.dir);
  expect(await run(degrade, project.dir)).toMatchObject({ code: 0 });
});

test('npm builds nothing when it prepares a checkout for an install in it, or for a link to it', async () => {
  const checkout = mkdtempSync(join(scratch, 'checkout-'));
  await must(['sh', '-c', 'mkdir scripts example && echo \'{"type":"module"}\' > package.json'], checkout);
  copyFileSync(packagePath('scripts', 'prepare.js'), join(checkout, 'scripts', 'prepare.js'));
  await writeFile(join(checkout, 'scripts', 'prepack.js'), 'process.stdout.write("built")');
  const prepare = (from) => must(['node', 'scripts/prepare.js'], checkout, { ...userEnv, INIT_CWD: from });
  expect([await prepare(checkout), await prepare(join(checkout, 'example'))]).toEqual(['', '']);
  expect(await prepare(scratch)).toBe('built');
  await must(['mkdir', 'dist'], checkout);
  expect(await prepare(scratch)).toBe('');
});

async function typeCheck(name, source, resolutions) {
  await writeFile(join(project.dir, name), source);
  const strict = ['--noEmit', '--strict', '--skipLibCheck', 'false', '--target', 'es2022', '--types', 'node'];
  const tsc = (flags) => run(['npx', '--no', '--', 'tsc', ...strict, ...flags, name], project.dir, project.env);
  for (const result of await Promise.all(resolutions.map(tsc))) expect(result).toMatchObject({ code: 0, stdout: '' });
}

const NODE_NEXT = ['--module', 'nodenext', '--lib', 'es2022'];
// This one has the DOM's types, which are TypeScript's own and slow to check.
const BUNDLER = ['--module', 'esnext', '--moduleResolution', 'bundler', '--skipDefaultLibCheck'];

test('has types that a strict project checks, with only TypeScript and the types of Node', async () => {
  const source = `
    import { doctor, readReport, replay, type RunReport } from 'voicelane';
    import 'voicelane/reference-bank';
    const { report, dir } = await replay('call.wav', { channels: ['pstn'] });
    export const stored: RunReport = readReport(dir);
    export const isReady: boolean = (await doctor()).passed;
    // @ts-expect-error A verdict is a word.
    export const verdict: number = report.trials[0]!.verdict;`;
  await typeCheck('use.ts', source, [NODE_NEXT, BUNDLER]);
  const script = "import('voicelane').then(({ replay }) => console.log(typeof replay))";
  expect(await must(['node', '-e', script], project.dir, project.env)).toBe('function\n');
});

test.each([3, 4, 5])('installs beside vitest %i, where its matchers run and have types', async (major) => {
  await project.add(`vitest@${major}`, '@types/node@22');
  expect(readJson(project.dir, 'node_modules/vitest/package.json').version).toMatch(new RegExp(`^${major}\\.`));
  const source = `
    import { expect } from 'vitest';
    import { createTest } from 'voicelane/vitest';
    const test = createTest({ recogniser: { name: 'scripted', transcribe: async () => 'Yes' }, transport: 'offline' });
    test('survives', async () => {
      await expect('call.wav').toSurvive('pstn', { text: 'Yes' });
      await expect(async () => await expect('call.wav').not.toSurvive('pstn', { text: 'Yes' })).rejects.toThrow('survive');
    }, 60_000);
    // @ts-expect-error A channel is not a number.
    export const wrong = () => expect('call.wav').toSurvive(1);`;
  await typeCheck('matchers.test.ts', source, [BUNDLER]);
  expect(await must(['npx', '--no', 'vitest', 'run'], project.dir, { ...project.env, NO_COLOR: '1' })).toMatch(
    /Tests +1 passed/,
  );
});
