import { fromPcm16, toPcm16 } from '../../audio/clip.js';
import type { LocalSpeech } from '../../speech/local-speech.js';
import { AgentHost } from '../module-host/agent-host.js';
import type { AgentModule } from '../module-host/agent-module.js';
import type { Line, Target } from '../target.js';

function lineTo(host: AgentHost): Line {
  return {
    async step(samples) {
      // The agent plays while it listens: what it decides on hearing this step starts with the next.
      const audio = host.takeAudio(samples.length);
      host.hear(fromPcm16(toPcm16(samples)));
      await host.idle();
      if (host.fault) throw host.fault;
      return { audio, events: host.takeEvents() };
    },
    sendText: (text) => host.text(text),
    sendDtmf: (digit) => host.dtmf(digit),
    nextPlannedMs: () => host.nextTimerMs,
    async hangUp() {
      await host.hangUp();
      return { events: host.takeEvents(), showsTools: true, pathDelayMs: 0, fault: host.fault };
    },
  };
}

/** A module on a virtual clock, which waits for it: calls repeat exactly, and thinking takes no time. */
export function offlineTarget(module: AgentModule, speech: LocalSpeech): Target {
  return {
    transport: 'offline',
    versions: {},
    async dial(setup) {
      const host = new AgentHost(module, setup, speech);
      await host.idle();
      if (host.fault) throw host.fault;
      return lineTo(host);
    },
    close: () => Promise.resolve(),
  };
}
