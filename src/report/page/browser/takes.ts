import type { Span } from '../../../audio/clip.js';
import type { PageTrial, Stage, TrialEvidence } from '../page-data.js';
import type { TimelineEntry } from '../../../records/call.js';

/** One thing that the player can switch to. */
export interface Take {
  readonly name: string;
  /** The caller's side. */
  readonly stage: Stage;
  readonly agent?: Stage;
  /** What this stage and those before it lost. */
  readonly missing: Span[];
  readonly isTwin: boolean;
  readonly isBlamed: boolean;
  /** Of a call. */
  readonly timeline?: readonly TimelineEntry[];
}

/** The clean twin, and then the stages in the order that the sound went through them. */
export function takesOf({ stages, blame, call, cleanCall }: TrialEvidence): Take[] {
  const named = (name: string): Stage | undefined =>
    stages.find((stage) => stage.name === name && stage.durationMs > 0);
  const line = stages.filter(({ name }) => !['agent', 'returned', 'clean_twin', 'clean_twin_agent'].includes(name));
  const twin = named('clean_twin');
  const blamed = blame?.blamed;
  const takes = line.map((stage, index): Take => ({
    name: stage.name,
    stage,
    // The last stage is the call as both sides heard it.
    agent: (index === line.length - 1 && named('returned')) || named('agent'),
    missing: line.slice(0, index + 1).flatMap(({ missing }) => missing ?? []),
    isTwin: false,
    timeline: call?.timeline,
    isBlamed: blamed?.stage === stage.name && (blamed.step ?? index) === index,
  }));
  if (twin)
    takes.unshift({
      name: 'clean twin',
      stage: twin,
      agent: named('clean_twin_agent'),
      missing: [],
      isTwin: true,
      timeline: (cleanCall ?? call)?.timeline,
      isBlamed: false,
    });
  return takes.filter(({ stage }) => stage.durationMs > 0);
}

/** A twin is another call, so the same moment is as far into the same turn. */
export function sameMoment(positionMs: number, from: Take, to: Take): number {
  const [theirs = [], ours = []] = [from, to].map(({ timeline }) =>
    timeline?.filter((entry) => entry.type === 'caller'),
  );
  const last = theirs.findLast(({ at_ms }) => at_ms <= positionMs);
  if (!last || from.timeline === to.timeline) return positionMs;
  const alike = (all: typeof ours): typeof ours =>
    all.filter(({ turn, origin }) => turn === last.turn && origin === last.origin);
  const same = alike(ours)[alike(theirs).indexOf(last)] ?? ours.findLast(({ turn }) => turn <= last.turn);
  if (!same) return positionMs;
  const movedMs = same.at_ms + positionMs - last.at_ms;
  return movedMs < (ours[ours.indexOf(same) + 1]?.at_ms ?? to.stage.durationMs) ? movedMs : same.at_ms;
}

/** Where the twin was heard right and one stage alone changed the samples, no other can have lost the words. */
export function onlySuspect(trial: PageTrial, { stages }: TrialEvidence, isExact: boolean): string | undefined {
  if (trial.agent || !isExact || trial.phone_survival.status === 'untested') return undefined;
  if (trial.key_terms.set_aside && trial.phone_survival.status === 'survives') return undefined;
  const line = stages.filter(({ name }) => name !== 'clean_twin');
  const changing = line.filter(({ sha256 }, index) => index > 0 && sha256 !== line[index - 1]!.sha256);
  return changing.length === 1 ? changing[0]!.name : undefined;
}
