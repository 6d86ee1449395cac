// The public interface. Whatever is exported here is kept in every later release.

export { type ChannelList, channels, type OperatorInfo } from './commands/channels.js';
export type { AgentOptions } from './commands/call-plan.js';
export { blame, type BlameOptions, type BlameResult } from './commands/blame.js';
export { call, type CallOptions, type CallResult } from './commands/call.js';
export { compare, type CompareRunsOptions, type Comparison } from './commands/compare.js';
export { campaign, type CampaignOptions, type CampaignResult } from './commands/campaign.js';
export { merge, type MergeOptions } from './commands/merge.js';
export { degrade, type DegradedFile, type DegradeOptions, type DegradeReport } from './commands/degrade.js';
export { doctor, type DoctorOptions, type DoctorReport } from './commands/doctor.js';
export {
  addFixtures,
  type AddFixturesOptions,
  type AddFixturesResult,
  checkFixtures,
  type CheckFixturesResult,
  type FixtureSource,
} from './commands/fixture.js';
export { margin, type MarginOptions, type MarginResult } from './commands/margin.js';
export { play, type PlayOptions, type PlayReport } from './commands/play.js';
export { redteamRun, type RedteamRunOptions, type RedteamRunResult } from './commands/redteam-run.js';
export { redteamSmoke, type RedteamSmokeOptions, type RedteamSmokeRun } from './commands/redteam-smoke.js';
export { replay, type ReplayOptions, type ReplayResult } from './commands/replay.js';
export { replayTrial, type ReplayTrialOptions, type ReplayTrialResult } from './commands/replay-trial.js';
export { report, type ReportOptions, type ReportResult } from './commands/report.js';
export { type RunningServer, server, type ServerOptions } from './commands/server.js';
export { type Verification, verify, type VerifyOptions } from './commands/verify.js';
export { type RunningWorker, worker, type WorkerOptions } from './commands/worker.js';
export type { OutputOptions } from './commands/outputs.js';
export type { RunOptions } from './commands/shared.js';

export type { Clip } from './audio/clip.js';
export { readAudio, type ReadAudioOptions, writeWav } from './audio/files.js';
export { speechLevelDbov } from './audio/level.js';
export type { AudioWarning } from './audio/reader.js';

export { applyChannel, type ChannelOptions, type ChannelResult, createOperator } from './channel/apply.js';
export type { ChannelDefinition, StepSpec } from './channel/channel-file.js';
export { type Channel, type ChannelSpec, loadChannel } from './channel/channel.js';
export type { Conditions } from './channel/conditions.js';
export {
  type ChannelFrameProcessor,
  createFrameProcessor,
  createFrameStream,
  type FrameOptions,
  type PcmFrame,
} from './channel/frame-stream.js';
export type { Operator } from './channel/operator.js';
export type { WebAudioGraph } from './channel/operators/web-audio.js';

export { openRecogniser, type RecogniserOptions } from './speech/open-recogniser.js';
export type { Recogniser } from './speech/recogniser.js';
export { createSynthesiser, type SpeakOptions, type Synthesiser } from './speech/synthesiser.js';

export { type CompareOptions, compareTexts, type TextComparison } from './measure/compare.js';
export type { Rate } from './measure/statistics.js';
export { stoi } from './measure/stoi.js';
export type { SurvivalStatus } from './measure/survival.js';

export type { CallEvidence, CallReport, CallTrial } from './call/records.js';
export type { ScenarioDefinition } from './call/scenario/load.js';
export type { AgentDefinition } from './call/agent/agent-file.js';
export type { AgentCall, AgentHandlers, AgentModule } from './connectors/module-host/agent-module.js';
export type { RedteamProfileDefinition } from './call/agent/redteam-profile.js';
export type { MarginReport } from './analysis/margin/records.js';
export type { CampaignEstimate } from './campaign/estimate.js';
export type { CampaignDefinition } from './campaign/file.js';
export type { CampaignReport } from './campaign/records.js';
export type { SmokeReport, SmokeScenario } from './redteam/smoke/contract.js';
export { SMOKE_SCENARIOS } from './redteam/smoke/scenarios.js';
export type { Detector, DetectorInput } from './redteam/spoken/detector.js';
export type { RedteamReport, RedteamTrial } from './redteam/spoken/records.js';
export type { ReplayEvidence, ReplayReport, ReplayTrial } from './replay/records.js';
export type { ExportOptions } from './report/ci/destination.js';
export { readReport } from './run/report-file.js';
export type { RunReport } from './records/reports.js';
export type { Outcome, PhoneSurvival, Report, Summary, TrialRecord, Verdict } from './records/run.js';

export { ContractError, InputError, RigError, VoicelaneError } from './support/errors.js';
export type { Progress, ProgressTask } from './support/progress.js';
