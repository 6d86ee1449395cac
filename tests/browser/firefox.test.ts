import { pathToFileURL } from 'node:url';
import puppeteer from 'puppeteer-core';
import { expect, onTestFinished, test } from 'vitest';
import { writePage } from '../../src/report/page/write-page.js';
import { scratchDir } from '../support/scratch.js';
import { callRun } from '../unit/verify/runs.js';
import { findBrowser } from './chromium.js';

test('Firefox plays a call, switches to its twin, and keeps the place over a reload', async () => {
  const { dir, report } = await callRun(scratchDir());
  const executablePath = findBrowser(['firefox', 'firefox-esr'], 'VOICELANE_FIREFOX');
  const browser = await puppeteer.launch({ browser: 'firefox', executablePath });
  onTestFinished(() => browser.close());
  const [page, errors] = [await browser.newPage(), []];
  page.on('pageerror', (error) => errors.push(error.message));
  const isPast = (ms) =>
    page.waitForFunction((ms) => Number(document.querySelector('[aria-label=Position]')?.value) > ms, {}, ms);

  await page.goto(`${pathToFileURL(await writePage(dir))}#trial=${report.trials[1].id}`);
  await page.locator('.play[aria-disabled=false]').click();
  await isPast(300);
  await page.keyboard.press('1');
  await page.waitForSelector('.takes label:first-of-type input:checked');
  await isPast(900);
  await page.reload();
  await page.waitForSelector('.takes label:first-of-type input:checked');
  await isPast(700);
  expect(errors).toEqual([]);
});
