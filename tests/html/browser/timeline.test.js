// The timeline and the chart of steps, with several devices and with more tasks than the page keeps one by one.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { assertNear, assertTime, inSight, picture, textOf, useBrowser, visit } from './browser.js';
import { csv, exported, newFolder, npupipe, saved, simulate } from './reports.js';

const wide = exported(simulate('{tasks: 4000, devices: 2, threads: 2, streams: 8, gaps: {causes: [host_in_call]}}'));

/** The titles of the lanes in sight, and the rows that are shaded: what the canvas is told to draw. */
function drawing(page) {
  return page.locator('canvas').evaluate(async (canvas) => {
    const pen = canvas.getContext('2d');
    const [titles, shaded] = [new Map(), []];
    pen.fillText = (text, x, y) => x === 10 && titles.set(y, text);
    pen.fillRect = (x, y, width, height) => Math.abs(pen.globalAlpha - 0.12) < 0.01 && shaded.push([y, y + height]);
    document.dispatchEvent(new Event('themechange'));
    await new Promise((resolve) => requestAnimationFrame(() => requestAnimationFrame(resolve)));
    delete pen.fillText;
    delete pen.fillRect;
    const isShaded = ([y]) => shaded.some(([top, bottom]) => y > top && y < bottom);
    return { titles: [...titles.values()], shaded: [...titles].filter(isShaded).map(([, title]) => title) };
  });
}

async function highlight(page, name) {
  await page.getByLabel('Search operators').fill(name);
  await page.locator('#operators').getByRole('button', { name, exact: true }).click();
  await page.getByRole('link', { name: 'Highlight in the timeline' }).click();
}

