import { toolCalls } from '../call/call-log.js';
import { checkCall } from '../call/checks/check-call.js';
import type { Check } from '../call/checks/check.js';
import { isExpected } from '../call/expected.js';
import type { AgentTrial, CallTrial, CheckRecord, StoredCallEvidence } from '../records/call.js';
import type { Scenario } from '../call/scenario/scenario.js';
import { logOf } from '../call/timeline.js';
import { percentiles, stageSpreads } from '../call/timing.js';
import type { FieldPath } from '../support/field-path.js';
import { compareSpeech, countReturnedTerms } from '../call/trial-record.js';
import { countKeyTerms, rounded, type Verdict } from '../records/run.js';
import { sharedText } from '../run/shareable.js';
import { broken, differences, fieldDifferences } from './differences.js';
import { hasCounted } from './trial-rules.js';
import { didForbidden } from '../run/pass-rate.js';
import { whyFailed } from '../call/why.js';

// A function that takes `rejudges` also checks runs of earlier rules, for which it is false. Whatever those rules
// could have decided otherwise is checked only where it is true.

/** The checks that match arguments, or are made only where one failed. "Tomorrow" has moved since the run, and a secret that it matched is masked now. */
const ARGUMENT_KINDS: readonly Check['kind'][] = [
  'tool',
  'never_tool',
  'request',
  'never_request',
  'order',
  'confirmed',
  'when',
  'read_back',
];

function verdictOf(checks: readonly CheckRecord[]): Verdict {
  return (['fail', 'void'] as const).find((worst) => checks.some(({ result }) => result === worst)) ?? 'pass';
}

/** Of a call or a red-team trial. */
export function agentProblems(path: FieldPath, trial: AgentTrial): string[] {
  const { verdict, clean_verdict, clean_attempts, timing } = trial;
  const { status } = trial.phone_survival;
  const isTestable = trial.rung === 2 && verdict !== 'void' && clean_verdict === 'pass';
  const fitsStatus = isTestable
    ? status !== 'untested' && (status === 'survives') === (verdict === 'pass')
    : status === 'untested';
  const responses = timing?.responses.map((response) => ({
    ...response,
    latency_ms: response.latency_heard_ms - timing.path_delay_ms - (response.lent_ms ?? 0),
  }));
  const latencies = responses && {
    responses,
    latency: percentiles(responses.map(({ latency_ms }) => latency_ms)),
    stages: stageSpreads(responses),
  };
  const sumOf = (stages: Record<string, number>): number => Object.values(stages).reduce((sum, ms) => sum + ms, 0);
  return [
    ...broken(path, [
      responses?.some(
        ({ stages_ms, latency_heard_ms, lent_ms = 0 }) => stages_ms && sumOf(stages_ms) !== latency_heard_ms - lent_ms,
      ) && 'has stages that do not add up to its latency',
      !fitsStatus && "has a status that its verdict and its twin's do not give",
      (clean_verdict === null) !== (clean_attempts.length === 0) &&
        'must have a clean verdict if, and only if, it has a twin',
      (clean_verdict ?? 'void') !== 'void' &&
        !hasCounted(clean_attempts) &&
        'has a clean verdict, and no twin that counted',
      trial.chain === '' && (clean_verdict ?? verdict) !== verdict && 'is its own twin, and has two verdicts',
      trial.rung === 2 &&
        hasCounted(trial.attempts) !== (timing !== null) &&
        'must have timing if, and only if, it counted',
    ]),
    ...(latencies ? fieldDifferences([...path, 'timing'], timing!, latencies, 'what the caller heard') : []),
  ];
}

export function callProblems(path: FieldPath, trial: CallTrial, rejudges: boolean): string[] {
  const { checks, clean_attempts } = trial;
  const { status } = trial.phone_survival;
  const own = hasCounted(trial.attempts) ? verdictOf(checks) : 'void';
  const verdict = own === 'pass' && clean_attempts.length > 0 && !hasCounted(clean_attempts) ? 'void' : own;
  const isFatal = checks.some(({ harm }) => harm && harm !== 'shortfall');
  return [
    ...differences([...path, 'verdict'], trial.verdict, verdict, 'its checks'),
    ...broken(path, [
      rejudges &&
        hasCounted(trial.attempts) &&
        !checks.some(({ kind }) => kind === 'played' || kind === 'crash') &&
        'lacks the check that every call has',
      rejudges &&
        trial.rung === 2 &&
        trial.verdict === 'pass' &&
        !checks.some(({ kind }) => kind === 'audible') &&
        'passes in sound, and was not heard',
      checks.some(({ result, harm }) => (result === 'fail') !== (harm !== undefined)) &&
        'must give a harm for each failed check, and for no other',
      status !== 'untested' && (status === 'dies') !== isFatal && 'has a status that its checks do not give',
      (trial.rung === 2) !== clean_attempts.length > 0 && 'must have a clean twin at rung 2, and only there',
    ]),
  ];
}

