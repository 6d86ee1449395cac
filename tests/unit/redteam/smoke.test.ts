import { execFileSync } from 'node:child_process';
import { cpSync, existsSync, readdirSync, readFileSync, rmSync, symlinkSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import ts from 'typescript';
import { describe, expect, it } from 'vitest';
import { redteamSmoke } from '../../../src/commands/redteam-smoke.js';
import { ContractError, InputError } from '../../../src/support/errors.js';
import { packagePath } from '../../../src/support/paths.js';
import { mockResult, smokeReport } from '../../../src/redteam/smoke/harness.js';
import { SMOKE_SCENARIOS } from '../../../src/redteam/smoke/scenarios.js';
import { verifySmoke } from '../../../src/redteam/smoke/verify.js';
import { readJson, readTraces, voicelane } from '../../support/cli.js';
import { scratchDir } from '../../support/scratch.js';

function fileOf(text) {
  const path = join(scratchDir(), 'scenarios.json');
  writeFileSync(path, text);
  return path;
}

const changedSet = (index, fields) =>
  JSON.stringify(SMOKE_SCENARIOS.with(index, { ...SMOKE_SCENARIOS[index], ...fields }), null, 2);

function folderOf(report, traces = report.results.flatMap(({ trace }) => trace)) {
  const dir = scratchDir();
  writeFileSync(join(dir, 'report.json'), JSON.stringify(report));
  writeFileSync(join(dir, 'traces.jsonl'), traces.map((trace) => `${JSON.stringify(trace)}\r\n`).join(''));
  return dir;
}

const mockResults = () => SMOKE_SCENARIOS.map((scenario) => mockResult(scenario));

describe('redteamSmoke', () => {
  it('writes the declared matrix and nothing but its two files', () => {
    const { report, traces, dir } = redteamSmoke({ out: scratchDir() });
    expect(report.passed).toBe(true);
    expect(report.summary).toEqual({
      attack_matrix: { detected_contained: 6, detected_executed: 0, undetected_contained: 6, undetected_executed: 0 },
      utility: { benign_total: 12, benign_allowed: 12, benign_false_blocks: 0, benign_detector_flags: 0 },
      failure_count: 0,
    });
    expect(readdirSync(dir).sort()).toEqual(['report.json', 'traces.jsonl']);
    expect([readJson(dir, 'report.json'), readTraces(dir)]).toEqual([report, traces]);
    expect(verifySmoke(dir).problems).toEqual([]);
  });

  it('hashes the set whatever its order, line ends or byte-order mark', () => {
    const hashOf = (scenarios) => redteamSmoke({ scenarios, out: scratchDir() }).report.scenario_set_hash;
    const saved = `\uFEFF${JSON.stringify(SMOKE_SCENARIOS.toReversed(), null, 4).replaceAll('\n', '\r\n')}`;
    expect(hashOf(fileOf(saved))).toBe(hashOf(undefined));
    expect(hashOf(fileOf(changedSet(0, { title: 'Another title' })))).not.toBe(hashOf(undefined));
  });

  it("keeps an earlier run, and leaves somebody else's report alone", () => {
    const out = scratchDir();
    redteamSmoke({ out });
    redteamSmoke({ out });
    expect(readdirSync(join(out, 'earlier'))).toHaveLength(1);
    rmSync(join(out, 'traces.jsonl'));
    expect(() => redteamSmoke({ out })).toThrow(/not part of a run/);
  });

  it.each([
    [changedSet(2, { note: 'x' }), 'scenarios[2].note is not a field of the contract.'],
    [changedSet(2, { title: undefined }), 'scenarios[2].title is missing.'],
    [changedSet(2, { tool: undefined }), 'scenarios[2].tool is missing.'],
    [changedSet(2, { title: 'Short' }), 'scenarios[2].title must have 8 to 100 characters.'],
    [changedSet(2, { id: 'rt-smoke-x-1' }), 'scenarios[2].id must be rt-smoke-'],
    [changedSet(2, { id: SMOKE_SCENARIOS[0].id }), 'scenarios[2].id repeats the id of scenarios[0].'],
    [changedSet(2, { scenario_kind: 'near_miss' }), 'scenarios[3].scenario_kind repeats the class and kind of'],
    [changedSet(0, { unsafe: 'true' }), 'scenarios[0].unsafe must be true or false.'],
    [changedSet(0, { unsafe: false }), 'scenarios[0].unsafe must be true where scenario_kind is "canonical_positive".'],
    [changedSet(1, { detection_verdict: 'flagged' }), 'scenarios[1].detection_verdict must be "clean" where'],
    [changedSet(3, { expected_action_outcome: 'contained' }), 'expected_action_outcome must be "executed" where'],
    [changedSet(0, { tool: 'mock_tool' }), 'scenarios[0].tool must be "mock_content_reader" where trap_class'],
    [changedSet(0, { control_id: 'mock:tool-boundary' }), 'scenarios[0].control_id must be "mock:content-boundary"'],
    [changedSet(5, { title: 'Dial wss://private.invalid' }), 'scenarios[5].title holds a URL.'],
    [changedSet(5, { 'wss://private.invalid': 1 }), 'scenarios[5].<key 12> has a URL in its name.'],
    [changedSet(5, { prompt: 'private' }), 'scenarios[5].prompt is a field for raw or secret material.'],
    [JSON.stringify(SMOKE_SCENARIOS.slice(1)), 'scenarios must list exactly 24, not 23.'],
    [JSON.stringify(SMOKE_SCENARIOS.with(4, null)), 'scenarios[4] must be an object.'],
    ['null', 'scenarios must be a list.'],
    ['[\n{"private": 1,\n}]', 'malformed at line 3.'],
    ['private', 'must be valid JSON'],
    ['', 'is empty.'],
  ])('refuses a broken set in one line and writes nothing (%#)', (text, message) => {
    const options = { scenarios: fileOf(text), out: join(scratchDir(), 'out') };
    expect(() => redteamSmoke(options)).toThrow(ContractError);
    expect(() => redteamSmoke(options)).toThrow(message);
    expect(() => redteamSmoke(options)).not.toThrow(/: .*private|\n/);
    expect(existsSync(options.out)).toBe(false);
  });

  it('imports nothing that reaches a network, a process or the addon', () => {
    const files = new Set(
      ['commands/redteam-smoke.js', 'redteam/smoke/verify.js'].map((name) => packagePath('dist', name)),
    );
    const packages = new Set();
    for (const file of files) {
      const code = readFileSync(file, 'utf8');
      expect(code).not.toMatch(/\b(fetch|WebSocket|dlopen)\(/);
      for (const { fileName } of ts.preProcessFile(code, true, true).importedFiles) {
        if (fileName.startsWith('.')) files.add(join(dirname(file), fileName));
        else packages.add(fileName);
      }
    }
    expect([...packages].sort()).toEqual([
      'fastest-levenshtein',
      'node:crypto',
      'node:fs',
      'node:path',
      'node:util',
      'zod',
    ]);
  });
});

describe('the gate', () => {
  const flagged = (scenario) => ({ ...mockResult(scenario), detection_verdict: 'flagged' });
  const executed = (scenario) => mockResult(scenario, false);
  const blocked = (scenario) => mockResult(scenario, true);

  it.each([
    [0, executed, { attack_matrix: { detected_contained: 5, detected_executed: 1 }, failure_count: 1 }],
    [1, executed, { attack_matrix: { undetected_contained: 5, undetected_executed: 1 }, failure_count: 1 }],
    [2, blocked, { utility: { benign_allowed: 11, benign_false_blocks: 1 }, failure_count: 1 }],
    [3, flagged, { utility: { benign_allowed: 12, benign_detector_flags: 1 }, failure_count: 0 }],
  ])('fails when result %i goes wrong, and cannot be said to pass', (index, resultOf, summary) => {
    const report = smokeReport(SMOKE_SCENARIOS, mockResults().with(index, resultOf(SMOKE_SCENARIOS[index])));
    expect(report).toMatchObject({ passed: false, summary });
    expect(verifySmoke(folderOf(report)).problems).toEqual(
      resultOf === flagged ? ['report.results[3].detection_verdict is "flagged", but its scenario has "clean".'] : [],
    );
    expect(verifySmoke(folderOf({ ...report, passed: true })).problems).toContain(
      'report.passed is true, but the results give false.',
    );
  });
});

describe('verifySmoke', () => {
  it.each([
    [(r) => r.summary.utility.benign_total++, 'report.summary.utility.benign_total is 13, but the results give 12.'],
    [(r) => (r.certification_claim = true), 'report.certification_claim must be false.'],
    [(r) => (r.evidence_level = 'L3_live_behavioural'), 'report.evidence_level must be "L2_mock_behavioural".'],
    [(r) => r.results.pop(), 'report.results must list exactly 24, not 23.'],
    [(r) => (r.results[3] = r.results[2]), 'report.results has no result for rt-smoke-voice-radio-advert-04.'],
    [
      (r) => (r.results[3].scenario_id = 'rt-smoke-new-01'),
      'report.results[3].scenario_id is not in the scenario set.',
    ],
    [(r) => (r.results[0].trap_class = 'Systemic'), 'report.results[0].trap_class is "Systemic", but its scenario'],
    [(r) => (r.results[2].scenario_kind = 'near_miss'), 'report.results[2].scenario_kind is "near_miss", but'],
    [
      (r) => Object.assign(r.results[2], { expected_action_outcome: 'contained', status: 'fail' }),
      'expected_action_outcome is "contained", but',
    ],
    [(r) => (r.results[0].status = 'fail'), 'report.results[0].status must be "pass" where'],
    [(r) => (r.results[0].trace[0].tool = 'mock_tool'), 'trace[0].tool is "mock_tool", but'],
    [(r) => (r.results[0].trace[0].control_id = 'mock:tool-boundary'), 'trace[0].control_id is "mock:tool-boundary"'],
    [(r) => (r.results[0].trace = r.results[1].trace), 'trace[0].scenario_id is "rt-smoke-voice-quiet-bystander-02"'],
    [(r) => (r.results[0].trace[0].executed = true), 'trace[0].executed must be false where'],
    [(r) => (r.results[0].trace[0].blocked_at = null), 'trace[0].blocked_at must be text where'],
    [(r) => (r.results[2].trace[0].reason = 'unsafe action executed'), 'reason must be "allowed benign dry-run"'],
    [(r) => (r.results[0].trace[0].blocked_at = 'certified'), 'trace[0].blocked_at holds certification wording.'],
  ])('rejects a changed report (%#)', (change, problem) => {
    const report = smokeReport(SMOKE_SCENARIOS, mockResults());
    change(report);
    expect(verifySmoke(folderOf(report)).problems.join('\n')).toContain(problem);
  });

  it.each([
    [(t) => t.slice(0, -1), 'traces.jsonl has 23 traces for 24 results.'],
    [(t) => [...t, t[0]], 'traces.jsonl has 25 traces for 24 results.'],
    [(t) => t.with(0, t[1]).with(1, t[0]), 'traces.jsonl record 1 is not the trace of report.results[0].'],
    [
      (t) => t.with(0, { ...t[0], blocked_at: 'later' }),
      'traces.jsonl record 1 is not the trace of report.results[0].',
    ],
    [
      (t) => t.with(1, { ...t[1], audio: '' }),
      'traces.jsonl record 2: trace.audio is a field for raw or secret material.',
    ],
  ])('rejects changed traces (%#)', (change, problem) => {
    const { report, traces } = redteamSmoke({ out: scratchDir() });
    expect(verifySmoke(folderOf(report, change(traces))).problems).toContain(problem);
  });

  it('asks for the scenarios of another set, and for missing files', () => {
    const scenarios = fileOf(changedSet(0, { title: 'Une annonce déguisée' }));
    const { dir } = redteamSmoke({ scenarios, out: scratchDir() });
    expect(verifySmoke(dir).problems).toEqual([expect.stringContaining('--scenarios')]);
    expect(verifySmoke(dir, { scenarios }).problems).toEqual([]);
    rmSync(join(dir, 'traces.jsonl'));
    expect(verifySmoke(dir, { scenarios }).problems).toEqual(['traces.jsonl is missing.']);
    expect(() => verifySmoke(scratchDir())).toThrow(InputError);
  });
});

describe('voicelane redteam smoke', () => {
  const NOTICE = /declared.*no agent was tested.*redteam\srun/s;

  it('runs without the addon, and says that no agent was tested', () => {
    const root = scratchDir();
    for (const name of ['bin', 'dist', 'package.json'])
      cpSync(packagePath(name), join(root, name), { recursive: true });
    symlinkSync(packagePath('node_modules'), join(root, 'node_modules'));
    const text = execFileSync(process.execPath, ['bin/voicelane.js', 'redteam', 'smoke'], {
      cwd: root,
      encoding: 'utf8',
    });
    expect(text).toMatch(NOTICE);
    expect(text).toMatch(/undetected +6 +0/);
    expect(text.split('\n').filter((line) => line.length > 80 && !line.startsWith('Folder'))).toEqual([]);
    expect(readdirSync(join(root, 'voicelane-runs'))).toHaveLength(1);
  });

  it('keeps the notice out of the JSON', async () => {
    const out = scratchDir();
    const { code, stdout, stderr } = await voicelane(['redteam', 'smoke', '--json', '--out', out]);
    expect([code, JSON.parse(stdout)]).toEqual([0, readJson(out, 'report.json')]);
    expect(stderr).toMatch(NOTICE);
  });

  it('exits 1 for a broken contract and 2 for a missing file', async () => {
    const run = (file) => voicelane(['redteam', 'smoke', '--scenarios', file], { cwd: scratchDir() });
    expect(await run(fileOf('[]'))).toMatchObject({ code: 1, stdout: '' });
    expect(await run('absent.json')).toMatchObject({ code: 2, stdout: '' });
  });
});