describe('the timeline', () => {
  useBrowser();

  it('names the task under the pointer beside the pointer', () => visit(wide, async (page) => {
    await page.getByRole('link', { name: 'Timeline', exact: true }).click();
    await page.locator('canvas').press('n');
    await page.keyboard.press('Enter');
    const name = await textOf(page, '.selection strong');
    const { titles } = await drawing(page);
    const row = titles.indexOf((await textOf(page, '.selection > span')).split(' · ').slice(-2).join(' · '));
    const { width, height } = await page.locator('canvas').boundingBox();
    await page.locator('canvas').hover({ position: { x: 0.57 * width, y: 30 + ((row + 0.5) * (height - 30)) / 20 } });
    assert.equal(await textOf(page, '.tooltip strong'), name);
    const box = await page.getByRole('tooltip').boundingBox();
    assert.ok(box.y >= 0 && box.y + box.height <= 800 && box.x >= 0 && box.x + box.width <= 1280);
  }));

  it('finds the next match in any lane, and says if there is none', () => visit(wide, async (page) => {
    await page.getByLabel('Highlight tasks').fill('aclnnSilu');
    const matches = csv(wide, 'op_summary').filter((row) => row['Op Name'].startsWith('aclnnSilu'));
    assert.match(await textOf(page, '.search-result'), new RegExp(`: ${matches.length} tasks\\.`));
    const lanes = new Set();
    for (let i = 0; i < 8; i++) {
      await page.locator('canvas').press('n');
      assert.match(await textOf(page, '.selection strong'), /^aclnnSilu/);
      lanes.add(/NPU \d+/.exec(await textOf(page, '.selection'))[0]);
    }
    assert.equal(lanes.size, 2);
    await page.getByLabel('Highlight tasks').fill('no such thing');
    assert.equal(await textOf(page, '.search-result'), 'No task in this timeline matches “no such thing”.');
  }));

  it('shows a gap on its own stream and device, with its length and cause', () => visit(wide, async (page) => {
    await page.locator('canvas').press('n');
    const gaps = csv(wide, 'idle_gaps').sort((a, b) => b['Time(us)'] - a['Time(us)']).slice(0, 10);
    for (const device of ['0', '1']) {
      const gap = gaps.find((row) => row.Device_id === device);
      await page.locator('#gaps').getByTitle('Show in the timeline').nth(gaps.indexOf(gap)).click();
      assertNear(await inSight(page), 1.5 * 1000 * gap['Time(us)']);
      assert.equal(await page.evaluate(() => document.activeElement.tagName), 'CANVAS');
      assert.equal(await textOf(page, '.selection strong'), `Idle gap. Cause: ${gap.Cause}`);
      assertTime(await textOf(page, '.selection > span'), gap['Time(us)']);
      const { titles, shaded } = await drawing(page);
      assert.ok(titles.includes(`NPU ${device} · Stream ${gap.Stream}`));
      assert.deepEqual(shaded, titles.filter((title) => title.startsWith(`NPU ${device} `)));
    }
  }));

  it('highlights an operator without the names that contain its name', async () => {
    const table = saved('kernel_details.csv', 'Name,Start Time(us),Duration(us)\nCumsum,1.5,2\nCumsumGrad,5.5,3\n');
    await visit(exported(table), async (page) => {
      await highlight(page, 'Cumsum');
      assert.match(await textOf(page, '.search-result'), /“Cumsum”: 1 task\./);
    });
  });

  it('shows the tasks around a loss at one instant', async () => {
    const folder = exported(simulate('{tasks: 500, faults: {channels: [soc_log], drop: 0.002}}'));
    await visit(folder, async (page) => {
      const loss = page.locator('#lost li:has(.bad):has(a)').first();
      await loss.getByText('Where').click();
      const [from, until] = /from=(\d+)&until=(\d+)/.exec(await loss.locator('a').first().getAttribute('href'))
        .slice(1);
      assert.equal(from, until);
      await loss.locator('a').first().click();
      assert.ok(await inSight(page) > 50_000);
      assert.match(await textOf(page, '.selection strong'), /^Lost: /);
    });
  });

  describe('of a large capture', () => {
    const large = newFolder();
    const capture = simulate('{tasks: 200000, devices: 4, layers: 1, level: 0, pmu: none, extras: [steps]}');
    npupipe('export', capture, '-o', large, '--format', 'html');

    it('bins the tasks, says so, and still highlights every operator', () => visit(large, async (page) => {
      assert.equal(await textOf(page, '#task-count'), '200,000');
      assert.match(await textOf(page, '#overview .left-out'), /merged into bins/);
      await page.getByLabel('Highlight tasks').fill('no such thing');
      const unlit = await picture(page);
      for (const name of await page.locator('#operators .opener').allTextContents()) {
        await highlight(page, name);
        assert.match(await textOf(page, '.search-result'), /^Highlighted .* for the next one\.$/);
        assert.notEqual(await picture(page), unlit);
      }
      await page.locator('canvas').press('n');
      assert.match(await textOf(page, '.selection'), /^\d+ tasks busy for .* the longest is \w+/);
    }));

    it('gives each device an even chart and an even lane of steps', () => visit(large, async (page) => {
      for (const device of [0, 3]) {
        await page.getByLabel('Device of the steps').selectOption(`Device ${device}`);
        const size = Number(/the longest of (\d+) steps in a row/.exec(await textOf(page, '.step-chart'))[1]);
        const columns = page.locator('.step-chart a');
        const lefts = await columns.evaluateAll((all) => all.map((each) => each.getBoundingClientRect().x));
        for (let i = 2; i < lefts.length - 1; i++) assertNear(lefts[i] - lefts[i - 1], lefts[1] - lefts[0]);
        for (const index of [0, lefts.length - 2]) {
          await columns.nth(index).dispatchEvent('pointermove');
          const [first, last] = /steps (\d+) to (\d+)/.exec(await textOf(page, '.tooltip')).slice(1).map(Number);
          assert.deepEqual([last - first + 1, Math.floor(first / size)], [size, index]);
        }
      }
      const lanes = await page.evaluate(async () => (await import('report/overview/lanes.js')).lanes
        .filter((lane) => lane.title === 'Steps').map((lane) => lane.slices.map(({ label }) => label.name)));
      assert.equal(lanes.length, 4);
      for (const names of lanes) {
        const groups = names.slice(0, -1).map((name) => name.match(/\d+/g).map(Number));
        assert.equal(new Set(groups.map(([first, last]) => last - first)).size, 1);
        assert.ok(groups.every(([first], i) => i === 0 || first === groups[i - 1][1] + 1));
      }
    }));
  });
});