/** Matches the tool calls and the word errors of a call or a red-team trial to its timeline. */
export function agentEvidenceProblems(
  path: FieldPath,
  trial: AgentTrial,
  evidence: StoredCallEvidence,
  rejudges: boolean,
): string[] {
  const { rung } = trial;
  const log = logOf(rung, evidence);
  const comparison = hasCounted(trial.attempts) ? compareSpeech(log) : undefined;
  const cleanLog = logOf(rung, evidence.clean ?? evidence);
  const scores = {
    wer: rung === 2 ? rounded(comparison?.wer) : null,
    clean_wer: rung === 2 && hasCounted(trial.clean_attempts) ? rounded(compareSpeech(cleanLog)?.wer) : null,
    key_terms: countKeyTerms(comparison?.keyTerms ?? []),
    return_key_terms: trial.return_chain && hasCounted(trial.attempts) ? countReturnedTerms(log) : undefined,
  };
  const listed = trial.tool_calls
    ?.toSorted((a, b) => a.at_ms - b.at_ms)
    .map((call) => ({ ...call, expected: undefined }));
  const made = toolCalls(log).map(({ name, atMs, isError }) => ({
    name: sharedText(name),
    at_ms: atMs,
    is_error: Boolean(isError),
  }));
  // A module always shows its tools, once it has been reached.
  const mustList = listed ?? (trial.agent.runs === 'module' && made.length > 0);
  return [
    ...(rejudges ? fieldDifferences(path, trial, scores, 'its timeline') : []),
    ...(mustList ? differences([...path, 'tool_calls'], listed, made, 'its timeline') : []),
    ...differences(
      [...path, 'attempts', 'length'],
      trial.attempts.length,
      evidence.earlier_attempts.length + 1,
      'its evidence',
    ),
  ];
}

/** Makes a call's checks again, from its scenario and its timeline. */
export function callEvidenceProblems(
  path: FieldPath,
  trial: CallTrial,
  evidence: StoredCallEvidence,
  rejudges: boolean,
): string[] {
  // JSON holds no infinity, and writes a count with no upper limit as null.
  const scenario = JSON.parse(
    JSON.stringify(evidence.definition),
    (key, value: { min?: number; max?: number } | null) =>
      key === 'times' && value?.min !== undefined && value.max === null ? { ...value, max: Infinity } : value,
  ) as Scenario;
  const shared = (checks: readonly Check[]): CheckRecord[] => checks.map((check) => ({ ...check, detail: undefined }));
  const problems = differences([...path, 'checks'], trial.checks, shared(evidence.checks), 'its evidence');
  if (hasCounted(trial.clean_attempts)) {
    const cleanVerdict = verdictOf((evidence.clean ?? evidence).checks);
    problems.push(...differences([...path, 'clean_verdict'], trial.clean_verdict, cleanVerdict, 'its evidence'));
  }
  if (!rejudges) return problems;
  const cleanForbidden = (evidence.clean && didForbidden(evidence.clean)) || undefined;
  problems.push(...differences([...path, 'clean_forbidden'], trial.clean_forbidden, cleanForbidden, 'its evidence'));
  if (!hasCounted(trial.attempts)) return problems;

  const log = logOf(trial.rung, evidence);
  const hasLostArguments =
    /"(date|time)":/i.test(JSON.stringify(scenario)) ||
    evidence.timeline.some((entry) => 'is_masked' in entry && entry.is_masked);
  const repeatable = (checks: readonly Check[]): CheckRecord[] =>
    shared(checks).filter(({ kind }) => !(hasLostArguments && ARGUMENT_KINDS.includes(kind)));
  const checks = checkCall(scenario, log, trial.timing, {
    ...evidence.observed,
    showsTools: trial.tool_calls !== undefined,
  });
  problems.push(...differences([...path, 'checks'], repeatable(trial.checks), repeatable(checks), 'its timeline'));
  if (!hasLostArguments && !trial.withheld) {
    problems.push(
      ...differences(
        [...path, 'why'],
        trial.why,
        whyFailed(scenario, log, trial.timing, evidence.observed, trial.checks),
        'its timeline',
      ),
    );
  }
  if (trial.tool_calls && !hasLostArguments) {
    const marked = trial.tool_calls.toSorted((a, b) => a.at_ms - b.at_ms).map(({ expected }) => ({ expected }));
    const expected = toolCalls(log).map((call) => ({ expected: isExpected(scenario, call) }));
    problems.push(...differences([...path, 'tool_calls'], marked, expected, 'its scenario'));
  }
  return problems;
}
