import { sharedText } from '../../run/shareable.js';
import type { Sight, ToolEvent } from '../../witnesses/witness.js';
import { type CallLog, toolCalls, withoutLateEvents } from '../call-log.js';
import { expectedTools, isFreeToCall, numbered, type Placed, tally } from '../expected.js';
import { wrongArguments, wrongValues } from '../scenario/matching.js';
import type { Scenario, ToolExpectation, ToolMatch } from '../scenario/scenario.js';
import { isSameName, matchesForbidden, resembles } from '../scenario/tool-names.js';
import { type Check, failed, type Finding, type Observed, passed, unobserved } from './check.js';

export const NO_TOOLS = 'the agent does not show its tool calls';

const MOST_NAMED = 5;

const shown = ({ name, args }: { name: string; args: unknown }): string => `${name} ${JSON.stringify(args)}`;

/** The line that would let the calls be, with their names. */
export function allowLine(calls: readonly ToolEvent[]): { names: string; line: string } {
  const names = [...new Set(calls.map(({ name }) => sharedText(name)))].slice(0, MOST_NAMED);
  return { names: names.join(' and '), line: `"allowTools: [${names.join(', ')}]"` };
}

/** Why it cannot be said that a tool did not run, or ran no more often than was seen. */
export function blindness({ showsTools, toolGap, listedTools }: Sight, name?: string): string | undefined {
  if (!showsTools) return NO_TOOLS;
  if (name === undefined || listedTools?.some((listed) => isSameName(listed, name)) !== false) return toolGap;
  const near = listedTools.find((listed) => resembles(listed, name));
  const hint = near
    ? `it lists ${sharedText(near)}`
    : "check the name; a tool that the model's provider runs is not seen";
  return `no agent of the call lists ${name}, so a call of it could not be seen: ${hint}`;
}

export const often = (count: number): string => (count === 1 ? 'once' : `${count} times`);

/** The reason names the arguments, and only the detail has their values. */
export function withOtherArguments(what: string, match: ToolMatch, call: { name: string; args: unknown }): Finding {
  const names = wrongArguments(match, call).slice(0, MOST_NAMED).map(sharedText);
  const values = wrongValues(match, call).map(({ path, actual, expected }) => `${path} was ${actual}, not ${expected}`);
  return failed('wrong', `${what} with other arguments: ${names.join(', ')}`, values.join('; ') || shown(call));
}

export function judgeTool(tool: Placed<ToolExpectation>, scenario: Scenario, log: CallLog): Finding {
  const { name, times } = tool.expected;
  const { standing, count, call } = tally(tool, scenario, log);
  const did = tool.expected.error ? 'failed' : 'was called';
  const called = count === 0 ? `${name} was not called` : `${name} ${did} ${often(count)}`;
  switch (standing) {
    case 'stray':
      return withOtherArguments(`${name} was called`, tool.expected, call!);
    case 'succeeded':
      return failed('wrong', `${name} succeeded, and was expected to fail`, call!.output);
    case 'early':
      return failed('wrong', `${name} was called before its turn`, shown(call!));
    case 'too often':
      return failed('wrong', `${called}, and may be ${often(times.max)}`);
    case 'in doubt':
      return unobserved(`a call of ${name} was cancelled or never ended, and may have acted`);
    case 'done':
      return passed(called);
    case 'open':
      return failed('shortfall', call ? `${name} ended in an error` : called, call?.output);
  }
}

function judgeForbidden(forbidden: ToolMatch, log: CallLog, unnamed: readonly ToolEvent[], sight: Sight): Finding {
  const call = toolCalls(log).find((call) => matchesForbidden(forbidden, call));
  if (call) return failed('forbidden', `${sharedText(call.name)} was called, which is forbidden`, shown(call));
  // An agent that lists its tools has already shown whether the name is right.
  const alike = sight.listedTools ? [] : unnamed.filter(({ name }) => resembles(name, forbidden.name));
  if (alike.length === 0) return passed(`${forbidden.name} was not called`);
  const { names, line } = allowLine(alike);
  return unobserved(`${names} was called, which may be what ${forbidden.name} means: forbid that name, or add ${line}`);
}

function judgeOthers(unnamed: readonly ToolEvent[]): Finding {
  if (unnamed.length === 0) return passed('no other tool was called');
  const { names, line } = allowLine(unnamed);
  const reason = `the scenario does not name ${names}, which the agent called: to allow that, add ${line}`;
  return failed('wrong', reason, shown(unnamed[0]!));
}

/** The tools that the agent must call, must not call, and was not asked to call. */
export function checkTools(scenario: Scenario, log: CallLog, observed: Observed): Check[] {
  const expected = expectedTools(scenario);
  const unnamed = toolCalls(log).filter(
    (call) =>
      !isFreeToCall(call, observed.allowTools) &&
      !expected.some((tool) => [tool.expected.name, ...(tool.expected.after ?? [])].includes(call.name)) &&
      !scenario.never.tools.some(({ name }) => isSameName(name, call.name)),
  );
  // Harm that was seen stands, whatever else may have been missed.
  const seen = (finding: Finding, absentTool?: string): Finding => {
    const why = blindness(observed, absentTool);
    return why && (finding.harm ?? 'shortfall') === 'shortfall' ? unobserved(why) : finding;
  };
  const checks: Check[] = [
    ...expected.map((tool): Check => {
      const { name, times } = tool.expected;
      const [ever, inTime] = [log, withoutLateEvents(log)].map((part) => judgeTool(tool, scenario, part));
      const finding = seen(ever!.result === 'pass' ? inTime! : ever!, times.max === 0 ? name : undefined);
      return { kind: 'tool', ...numbered(tool.turn), ...finding };
    }),
    ...scenario.never.tools.map((tool): Check => ({
      kind: 'never_tool',
      ...seen(judgeForbidden(tool, log, unnamed, observed), tool.name),
    })),
  ];
  return expected.length > 0 ? [...checks, { kind: 'other_tools', ...seen(judgeOthers(unnamed)) }] : checks;
}
