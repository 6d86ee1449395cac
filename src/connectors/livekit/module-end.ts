import { setTimeout as sleep } from 'node:timers/promises';
import { concatSamples, type Span, toPcm16 } from '../../audio/clip.js';
import type { Endpoint } from '../../livekit/endpoint.js';
import { machineMs, SAMPLES_PER_MS, Timeline } from '../../livekit/timeline.js';
import type { LocalSpeech } from '../../speech/local-speech.js';
import { CallFault } from '../../support/call-fault.js';
import { MODULE_REPORTS } from '../../witnesses/tap.js';
import { AgentHost } from '../module-host/agent-host.js';
import type { AgentModule } from '../module-host/agent-module.js';
import { STEP_MS } from '../connector.js';
import { CHAT_TOPIC, type RoomCall } from './room-call.js';
import type { FarEnd, FarReport } from './room-line.js';

/** The module's audio is sent a frame and this long after its time, so that a pause of the main process leaves no gap. */
export const MODULE_HOLD_MS = 140;
/** Silence before a call in sound, while the jitter buffers find their depth. */
const LEAD_IN_MS = 1000;
const STEP_SAMPLES = STEP_MS * SAMPLES_PER_MS;

/** Puts a module in the room as a participant of its own. */
export async function connectModule(call: RoomCall, module: AgentModule, speech: LocalSpeech): Promise<FarEnd> {
  const caller = await call.addCaller({ textTopics: [], byteTopics: [] });
  const agent = await call.addEndpoint('voicelane-agent', { textTopics: [CHAT_TOPIC], byteTopics: [] });
  for (const side of [caller, agent]) {
    side.send({ type: 'listen' });
    side.listen((message) => {
      if (message.type === 'ended') call.fail(new CallFault('the room was closed in the call', message.reason));
    });
  }
  await call.waitUntilJoined(() => [caller, agent].every((side) => side.hasJoined && side.readings.length > 0));
  if (call.setup.rung === 2) await sleep(LEAD_IN_MS);

  const host = new AgentHost(module, { ...call.setup, attributes: agent.peerAttributes! }, speech);
  await host.idle();
  if (host.fault) throw host.fault;
  return new ModuleEnd(call, caller, agent, host);
}

/** Drives the module by the audio that reaches its participant. Its events need not cross the room. */
class ModuleEnd implements FarEnd {
  readonly carries = MODULE_REPORTS;
  #heard?: Timeline;
  #unread: Float32Array = new Float32Array();
  #stepAtMs = 0;
  #wasThinking?: boolean;
  readonly #lent: Span[] = [];

  constructor(
    readonly call: RoomCall,
    readonly caller: Endpoint,
    readonly agent: Endpoint,
    readonly host: AgentHost,
  ) {
    agent.listen((message) => {
      if (!this.#heard) return;
      if (message.type === 'reading' && message.reading.atMs - agent.lastPacketAtMs! > call.limits.stalledMs) {
        call.fail(new CallFault('no audio came from the server', 'It has died or is frozen.'));
      }
      if (message.type === 'dtmf') host.dtmf(message.digit);
      else if (message.type === 'message' && typeof message.message.body === 'string') host.text(message.message.body);
      else if (message.type === 'audio') {
        this.#heard.add(message);
        this.#hear(this.#heard.take());
      }
    });
  }

  start(originMs: number): void {
    this.#heard = new Timeline(originMs);
    this.#stepAtMs = originMs;
  }

  async finish(): Promise<FarReport> {
    const { host, agent, caller } = this;
    this.#heard = undefined;
    const longestGapMs = Math.max(caller.longestGapMs, caller.readings.at(-1)!.atMs - caller.lastPacketAtMs!);
    await host.hangUp();
    this.#report(machineMs());
    const { readings, lost } = agent;
    return {
      sight: { showsTools: true },
      recogniser: host.recogniser,
      readings,
      lost,
      heldMs: MODULE_HOLD_MS + this.call.frameMs,
      longestGapMs,
      lent: this.#lent,
    };
  }

  nextPlannedMs(): number {
    return this.host.nextTimerMs;
  }

  #hear(samples: Float32Array): void {
    this.#unread = concatSamples([this.#unread, samples]);
    while (this.#unread.length >= STEP_SAMPLES) {
      const atMs = this.#stepAtMs + MODULE_HOLD_MS + this.call.frameMs;
      this.agent.play({ atMs, pcm: toPcm16(this.host.takeAudio(STEP_SAMPLES)) });
      this.host.hear(this.#unread.subarray(0, STEP_SAMPLES));
      this.#unread = this.#unread.subarray(STEP_SAMPLES);
      this.#stepAtMs += STEP_MS;
      // Held like the audio, so that no event runs ahead of the speech that goes with it.
      this.#report(atMs);
    }
    this.agent.flush();
  }

  #report(atMs: number): void {
    const { host, call } = this;
    for (const event of host.takeEvents()) call.emit({ ...event, atMs });
    if (host.isThinking) {
      const startMs = this.#wasThinking ? this.#lent.pop()!.startMs : atMs;
      this.#lent.push({ startMs, endMs: atMs + STEP_MS });
    }
    if (host.isThinking !== this.#wasThinking) {
      this.#wasThinking = host.isThinking;
      call.emit({ type: 'state', state: host.isThinking ? 'thinking' : 'listening', atMs });
    }
    if (host.fault) call.fail(host.fault);
  }
}
