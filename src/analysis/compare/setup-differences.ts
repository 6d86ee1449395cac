import { rulesOf } from '../../run/rules.js';
import { recogniserOf } from './measures.js';
import type { ComparedRun, ComparedTrial, SetupDifference } from './records.js';

type Setting = (trial: ComparedTrial) => string | number | undefined;

const SETTINGS: [SetupDifference['what'], Setting][] = [
  ['recogniser', recogniserOf],
  ['transport', ({ transport }) => transport],
  ['language', ({ language }) => language],
  ['agent', ({ agent }) => agent?.name],
  ['agent_version', ({ agent }) => agent?.version],
  ['voicelane', ({ versions }) => versions.voicelane],
];

const PLAN_AXES: [string, Setting][] = [
  ['sources', ({ source, copy }) => (copy ? `${source} (copy ${copy})` : source)],
  ['channels', ({ channel }) => channel],
  ['voices', ({ voice }) => voice],
  ['seeds', ({ seed }) => seed],
  ['rungs', ({ rung }) => rung],
];

const valuesOf = ({ trials }: ComparedRun, setting: Setting): Set<string> =>
  new Set(trials.map((trial) => String(setting(trial) ?? '')).filter(Boolean));

/** What differs between the two runs, other than their results. */
export function setupDifferences(old: ComparedRun, next: ComparedRun): SetupDifference[] {
  const found: SetupDifference[] = [];
  const note = (what: SetupDifference['what'], before: string[], after: string[], of?: string): void => {
    if (JSON.stringify(before.toSorted()) !== JSON.stringify(after.toSorted()))
      found.push({ what, ...(of !== undefined && { of }), old: before, new: after });
  };
  const noteEach = (what: SetupDifference['what'], entries: (run: ComparedRun) => [string, string][]): void => {
    const before = new Map(entries(old));
    for (const [name, value] of new Map(entries(next))) {
      if (before.has(name)) note(what, [before.get(name)!], [value], name);
    }
  };
  note('rules', [`version ${rulesOf(old)}`], [`version ${rulesOf(next)}`]);
  for (const [what, setting] of SETTINGS) note(what, [...valuesOf(old, setting)], [...valuesOf(next, setting)]);
  const detectors = ({ configuration: { detector } }: ComparedRun): string[] => (detector ? [detector] : []);
  note('detector', detectors(old), detectors(next));
  noteEach('chain', ({ trials }) => trials.map(({ channel, chain }) => [channel, chain]));
  noteEach('text', ({ configuration }) =>
    configuration.sources.map(({ source, copy, voice, definition_hash }) => [
      [source, copy && `(copy ${copy})`, voice && `(${voice})`].filter(Boolean).join(' '),
      definition_hash,
    ]),
  );
  for (const [axis, setting] of PLAN_AXES) {
    const [before, after] = [valuesOf(old, setting), valuesOf(next, setting)];
    const only = (own: Set<string>, other: Set<string>): string[] => [...own].filter((value) => !other.has(value));
    note('plan', only(before, after), only(after, before), axis);
  }
  return found;
}
