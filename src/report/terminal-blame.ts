import type {
  BlameEvidence,
  BlameReport,
  Finding,
  Shrunk,
  Slide,
  StageName,
  TrialBlame,
  UtteranceBlame,
} from '../records/blame.js';
import { groupBy } from '../run/summary.js';
import { columns, counted, formatScore, hanging, type Paint, printable, shortened } from './text.js';

const LONGEST_TRANSCRIPT = 200;
const LONGEST_CHAIN = 300;

const seconds = (ms: number): string => (ms / 1000).toFixed(2);
const sentence = (text: string): string => hanging('  ', printable(text));

function nameOf({ kind, stage }: StageName): string {
  return kind === 'room' || kind === 'codec' || kind === 'loss' ? `${kind} (${stage})` : kind;
}

function change(fault: Finding['fault'], words: BlameEvidence['utterances'][number]['findings'][number]): string {
  const { clean, said = clean, heard } = words;
  return {
    lost: `"${said}" was lost`,
    added: `"${heard}" was added`,
    changed: `"${said}" became "${heard}"`,
    wrong_value: `"${said}" became "${heard}", a wrong value`,
    words: 'Too many words were wrong',
  }[fault];
}

function utteranceLines(
  { at_ms, stages, findings, recovered }: UtteranceBlame,
  words: BlameEvidence['utterances'][number],
  paint: Paint,
): string[] {
  const rows = stages.map(({ key_terms: { kept, total }, wer, ...name }, index) => [
    nameOf(name),
    total === 0 ? '-' : paint(kept < total ? 'red' : 'green', `${kept} of ${total}`),
    formatScore(wer),
    shortened(printable(words.heard[index]!), LONGEST_TRANSCRIPT),
  ]);
  const heading =
    words.said === null ? 'The clean twin heard' : at_ms === undefined ? 'Said' : `At ${seconds(at_ms)} s`;
  return [
    sentence(`${heading}: ${shortened(words.said ?? words.clean_heard ?? '', LONGEST_TRANSCRIPT)}`),
    ...columns([['after', 'kept', 'WER', 'heard'].map((heading) => paint('dim', heading)), ...rows], '    '),
    ...findings.map(({ fault, first_lost_at, lost_for_good_at }, index) =>
      sentence(
        `${change(fault, words.findings[index]!)}. It first went wrong at ${nameOf(first_lost_at)}` +
          (lost_for_good_at ? `, came back, and went for good at ${nameOf(lost_for_good_at)}.` : '.'),
      ),
    ),
    ...recovered.map((term) => sentence(`Key term ${term} was lost on the way, and came back.`)),
  ];
}

function shrunkLines(shrunk: Shrunk, fixture: NonNullable<BlameEvidence['fixture']>, paint: Paint): string[] {
  const { steps, missing_packets: packets, missing_at_ms } = shrunk;
  const times = packets.after > 0 && packets.after <= 12 ? ` (at ${missing_at_ms.map(seconds).join(', ')} s)` : '';
  const chain = shrunk.chain.replace(/lossTrace=[01]+/g, 'lossTrace=…').replaceAll(',', ', ');
  return [
    sentence(
      `Shrunk from ${counted(steps.before, 'step')} to ${steps.after}` +
        (packets.before > 0
          ? `, and from ${counted(packets.before, 'missing packet')} to ${packets.after}${times}`
          : '') +
        `, in ${counted(shrunk.hearings, 'hearing')}.` +
        (shrunk.is_complete ? '' : ' That is the limit: raise --max-hearings to go on.'),
    ),
    hanging(`    ${paint('dim', 'chain')}  `, shortened(printable(chain), LONGEST_CHAIN)),
    hanging(`    ${paint('dim', 'heard')}  `, shortened(printable(fixture.heard), LONGEST_TRANSCRIPT)),
    '  This fails in the same way:',
    // One line, so that it can be pasted.
    `    ${printable(fixture.command)}`,
  ];
}

function slideLines(slide: Slide, words: NonNullable<BlameEvidence['slide']>): string[] {
  const rows = slide.hits.map(({ outcome, digits = [], from_ms, to_ms }, index) => [
    `${seconds(from_ms)}${to_ms > from_ms ? `-${seconds(to_ms)}` : ''} s`,
    printable(change(outcome, words[index]!)) +
      (digits.length > 0 && outcome !== 'lost' ? ` (digit${digits.length > 1 ? 's' : ''} ${digits.join(', ')})` : ''),
  ]);
  return [
    sentence(
      `A burst of ${slide.burst_ms} ms on ${slide.codec} alone, at ${counted(slide.positions, 'place')} ` +
        `${slide.step_ms} ms apart, ${rows.length > 0 ? 'does harm when it starts at:' : 'harms no key term.'}`,
    ),
    ...columns(rows, '    '),
    ...slide.lost_without_burst.map((term) => sentence(`Key term ${term} is left out: the codec alone loses it.`)),
  ];
}

function conclusion({ blamed, agent_heard, utterances }: TrialBlame): string {
  if (!blamed) return utterances.length > 0 ? 'No word was lost.' : 'Not heard.';
  const transcript =
    agent_heard === undefined
      ? ''
      : agent_heard === null
        ? ' The agent shows no transcript.'
        : ` The agent's own transcript ${agent_heard ? 'had' : 'lacked'} them.`;
  if (blamed.kind === 'agent') return `Blame: the agent. The words arrived.${transcript}`;
  if (blamed.kind === 'source') return `Blame: the source. The clean speech already loses the words.${transcript}`;
  return `Blame: ${nameOf(blamed)}${blamed.step ? `, step ${blamed.step}` : ''}, which lost the words first.${transcript}`;
}

export function formatBlame(
  { report, evidence }: { report: BlameReport; evidence: Record<string, BlameEvidence> },
  paint: Paint,
): string {
  if (report.trials.length === 0) return `Nothing to blame: 0 of ${counted(report.run_trials, 'trial')} failed.`;
  const blocks = report.trials.map((trial) => {
    const words = evidence[trial.id]!;
    const listener = trial.recogniser ? `, heard by ${trial.recogniser}` : '';
    return [
      hanging(
        `${paint('bold', trial.id)}  `,
        printable(`${words.label} on ${shortened(trial.channel, 120)}${listener}`),
      ),
      ...trial.utterances.flatMap((utterance, index) => utteranceLines(utterance, words.utterances[index]!, paint)),
      hanging('  ', paint('bold', conclusion(trial))),
      ...trial.notes.map(sentence),
      ...(trial.shrunk ? shrunkLines(trial.shrunk, words.fixture!, paint) : []),
      ...(trial.slide ? slideLines(trial.slide, words.slide!) : []),
    ].join('\n');
  });
  const tally = [...groupBy(report.trials, ({ blamed }) => (blamed ? nameOf(blamed) : 'nothing'))]
    .sort(([, a], [, b]) => b.length - a.length)
    .map(([name, trials]) => `${name} ${trials.length}`);
  return [...blocks, ...(blocks.length > 1 ? [hanging('Blamed: ', tally.join(', '))] : [])].join('\n\n');
}

export function formatMatches(
  stages: readonly { stage: string; matches: boolean | null; must_match: boolean }[],
  paint: Paint,
): string {
  const rows = stages.map(({ stage, matches, must_match }) => {
    if (matches === null) return [stage, 'missing from one of the runs'];
    if (matches) return [stage, paint('green', 'matches')];
    return [stage, must_match ? paint('red', 'differs') : 'differs, as it may after a real room'];
  });
  return ["Each stage's hash, against the earlier run:", ...columns(rows, '  ')].join('\n');
}
