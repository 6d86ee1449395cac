import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { call } from '../../src/commands/call.js';
import { writePage } from '../../src/report/page/write-page.js';
import { beepingAgent } from '../support/beeping-agent.js';
import { readJson } from '../support/cli.js';
import { scratchDir } from '../support/scratch.js';
import { callRun, recogniser, replayRun, shortClip, TEXT, TRANSFER } from '../unit/verify/runs.js';
import { expectAccessible, playing, useChromium } from './chromium.js';
import { sameMoment } from '../../src/report/page/browser/takes.js';
import { campaign } from '../../src/commands/campaign.js';
import { readAudio, writeWav } from '../../src/audio/files.js';
import { replay } from '../../src/commands/replay.js';

const open = useChromium();
const READY = '.play[aria-disabled=false]';
const positionOf = async (page) => Number(await page.getByLabel('Position').inputValue());

/** On a quiet line it mishears the first time. */
function askingAgain(agent) {
  let turns = 0;
  const onTurn = (_, peakDb) => {
    agent.reportHeard(++turns === 1 && peakDb < -28 ? TEXT.replace('fifteen', 'fifty') : TEXT);
    if (turns === 2) agent.reportTool(TRANSFER);
  };
  return beepingAgent({ seconds: 1.5, onTurn })(agent);
}

async function openTwoTurns() {
  const turn = { play: await shortClip(), text: TEXT };
  const { dir, report } = await call(
    { id: 'twice', turns: [turn, { ...turn, expect: { tool: TRANSFER } }] },
    {
      agent: { module: askingAgain, tools: 'sandboxed' },
      transport: 'offline',
      channels: ['gain:db=-15'],
      out: scratchDir(),
    },
  );
  const [trial] = report.trials;
  const page = await open(await writePage(dir), `#trial=${trial.id}`);
  await page.waitForSelector(READY);
  return { page, trial, timeline: readJson(dir, 'evidence', `${trial.id}.json`).timeline };
}

describe('a call', () => {
  it('logs each line when it began, in order, and plays from a line', async () => {
    const { page, timeline } = await openTwoTurns();
    const timesOf = async (lines) =>
      (await page.locator(`.log ${lines} button:visible`).allInnerTexts()).map(parseFloat);
    const all = await timesOf('li');
    expect(all).toEqual(all.toSorted((a, b) => a - b));
    const voices = timeline.filter(({ type }) => type === 'agent_voice').map(({ at_ms }) => at_ms / 1000);
    expect(await timesOf('.agent')).toEqual(voices.map((startS) => expect.closeTo(startS, 1)));
    await page.locator('.log .agent b:visible').last().click();
    expect(await positionOf(page)).toBeGreaterThan(1000 * voices[1] - 100);
    await playing(page, 2, voices[1]);
  });

  it('that misheard and then did right shows each turn by itself, and no wrong value', async () => {
    const { page, trial } = await openTwoTurns();
    expect(trial.verdict).toBe('pass');
    const turns = await page.locator('.words').allInnerTexts();
    expect(turns.map((words) => words.includes('50'))).toEqual([true, false]);
    expect([await page.innerText('.heading'), ...turns].join()).not.toContain('wrong value');
    await expectAccessible(page);
  });

  it('that failed says so, with the cause first, under a title of its own', async () => {
    const { dir, report } = await callRun(scratchDir());
    const [path, titles] = [await writePage(dir), []];
    let page;
    for (const { id } of report.trials) {
      page = await open(path, `#trial=${id}`);
      await page.waitForFunction((before) => !before.includes(document.title), ['', ...titles]);
      titles.push(await page.title());
    }
    expect(titles[1]).toMatch(/gain.*failed/);
    expect(await page.innerText('.heading')).toMatch(/^transfer\s+failed/);
    expect(await page.innerText('.heading + .lead')).toContain('amount');
  });
});

