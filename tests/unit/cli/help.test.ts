import stringWidth from 'string-width';
import { describe, expect, onTestFinished, test, vi } from 'vitest';
import { createProgram, main } from '../../../src/cli/main.js';
import { commandTree } from '../../../src/cli/mistakes.js';

// These walk the tree of commands, so that one that is added later is held to the same.

const pathOf = (command) => (command.parent ? [...pathOf(command.parent), command.name()] : []);
const commands = commandTree(createProgram()).map((command) => [pathOf(command).join(' '), command]);
const mistyped = (name) => `${name.slice(0, -1)}q${name.at(-1)}`;

/** Only for arguments that are refused, or ask for help, before any action. */
async function run(args) {
  let [stdout, stderr] = ['', ''];
  vi.spyOn(process.stdout, 'write').mockImplementation((text) => (stdout += text));
  vi.spyOn(process.stderr, 'write').mockImplementation((text) => (stderr += text));
  vi.spyOn(process.stdout, 'on').mockReturnThis();
  vi.spyOn(process, 'on').mockReturnThis();
  onTestFinished(() => void (process.exitCode = undefined));
  await main(args).finally(() => vi.restoreAllMocks());
  return { code: process.exitCode, stdout, stderr };
}

describe.each(commands)('voicelane %s', (name, command) => {
  const path = pathOf(command);

  test('has help within 80 columns, with examples whose flags exist', async () => {
    const { code, stdout } = await run([...path, '--help']);
    expect(code).toBe(0);
    expect(stdout.split('\n').filter((line) => stringWidth(line) > 80 || line.includes('\x1b'))).toEqual([]);
    const examples = stdout
      .split(/\nExamples?:\n/)[1]
      .replaceAll(/\\\n +/g, '')
      .match(/^ {2}voicelane .*/gm);
    for (const example of examples) {
      expect(example).toContain(`voicelane ${name}`);
      const [, shown] = commands.findLast(([each]) => `${example} `.startsWith(`  voicelane ${each} `));
      const known = shown.options.map(({ long }) => long);
      expect(known).toEqual(expect.arrayContaining(example.match(/(?<= )--[\w-]+/g) ?? []));
    }
    expect((await run(['help', ...path])).stdout).toBe(stdout);
  });

  test('suggests a fix for a mistyped name, flag or choice', async () => {
    const mistakes = [
      ...command.commands.map((each) => [[mistyped(each.name())], each.name()]),
      ...command.options.filter(({ hidden }) => !hidden).map(({ long }) => [[mistyped(long)], long]),
      ...command.options.flatMap(({ long, argChoices = [] }) =>
        argChoices.filter(({ length }) => length > 2).map((choice) => [[long, mistyped(choice)], choice]),
      ),
    ];
    for (const [args, meant] of mistakes) {
      const { code, stderr } = await run([...path, ...args]);
      expect([code, stderr]).toEqual([
        2,
        expect.stringMatching(new RegExp(`^voicelane: .*Did you mean .*${meant}.*\n$`)),
      ]);
    }
  });
});

test('help for a mistyped command suggests the right one', async () => {
  expect((await run(['help', 'redteam', 'smoek'])).stderr).toContain('Did you mean smoke?');
});
