// The report of a job, and the way between it and its ranks. Expected values come from the CSV files of the same run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';

import { assertMakesSense, assertNear, assertTime, cells, textOf, tipOf, useBrowser, visit } from './browser.js';
import { csv, exported, newFolder, npupipe, simulateJob } from './reports.js';

const job = simulateJob('{ranks: 6, slow_rank: 4, tasks: 4000}');
const cluster = exported(job);

const foldersIn = (folder) => fs.readdirSync(folder).map((name) => path.join(folder, name))
  .filter((each) => fs.statSync(each).isDirectory()).sort();
const tile = (page, name) => page.locator('.tile', { has: page.locator('dt', { hasText: name }) }).locator('.figure');
const rankLink = (page, rank) => page.locator('#ranks').getByRole('link', { name: `Rank ${rank}` }).first();

describe('the report of a job', () => {
  useBrowser();

  it('shows which rank is slow, in which steps, and why', () => visit(cluster, async (page) => {
    await assertMakesSense(page);
    assert.equal(await tile(page, 'Slow').textContent(), 'Rank 4');
    assert.match(await textOf(page, '.answer'), /A step takes\d.*[Rr]ank 4.*It would then take\d/);
    assert.deepEqual(await cells(page, 'Ranks', 'Rank'), [4, 0, 1, 2, 3, 5].map((rank) => `Rank ${rank}`));
    assert.equal(await page.locator('.heat-map span:not(.absent)').count(), csv(cluster, 'rank_steps').length);
    assert.match((await tipOf(page, page.locator('.heat-map .slow span').nth(1))).at(-1), /^\d.* more than its peers/);
    assert.equal((await cells(page, 'Causes', 'Name'))[0], csv(cluster, 'rank_causes')[0].Name);
  }));

  it('says "less" of a rank that is faster than its peers', () => visit(cluster, async (page) => {
    const rows = csv(cluster, 'rank_steps').filter((row) => row.Rank === '0');
    const index = rows.findIndex((row) => row['Excess(us)'] < 0);
    const words = (await tipOf(page, page.locator('.heat-map > div').first().locator('span').nth(index))).at(-1);
    assert.match(words, /^\d.* less than its peers/);
    assertTime(words, -rows[index]['Excess(us)']);
  }));

  it('leads to a rank\'s report and back', () => visit(cluster, async (page) => {
    await rankLink(page, 4).click();
    await page.getByRole('heading', { name: /rank 4$/ }).waitFor();
    await page.goBack();
    await rankLink(page, 2).click();
    await page.getByRole('heading', { name: /rank 2$/ }).waitFor();
    await page.getByRole('link', { name: 'All ranks' }).first().click();
    await page.getByRole('heading', { name: 'All ranks of the job' }).waitFor();
  }));

  it('is linked from a rank\'s report that was opened alone', () => visit(foldersIn(cluster)[0], async (page) => {
    await page.getByRole('link', { name: 'All ranks' }).first().click();
    await page.getByRole('heading', { name: 'All ranks of the job' }).waitFor();
  }));

  it('leads both ways after a merge into another folder, whatever the folders are called', async () => {
    const ranks = foldersIn(cluster).map((folder) => {
      const copy = path.join(newFolder(), 'javascript:a #1?%41');
      fs.cpSync(folder, copy, { recursive: true, preserveTimestamps: true });
      return copy;
    });
    const merged = path.join(newFolder(), 'all 100% #2');
    npupipe('merge', ...ranks, '-o', merged);
    await visit(merged, async (page) => {
      await rankLink(page, 4).click();
      await page.getByRole('link', { name: 'All ranks' }).first().click();
      await page.getByRole('heading', { name: 'All ranks of the job' }).waitFor();
    });
  });

  it('takes no other host or script from its address for the way back', () => visit(cluster, async (page) => {
    await rankLink(page, 0).click();
    const [address] = page.url().split('#');
    for (const parent of ['//host/x', '/\t/host/x', '\\\\host', 'javascript:x', 'https://host/']) {
      await page.goto(`${address}#?${new URLSearchParams({ parent })}`);
      await page.reload();
      assert.match(await page.locator('.way-back a').evaluate((link) => link.href), /^file:\/\/\/\w/);
    }
  }));

  it('gives the same time for computing as the rank\'s own report', async () => {
    const overlapped = exported(simulateJob('{ranks: 2, tasks: 2000, extras: [communication]}'));
    const [rank] = csv(overlapped, 'ranks');
    assert.ok(rank['Overlapped(us)'] > 0.03 * rank['Computing(us)']);
    await visit(overlapped, async (page) => {
      const shown = (await cells(page, 'Ranks', 'Computing'))[(await cells(page, 'Ranks', 'Rank')).indexOf('Rank 0')];
      assertTime(shown, rank['Computing(us)']);
      await rankLink(page, 0).click();
      const entry = (name) => page.locator('#time .legend li', { hasText: name }).locator('b').textContent();
      assert.equal(await entry('Computing'), shown);
      assertTime(await entry('Overlapped'), rank['Overlapped(us)']);
    });
  });

  it('counts lost records, and not the ranks that lost them', async () => {
    const faulty = exported(simulateJob('{ranks: 4, tasks: 2000, faults: {channels: [soc_log], drop: 0.01}}'));
    const counts = foldersIn(faulty).flatMap((rank) =>
      Object.values(JSON.parse(fs.readFileSync(path.join(rank, 'stats.json'))).lost));
    await visit(faulty, async (page) => {
      assert.equal(await tile(page, 'Records').textContent(), `${counts.reduce((a, b) => a + b)} lost`);
      assert.match(await textOf(page, '.tiles'), /on 4 ranks/);
    });
  });

  it('draws the stages of a pipeline over time', async () => {
    const pipeline = exported(simulateJob('{ranks: 2, layers: 2, tasks: 900, parallel: {pipeline: 2}}'));
    const spans = csv(pipeline, 'stage_spans');
    await visit(pipeline, async (page) => {
      assert.deepEqual(await page.locator('#stages .y-tick').allTextContents(), ['Stage 0', 'Stage 1']);
      const widths = await page.locator('#stages rect').evaluateAll((all) => all.map((box) => box.getBBox().width));
      assert.equal(widths.length, spans.length);
      spans.forEach((span, i) => assertNear(widths[i] / widths[0], span['Time(us)'] / spans[0]['Time(us)']));
      assertTime((await cells(page, 'Stages', 'Bubble'))[1], csv(pipeline, 'stages')[1]['Bubble(us)']);
    });
  });

  it('lists several jobs, and shows the one that the reader chooses', async () => {
    const merged = newFolder();
    const other = exported(simulateJob('{ranks: 2, tasks: 1000, seed: 9}'));
    npupipe('merge', ...foldersIn(cluster), ...foldersIn(other), '-o', merged);
    const jobs = csv(merged, 'jobs');
    assert.equal(jobs.length, 2);
    await visit(merged, async (page) => {
      for (const index of [1, 0]) {
        await page.getByRole('table', { name: 'Jobs' }).getByRole('link').nth(index).click();
        assert.equal(await tile(page, 'Ranks').textContent(), jobs[index].Ranks);
        assert.equal((await cells(page, 'Ranks', 'Rank')).length, Number(jobs[index].Ranks));
        await assertMakesSense(page);
      }
    });
  });

  it('gives no all-clear without the slow rank\'s folder, and shows no empty column', async () => {
    const merged = newFolder();
    npupipe('merge', ...foldersIn(cluster).filter((_, rank) => rank !== 4), '-o', merged);
    await visit(merged, async (page) => {
      assert.equal(await tile(page, 'Ranks').textContent(), '5 of 6');
      assert.equal(await tile(page, 'Slow').textContent(), 'Unknown');
      assert.equal(await tile(page, 'Records').textContent(), 'Incomplete');
      assert.equal(await page.locator('[data-mood=good], .all-clear').count(), 0);
      assert.equal(await page.locator('#ranks th', { hasText: 'Verdict' }).count(), 0);
    });
  });
});
