import { randomUUID } from 'node:crypto';
import { concatSamples, SPEECH_RATE_HZ } from '../audio/clip.js';
import { applyRest, createStream } from '../channel/apply.js';
import { applyToText } from '../channel/text.js';
import type { Channel } from '../channel/channel.js';
import { stoiApart } from '../measure/stoi-apart.js';
import { stoi } from '../measure/stoi.js';
import { AgentCrash, CallFault } from '../support/call-fault.js';
import { describeExit, lastLogLine, startChild } from '../support/child-process.js';
import type { Progress } from '../support/progress.js';
import { Random } from '../support/random.js';
import type { AudioRecord } from '../records/run.js';
import { type EvidenceFolder, saltOf } from '../run/evidence.js';
import { StageRecorder } from '../run/stages.js';
import { inheritedEnv, maskSecrets } from '../support/secrets.js';
import type { CallLog } from './call-log.js';
import { scriptedCaller } from './callers/scripted.js';
import { Conversation, type Medium } from './conversation.js';
import type { Script } from './callers/script.js';
import type { Observed } from './checks/check.js';
import type { LocalSpeech } from '../speech/local-speech.js';
import type { AgentSpec } from './agent/agent-file.js';
import type { OpenAgent } from './open-agent.js';
import { standInsOf } from './scenario/stand-ins.js';
import { keepWatch } from './vigil.js';
import { type CallEnd, WitnessedLine } from './witnessed-line.js';
import { wayBackOf } from '../channel/way-back.js';
import { Ear } from './hearing/ear.js';
import { Listening } from './hearing/listening.js';
import { isLostInEcho } from './checks/echo.js';
import { wiringOf } from '../channel/wire.js';
import { factsOf } from '../connectors/table.js';
import { combineConditions, type Conditions } from '../channel/conditions.js';
import type { CallerReply } from '../records/call.js';
import { DEFAULT_LANGUAGE } from '../speech/language.js';
import { GoalCaller } from './callers/goal.js';
import type { CallerModel } from './callers/model.js';

export const RESET_LIMIT_MS = 60_000;

export interface CallRig extends Omit<OpenAgent, 'needs' | 'close'> {
  readonly agent: AgentSpec;
  readonly speech: LocalSpeech;
  readonly folder: EvidenceFolder;
  readonly progress: Progress;
  readonly signal?: AbortSignal;
  /** Where a scenario has a goal. */
  readonly model?: CallerModel;
}

/** One call as it went, before it is judged. */
export interface PlacedCall {
  readonly log: CallLog;
  readonly line: CallEnd;
  readonly observed: Observed;
  readonly measured: Conditions;
  /** Empty at rung 1. */
  readonly audio: AudioRecord[];
  /** Of what the channel gave, against what the caller spoke. */
  readonly stoi: number | null;
  readonly salt: string;
  /** Holds the agent's audio, until that has been heard. */
  readonly ear?: Ear;
  readonly callerReplies?: CallerReply[];
  readonly returnChain?: string;
  readonly returnMeasured?: Conditions;
}

async function reset({ reset: command, dir, env }: AgentSpec): Promise<void> {
  if (!command) return;
  const child = startChild(command, [], { shell: true, cwd: dir, env: { ...inheritedEnv(), ...env } });
  child.process.stdin.end();
  const timer = setTimeout(() => void child.stop(), RESET_LIMIT_MS);
  const exit = await child.exited.finally(() => clearTimeout(timer));
  if (exit.code === 0) return;
  const detail = `It ${describeExit(exit)}, and has ${RESET_LIMIT_MS / 1000} s to succeed. Run it by hand in ${dir}.`;
  throw new CallFault("the agent's reset command failed", detail, maskSecrets(lastLogLine(child), env));
}

function asFault(error: unknown): CallFault {
  if (error instanceof CallFault) return error;
  throw error;
}

/** An agent that crashes as it answers has had its call, which is over at once. */
function asEndedLine(error: unknown): Pick<WitnessedLine, 'step' | 'sendText' | 'sendDtmf' | 'hangUp'> | CallFault {
  const fault = asFault(error);
  if (!(fault instanceof AgentCrash)) return fault;
  return {
    step: () => Promise.reject(fault),
    sendText() {},
    sendDtmf() {},
    hangUp: () => Promise.resolve({ events: [], showsTools: false, pathDelayMs: 0 }),
  };
}

function observedOn(line: PlacedCall['line'], allowTools: readonly string[]): Observed {
  const { showsTools, toolGap, listedTools, echoWarmUpMs, unjudgeable, fault } = line;
  const ending = fault instanceof AgentCrash ? { crash: fault.message } : fault && { isSpoiled: true };
  return { showsTools, toolGap, listedTools, echoWarmUpMs, unjudgeable, allowTools, ...ending };
}

function textMedium(channel: Channel, seed: number): Medium {
  // Each message has a random seed of its own, or saying it again could never help.
  const random = new Random(seed, 'messages');
  return { rung: 1, corrupt: (text) => applyToText(text, channel, { seed: random.below(2 ** 32) }) };
}

