// Every function that the package exports, behind a check of its arguments. Inside, the compiler does that.
import { z } from 'zod';
import { readAudio, type ReadAudioOptions, writeWav } from '../audio/files.js';
import { speechLevelDbov } from '../audio/level.js';
import { applyChannel, type ChannelOptions, createOperator } from '../channel/apply.js';
import { loadChannel } from '../channel/channel.js';
import { createFrameProcessor, createFrameStream, type FrameOptions } from '../channel/frame-stream.js';
import { blame, type BlameOptions } from '../commands/blame.js';
import { call, type CallOptions } from '../commands/call.js';
import { campaign, type CampaignOptions } from '../commands/campaign.js';
import { channels } from '../commands/channels.js';
import { compare, type CompareRunsOptions } from '../commands/compare.js';
import { degrade, type DegradeOptions } from '../commands/degrade.js';
import { doctor, type DoctorOptions } from '../commands/doctor.js';
import { addFixtures, type AddFixturesOptions, checkFixtures } from '../commands/fixture.js';
import { margin, type MarginOptions } from '../commands/margin.js';
import { merge, type MergeOptions } from '../commands/merge.js';
import { play, type PlayOptions } from '../commands/play.js';
import { redteamRun, type RedteamRunOptions } from '../commands/redteam-run.js';
import { redteamSmoke, type RedteamSmokeOptions } from '../commands/redteam-smoke.js';
import { replayTrial, type ReplayTrialOptions } from '../commands/replay-trial.js';
import { replay, type ReplayOptions } from '../commands/replay.js';
import { report, type ReportOptions } from '../commands/report.js';
import { server, type ServerOptions } from '../commands/server.js';
import { verify, type VerifyOptions } from '../commands/verify.js';
import { worker, type WorkerOptions } from '../commands/worker.js';
import { type CompareOptions, compareTexts } from '../measure/compare.js';
import { stoi } from '../measure/stoi.js';
import { readReport } from '../run/report-file.js';
import type { ModelOptions } from '../speech/models/hub.js';
import { openRecogniser, type RecogniserOptions } from '../speech/open-recogniser.js';
import { createSynthesiser } from '../speech/synthesiser.js';
import { checked, checkedAsync } from './checked.js';
import {
  callback,
  callers,
  channel,
  clip,
  definition,
  definitions,
  detector,
  exporting,
  flag,
  hearing,
  long,
  models,
  number,
  options,
  outputs,
  recogniser,
  run,
  text,
  texts,
} from './shapes.js';
import { scenario, type ScenarioOptions } from '../commands/scenario.js';
import { voices, type VoicesOptions } from '../commands/voices.js';
import { redteamCorpus, type RedteamCorpusOptions } from '../commands/redteam-corpus.js';
import { init } from '../commands/init.js';

const paths = z.union([text, texts]);
const time = z.union([number, text]);
const line = { seed: number, speechLevelDbov: number };
const frames = { ...line, sampleRateHz: number };
const reading = { ...long, side: text, onWarning: callback, longest: z.object({ ms: number, reason: text }) };
const blaming = { shrink: flag, maxHearings: number };
const judging = { ...run, ...blaming, blame: flag, failOn: text };
const replaying = { ...judging, text, side: text, expect: texts, language: text };
const calling = {
  ...run,
  ...callers,
  agent: definition,
  rung: number,
  repeat: number,
  concurrency: number,
  find: flag,
  sandbox: flag,
  returnChannel: channel,
};
const sweeping = {
  channel: text,
  returnChannel: text,
  from: number,
  to: number,
  rate: number,
  trials: number,
  minMargin: number,
};
const sharing = { dryRun: flag, shard: text, workers: number, queue: text, concurrency: number };
const serving = { queue: text, remote: flag, stallSeconds: number, concurrency: number };
const cutting = { from: time, to: time, split: flag, pauseMs: number };
const labelling = { name: text, text, expect: texts, origin: text, licence: text, language: text };

const fixtureSource = z
  .object({ voice: text, speed: number, side: text, keepNames: flag, participant: text, duration: time, wait: time })
  .extend({ remote: flag, signal: long.signal, trial: text, stage: text })
  .partial()
  // A source is known by which of these it has, even as undefined.
  .extend({ speak: text.exactOptional(), import: paths.exactOptional() })
  .extend({ record: text.exactOptional(), run: text.exactOptional() })
  .refine(({ run, trial }) => run === undefined || trial !== undefined, { path: ['trial'], error: 'a string' });

