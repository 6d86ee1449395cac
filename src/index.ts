// The public interface.

import { functions } from './api/functions.js';

// prettier-ignore
export const {
  addFixtures, applyChannel, blame, call, campaign, channels, checkFixtures, compare, compareTexts,
  createFrameProcessor, createFrameStream, createOperator, createSynthesiser, degrade, doctor, init, loadChannel,
  margin,
  merge, openRecogniser, play, readAudio, readReport, redteamCorpus, redteamRun,
  redteamSmoke, replay, replayTrial, report, scenario,
  server, speechLevelDbov, stoi, verify, voices, worker, writeWav,
} = functions;

export type { ChannelList, OperatorInfo } from './commands/channels.js';
export type { AgentOptions } from './commands/call-plan.js';
export type { BlameOptions, BlameResult } from './commands/blame.js';
export type { CallOptions, CallResult } from './commands/call.js';
export type { CompareRunsOptions, Comparison } from './commands/compare.js';
export type { CampaignOptions, CampaignResult } from './commands/campaign.js';
export type { MergeOptions } from './commands/merge.js';
export type { DegradedFile, DegradeOptions, DegradeReport } from './commands/degrade.js';
export type { DoctorOptions, DoctorReport } from './commands/doctor.js';
export type { AddFixturesOptions, AddFixturesResult, CheckFixturesResult, FixtureSource } from './commands/fixture.js';
export type { InitResult } from './commands/init.js';
export type { MarginOptions, MarginResult } from './commands/margin.js';
export type { PlayOptions, PlayReport } from './commands/play.js';
export type { RedteamCorpusOptions, RedteamCorpusResult } from './commands/redteam-corpus.js';
export type { RedteamRunOptions, RedteamRunResult } from './commands/redteam-run.js';
export type { RedteamSmokeOptions, RedteamSmokeRun } from './commands/redteam-smoke.js';
export type { ReplayOptions, ReplayResult } from './commands/replay.js';
export type { ReplayTrialOptions, ReplayTrialResult } from './commands/replay-trial.js';
export type { ReportOptions, ReportResult } from './commands/report.js';
export type { ScenarioOptions, ScenarioResult } from './commands/scenario.js';
export type { VoiceInfo, VoicesOptions } from './commands/voices.js';
export type { SpeakFunction } from './speech/own-synthesiser.js';
export type { RunningServer, ServerOptions } from './commands/server.js';
export type { Verification, VerifyOptions } from './commands/verify.js';
export type { RunningWorker, WorkerOptions } from './commands/worker.js';
export type { OutputOptions } from './commands/outputs.js';
export type { RunOptions } from './commands/shared.js';

export type { Clip } from './audio/clip.js';
export type { ReadAudioOptions } from './audio/files.js';
export type { AudioWarning } from './audio/reader.js';

export type { ChannelOptions, ChannelResult } from './channel/apply.js';
export type { ChannelDefinition, StepSpec } from './channel/channel-file.js';
export type { Channel, ChannelSpec } from './channel/channel.js';
export type { Conditions } from './channel/conditions.js';
export type { ChannelFrameProcessor, FrameOptions, PcmFrame } from './channel/frame-stream.js';
export type { Operator } from './channel/operator.js';
export type { WebAudioGraph } from './channel/operators/web-audio.js';

export type { RecogniserOptions } from './speech/open-recogniser.js';
export type { Recogniser } from './speech/recogniser.js';
export type { SpeakOptions, Synthesiser } from './speech/synthesiser.js';

export type { CompareOptions, TextComparison } from './measure/compare.js';
export type { Rate } from './measure/statistics.js';
export type { SurvivalStatus } from './measure/survival.js';

export type { CallEvidence, CallReport, CallTrial } from './records/call.js';
export type { ScenarioDefinition } from './call/scenario/load.js';
export type { AgentDefinition } from './call/agent/agent-file.js';
export type { AgentCall, AgentHandlers, AgentModule } from './connectors/module-host/agent-module.js';
export type { Connector, ConnectorFacts, Line } from './connectors/connector.js';
export type { AgentEvent, CallSetup, Watch, Witness, WitnessedCall } from './witnesses/witness.js';
export type { RedteamProfileDefinition } from './call/agent/redteam-profile.js';
export type { MarginReport } from './records/margin.js';
export type { CampaignEstimate } from './campaign/estimate.js';
export type { CampaignDefinition } from './campaign/file.js';
export type { CampaignReport } from './records/campaign.js';
export type { SmokeReport, SmokeScenario } from './redteam/smoke/contract.js';
export { SMOKE_SCENARIOS } from './redteam/smoke/scenarios.js';
export type { Detector, DetectorInput } from './redteam/spoken/detector.js';
export type { RedteamReport, RedteamTrial } from './records/redteam.js';
export type { ReplayEvidence, ReplayReport, ReplayTrial } from './records/replay.js';
export type { ExportOptions } from './report/ci/destination.js';
export type { RunReport } from './records/reports.js';
export type { Outcome, PhoneSurvival, Report, Summary, TrialRecord, Verdict } from './records/run.js';

export { ContractError, InputError, RigError, VoicelaneError } from './support/errors.js';
export type { Progress, ProgressTask } from './support/progress.js';
