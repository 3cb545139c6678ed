// Opens reports in the system's Chromium. A test fails if its page logs anything, throws, or asks for any other file.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { pathToFileURL } from 'node:url';

import { chromium } from 'playwright-core';

function findChromium() {
  const candidates = process.env.PATH.split(path.delimiter).map((folder) => path.join(folder, 'chromium'));
  return process.env.CHROMIUM ?? candidates.find(fs.existsSync) ?? assert.fail('install chromium, or set CHROMIUM');
}

export const launch = () => chromium.launch({
  executablePath: findChromium(),
  args: ['--disable-gpu', '--disable-quic', '--disable-sync'],
});

/** Calls `use` with the page of a folder's report. One tab serves all visits, because a new one is slow to start. */
export async function visit(browser, folder, use, { width = 1280, colorScheme = 'light' } = {}) {
  const url = pathToFileURL(path.join(folder, 'report.html')).href;
  const page = browser.contexts()[0]?.pages()[0] ?? await browser.newPage({ offline: true });
  page.setDefaultTimeout(20_000);
  await page.setViewportSize({ width, height: 900 });
  await page.emulateMedia({ colorScheme });
  const problems = [];
  const listeners = Object.entries({
    console: (message) => problems.push(`console: ${message.text()}`),
    pageerror: (error) => problems.push(error.stack),
    request: (request) => request.url() !== url && problems.push(`request: ${request.url()}`),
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
    await page.evaluate(() => scrollTo(0, 0));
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
