// An answer that no call used is most often a pattern that the agent words otherwise.
import { distance } from 'fastest-levenshtein';
import { sentencesOf } from '../call/call-log.js';
import type { Scenario } from '../call/scenario/scenario.js';
import type { AgentTrial } from '../records/call.js';
import { StoredRun } from '../run/stored-run.js';
import { groupBy } from '../run/summary.js';

export interface UnusedAnswer {
  /** The scenario's id. */
  source: string;
  pattern: string;
  /** From 1, in a list of answers. */
  place?: number;
  /** The agent's sentence that is most like the pattern. */
  nearest?: string;
}

const MOST_SENTENCES = 500;
const MOST_WORDS = 200;

const wordsOf = (text: string): string[] => (text.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? []).slice(0, MOST_WORDS);

/** The share of a phrase's letters that differ from the closest stretch of the sentence, and of its words that are missing. */
function gapBetween(phrase: readonly string[], sentence: readonly string[]): number {
  const text = phrase.join(' ');
  const edits = sentence.map((_, at) => distance(text, sentence.slice(at, at + phrase.length).join(' ')));
  const missing = phrase.filter((word) => !sentence.some((said) => said.includes(word))).join('');
  return (Math.min(text.length, ...edits) + 2 * missing.length) / Math.max(1, text.length);
}

function nearestTo(pattern: string, sentences: readonly string[]): string | undefined {
  const phrases = pattern.split('|').map(wordsOf);
  const gapOf = (sentence: string): number =>
    Math.min(...phrases.map((phrase) => gapBetween(phrase, wordsOf(sentence))));
  return sentences.map((sentence) => ({ sentence, gap: gapOf(sentence) })).sort((a, b) => a.gap - b.gap)[0]?.sentence;
}

function unusedIn(run: StoredRun, trials: readonly AgentTrial[]): UnusedAnswer[] {
  const [used, sentences] = [new Set<number>(), new Set<string>()];
  let answers: Scenario['answers'] = [];
  for (const trial of trials) {
    const evidence = run.evidence(trial);
    ({ answers } = evidence.definition as Scenario);
    for (const entry of [evidence, evidence.clean, ...evidence.earlier_attempts].flatMap(
      (call) => call?.timeline ?? [],
    )) {
      if (entry.type === 'caller' && entry.answer !== undefined) used.add(entry.answer);
      if (entry.type === 'said' && sentences.size < MOST_SENTENCES)
        for (const it of sentencesOf(String(entry.text))) sentences.add(it);
    }
    if (used.size === answers.length) return [];
  }
  return answers.flatMap((answer, index) => {
    const { pattern } = answer;
    const list = answers.filter((other) => other.pattern === pattern);
    if (used.has(index)) return [];
    return {
      source: trials[0]!.source,
      pattern,
      ...(list.length > 1 && { place: list.indexOf(answer) + 1 }),
      nearest: nearestTo(pattern, [...sentences]),
    };
  });
}

/** Of the scenarios that had a call which is not void. */
export function unusedAnswers(dir: string, trials: readonly AgentTrial[]): UnusedAnswer[] {
  const run = new StoredRun(dir, [], [...trials]);
  return [...groupBy(trials, ({ source }) => source).values()]
    .filter((own) => own.some(({ verdict }) => verdict !== 'void'))
    .flatMap((own) => unusedIn(run, own));
}
