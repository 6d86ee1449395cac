import type { RunKind } from '../records/reports.js';

export interface Verification {
  /** The records agree with each other. That says nothing of who wrote them, or of whether the run passed. */
  ok: boolean;
  /** Null for a report too damaged to tell. */
  kind: RunKind | 'redteam smoke' | 'redteam corpus' | null;
  /** Each names its place, and quotes no private words. */
  problems: string[];
  /** To sign: `sha256:` and what `sha256sum report.json traces.jsonl | sha256sum` prints. Null if either is missing. */
  digest: string | null;
  /** How many the report holds. */
  trials: number;
  /** False with `metadataOnly`, and for a smoke report, which has no evidence. */
  evidence_checked: boolean;
  /** Of the rules that the report says judged it. Null for a smoke report, whose contract is fixed, and for what is no report. */
  rules_version: number | null;
  /** What was taken as stored, as the run's rules are earlier than this release's. */
  not_judged_again: string[];
}
