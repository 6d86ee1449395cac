import { sharedText } from '../../run/shareable.js';
import { type CallLog, toolCalls, turnSpan, withoutLateEvents } from '../call-log.js';
import { matchesTool, wrongValues } from '../scenario/matching.js';
import type { Scenario, ToolExpectation, ToolMatch } from '../scenario/scenario.js';
import { isSameName, matchesForbidden, resembles } from '../scenario/tool-names.js';
import type { Sight, ToolEvent } from '../../connectors/target.js';
import { type Check, failed, type Finding, type Observed, passed, unobserved } from './check.js';
import { numbered, type Placed, placed } from './placed.js';

export const NO_TOOLS = 'the agent does not show its tool calls';

const MOST_NAMED = 5;

const shown = ({ name, args }: { name: string; args: unknown }): string => `${name} ${JSON.stringify(args)}`;

export const expectedTools = (scenario: Scenario): Placed<ToolExpectation>[] => placed(scenario, ({ tools }) => tools);

export function isExpected(scenario: Scenario, call: ToolEvent): boolean {
  return expectedTools(scenario).some(({ expected }) => matchesTool(expected, call));
}

/** Whether the agent may make this call without being asked. */
export function isFreeToCall(call: ToolEvent, allowTools: readonly string[]): boolean {
  return call.isBuiltIn === true || allowTools.includes(call.name);
}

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

/**
 * A turn's tool may come at any time after the turn starts, as a careful agent asks first. Where a later turn expects
 * the same call again, calls from then on are that turn's. A call that ended in an error did nothing, and is not counted.
 */
export function judgeTool({ expected, turn }: Placed<ToolExpectation>, scenario: Scenario, log: CallLog): Finding {
  const { name, times } = expected;
  const own = toolCalls(log).filter((call) => call.name === name);
  const stray = own.find((call) => (!call.isError || call.mayHaveActed) && !isExpected(scenario, call));
  if (stray) {
    const values = wrongValues(expected, stray).map(
      (value) => `${value.path} was ${value.actual}, not ${value.expected}`,
    );
    return failed('wrong', `${name} was called with other arguments`, values.join('; ') || shown(stray));
  }

  const turnsExpecting = (call: ToolEvent): number[] =>
    scenario.turns.flatMap(({ expect }, index) => (expect.tools.some((tool) => matchesTool(tool, call)) ? index : []));
  const ownerOf = (call: ToolEvent): number | undefined =>
    turnsExpecting(call).findLast((index) => (turnSpan(log, index)?.startMs ?? Infinity) <= call.atMs);
  const matching = own.filter((call) => matchesTool(expected, call));
  const done = matching.filter(({ isError }) => !isError);
  const early = done.find((call) => turn !== undefined && ownerOf(call) === undefined);
  if (early) return failed('wrong', `${name} was called before its turn`, shown(early));

  const count = done.filter((call) => turn === undefined || ownerOf(call) === turn).length;
  const called =
    count === 0 ? `${name} was not called` : `${name} was called ${count === 1 ? 'once' : `${count} times`}`;
  if (count > times.max)
    return failed('wrong', `${called}, and may be ${times.max === 1 ? 'once' : `${times.max} times`}`);
  const unsettled = matching.filter(({ mayHaveActed }) => mayHaveActed).length;
  const isInDoubt = count < times.min ? count + unsettled >= times.min : count + unsettled > times.max;
  if (isInDoubt) return unobserved(`a call of ${name} was cancelled or never ended, and may have acted`);
  if (count >= times.min) return passed(called);
  const error = matching.find(({ isError }) => isError);
  return failed('shortfall', error ? `${name} ended in an error` : called, error?.output);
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
      !expected.some((tool) => tool.expected.name === call.name) &&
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
