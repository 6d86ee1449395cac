import { type Command, InvalidArgumentError } from 'commander';
import { suggest } from '../support/suggest.js';

/** The command, and every one under it. */
export function commandTree(command: Command): Command[] {
  return [command, ...command.commands.flatMap(commandTree)];
}

/** What `help NAME...` comes to: that command's help, or the mistyped name alone, which is then refused. */
export function helpArgs(command: Command, [name, ...rest]: readonly string[]): string[] {
  if (name === undefined || command.commands.length === 0) return ['--help'];
  const named = command.commands.find((each) => each.name() === name);
  return named ? [name, ...helpArgs(named, rest)] : [name];
}

/** Adds "did you mean" where commander has none: for a flag's choices, and for a required flag that was mistyped. */
export function suggestMends(command: Command): void {
  for (const option of command.options) {
    const { argChoices: choices, parseArg } = option;
    if (!choices || !parseArg) continue;
    option.argParser((typed, earlier: unknown) => {
      if (!choices.includes(typed)) throw new InvalidArgumentError(suggest(typed, choices));
      return parseArg(typed, earlier);
    });
  }
  // Commander would miss the flag before it looked at the unknown one.
  for (const option of command.options.filter(({ mandatory }) => mandatory)) {
    option.makeOptionMandatory(false).description += ' (required)';
    command.hook('preAction', () => {
      if (command.getOptionValue(option.attributeName()) === undefined)
        command.error(`required option '${option.flags}' not specified`);
    });
  }
}
