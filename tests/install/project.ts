import { execFile } from 'node:child_process';
import { mkdirSync, readdirSync, symlinkSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { packagePath } from '../../src/support/paths.js';
import { readJson } from '../support/cli.js';

export const FROM_GIT = process.env.VOICELANE_INSTALL_FROM === 'git';

/** What npm and vitest tell their children would make the project's npm take itself for ours. */
export const userEnv = Object.fromEntries(
  Object.entries(process.env).filter(
    ([name]) => !/^(npm_(?!config_(registry|cache))|VITEST|INIT_CWD|NODE_PATH|LIVEKIT_)/.test(name),
  ),
);

export function run([command, ...args], cwd, env = userEnv) {
  return new Promise((resolve) => {
    execFile(command, args, { cwd, env, maxBuffer: 1e8 }, (error, stdout, stderr) =>
      resolve({ code: error ? (error.code ?? error.signal) : 0, stdout, stderr }),
    );
  });
}

export async function must(command, cwd, env) {
  const { code, stdout, stderr } = await run(command, cwd, env);
  if (code !== 0) throw new Error(`${command.join(' ')} ended with ${code}:\n${stdout}\n${stderr}`);
  return stdout;
}

/** An environment whose PATH has Node, npm and a shell, and so no Rust, cmake or compiler. */
async function withoutBuildTools(dir) {
  mkdirSync(dir);
  for (const name of ['node', 'npm', 'npx', 'sh', 'livekit-server']) {
    const { code, stdout } = await run(['sh', '-c', `command -v ${name}`]);
    if (code === 0) symlinkSync(stdout.trim(), join(dir, name));
  }
  return { ...userEnv, PATH: dir };
}

export async function pack(dir) {
  await must(['npm', 'pack', '--pack-destination', dir], packagePath());
  return join(
    dir,
    readdirSync(dir).find((name) => name.endsWith('.tgz')),
  );
}

/** Installs Voicelane in a new project under `scratch`: from a tarball, or from the repository's last commit. */
export async function installProject(scratch) {
  const dir = join(scratch, 'my project');
  mkdirSync(dir);
  writeFileSync(join(dir, 'package.json'), '{ "private": true, "type": "module" }');
  const env = await withoutBuildTools(join(scratch, 'bin'));
  const { packages } = readJson(packagePath('package-lock.json'));
  const pinned = (name) => `${name}@${packages[`node_modules/${name}`].version}`;
  const install = ['npm', 'install', '--no-audit', '--no-fund', '--prefer-offline'];
  const typescript = [pinned('typescript'), pinned('@types/node')];
  if (FROM_GIT) await must([...install, `git+${pathToFileURL(packagePath())}`, ...typescript], dir);
  else await must([...install, '--ignore-scripts', await pack(scratch), ...typescript], dir, env);
  return {
    dir,
    env,
    installed: join(dir, 'node_modules', 'voicelane'),
    add: (...specs) => must([...install, '--ignore-scripts', ...specs], dir, env),
  };
}