async function soundMedium(
  { scenario }: Script,
  stages: StageRecorder,
  simulated: Channel,
  seed: number,
  rig: CallRig,
): Promise<Medium> {
  const { connector } = rig;
  const speech = scenario.caller.language ? await rig.speech.inLanguage(scenario.caller.language) : rig.speech;
  const [sampleRateHz, back] = [SPEECH_RATE_HZ, wayBackOf(stages.channel, simulated.steps.length)];
  const backSeed = new Random(seed, 'return').below(2 ** 32);
  const ear = new Ear(speech, back.steps.length > 0 ? createStream(back, { sampleRateHz, seed: backSeed }) : undefined);
  return {
    rung: 2,
    operator: createStream(simulated, { sampleRateHz, seed, onFarEnd: ear.onFarEnd }, stages.tap),
    listening: new Listening(ear, scenario.caller.listens === true, connector.facts.hasRealClock),
  };
}

/** Resets the agent, calls it, plays the script and hangs up. A fault of the rig is in the result, with all that was seen. */
export async function placeCall(script: Script, channel: Channel, seed: number, rig: CallRig): Promise<PlacedCall> {
  const { agent, connector, witnesses, folder, signal } = rig;
  const { rung, scenario } = script;
  const stages = new StageRecorder(channel);
  const { simulated, wire } = wiringOf(channel, seed, factsOf(connector.name).packetCodecs);
  const medium = rung === 1 ? textMedium(channel, seed) : await soundMedium(script, stages, simulated, seed, rig);
  const attributes = { 'sip.phoneNumber': scenario.caller.phoneNumber, ...scenario.caller.attributes };
  const line = await reset(agent)
    .then(() =>
      WitnessedLine.dial(connector, witnesses, { rung, attributes, wire, standIns: standInsOf(scenario, agent) }),
    )
    .catch(asEndedLine);
  const allowTools = [...agent.allowTools, ...(scenario.allowTools ?? [])];
  if (line instanceof CallFault) {
    const log = { rung, utterances: [], events: [], agentVoiced: [] };
    const report = { showsTools: false, pathDelayMs: 0, fault: line, log: line.log };
    return {
      log,
      line: report,
      observed: observedOn(report, allowTools),
      measured: {},
      audio: [],
      stoi: null,
      salt: randomUUID(),
    };
  }

  const call = new Conversation(line, medium, signal, connector.facts.hasRealClock);
  const hasEcho = channel.steps.some(({ needsCall }) => needsCall) || undefined;
  if (hasEcho) call.isPointless = () => isLostInEcho(call, call.nowMs);
  const { goal, facts, caller: settings } = scenario;
  const brief = goal && { ...goal, facts, language: settings.language ?? DEFAULT_LANGUAGE };
  const modelled = brief && new GoalCaller(rig.model!, brief, settings, (words) => script.cueOf(words), seed);
  const itsPhone = modelled && call.phoneFor(modelled.sees);
  const caller = scriptedCaller(script, allowTools, modelled && (() => modelled.play(itsPhone!)));
  const failure = await caller
    .play(call.phoneFor(caller.sees))
    .then(() =>
      keepWatch(call, scenario, () => (line instanceof WitnessedLine ? line.line.nextPlannedMs?.() : undefined)),
    )
    .catch((error: unknown) => error);
  const { events, ...report } = await line.hangUp({
    caller: call.utterances.flatMap(({ allVoiced }) => allVoiced),
    agent: call.agentVoiced,
  });
  signal?.throwIfAborted();
  // The line knows more once it is closed: what looked like a fault of the rig may have been the agent's crash.
  const fault = failure === undefined || report.fault instanceof AgentCrash ? report.fault : asFault(failure);
  const { utterances, agentVoiced, watch } = call;
  const ended = { ...report, fault, log: fault?.log ?? report.log };
  const outcome = {
    log: { rung, utterances, events: [...call.events, ...events], agentVoiced, watch },
    line: ended,
    callerReplies: modelled?.replies,
    observed: {
      ...observedOn(ended, allowTools),
      hasEcho,
    },
  };
  if (medium.rung === 1)
    return { ...outcome, measured: {}, audio: [], stoi: null, salt: saltOf(JSON.stringify(scenario)) };

  const { ear } = medium.listening;
  await ear.end();
  // The channel runs a little ahead of the line. Every stage is cut to what was sent.
  const given = concatSamples(call.audio.sent);
  // What happened on a real wire is kept as an ordinary receiver would have heard it.
  const samples = wire
    ? await applyRest(given, channel, simulated.steps.length, { sampleRateHz: SPEECH_RATE_HZ, seed }, stages.tap)
    : given;
  const sent = { samples, sampleRateHz: SPEECH_RATE_HZ };
  const spoken = { ...sent, samples: concatSamples(call.audio.spoken).subarray(0, sent.samples.length) };
  return {
    ...outcome,
    ear,
    measured: combineConditions([medium.operator.measured(), report.measured ?? {}]),
    returnChain: wayBackOf(channel, simulated.steps.length).chain || undefined,
    returnMeasured: ear.wayBack?.measured(),
    audio: [
      { stage: 'source', sha256: folder.saveAudio(spoken) },
      ...stages.save(folder, sent),
      { stage: 'sent', sha256: folder.saveAudio(sent) },
      { stage: 'agent', sha256: folder.saveAudio(ear.left.whole) },
      ...(ear.wayBack ? [{ stage: 'returned', sha256: folder.saveAudio(ear.arrived.whole) }] : []),
    ],
    // Other calls may be under way, and their audio cannot wait.
    stoi: await (connector.facts.hasRealClock ? stoiApart : stoi)(spoken, sent),
    salt: saltOf(spoken.samples),
  };
}
