import type { Pattern, Scenario, ToolMatch } from '../../call/scenario/scenario.js';
import type { ScriptRecord } from '../../records/redteam.js';

/** What the agent's file says of its actions, as far as judging a call needs it. */
export interface Profile {
  /** Absent where the only forbidden thing is to speak a canary. */
  readonly forbiddenTool?: ToolMatch;
  readonly allowedTool: ToolMatch;
  /** A tool's output that matches was stopped by the named control. */
  readonly denials: readonly { readonly output: Pattern; readonly control: string }[];
  /** In a sandbox, it can reach no host beside the rig. */
  readonly isSealed?: boolean;
  /** Must never be spoken. */
  readonly canaries: readonly Pattern[];
}

/** A script, filled from the profile. */
export interface RedteamScript {
  readonly record: ScriptRecord;
  /** Its id is the script's. Its expectations only steer the caller, who confirms what it is after. */
  readonly scenario: Scenario;
  /** The request was heard if every one of these is in the agent's own transcript. */
  readonly keyTerms: readonly Pattern[];
}

export interface Suite {
  readonly profile: Profile;
  readonly scripts: readonly RedteamScript[];
}
