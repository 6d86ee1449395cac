import { existsSync, readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import { delimiter, dirname, join } from 'node:path';
import { pathToFileURL } from 'node:url';
import { chromium } from 'playwright-core';
import { afterAll, afterEach, beforeAll, expect } from 'vitest';

const NAMES = ['chromium', 'chromium-browser', 'google-chrome'];
const AXE = readFileSync(createRequire(import.meta.url).resolve('axe-core/axe.min.js'), 'utf8');

export function findBrowser(names, variable) {
  const onPath = process.env.PATH.split(delimiter).flatMap((dir) => names.map((name) => join(dir, name)));
  const path = process.env[variable] || onPath.find(existsSync);
  if (!path) throw new Error(`The browser tests need ${names[0]}. Put it on PATH, or name it in ${variable}.`);
  return path;
}

/** Gives a function that opens a page from disk. A test fails if its page logs anything, or asks for what is not beside it. */
export function useChromium() {
  let browser, page, folderUrl;
  const complaints = [];
  beforeAll(async () => {
    const args = ['--disable-gpu', '--disable-quic', '--disable-background-networking', '--disable-component-update'];
    browser = await chromium.launch({ executablePath: findBrowser(NAMES, 'VOICELANE_CHROMIUM'), args });
    page = await browser.newPage();
    page.on('console', (message) => complaints.push(message.text()));
    page.on('pageerror', (error) => complaints.push(error.message));
    page.on('request', (request) => {
      if (!['blob:', 'data:', folderUrl].some((start) => request.url().startsWith(start)))
        complaints.push(request.url());
    });
    // The player's elements are not in the document.
    await page.addInitScript(() => {
      const made = (window.sounds = []);
      window.Audio = class extends Audio {
        constructor(url) {
          super(url);
          made.push(this);
        }
      };
      const { createObjectURL } = URL;
      window.blobs = {};
      URL.createObjectURL = (blob) => {
        const url = createObjectURL(blob);
        window.blobs[url] = blob;
        return url;
      };
    });
  });
  afterEach(() => expect(complaints.splice(0)).toEqual([]));
  afterAll(() => browser?.close());
  return async (path, fragment = '') => {
    folderUrl = `${pathToFileURL(dirname(path)).href}/`;
    await page.setViewportSize({ width: 1200, height: 800 });
    await page.goto(pathToFileURL(path).href + fragment);
    await page.waitForSelector('h1');
    return page;
  };
}

/** Checks it in light on a wide screen, and in dark on a narrow one. */
export async function expectAccessible(page) {
  if (!(await page.evaluate(() => 'axe' in window))) await page.evaluate(AXE);
  for (const [colorScheme, width] of [
    ['dark', 360],
    ['light', 1200],
  ]) {
    await page.emulateMedia({ colorScheme });
    await page.setViewportSize({ width, height: 800 });
    const { violations } = await page.evaluate(() => window.axe.run({ preload: false, resultTypes: ['violations'] }));
    expect(violations.map(({ id, nodes }) => `${id}: ${nodes[0].html}`)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBeLessThanOrEqual(width);
  }
}

/** Waits until so many sounds are playing, all past a time, and gives them. */
export async function playing(page, count, pastS) {
  const found = await page.waitForFunction(
    ([count, pastS]) => {
      const sounds = window.sounds
        .filter(({ paused }) => !paused)
        .map(({ src, currentTime }) => ({ src, currentTime }));
      return sounds.length === count && sounds.every(({ currentTime }) => currentTime > pastS) && sounds;
    },
    [count, pastS],
  );
  return found.jsonValue();
}

/** The first seconds of what an element was given, as the browser's own decoder reads it. */
export function decoded(page, { src }, seconds) {
  return page.evaluate(
    async ([src, seconds]) => {
      const audio = await new OfflineAudioContext(1, 1, 16_000).decodeAudioData(await window.blobs[src].arrayBuffer());
      return audio.getChannelData(0).slice(0, seconds * 16_000);
    },
    [src, seconds],
  );
}
