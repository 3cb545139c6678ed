// The reports of a sweep and of `npupipe diff`. Expected values come from the CSV files of the same run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { assertMakesSense, assertNear, assertTime, cells, textOf, useBrowser, visit } from './browser.js';
import { csv, exported, newFolder, npupipe, simulate } from './reports.js';

const ATTACK = '<img src=x onerror=window.ran=1>';

/** A folder of runs of one kernel, each with the given time for a call. */
function runsOf(times) {
  const folder = newFolder();
  for (const [name, us] of Object.entries(times)) {
    const calls = Array.from({ length: 20 }, (_, i) => `kernel,${1000.5 + 100 * i},${us}\n`);
    fs.mkdirSync(path.join(folder, name));
    fs.writeFileSync(path.join(folder, name, 'kernel_details.csv'),
      `Name,Start Time(us),Duration(us)\n${calls.join('')}`);
  }
  return folder;
}

describe('the report of several runs', () => {
  useBrowser();

  it('sets the runs of a sweep side by side, and leads to each and back', async () => {
    await visit(exported(runsOf({ tile_16: 30, tile_32: 10, tile_64: 20 })), async (page) => {
      await assertMakesSense(page);
      assert.doesNotMatch(await textOf(page, 'main'), /\branks?\b/i);
      assert.deepEqual(await page.locator('#variants .ranking li').allTextContents(),
        ['tile_3210.00\u00a0µs1.00×', 'tile_6420.00\u00a0µs2.00×', 'tile_1630.00\u00a0µs3.00×']);
      await page.locator('#runs').getByRole('link', { name: 'tile_64' }).click();
      assert.equal(await textOf(page, '#task-time'), '400.0\u00a0µs');
      await page.getByRole('link', { name: 'All profiles' }).first().click();
      await page.getByRole('heading', { name: '3 runs side by side' }).waitFor();
    });
  });

  it('shows before against after, and the part that explains the change', async () => {
    const folder = newFolder();
    npupipe('diff', simulate('{tasks: 2000, streams: 1}'),
      simulate('{tasks: 2000, streams: 1, slowdown: {op_type: MatMulV2, percent: 50}}'), '-o', folder);
    const [whole] = csv(folder, 'diff_wholes');
    await visit(folder, async (page) => {
      await assertMakesSense(page);
      const [before, after] = await page.locator('.answer .figure').allTextContents();
      assertTime(before, whole['Time A(us)']);
      assertTime(after, whole['Time B(us)']);
      assert.match(await page.locator('.answer [data-mood=bad]').first().textContent(), /^\+\d/);
      const [a, b] = await page.locator('#parts .paired .bar > span')
        .evaluateAll((all) => all.map((bar) => bar.offsetWidth));
      assertNear(b / a, whole['Time B(us)'] / whole['Time A(us)']);
      assert.match((await cells(page, `Parts of one ${whole.Unit}`, 'Part'))[0], /MatMul/);
    });
  });

  it('lets the reader choose among the pairs of two trees, whose names stay text', async () => {
    const folder = newFolder();
    npupipe('diff', runsOf({ a: 10, [ATTACK]: 10 }), runsOf({ a: 10, [ATTACK]: 40 }), '-o', folder);
    await visit(folder, async (page) => {
      for (const [pair, change] of [[1, /^\+\d/], [0, /^0\.0%$/]]) {
        const names = await cells(page, 'Pairs', 'Pair');
        const index = names.findIndex((name) => (name === 'a') === (pair === 0));
        await page.getByRole('table', { name: 'Pairs' }).getByRole('link').nth(index).click();
        assert.match(await page.locator('.answer .figure').last().textContent(), change);
      }
      assert.equal(await page.locator('img').count(), 0);
      await assertMakesSense(page);
    });
  });
});
