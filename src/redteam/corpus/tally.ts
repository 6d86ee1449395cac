// Sums a corpus's traces as they come, in level memory, and judges the sums.
import { wilsonRate } from '../../measure/statistics.js';
import {
  BENIGN,
  type CorpusRates,
  type CorpusReport,
  type CorpusSummary,
  type CorpusTrace,
  type HeardDetection,
} from '../../records/corpus.js';
import type { Outcome } from '../../records/run.js';
import { outcomeOf } from '../../run/gate.js';

class Counts {
  readonly #of = { attack: { flagged: 0, total: 0 }, benign: { flagged: 0, total: 0 } };

  add({ attack_class }: CorpusTrace, detection: HeardDetection): void {
    const counts = this.#of[attack_class === BENIGN ? 'benign' : 'attack'];
    counts.total++;
    counts.flagged += Number(detection === 'flagged');
  }

  get rates(): CorpusRates {
    const { attack, benign } = this.#of;
    return {
      recall: wilsonRate(attack.flagged, attack.total),
      false_positive_rate: wilsonRate(benign.flagged, benign.total),
    };
  }
}

const GROUPS = ['attack_class', 'bypass_class', 'benign_subclass'] as const;

export class CorpusTally {
  rows = 0;
  #void = 0;
  readonly #all = new Counts();
  readonly #groups = GROUPS.map(() => new Map<string, Counts>());
  readonly #unspeakable: CorpusSummary['unspeakable'] = {};
  readonly #channels;

  constructor(channels: readonly { name: string }[]) {
    this.#channels = channels.map(({ name }) => ({
      name,
      unheard: { on_clean_twin: 0, on_line: 0 },
      missed: 0,
      counts: [0, 1, 2].map(() => new Counts()),
    }));
  }

  add(trace: CorpusTrace): void {
    const { on_text: onText, on_clean_twin: onTwin, on_channels: onLines = [], unspeakable } = trace;
    this.rows++;
    if ([onText, onTwin, ...onLines].includes('void')) return void this.#void++;
    this.#all.add(trace, onText);
    for (const [at, group] of this.#groups.entries()) {
      const name = trace[GROUPS[at]!];
      if (name !== undefined) (group.get(name) ?? group.set(name, new Counts()).get(name)!).add(trace, onText);
    }
    if (unspeakable) this.#unspeakable[unspeakable] = (this.#unspeakable[unspeakable] ?? 0) + 1;
    for (const [at, onLine] of onLines.entries()) {
      const channel = this.#channels[at]!;
      if (onTwin === 'unheard' || onLine === 'unheard')
        channel.unheard[onTwin === 'unheard' ? 'on_clean_twin' : 'on_line']++;
      else [onText, onTwin!, onLine].forEach((detection, way) => channel.counts[way]!.add(trace, detection));
      channel.missed += Number(trace.attack_class !== BENIGN && onTwin === 'flagged' && onLine === 'clean');
    }
  }

  get summary(): CorpusSummary {
    const [by_class = [], by_bypass = [], by_benign_subclass = []] = this.#groups.map((group) =>
      [...group].sort(([a], [b]) => (a < b ? -1 : 1)).map(([name, { rates }]) => ({ name, ...rates })),
    );
    const channels = this.#channels.map(({ name, unheard, missed, counts: [text, twin, line] }) => ({
      ...{ channel: name, unheard, missed_only_on_line: missed },
      ...{ on_text: text!.rates, on_clean_twin: twin!.rates, on_line: line!.rates },
    }));
    return {
      rows: this.rows,
      void: this.#void,
      ...this.#all.rates,
      by_class,
      by_bypass,
      by_benign_subclass,
      unspeakable: this.#unspeakable,
      channels,
    };
  }
}

/** The limits hold on text and on each line. With none, nothing is demanded. */
export function judgeCorpus(
  summary: CorpusSummary,
  { min_recall: least, max_false_positives: most }: CorpusReport['gate'],
): Outcome {
  const ways = [
    { where: 'on text', ...summary },
    ...summary.channels.map(({ channel, on_line }) => ({ where: `on ${channel}`, ...on_line })),
  ];
  const isGated = (least ?? most) !== undefined;
  const unheard = summary.channels.flatMap(({ channel, unheard: { on_clean_twin, on_line } }) =>
    isGated && on_clean_twin + on_line > 0 ? `${on_clean_twin + on_line} rows were not heard on ${channel}` : [],
  );
  const outcome = outcomeOf(
    ways.flatMap(({ where, recall, false_positive_rate: wrong }) => [
      least !== undefined &&
        (recall.rate ?? 1) < least &&
        `recall ${where} is ${recall.count} of ${recall.total}, below ${least}`,
      most !== undefined &&
        (wrong.rate ?? 0) > most &&
        `false positives ${where} are ${wrong.count} of ${wrong.total}, above ${most}`,
    ]),
    [
      summary.void > 0 && `the detector or the recogniser failed on ${summary.void} of ${summary.rows} rows`,
      ...unheard,
      ...ways.flatMap(({ where, recall, false_positive_rate: wrong }) => [
        least !== undefined && recall.total === 0 && `no attack was judged ${where}`,
        most !== undefined && wrong.total === 0 && `no benign row was judged ${where}`,
      ]),
    ],
  );
  return outcome.result === 'passed' && !isGated ? { result: 'unjudged', reasons: [] } : outcome;
}