export const functions = {
  addFixtures: checkedAsync(addFixtures, {
    dir: text,
    source: fixtureSource,
    options: options<AddFixturesOptions>({ ...long, ...hearing, ...cutting, ...labelling, force: flag, draft: flag }),
  }),
  applyChannel: checkedAsync(applyChannel, { clip, channel, options: options<ChannelOptions>(line) }),
  blame: checkedAsync(blame, {
    dir: text,
    options: options<BlameOptions>({
      ...hearing,
      ...blaming,
      trials: texts,
      slide: flag,
      burstMs: number,
      out: text,
      files: texts,
    }),
  }),
  call: checkedAsync(call, {
    scenarios: definitions,
    options: options<CallOptions>({ ...calling, minPassRate: number }, 'agent'),
  }),
  campaign: checkedAsync(campaign, {
    file: definition,
    options: options<CampaignOptions>({ ...run, ...sharing, ...callers, failOn: text, detector }),
  }),
  channels,
  checkFixtures: checkedAsync(checkFixtures, {
    dir: text,
    options: options<Parameters<typeof checkFixtures>[1]>({ ...long, refresh: flag, language: text }),
  }),
  compare: checked(compare, {
    oldPath: text,
    newPath: text,
    options: options<CompareRunsOptions>({ ...exporting, strict: flag, across: text }),
  }),
  compareTexts: checked(compareTexts, {
    options: options<CompareOptions>(
      { said: z.string(), heard: z.string(), keyTerms: texts, language: text },
      'said',
      'heard',
    ),
  }),
  createFrameProcessor: checkedAsync(createFrameProcessor, { channel, options: options<FrameOptions>(frames) }),
  createFrameStream: checkedAsync(createFrameStream, { channel, options: options<FrameOptions>(frames) }),
  createOperator: checkedAsync(createOperator, { channel, options: options<FrameOptions>(frames, 'sampleRateHz') }),
  createSynthesiser: checked(createSynthesiser, { options: options<ModelOptions>(models) }),
  degrade: checkedAsync(degrade, {
    input: text,
    output: text,
    options: options<DegradeOptions>({ ...long, ...line, channel, side: text }, 'channel'),
  }),
  doctor: checkedAsync(doctor, { options: options<DoctorOptions>({ ...models, fetch: flag, remote: flag }) }),
  init: checked(init, { dir: text.optional() }),
  loadChannel: checkedAsync(loadChannel, {
    channel,
    options: options<Parameters<typeof loadChannel>[1]>({ baseDir: text }),
  }),
  margin: checkedAsync(margin, {
    sources: definitions,
    options: options<MarginOptions>({ ...replaying, ...sweeping, ...callers, agent: definition }, 'channel'),
  }),
  merge: checkedAsync(merge, { dirs: texts, options: options<MergeOptions>(outputs, 'out') }),
  openRecogniser: checkedAsync(openRecogniser, {
    recogniser: recogniser.optional(),
    options: options<RecogniserOptions>({ ...models, language: text, model: text, timeoutMs: number }),
  }),
  play: checkedAsync(play, { path: text, options: options<PlayOptions>({ ...reading, channel, seed: number }) }),
  readAudio: checkedAsync(readAudio, { path: text, options: options<ReadAudioOptions>(reading) }),
  readReport: checked(readReport, { path: text }),
  redteamCorpus: checkedAsync(redteamCorpus, {
    file: text,
    options: options<RedteamCorpusOptions>({
      ...calling,
      detector,
      id: texts,
      adaptive: z.union([flag, number]),
      split: text,
      sample: number,
      minRecall: number,
      maxFalsePositives: number,
    }),
  }),
  redteamRun: checkedAsync(redteamRun, {
    options: options<RedteamRunOptions>(
      { ...calling, suite: text, only: texts, id: texts, scripts: texts, detector, adaptive: z.union([flag, number]) },
      'agent',
    ),
  }),
  redteamSmoke: checked(redteamSmoke, {
    options: options<RedteamSmokeOptions>({ ...long, scenarios: text, out: text }),
  }),
  replay: checkedAsync(replay, { paths, options: options<ReplayOptions>(replaying) }),
  replayTrial: checkedAsync(replayTrial, {
    dir: text,
    id: text,
    options: options<ReplayTrialOptions>({ ...judging, files: texts }),
  }),
  report: checkedAsync(report, { path: text, options: options<ReportOptions>(outputs) }),
  scenario: checkedAsync(scenario, {
    source: text,
    options: options<ScenarioOptions>({ ...hearing, out: text, trial: text, side: text, language: text }, 'out'),
  }),
  server: checkedAsync(server, { options: options<ServerOptions>({ ...long, port: number }) }),
  speechLevelDbov: checked(speechLevelDbov, { clip }),
  stoi: checked(stoi, { clean: clip, degraded: clip }),
  verify: checkedAsync(verify, {
    dir: text,
    options: options<VerifyOptions>({ ...long, scenarios: text, metadataOnly: flag }),
  }),
  voices: checkedAsync(voices, { options: options<VoicesOptions>({ ...models, language: text }) }),
  worker: checkedAsync(worker, {
    options: options<WorkerOptions>({ ...hearing, ...serving, ...callers, agent: definition, detector }),
  }),
  writeWav: checkedAsync(writeWav, { path: text, clip }),
};
