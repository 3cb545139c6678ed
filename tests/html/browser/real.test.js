// The report of every real capture and profile opens without a script error, and prints no nonsense.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { assertMakesSense, assertTotalsAreThoseOfTheCsv, NONSENSE, useBrowser, visit } from './browser.js';
import { exported, newFolder, npupipe } from './reports.js';

const foldersIn = (folder) => fs.readdirSync(folder, { withFileTypes: true })
  .filter((entry) => entry.isDirectory()).map((entry) => path.join(folder, entry.name));

/** Follows the first link that leads further down, until the timeline or the end. */
function goDown(page) {
  return page.evaluate(() => {
    const texts = [];
    for (let depth = 0; depth < 6; depth++) {
      const below = [...document.querySelectorAll('#steps :is(td, .ranking, .links) a[href^="#steps"]')];
      (below[0] ?? document.querySelector('#steps .action'))?.click();
      texts.push(document.querySelector('#steps')?.textContent);
    }
    for (const opener of document.querySelectorAll('.opener[aria-expanded=false]')) opener.click();
    return texts.join('\n');
  });
}

/** The operators that a link to the timeline would not find there. */
const unknownToTheTimeline = (page) => page.evaluate(async () => {
  const { hasTimeline, table } = await import('report/data.js');
  const names = new Set((await import('report/overview/lanes.js')).labels.map((label) => label.name));
  const wanted = ['operators', 'block_operators'].flatMap((name) => table(name).rows.map((row) => row.name));
  return hasTimeline ? wanted.filter((name) => !names.has(name)) : [];
});

async function check(page) {
  assert.deepEqual(await unknownToTheTimeline(page), []);
  assert.doesNotMatch(await goDown(page), NONSENSE);
  await assertMakesSense(page);
  assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 1280);
}

describe('the report of real data', () => {
  useBrowser();

  const captures = process.env.NPUPIPE_TEST_DATA;
  if (!captures) it.skip('opens for the real captures: NPUPIPE_TEST_DATA is not set');
  for (const capture of captures ? foldersIn(captures) : []) {
    const raw = path.join(capture, 'raw');
    if (!fs.existsSync(raw)) continue;
    it(`has the task count and the total duration of the CSV: ${path.basename(capture)}`, async () => {
      const folder = exported(raw);
      await visit(folder, async (page) => {
        await assertTotalsAreThoseOfTheCsv(page, folder);
        await check(page);
      });
    });
  }

  it('opens for all captures as one sweep', { skip: !captures }, async () => {
    const output = newFolder();
    npupipe('export', captures, '-o', output, '--format', 'html');
    await visit(output, check);
  });

  const profiles = process.env.NPUPIPE_TEST_PROFILES;
  if (!profiles) it.skip('opens for the real profiles: NPUPIPE_TEST_PROFILES is not set');
  for (const profile of profiles ? foldersIn(profiles) : []) {
    it(`opens, as do the reports of its parts: ${path.basename(profile)}`, async () => {
      const output = newFolder();
      npupipe('export', profile, '-o', output, '--format', 'html');
      const reports = [output, ...foldersIn(output)].filter((each) => fs.existsSync(path.join(each, 'report.html')));
      assert.notEqual(reports.length, 0);
      for (const folder of reports) await visit(folder, check);
    });
  }
});
