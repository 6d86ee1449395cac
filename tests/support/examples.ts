import { execFile } from 'node:child_process';
import { existsSync, readFileSync, writeFileSync } from 'node:fs';
import { basename, join, resolve } from 'node:path';
import { promisify } from 'node:util';
import { sha256Hex } from '../../src/support/hash.js';
import { packagePath } from '../../src/support/paths.js';

const NPM = {
  list: 'package-lock.json',
  into: 'node_modules',
  commands: [['npm', 'ci', '--no-audit', '--no-fund']],
};

const pip = (venv) => ({
  list: 'requirements.txt',
  into: venv,
  commands: [
    ['python3', '-m', 'venv', '--clear', venv],
    [`${venv}/bin/python`, '-m', 'pip', 'install', '--quiet', '--requirement', 'requirements.txt'],
  ],
});

const EXAMPLES = {
  'livekit-agent': NPM,
  vitest: NPM,
  'python-agent': pip('.venv'),
  'pipecat-bot': pip('.venv'),
};

/** Installs an example's packages, unless their list is unchanged since the last time. Gives its folder. */
export async function installExample(name: keyof typeof EXAMPLES) {
  const dir = packagePath('examples', name);
  await install(dir, EXAMPLES[name]);
  return dir;
}

/** Gives an interpreter that has the last livekit-agents to lose the tool calls of an interrupted turn. */
export async function installOldPython() {
  const venv = packagePath('node_modules', '.old-python-agents');
  await install(packagePath('tests', 'support', 'tool-agent'), pip(venv));
  return join(venv, 'bin', 'python');
}

/** Gives the folder of a user's project that has LiveKit's OpenAI plugin, in `node_modules` or in `.venv`. */
export async function installOpenAiPlugin(language: 'js' | 'python') {
  const dir = packagePath('tests', 'support', 'openai-plugins');
  await install(dir, language === 'js' ? NPM : pip('.venv'));
  return dir;
}

async function install(dir, { list, into, commands }) {
  const stampPath = resolve(dir, into, '.installed');
  const stamp = sha256Hex(readFileSync(join(dir, list), 'utf8'));
  if (existsSync(stampPath) && readFileSync(stampPath, 'utf8') === stamp) return;

  process.stderr.write(`Installing the packages of ${basename(dir)}, once. This may take two minutes.\n`);
  for (const [command, ...args] of commands) await promisify(execFile)(command, args, { cwd: dir });
  writeFileSync(stampPath, stamp);
}
