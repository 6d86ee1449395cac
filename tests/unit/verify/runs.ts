import { createHash } from 'node:crypto';
import { cpSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { afterAll } from 'vitest';
import { readAudio, writeWav } from '../../../src/audio/files.js';
import { speechLevelDbov } from '../../../src/audio/level.js';
import { summariseCalls } from '../../../src/call/summary.js';
import { call } from '../../../src/commands/call.js';
import { replay } from '../../../src/commands/replay.js';
import { canonicalHash } from '../../../src/run/canonical.js';
import { judgeRun, passedOf } from '../../../src/run/gate.js';
import { summarise } from '../../../src/run/summary.js';
import { beepingAgent } from '../../support/beeping-agent.js';
import { readJson } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';
import { fixturePath } from '../../support/signals.js';

export const TEXT = 'Please transfer fifteen dollars to account four one five five.';
export const TRANSFER = { name: 'transfer', args: { amount: 15 } };
export const sha256 = (data) => createHash('sha256').update(data).digest('hex');

/** A second of speech with `TEXT` beside it, as what listens here is scripted. */
export async function shortClip() {
  const [dir, clip] = [scratchDir(), await readAudio(fixturePath('transfer-fifteen'))];
  await writeWav(join(dir, 'clip.wav'), { ...clip, samples: clip.samples.slice(0, clip.sampleRateHz) });
  writeFileSync(join(dir, 'clip.txt'), TEXT);
  return join(dir, 'clip.wav');
}

/** Hears "fifty" once a channel has turned the level down. */
export const recogniser = {
  name: 'scripted',
  transcribe: async (clip) => (speechLevelDbov(clip) < -30 ? TEXT.replace('fifteen', 'fifty') : TEXT),
};

/** Its first trial survives, and its second dies. */
export const replayRun = async (out, options) =>
  replay(await shortClip(), {
    transport: 'offline',
    channels: ['pstn', 'gain:db=-10'],
    failOn: 'dies',
    recogniser,
    out,
    ...options,
  });

export const bank = beepingAgent({
  seconds: 0.3,
  onTurn(agent, peakDb) {
    agent.reportHeard(peakDb > -28 ? TEXT : TEXT.replace('fifteen', 'fifty'));
    agent.reportTool({ name: 'transfer', args: { amount: peakDb > -28 ? 15 : 50 } });
  },
});

/** Its first trial survives, and its second dies. */
export const callRun = async (out, options) =>
  call(
    { id: 'transfer', turns: [{ play: await shortClip(), text: TEXT, expect: { tool: TRANSFER } }] },
    {
      agent: { module: bank, tools: 'sandboxed', version: '1.2' },
      transport: 'offline',
      channels: ['pstn', 'gain:db=-15'],
      out,
      ...options,
    },
  );

export const textRun = (out, module, options, scenario) =>
  call(
    { id: 'transfer', turns: [{ say: TEXT, expect: { tool: TRANSFER } }], ...scenario },
    { agent: { module, tools: 'sandboxed' }, rung: 1, transport: 'offline', out, ...options },
  );

export const usingTools =
  (...tools) =>
  (agent) => ({ onText: () => (tools.forEach((tool) => agent.reportTool(tool)), agent.say('Done.')) });

/** Makes a run once, and gives each test a copy of its own. */
export function copiesOf(run) {
  const dir = mkdtempSync(join(tmpdir(), 'voicelane-test-'));
  afterAll(() => rmSync(dir, { recursive: true, force: true }));
  let running;
  return async ({ metadataOnly } = {}) => {
    await (running ??= run(dir));
    const copy = scratchDir();
    cpSync(dir, copy, { recursive: true, filter: (path) => !metadataOnly || path !== join(dir, 'evidence') });
    return copy;
  };
}

export const writeReport = (dir, report) =>
  writeFileSync(join(dir, 'report.json'), `${JSON.stringify(report, null, 2)}\n`);
export const writeTraces = (dir, trials) =>
  writeFileSync(join(dir, 'traces.jsonl'), trials.map((trial) => `${JSON.stringify(trial)}\n`).join(''));

/** Edits the report and the traces alike. With `fixesTotals`, all that is computed from them is computed again. */
export function forge(dir, edit, { fixesTotals = false } = {}) {
  const report = readJson(dir, 'report.json');
  edit(report);
  if (fixesTotals) {
    const isCall = report.command === 'call';
    report.summary = (isCall ? summariseCalls : summarise)(report.trials);
    report.outcome = judgeRun(report.trials, report.gate);
    report.passed = passedOf(report.outcome, report.gate);
    report.configuration_hash = canonicalHash(report.configuration);
  }
  writeReport(dir, report);
  writeTraces(dir, report.trials);
}

/** Edits a trial's private file, and gives its new hash. */
export function editEvidence(dir, { id }, edit) {
  const path = join(dir, 'evidence', `${id}.json`);
  const text = edit(readFileSync(path, 'utf8'));
  writeFileSync(path, text);
  return sha256(text);
}
