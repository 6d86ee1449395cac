import { join } from 'node:path';
import { type Context, createContext, runInContext } from 'node:vm';
import { readAudio } from '../audio/files.js';
import { callEvidenceSchema, type StoredCallEvidence } from '../records/call.js';
import { errorCode } from '../support/errors.js';
import type { FieldPath } from '../support/field-path.js';
import { replayEvidenceSchema, type StoredReplayEvidence } from '../records/replay.js';
import { canonicalHash } from '../run/canonical.js';
import { type Read, readInside } from '../run/plain-files.js';
import { isCallTrial, isReplayTrial } from '../records/kind.js';
import type { RunReport, RunTrial } from '../records/reports.js';
import type { TrialRecord } from '../records/run.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { hasCurrentRules } from '../run/rules.js';
import { sha256Hex } from '../support/hash.js';
import { textExcess } from '../support/text-limit.js';
import { agentEvidenceProblems, callEvidenceProblems } from './call-rules.js';
import { broken } from './differences.js';
import { replayEvidenceProblems } from './replay-rules.js';
import { inLanguageOf } from '../call/scenario/language.js';
import type { Scenario } from '../call/scenario/scenario.js';

/** For the checks of one call, which take milliseconds. */
export const REJUDGE_LIMIT_MS = 10_000;
let context: Context | undefined;

function readHashed(dir: string, name: string, sha256: string): Read {
  const read = readInside(dir, EVIDENCE_DIR, name);
  if (!read.bytes || sha256Hex(read.bytes) === sha256) return read;
  return { problem: `${EVIDENCE_DIR}/${name} has been changed: its hash is not the one in the report.` };
}

function audioHashes({ audio_hashes, attempts, clean_attempts }: TrialRecord): string[] {
  return [
    ...audio_hashes.map(({ sha256 }) => sha256),
    ...[...attempts, ...clean_attempts].flatMap(({ received_sha256 }) => received_sha256 ?? []),
  ];
}

async function rejudge(
  dir: string,
  path: FieldPath,
  trial: RunTrial,
  evidence: unknown,
  rejudges: boolean,
): Promise<string[]> {
  // Earlier rules stored less. What the schema gives back is not used, as it lacks unknown fields, which must be seen.
  if (rejudges) (isReplayTrial(trial) ? replayEvidenceSchema : callEvidenceSchema).parse(evidence);
  if (isReplayTrial(trial)) {
    const stored = evidence as StoredReplayEvidence;
    const texts = [stored.said, stored.heard, stored.clean_heard];
    if (texts.some((text) => text && textExcess(text))) return broken(path, ['has a longer text than any run takes']);
    return replayEvidenceProblems(
      path,
      trial,
      stored,
      (sha256) => readAudio(join(dir, EVIDENCE_DIR, `${sha256}.wav`)),
      rejudges,
    );
  }
  const stored = evidence as StoredCallEvidence;
  const work = (): string[] =>
    inLanguageOf((stored.definition as Scenario | undefined)?.caller, () => [
      ...agentEvidenceProblems(path, trial, stored, rejudges),
      ...(isCallTrial(trial) ? callEvidenceProblems(path, trial, stored, rejudges) : []),
    ]);
  // A stored scenario holds someone else's regular expressions, and only a script's time limit can stop one.
  return runInContext('work()', Object.assign((context ??= createContext()), { work }), {
    timeout: REJUDGE_LIMIT_MS,
  }) as string[];
}

/** Checks the hash of every file that the report names, and then each trial against what its files hold. */
export async function evidenceProblems(dir: string, report: RunReport): Promise<string[]> {
  const { trials, configuration } = report;
  const audioProblems = new Map(
    [...new Set(trials.flatMap(audioHashes))].map((sha256) => [
      sha256,
      readHashed(dir, `${sha256}.wav`, sha256).problem,
    ]),
  );
  const definitionHashes = new Map(
    configuration.sources.map(({ source, copy, voice, definition_hash }) => [
      `${copy} ${voice} ${source}`,
      definition_hash,
    ]),
  );
  const problems = [...audioProblems.values()].filter((problem) => problem !== undefined);
  for (const [index, trial] of trials.entries()) {
    const path = ['report', 'trials', index];
    const { bytes, problem } = readHashed(dir, `${trial.id}.json`, trial.evidence_sha256);
    if (problem) problems.push(problem);
    if (!bytes || audioHashes(trial).some((sha256) => audioProblems.get(sha256))) continue;
    try {
      const evidence = JSON.parse(bytes.toString()) as { definition?: unknown };
      const isPlanned =
        canonicalHash(evidence.definition) === definitionHashes.get(`${trial.copy} ${trial.voice} ${trial.source}`);
      if (isPlanned) problems.push(...(await rejudge(dir, path, trial, evidence, hasCurrentRules(report))));
      else problems.push(...broken(path, ['has evidence of another text or scenario than the configuration names']));
    } catch (error) {
      if (errorCode(error) === 'ERR_SCRIPT_EXECUTION_TIMEOUT') {
        const why = `took over ${REJUDGE_LIMIT_MS / 1000} s to judge again, so neither it nor any later trial was checked`;
        return [...problems, ...broken(path, [why])];
      }
      // The error could quote the private words.
      problems.push(...broken(path, ['has evidence that is not in the form of a trial of its kind']));
    }
  }
  return problems;
}
