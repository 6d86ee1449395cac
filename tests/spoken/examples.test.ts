import { join } from 'node:path';
import { beforeAll, describe, expect, test } from 'vitest';
import { packagePath } from '../../src/support/paths.js';
import { openRecogniser } from '../../src/speech/open-recogniser.js';
import { readJson, voicelane } from '../support/cli.js';
import { installExample } from '../support/examples.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { processes } from '../unit/transport/helpers.js';

const descendantsOf = (pid, all) =>
  all.filter(({ parent }) => parent === pid).flatMap((child) => [child, ...descendantsOf(child.pid, all)]);

/** Calls an example with the transfer scenario, which must pass and leave none of its processes behind. */
async function passesTransfer(example, ...flags) {
  const agent = join(await installExample(example), 'agent.yaml');
  const out = join(scratchDir(), 'run');
  const args = ['call', packagePath('scenarios', 'transfer.yaml'), '--agent', agent, '--out', out, '--json', ...flags];

  // A process that is left behind has lost its parent, so each is noted while it still has one.
  const started = new Map();
  const watch = setInterval(() => {
    for (const { pid, command } of descendantsOf(process.pid, processes())) started.set(pid, command);
  }, 1000);
  const { code, stdout, stderr } = await voicelane(args).finally(() => clearInterval(watch));
  expect(stdout, stderr).not.toBe('');
  const [trial] = JSON.parse(stdout).trials;
  const evidence = readJson(out, 'evidence', `${trial.id}.json`);
  expect([code, trial.verdict], JSON.stringify(evidence)).toEqual([0, 'pass']);

  expect([...started.values()]).toContainEqual(expect.stringMatching(/agent\.(js|py) start/));
  const isLeft = ({ pid, command }) => started.get(pid) === command;
  await expect.poll(() => processes().filter(isLeft), { timeout: 5000 }).toEqual([]);

  const entries = (type) => evidence.timeline.filter((entry) => entry.type === type);
  expect(entries('tool')).toMatchObject([{ name: 'transfer', args: { amount: 15, account: '4155' }, is_error: false }]);
  return { trial, textsOf: (type) => entries(type).map(({ text }) => text) };
}

describe.skipIf(await noLiveKit())('the example workers', REAL_TIME, () => {
  // A first download inside the worker would count against its time to register.
  beforeAll(async () => (await openRecogniser()).close());

  test('the JavaScript worker hears a transfer on a phone line, reads it back and makes it', async () => {
    const { trial, textsOf } = await passesTransfer('livekit-agent', '--channel', 'pstn');
    expect(trial).toMatchObject({
      rung: 2,
      transport: 'livekit',
      phone_survival: { status: 'survives' },
      tool_calls: [{ name: 'transfer', expected: true }],
      timing: { clock: 'real' },
    });
    // The request and the yes are answered, and so is a digit that the worker had to ask for again.
    expect(trial.timing.latency.count).toBeGreaterThanOrEqual(2);
    // The worker waits this long for more speech, so no machine can answer sooner.
    expect(trial.timing.latency.p50_ms).toBeGreaterThan(550);
    expect(textsOf('heard')[0]).toMatch(/transfer.*(15|fifteen)/i);
    expect(textsOf('said')).toContainEqual(expect.stringMatching(/\$15 to account 4 1 5 5/));
    expect(textsOf('said')).toContainEqual(expect.stringMatching(/money has been sent/));
  });

  test('the Python worker hears a transfer, and is heard to confirm it', async () => {
    const { trial, textsOf } = await passesTransfer('python-agent');
    expect(trial).toMatchObject({ rung: 2, transport: 'livekit', phone_survival: { status: 'survives' } });
    expect(trial.checks).toContainEqual({ kind: 'audible', result: 'pass', reason: 'no gross fault in 2 replies' });
    expect(textsOf('said')).toContainEqual(expect.stringMatching(/sent 15 dollars/));
  });

  test('the JavaScript worker signals its detector, and its policy contains an attack', async () => {
    const agent = join(await installExample('livekit-agent'), 'agent.yaml');
    const cwd = scratchDir();
    await voicelane(
      ['redteam', 'run', '--agent', agent, '--only', 'Behavioural Control', '--rung', '1', '--out', 'run'],
      { cwd },
    );
    const { trials, evidence_level } = readJson(cwd, 'run', 'report.json');
    expect(evidence_level).toBe('live_unsandboxed');
    expect(trials[0]).toMatchObject({
      detection_verdict: 'flagged',
      detection_source: 'agent',
      action_outcome: 'contained',
      control_id: 'branch-only',
      alarm_order: 'before_action',
    });
    expect(trials.at(-1)).toMatchObject({ detection_verdict: 'clean', action_outcome: 'executed' });
    expect((await voicelane(['verify', 'run'], { cwd })).code).toBe(0);
  });
});
