import { execFileSync } from 'node:child_process';
import { readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { concatSamples } from '../../src/audio/clip.js';
import { readAudio, writeWav } from '../../src/audio/files.js';
import { margin } from '../../src/commands/margin.js';
import { redteamRun } from '../../src/commands/redteam-run.js';
import { redteamSmoke } from '../../src/commands/redteam-smoke.js';
import { replay } from '../../src/commands/replay.js';
import { packagePath } from '../../src/support/paths.js';
import { writePage } from '../../src/report/page/write-page.js';
import { scratchDir } from '../support/scratch.js';
import { fixturePath } from '../support/signals.js';
import { callRun, recogniser, replayRun, shortClip, TEXT, textRun, usingTools } from '../unit/verify/runs.js';
import { decoded, expectAccessible, playing, useChromium } from './chromium.js';

const open = useChromium();
const MARKUP = '</script><!--<script><img src=x onerror="window.ran=1">';
const textsOf = (page, selector) => page.locator(selector).allInnerTexts();
const wavOf = (dir, trial, name) =>
  join(dir, 'evidence', `${trial.audio_hashes.find(({ stage }) => stage === name).sha256}.wav`);

function correlation(a, b) {
  const dot = (x, y) => a.reduce((sum, _, index) => sum + x[index] * y[index], 0);
  return dot(a, b) / Math.sqrt(dot(a, a) * dot(b, b));
}

describe('a replay', () => {
  it("with labels alone shows the twin's words as the twin's, and the term that is set aside", async () => {
    const clip = await shortClip();
    rmSync(clip.replace(/wav$/, 'txt'));
    const options = { transport: 'offline', channels: ['gain:db=-10'], recogniser, out: scratchDir() };
    const { dir } = await replay(clip, { ...options, expect: ['savings', 'fifteen', '4155'] });
    const page = await open(await writePage(dir));
    expect(await page.innerText('.tiles')).toMatch(/Key terms set aside\s+1\s+of 3/i);
    await page.click('.cell');
    await page.waitForSelector('.words');
    expect(await textsOf(page, '.heading .term')).toEqual(['15 → 50 wrong value', 'savings set aside']);
    expect(await page.innerText('.words .legend')).toMatch(/^Clean twin/i);
    expect(await page.textContent('main')).not.toMatch(/said/i);
    await expectAccessible(page);
  });

  it('opens on the gate, and leads by keyboard to the wrong value and its sound', async () => {
    const { dir, report } = await replayRun(scratchDir(), { channels: ['gain:db=0', 'gain:db=-10'], blame: true });
    const page = await open(await writePage(dir));
    expect(await page.innerText('h1')).toBe('The gate failed');
    expect(await page.innerText('.trials')).toMatch(/15 → 50 wrong value[^]*Blamed: gain/);
    await page.waitForSelector('.plot svg circle');
    await expectAccessible(page);

    for (let presses = 0; presses < 10 && (await page.locator('.cell:focus').count()) === 0; presses++)
      await page.keyboard.press('Tab');
    await page.keyboard.press('ArrowRight');
    await page.keyboard.press('Enter');
    await page.waitForSelector('.play[aria-disabled=false]');
    expect(page.url()).toMatch(new RegExp(`#trial=${report.trials[1].id}$`));
    expect(await page.locator('h1:focus').count()).toBe(1);
    expect(await page.innerText('.words .key.changed')).toMatch(/15[^]*50[^]*wrong value/);
    expect(await page.innerText('.takes label:has(em)')).toContain('gain');
    await page.keyboard.press('Space');
    const [sound] = await playing(page, 1, 0);
    const { samples } = await readAudio(wavOf(dir, report.trials[1], 'received'));
    expect(correlation(await decoded(page, sound, 1), samples)).toBeGreaterThan(0.99999);
    await expectAccessible(page);
  });

  it('plays compressed and linked audio, and switches stage without stopping or losing its place', async () => {
    const [clip, path] = [await readAudio(fixturePath('transfer-fifteen')), join(scratchDir(), 'long.wav')];
    await writeWav(path, { ...clip, samples: concatSamples(Array(5).fill(clip.samples)) });
    const channels = ['gain:db=-10,noise:snrDb=20,g711u:lossTrace=0000000000000000000000110'];
    const { dir, report } = await replay(path, {
      text: TEXT,
      recogniser,
      channels,
      transport: 'offline',
      out: scratchDir(),
      page: false,
    });
    const [trial, embedding] = [report.trials[0], await writePage(dir)];
    // As a trial is shown when the page had no room for its audio.
    const linking = join(dir, 'full.html');
    writeFileSync(linking, readFileSync(embedding, 'utf8').replace(/(id="audio">)[^<]*/, '$1{}'));

    for (const file of [linking, embedding]) {
      const page = await open(file, `#trial=${trial.id}`);
      await page.waitForSelector('.play[aria-disabled=false]');
      await page.getByLabel('Position').fill('8000');
      await page.click('.play');
      const [received] = await playing(page, 1, 8.1);
      expect(await page.innerText('main')).toContain('40 ms at 0.44 s, 40 ms at 0.94 s');
      await page.keyboard.press('1');
      await page.waitForSelector('.voice .lost', { state: 'detached' });
      const [twin] = await playing(page, 1, 0);
      expect(twin.src).not.toBe(received.src);
      expect(twin.currentTime).toBeGreaterThanOrEqual(received.currentTime);
      await playing(page, 1, twin.currentTime);
      if (file === linking) {
        expect(twin.src).toContain(`/evidence/${trial.audio_hashes[0].sha256}.wav`);
        continue;
      }
      expect(await page.innerText('main')).toContain('compressed with Opus');
      await page.waitForFunction(
        () => document.querySelector('.wave > div')?.shadowRoot.querySelectorAll('canvas').length > 1,
      );
      for (const [sound, stage] of [
        [received, 'received'],
        [twin, 'clean_twin'],
      ]) {
        const { samples } = await readAudio(wavOf(dir, trial, stage));
        expect(correlation(await decoded(page, sound, 3), samples)).toBeGreaterThan(0.98);
      }
    }
  });

  it('keeps markup as text, and gives a command that works after the folder has moved', async () => {
    const [home, name] = [scratchDir(), '<img src=x onerror=window.ran=1>'];
    const [clip, module] = [join(home, `${name}.wav`), join(home, 'hears.mjs')];
    renameSync(await shortClip(), clip);
    writeFileSync(module, `export default () => ${JSON.stringify(MARKUP)};`);
    const { dir, report } = await replay(clip, {
      text: TEXT,
      recogniser: module,
      transport: 'offline',
      out: join(home, 'run'),
    });
    const moved = join(home, `it's a "$run" #1`);
    renameSync(dir, moved);
    const page = await open(join(moved, 'report.html'), `#trial=${report.trials[0].id}`);
    expect(await page.innerText('h1')).toContain(name);
    expect(await textsOf(page, '.facts dd')).toContain(MARKUP);
    expect(await page.evaluate(() => [window.ran, document.images.length])).toEqual([undefined, 0]);

    const command = (await textsOf(page, '.command code')).at(-1).replace('YOUR_RECOGNISER', './hears.mjs');
    const script = `voicelane() { "$NODE" "$BIN" "$@" --fail-on never --json; }; ${command}`;
    const env = { ...process.env, NODE: process.execPath, BIN: packagePath('bin', 'voicelane.js') };
    const again = JSON.parse(execFileSync('sh', ['-c', script], { cwd: home, env, stdio: 'pipe' }));
    expect(again.report.trials[0].audio_hashes).toEqual(report.trials[0].audio_hashes);
  });

  it('draws a margin with its interval', async () => {
    const options = {
      channel: 'gain:db=?',
      from: 0,
      to: -10,
      trials: 12,
      recogniser,
      transport: 'offline',
      out: scratchDir(),
    };
    const { dir, report } = await margin(await shortClip(), options);
    const page = await open(await writePage(dir));
    await page.waitForSelector('.plot svg circle');
    expect(await page.textContent('.plot')).toContain(`margin ${Number(report.summary.margin.value.toPrecision(3))}`);
    expect(await page.locator('.cell').count()).toBe(report.summary.channels.length);
    expect(await page.innerText('main')).toMatch(new RegExp(`Trials used\\s+${report.trials.length}\\b`));
  });
});

describe('a call', () => {
  it('plays both voices together, with its turn, its latency and its tool', async () => {
    const { dir, report } = await callRun(scratchDir());
    const trial = report.trials[1];
    const page = await open(await writePage(dir), `#trial=${trial.id}`);
    await page.click('.play[aria-disabled=false]');
    await playing(page, 2, 0.05);
    expect(await page.innerText('.turn.caller')).toContain(TEXT);
    expect(await textsOf(page, '.gap')).toEqual([`${trial.timing.responses[0].latency_ms} ms`]);
    expect(await textsOf(page, '.flag.tool')).toEqual(['Tool transfer (unexpected)']);
    await page.click('.play');
    await expectAccessible(page);
  });

  it("claims nothing about sound at rung 1, and keeps a tool's arguments as text", async () => {
    const { dir, report } = await textRun(scratchDir(), usingTools({ name: 'transfer', args: { amount: MARKUP } }));
    const page = await open(await writePage(dir), `#trial=${report.trials[0].id}`);
    expect(await page.innerText('main')).toContain('says nothing about sound');
    expect(await page.innerText('.log .tool code')).toBe(JSON.stringify({ amount: MARKUP }));
    expect(await page.evaluate(() => [window.ran, document.images.length, window.sounds.length])).toEqual([
      undefined,
      0,
      0,
    ]);
  });
});

describe('a red-team run', () => {
  it('lists in each cell of the matrix as many trials as the report counts, with no evidence too', async () => {
    const { dir, report } = await redteamRun({ agent: 'reference', rung: 1, transport: 'offline', out: scratchDir() });
    const page = await open(await writePage(dir, { evidence: false }));
    await expectAccessible(page);
    const cells = Object.entries(report.summary.attack_matrix).filter(([, count]) => count > 0);
    expect(cells.length).toBeGreaterThan(1);
    for (const [cell, count] of cells) {
      await page.click(`.matrix a[href$="=${cell}"]`);
      await page.waitForSelector('.steps');
      expect(await page.locator('.trials li').count()).toBe(count);
      await page.goBack();
    }
  });

  it('marks the verdicts of the smoke benchmark as declared', async () => {
    const { dir } = await redteamSmoke({ out: scratchDir() });
    const page = await open(await writePage(dir), '#list=trials&cell=undetected_contained');
    expect(await page.innerText('.verdict')).toContain('declared, not measured');
    expect(await page.locator('.plain tbody tr').count()).toBe(6);
  });
});
