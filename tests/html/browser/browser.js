// Opens reports in the system's Chromium. A test fails if its page logs anything, throws, or asks for any other file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before } from 'node:test';
import { pathToFileURL } from 'node:url';

import { chromium } from 'playwright-core';

import { csv, durationOf, nsOf } from './reports.js';

function findChromium() {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'chromium'));
  return process.env.CHROMIUM ?? candidates.find(fs.existsSync) ?? assert.fail('install chromium, or set CHROMIUM');
}

let browser;

/** Call it in a suite whose tests visit reports. */
export function useBrowser() {
  const args = ['--disable-gpu', '--disable-quic', '--disable-sync'];
  before(async () => (browser = await chromium.launch({ executablePath: findChromium(), args })));
  after(() => browser.close());
}

/** Calls `use` with the page of a folder's report. One tab serves all visits, because a new one is slow to start. */
export async function visit(folder, use, { width = 1280, colorScheme = 'light' } = {}) {
  const url = pathToFileURL(path.join(folder, 'report.html')).href;
  const page = browser.contexts()[0]?.pages()[0] ?? await browser.newPage({ offline: true });
  page.setDefaultTimeout(20_000);
  await page.setViewportSize({ width, height: 800 });
  await page.emulateMedia({ colorScheme });
  const problems = [];
  const listeners = Object.entries({
    console: (message) => problems.push(`console: ${message.text()}`),
    pageerror: (error) => problems.push(error.stack),
    request: (request) => !(request.isNavigationRequest() && /^file:.*\/report\.html/.test(request.url()))
      && problems.push(`request: ${request.url()}`),
  });
  for (const [event, listener] of listeners) page.on(event, listener);
  try {
    await page.goto(url);
    await drawn(page);
    assert.deepEqual(problems, []);
    await use(page);
    await drawn(page);
    assert.deepEqual(problems, []);
  } finally {
    for (const [event, listener] of listeners) page.off(event, listener);
    await page.evaluate(() => {
      scrollTo(0, 0);
      localStorage.clear();
    });
  }
}

/** Waits until the canvas has caught up. */
export const drawn = (page) =>
  page.evaluate(() => new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve))));

/** The texts of a table's column. */
export const cells = (page, table, header) =>
  page.getByRole('table', { name: table, exact: true }).evaluate((node, wanted) => {
    const index = [...node.querySelectorAll('th[scope=col]')].findIndex((each) => each.textContent === wanted);
    return [...node.tBodies[0].rows].map((row) => row.cells[index].textContent);
  }, header);

export const textOf = (page, selector) => page.locator(selector).textContent();

/** What a script prints when a value that it expects is absent. */
export const NONSENSE = /undefined|NaN|\bnull\b|Infinity|\[object|(?<!\d)[-−]0\.0+(?!\d)|\d us\b/;

export async function assertMakesSense(page) {
  const text = await textOf(page, 'main');
  const at = text.search(NONSENSE);
  assert.equal(at, -1, `the page says: ${text.slice(Math.max(0, at - 80), at + 40)}`);
}

/** The page rounds its figures. */
export const assertNear = (actual, expected) =>
  assert.ok(Math.abs(actual - expected) <= 0.02 * Math.abs(expected), `${actual} is not near ${expected}`);

/** Whether a text starts with a duration that is near a CSV file's µs. */
export const assertTime = (text, microseconds) => assertNear(durationOf(text), 1000 * microseconds);

export const inSight = async (page) => durationOf(await page.getByLabel('Time in sight').textContent());

/** The timeline's pixels, as a text. */
export async function picture(page) {
  await drawn(page);
  return page.locator('canvas').evaluate((canvas) => canvas.toDataURL());
}

/** The lines of the tooltip, with the pointer on an element. */
export async function tipOf(page, locator) {
  await locator.hover({ force: true });
  return page.getByRole('tooltip').locator('> *').allTextContents();
}

export async function assertTotalsAreThoseOfTheCsv(page, folder) {
  const tasks = csv(folder, 'task_time');
  assert.equal(await textOf(page, '#task-count'), tasks.length.toLocaleString('en-US'));
  assert.equal(nsOf(await page.locator('#task-time').getAttribute('title')),
    tasks.reduce((sum, task) => sum + nsOf(task['task_time(us)']), 0n));
}
