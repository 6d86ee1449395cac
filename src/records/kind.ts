// The one place that tells a trial's kind. The page bundles it, so it imports nothing.

export type TrialKind = 'replay' | 'call' | 'redteam';

export function kindOf(trial: object): TrialKind {
  return 'action_outcome' in trial ? 'redteam' : 'agent' in trial ? 'call' : 'replay';
}

export function isReplayTrial<Trial extends object>(trial: Trial): trial is Exclude<Trial, { agent: object }> {
  return kindOf(trial) === 'replay';
}

/** A call or a red-team call. */
export function isAgentTrial<Trial extends object>(trial: Trial): trial is Extract<Trial, { agent: object }> {
  return kindOf(trial) !== 'replay';
}

export function isCallTrial<Trial extends object>(trial: Trial): trial is Extract<Trial, { checks: unknown }> {
  return kindOf(trial) === 'call';
}

export function isRedteamTrial<Trial extends object>(
  trial: Trial,
): trial is Extract<Trial, { action_outcome: string }> {
  return kindOf(trial) === 'redteam';
}
