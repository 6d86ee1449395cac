import { fromPcm16, quantise, toPcm16 } from '../../audio/clip.js';
import { HeldTap, MODULE_REPORTS, tapWitness } from '../../witnesses/tap.js';
import type { ConnectorFacts, Line } from '../connector.js';
import type { ConnectorOptions, OpenPath } from '../kind.js';
import { AgentHost } from '../module-host/agent-host.js';
import { loadModule } from '../module-host/load.js';

function lineTo(host: AgentHost): Line {
  const tap = new HeldTap(MODULE_REPORTS);
  tap.seen = { showsTools: true };
  return {
    tap,
    get hungUpAtMs() {
      return tap.hungUpAtMs;
    },
    async step(samples) {
      // The agent plays while it listens: what it decides on hearing this step starts with the next.
      const audio = host.takeAudio(samples.length);
      host.hear(fromPcm16(toPcm16(samples)));
      await host.idle();
      if (host.fault) throw host.fault;
      tap.add(host.takeEvents());
      return audio;
    },
    sendText: (text) => host.text(text),
    sendDtmf: (digit) => host.dtmf(digit),
    nextPlannedMs: () => host.nextTimerMs,
    async hangUp() {
      await host.hangUp();
      tap.add(host.takeEvents());
      return { recogniser: host.recogniser, fault: host.fault };
    },
  };
}

/** Hands over 16-bit samples in process, on a virtual clock: calls repeat exactly, and a module's thinking takes no time. */
export async function openOffline(facts: ConnectorFacts, { agent, speech }: ConnectorOptions): Promise<OpenPath> {
  const loaded = await loadModule(agent);
  return {
    facts,
    versions: {},
    witnesses: [tapWitness(MODULE_REPORTS)],
    standsInFor: ['mocks', 'transfers'],
    async dial(setup) {
      const host = new AgentHost(loaded!.module, setup, speech!);
      await host.idle();
      if (host.fault) throw host.fault;
      return lineTo(host);
    },
    carry: (outgoing, options) =>
      Promise.resolve(outgoing.map(({ clip }) => (options?.onDelivered?.(), { clip: quantise(clip) }))),
    close: () => Promise.resolve(loaded?.unload()),
  };
}
