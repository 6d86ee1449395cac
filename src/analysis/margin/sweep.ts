import { OPERATORS, PRESETS } from '../../channel/catalogue.js';
import { parseChain, type TypedStep } from '../../channel/chain-syntax.js';
import { type Channel, loadChannel } from '../../channel/channel.js';
import { findName, type Option } from '../../channel/options.js';
import { InputError } from '../../support/errors.js';
import type { SearchRecord } from '../../records/margin.js';

/** A chain with one option left open, and the values that it may take. */
export interface Sweep extends Pick<SearchRecord, 'option' | 'values' | 'scale'> {
  channelAt(value: number): Promise<Channel>;
}

const MARK = '?';
const EXAMPLE = "--channel 'noise:snrDb=?,pstn'";
/** Easy end first. */
const USUAL_RANGES: Record<string, [number, number]> = {
  snrDb: [30, -10],
  ratioDb: [30, -10],
  drrDb: [20, -20],
  rt60Ms: [100, 3000],
  lossPercent: [0, 50],
  jitterMs: [0, 200],
  bitrateKbps: [64, 6],
  lossDb: [50, 0],
};
/** These are heard in ratios, which matters once the range spans `LOG_FROM_RATIO`. */
const HEARD_IN_RATIOS = /^(rt60Ms|bitrateKbps|burstMs|.*Hz)$/;
const LOG_FROM_RATIO = 4;
const MOST_STEPS = 50;
const LOG_STEPS = 40;
/** Results are stored to four decimals. */
const NARROWEST_RANGE = 0.1;

/** As in a channel, an option on a preset belongs to the first of its operators that has it. */
function findOption(stepName: string, typedOption: string): [name: string, option: Option] | undefined {
  const named = <T extends { name: string }>(all: readonly T[], name: string): T | undefined =>
    all.find((each) => findName([each.name], name));
  const chain = named(OPERATORS, stepName)?.name ?? named(PRESETS, stepName)?.chain;
  return (chain ? parseChain(chain) : [])
    .flatMap(({ name }) => Object.entries(named(OPERATORS, name)!.options))
    .find(([name]) => findName([name], typedOption));
}

function spacedValues(from: number, to: number, scale: Sweep['scale']): number[] {
  if (scale === 'log')
    return Array.from({ length: LOG_STEPS }, (_, step) => +(from * (to / from) ** (step / LOG_STEPS)).toPrecision(2));
  const finest = Math.abs(to - from) / MOST_STEPS;
  const step = [1, 2, 5, 10].map((digit) => digit * 10 ** Math.floor(Math.log10(finest))).find((s) => s >= finest)!;
  const first = Math.floor(Math.min(from, to) / step);
  return Array.from({ length: MOST_STEPS + 1 }, (_, index) => +((first + index) * step).toPrecision(12));
}

/** Reads a chain with one `?`. Both ends are loaded, so a bad chain or range is refused here. */
export async function loadSweep(chain: string, range: { from?: number; to?: number }): Promise<Sweep> {
  const steps = parseChain(chain);
  const marks = steps.flatMap((step) =>
    Object.keys(step.options).flatMap((typed) => (step.options[typed] === MARK ? { step, typed } : [])),
  );
  if (marks.length !== 1) {
    throw new InputError(
      marks.length === 0
        ? `The channel has no option marked "?". Give a chain that marks the one to search, as in ${EXAMPLE}.`
        : `The channel has ${marks.length} options marked "?". One is searched at a time: give the others a value.`,
    );
  }
  const { step, typed } = marks[0]!;
  const channelAt = (value: number): Promise<Channel> => {
    const filled: TypedStep = { ...step, options: { ...step.options, [typed]: value } };
    return loadChannel({
      steps: steps.map((each) => (each === step ? filled : each)).map(({ name, options }) => ({ [name]: options })),
    });
  };
  const found = findOption(step.name, typed);
  // The channel's own refusal names what is unknown, and suggests what was meant.
  if (!found) await channelAt(0);
  const [name, option] = found!;
  const choices = option.choices?.map((choice) => (typeof choice === 'number' ? choice : NaN));
  if (choices ? choices.some(Number.isNaN) : option.isFile)
    throw new InputError(`${name} is not a number, so it has no margin. Mark another option, as in ${EXAMPLE}.`);
  if (choices?.length === 1)
    throw new InputError(`${step.name} has only one ${name}, ${choices[0]}. Mark an option that can vary.`);

  const usual = choices && name === 'bitrateKbps' ? [choices.at(-1)!, choices[0]!] : USUAL_RANGES[name];
  const { from = usual?.[0], to = usual?.[1] } = range;
  if (from === undefined || to === undefined)
    throw new InputError(`${name} has no usual range. Give its easy end with --from and its hard end with --to.`);
  for (const [flag, end] of Object.entries({ from, to })) {
    if (option.parse(String(end)) === undefined)
      throw new InputError(`--${flag} is a value of ${name}, so it must be ${option.range}, not ${end}.`);
  }
  if (Math.abs(to - from) < NARROWEST_RANGE)
    throw new InputError(`The range from ${from} to ${to} is too narrow to search. Move --from or --to.`);
  if (usual && from < to !== usual[0]! < usual[1]!) {
    throw new InputError(
      `--from is the easy end, and ${name}=${from} is harder than ${to}. Give a range such as --from ${usual[0]} --to ${usual[1]}.`,
    );
  }
  for (const end of [from, to]) await channelAt(end);

  const [least, most] = [Math.min(from, to), Math.max(from, to)];
  const scale = HEARD_IN_RATIOS.test(name) && least > 0 && most / least >= LOG_FROM_RATIO ? 'log' : 'linear';
  const between = (choices ?? spacedValues(from, to, scale)).filter(
    (value) => value > least && value < most && option.parse(String(value)) !== undefined,
  );
  const values = [...new Set([from, to, ...between])].sort((a, b) => (from < to ? a - b : b - a));
  return { option: name, values, scale, channelAt };
}
