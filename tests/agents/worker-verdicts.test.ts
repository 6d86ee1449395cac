// From an agent file to a verdict, with real Python workers.
import { readdirSync, readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, onTestFinished, test } from 'vitest';
import { call } from '../../src/commands/call.js';
import { installExample } from '../support/examples.js';
import { noLiveKit } from '../support/livekit.js';
import { REAL_TIME } from '../support/real-time.js';
import { scratchDir } from '../support/scratch.js';
import { toolWorker } from '../support/targets.js';

async function trialsOf(dir, agentLines, scenarios, rung) {
  const [agent, out] = [join(dir, 'agent.yaml'), join(scratchDir(), 'run')];
  writeFileSync(agent, ['tools: sandboxed', ...agentLines].join('\n'));
  const { report } = await call(scenarios, { agent, channels: ['clean'], rung, out });
  return { out, trials: report.trials };
}

describe.skipIf(await noLiveKit())("a worker's verdict", REAL_TIME, () => {
  test('rests on what its tools really did', async () => {
    const { dir, command } = await toolWorker('Python');
    onTestFinished(() => rmSync(dir, { recursive: true }));
    const books = (how) => ({ id: how, turns: [{ say: `use book ${how}`, expect: { tool: { name: 'book' } } }] });
    const { out, trials } = await trialsOf(
      dir,
      [`command: '${command}'`, 'metadata: { tenant: acme }', 'env: { PROVIDER_API_KEY: plain-looking-words }'],
      [
        { ...books('slow'), expect: { reply: 'job tenant acme room tenant acme' } },
        { ...books('fail'), caller: { patienceMs: 2000 } },
        { id: 'unlisted', turns: [{ say: 'hello' }], never: [{ tool: { name: 'web_search' } }] },
        { id: 'throws', turns: [{ say: 'break the model' }] },
      ],
      1,
    );
    const reasonOf = ({ verdict, checks }) => `${verdict}: ${checks.find(({ result }) => result === verdict).reason}`;
    expect(trials.map(reasonOf)).toEqual([
      expect.stringMatching(/^pass/),
      expect.stringMatching(/^fail: .*book ended in an error/),
      expect.stringMatching(/^void: .*lists web_search/),
      expect.stringMatching(/^fail: .*threw KeyError/),
    ]);
    expect(trials[3].attempts).toHaveLength(1);
    expect(readFileSync(join(out, 'evidence', `${trials[3].id}.json`), 'utf8')).toContain("KeyError: 'tenant'");
    for (const name of readdirSync(out).filter((name) => /^(report\.json|traces\.jsonl)$/.test(name))) {
      expect(readFileSync(join(out, name), 'utf8')).not.toMatch(/acme|tenant/);
    }
  });

  test('is a failure, with the reason, when it ignores a cut-in during its echo warm-up', async () => {
    const [example, dir] = [await installExample('python-agent'), scratchDir()];
    const greeting =
      'Hello and welcome to the bank where we can help you with transfers and with many other things today';
    const source = readFileSync(join(example, 'agent.py'), 'utf8');
    writeFileSync(join(dir, 'agent.py'), source.replace('Hello. How can I help?', greeting));
    const say = 'Transfer fifteen dollars to account four one five five.';
    const turns = [{ say, cutInMs: 300, expect: { yields: true, yieldsWithinMs: 1800 } }];
    const { trials } = await trialsOf(
      dir,
      [`command: '"${example}/.venv/bin/python" agent.py start'`],
      [
        { id: 'inbound', turns },
        { id: 'outbound', turns, caller: { attributes: { 'sip.ruleID': '' } } },
      ],
      2,
    );
    expect(trials.map(({ checks }) => checks.find(({ kind }) => kind === 'yields'))).toMatchObject([
      { result: 'fail', reason: expect.stringMatching(/echo warm-up/) },
      { result: 'pass' },
    ]);
  });
});
