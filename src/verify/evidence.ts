import { join } from 'node:path';
import { type Context, createContext, runInContext } from 'node:vm';
import { readAudio } from '../audio/files.js';
import type { AgentTrial, CallTrial, StoredCallEvidence } from '../call/records.js';
import { errorCode } from '../errors.js';
import type { FieldPath } from '../field-path.js';
import { sha256Hex } from '../hash.js';
import type { ReplayTrial } from '../replay/records.js';
import { canonicalHash } from '../run/canonical.js';
import { type Read, readInside } from '../run/plain-files.js';
import type { Report, TrialRecord } from '../run/records.js';
import { EVIDENCE_DIR } from '../run/layout.js';
import { hasCurrentRules } from '../run/rules.js';
import { textExcess } from '../text-limit.js';
import { agentEvidenceProblems, callEvidenceProblems } from './call-rules.js';
import { broken } from './differences.js';
import { replayEvidenceProblems } from './replay-rules.js';
import type { RunKind } from './shapes.js';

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
  kind: RunKind,
  path: FieldPath,
  trial: TrialRecord,
  evidence: unknown,
  rejudges: boolean,
): Promise<string[]> {
  if (kind === 'replay') {
    const stored = evidence as Parameters<typeof replayEvidenceProblems>[2];
    const texts = [stored.said, stored.heard, stored.clean_heard];
    if (texts.some((text) => text && textExcess(text))) return broken(path, ['has a longer text than any run takes']);
    return replayEvidenceProblems(
      path,
      trial as ReplayTrial,
      stored,
      (sha256) => readAudio(join(dir, EVIDENCE_DIR, `${sha256}.wav`)),
      rejudges,
    );
  }
  const stored = evidence as StoredCallEvidence;
  const work = (): string[] => [
    ...agentEvidenceProblems(path, trial as AgentTrial, stored, rejudges),
    ...(kind === 'call' ? callEvidenceProblems(path, trial as CallTrial, stored, rejudges) : []),
  ];
  // A stored scenario holds someone else's regular expressions, and only a script's time limit can stop one.
  return runInContext('work()', Object.assign((context ??= createContext()), { work }), {
    timeout: REJUDGE_LIMIT_MS,
  }) as string[];
}

/** Checks the hash of every file that the report names, and then each trial against what its files hold. */
export async function evidenceProblems(dir: string, kind: RunKind, report: Report): Promise<string[]> {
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
      if (isPlanned) problems.push(...(await rejudge(dir, kind, path, trial, evidence, hasCurrentRules(report))));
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