describe('the place', () => {
  it('holds the stage, the position and the focus over a reload, Back and Forward', async () => {
    const { dir } = await replayRun(scratchDir());
    const page = await open(await writePage(dir));
    await page.locator('.cell').last().click();
    await page.waitForSelector(READY);
    await page.locator('.takes label').first().click();
    await page.getByLabel('Position').fill('600');
    const expectSame = async () => {
      await page.waitForSelector(READY);
      await expect.poll(() => positionOf(page)).toBe(600);
      expect(await page.locator('.takes input').first().isChecked()).toBe(true);
      expect(await page.locator('.controls input:focus').count()).toBe(1);
    };
    await expectSame();
    await page.reload();
    await expectSame();
    await page.goBack();
    await page.waitForSelector('.cell:focus');
    await page.goForward();
    await expectSame();
  });

  it('holds a search', async () => {
    const [clips, speech] = [scratchDir(), await readAudio(await shortClip())];
    for (let at = 0; at < 26; at++)
      await writeWav(join(clips, `clip-${at}.wav`), { ...speech, samples: speech.samples.subarray(at) });
    const { dir } = await replay(clips, {
      expect: ['fifteen'],
      recogniser,
      channels: ['clean'],
      transport: 'offline',
      out: scratchDir(),
    });
    const page = await open(await writePage(dir));
    await page.getByLabel('Find a source').fill('clip-17');
    await page.reload();
    await page.waitForSelector('[type=search]:focus');
    expect([await page.inputValue('[type=search]'), await page.locator('.cell').count()]).toEqual(['clip-17', 1]);
  });

  it('holds the length of a list, and Next stays in a cell', async () => {
    const grid = { fixtures: await shortClip(), channels: ['gain:db=0', 'gain:db=-10,noise:snrDb=40'], seeds: 60 };
    const { dir } = await campaign(grid, { recogniser, transport: 'offline', out: scratchDir() });
    const page = await open(await writePage(dir), '#list=trials&only=wrong');
    await page.click('.more');
    await page.reload();
    await expect.poll(() => page.locator('.trials li').count()).toBe(60);

    await open(await writePage(dir));
    await page.locator('.cell').last().click();
    await page.locator('.trials a').nth(48).click();
    await page.click('[rel=next]');
    await expect.poll(() => page.innerText('.steps')).toMatch(/50 of 60 in .*gain:db=-10/);
  });
});

it('the clean twin of a call goes on as far into the same turn', () => {
  const take = (...startsMs) => ({
    stage: { durationMs: 30_000 },
    timeline: startsMs.map((at_ms, index) => ({ type: 'caller', origin: 'script', turn: index + 1, at_ms })),
  });
  expect(sameMoment(20_500, take(1000, 20_000), take(1000, 8000))).toBe(8500);
  expect(sameMoment(15_000, take(1000, 20_000), take(1000, 8000))).toBe(1000);
});

describe('an overview', () => {
  it('375 px wide hides no cell, says that it scrolls, and names the rule that failed', async () => {
    const { dir } = await replayRun(scratchDir(), { channels: [0, 1, 2, 3, 10, 11].map((db) => `gain:db=-${db}`) });
    const page = await open(await writePage(dir));
    await page.setViewportSize({ width: 375, height: 700 });
    await page.waitForSelector('.sideways');
    for (const cell of await page.locator('.cell').all()) {
      const isOnTop = await cell.evaluate((element) => {
        element.scrollIntoView({ block: 'center', inline: 'start' });
        const { left, top, height } = element.getBoundingClientRect();
        return element.contains(document.elementFromPoint(left + 8, top + height / 2));
      });
      expect(isOnTop).toBe(true);
    }
    expect(await page.innerText('.verdict')).toContain('fail on dies');
  });
});

it('the blame table names a word that a later stage brought back', async () => {
  const { dir, report } = await replayRun(scratchDir(), {
    channels: ['gain:db=-10,gain:db=10,gain:db=-11'],
    blame: true,
  });
  const page = await open(await writePage(dir), `#trial=${report.trials[0].id}`);
  const column = page.getByLabel('What was heard after each stage').locator('tbody tr > :last-child');
  expect((await column.allInnerTexts()).slice(0, 4)).toEqual(['', '', '15', '']);
});
