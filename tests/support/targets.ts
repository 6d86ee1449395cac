import { cpSync, existsSync, mkdtempSync, readFileSync, symlinkSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import getPort from 'get-port';
import { concatSamples } from '../../src/audio/clip.js';
import { openAgent } from '../../src/call/open-agent.js';
import { WitnessedLine } from '../../src/call/witnessed-line.js';
import { LocalSpeech } from '../../src/speech/local-speech.js';
import { packagePath } from '../../src/support/paths.js';
import { installExample, installOldPython } from './examples.js';
import { envWithoutLiveKit } from './livekit.js';
import { tone } from './signals.js';

export const PHONE = '+15555550100';
const STEP = 320;
const WAIT_LIMIT_MS = 20_000;

export const specOf = (runs, fields = {}) => ({
  runs,
  label: 'test',
  tools: 'sandboxed',
  dir: tmpdir(),
  env: {},
  allowTools: [],
  ...fields,
});
export const moduleSpec = (module) => specOf({ kind: 'module', load: async () => module });
export const open = (spec, { transport = 'livekit', ...options } = {}) =>
  openAgent(spec, transport, { env: envWithoutLiveKit(), speech: new LocalSpeech(), ...options });

/** A test agent in a new folder, which the test must remove, with the example's packages. */
async function copyAgent(name) {
  const dir = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  cpSync(packagePath('tests', 'support', name), dir, { recursive: true });
  symlinkSync(join(await installExample('livekit-agent'), 'node_modules'), join(dir, 'node_modules'));
  writeFileSync(join(dir, 'package.json'), '{ "type": "module" }');
  return dir;
}

const NODE_WORKER = `"${process.execPath}" worker.js start`;

/** The tone worker. */
export async function workerSpec(env = {}) {
  const dir = await copyAgent('tone-agent');
  return specOf(
    { kind: 'command', command: NODE_WORKER },
    { dir, env: { HEALTH_PORT: String(await getPort()), ...env } },
  );
}

/** The folder of the tool worker, or of another with both languages, and its command in one of the frameworks. */
export async function toolWorker(framework: 'JavaScript' | 'Python' | 'old Python', name = 'tool-agent') {
  const dir = await copyAgent(name);
  if (framework === 'JavaScript') return { dir, command: NODE_WORKER };
  const python =
    framework === 'Python' ? join(await installExample('python-agent'), '.venv/bin/python') : await installOldPython();
  return { dir, command: `"${python}" worker.py start` };
}

/** The processes that the tone worker has recorded, its own first. */
export function pidsOf({ dir }) {
  const path = join(dir, 'pids');
  return existsSync(path) ? readFileSync(path, 'utf8').split('\n').filter(Boolean).map(Number) : [];
}

/** The loud stretches of 16 kHz audio, to the millisecond. */
export function loudSpans(samples) {
  const spans = [];
  samples.forEach((sample, i) => {
    if (Math.abs(sample) < 0.1) return;
    if (i / 16 - spans.at(-1)?.endMs < 100) spans.at(-1).endMs = i / 16;
    else spans.push({ startMs: i / 16, endMs: i / 16 });
  });
  return spans;
}

/** Dials, and drives the line with raw steps. */
export async function dial(target, rung = 2, attributes = {}, setup = {}) {
  const line = await WitnessedLine.dial(target.connector, target.witnesses, {
    rung,
    attributes: { 'sip.phoneNumber': PHONE, ...attributes },
    ...setup,
  });
  const blocks = [];
  const call = {
    line,
    nowMs: 0,
    events: [],
    spoken: [],
    heard: () => concatSamples(blocks),
    of: (type) => call.events.filter((event) => event.type === type),
    texts: (type) => call.of(type).map(({ text }) => text),
    async step(samples = new Float32Array(STEP)) {
      const { audio, events } = await line.step(samples);
      blocks.push(audio);
      call.events.push(...events);
      call.nowMs += 20;
    },
    async wait(ms) {
      for (const endMs = call.nowMs + ms; call.nowMs < endMs;) await call.step();
    },
    async until(isDone) {
      for (const endMs = call.nowMs + WAIT_LIMIT_MS; !isDone(); await call.step()) {
        if (call.nowMs > endMs) throw new Error(`Never came true: ${isDone}\n${JSON.stringify(call.events)}`);
      }
    },
    untilSaid: (text) => call.until(() => call.texts('said').includes(text)),
    async play(hz, ms, afterStep = () => {}) {
      const { samples } = tone(hz, { seconds: ms / 1000 });
      call.spoken.push({ startMs: call.nowMs, endMs: call.nowMs + ms });
      for (let at = 0; at < samples.length; at += STEP)
        await call.step(samples.slice(at, at + STEP)).then(() => afterStep(at / 16));
    },
    async hangUp() {
      const report = await line.hangUp({ caller: call.spoken, agent: loudSpans(call.heard()) });
      call.events.push(...report.events);
      return report;
    },
  };
  return call;
}
