// Installs and builds whatever is missing or out of date. It runs before any dependency exists, so it uses none.
// With --fetch-ahead, the default model and the server are fetched while the addon builds.
// With --without-addon, no Rust is compiled: a release packs addons that were built elsewhere.
import { spawn } from 'node:child_process';
import { createHash } from 'node:crypto';
import { once } from 'node:events';
import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { requireBuildTools } from './build-tools.js';
import { nativeEnv } from './native-env.js';

process.chdir(fileURLToPath(new URL('..', import.meta.url)));

const STAMP_DIR = 'node_modules/.voicelane';
const shell = process.platform === 'win32';

function fail(message) {
  throw new Error(message);
}

async function run(command, args, env = process.env) {
  // Standard output is left to whatever runs after the set-up.
  const [status] = await once(spawn(command, args, { stdio: ['ignore', 2, 2], env, shell }), 'close');
  if (status !== 0) fail(`"${command} ${args.join(' ')}" failed. Fix what it printed above, then run this again.`);
}

/** Waits for all, so that nothing is still running when a failure is told. */
async function sideBySide(...jobs) {
  const failure = (await Promise.allSettled(jobs)).find(({ status }) => status === 'rejected');
  if (failure) throw failure.reason;
}

function filesUnder(path) {
  return statSync(path).isDirectory()
    ? readdirSync(path)
        .sort()
        .flatMap((name) => filesUnder(join(path, name)))
    : [path];
}

/** A step is stale unless `output` was made from these very inputs. */
function defineStep(name, { inputs, output, message, build }) {
  const stamp = join(STAMP_DIR, name);
  const hash = createHash('sha256');
  for (const file of inputs.flatMap(filesUnder)) hash.update(file).update(readFileSync(file));
  const builtFrom = hash.digest('hex');
  const isStale = !existsSync(output) || !existsSync(stamp) || readFileSync(stamp, 'utf8') !== builtFrom;
  return {
    isStale,
    async update() {
      if (!isStale) return;
      console.error(`voicelane: ${message}`);
      await build();
      mkdirSync(STAMP_DIR, { recursive: true });
      writeFileSync(stamp, builtFrom);
    },
  };
}

const MANIFEST = ['--manifest-path', 'native/Cargo.toml'];

const packages = defineStep('packages', {
  inputs: ['package-lock.json'],
  output: 'node_modules/typescript',
  message: 'Installing npm packages (under a minute).',
  build: () => run('npm', ['install', '--include=dev', '--no-audit', '--no-fund']),
});

const addon = defineStep('addon', {
  inputs: ['native/Cargo.toml', 'native/Cargo.lock', 'native/build.rs', 'native/src', 'scripts/native-env.js'],
  output: 'native/voicelane.node',
  message: 'Building the codecs and the recogniser (some minutes the first time).',
  build: () =>
    run(
      'npx',
      ['--no', '--', 'napi', 'build', '--release', '--no-js', ...MANIFEST, '--output-dir', 'native'],
      nativeEnv,
    ),
});

const typescript = defineStep('typescript', {
  inputs: ['src', 'tsconfig.json', 'package-lock.json', 'scripts/build-page.js', 'scripts/bundle-contract.js'],
  output: 'dist/index.js',
  message: 'Compiling TypeScript (a few seconds).',
  async build() {
    rmSync('dist', { recursive: true, force: true });
    await sideBySide(run('npx', ['--no', '--', 'tsc', '--noCheck']), run('node', ['scripts/build-page.js']));
    await run('node', ['scripts/bundle-contract.js']);
  },
});

const buildsAddon = addon.isStale && !process.argv.includes('--without-addon');
const fetchesAhead = buildsAddon && process.argv.includes('--fetch-ahead');
try {
  if (buildsAddon) requireBuildTools();
  // Offline the fetch fails, and the build may still have all that it needs.
  await sideBySide(packages.update(), buildsAddon && run('cargo', ['fetch', '--quiet', ...MANIFEST]).catch(() => {}));
  await sideBySide(
    buildsAddon && addon.update(),
    typescript.update().then(() => fetchesAhead && run('node', ['scripts/fetch-ahead.js'])),
  );
} catch (error) {
  console.error(`voicelane: ${error.message}`);
  process.exit(3);
}
