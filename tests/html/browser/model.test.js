// The answer at the top, the way down to one operator, and the pictures. Expected values come from the CSV files.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import {
  assertMakesSense, assertNear, assertTime, cells, inSight, textOf, tipOf, useBrowser, visit,
} from './browser.js';
import { csv, exported, simulate } from './reports.js';

const capture = simulate(`{tasks: 3000, layers: 6, streams: 1, extras: [steps, torch], torch: {records: [memory]},
  gaps: {causes: [host_outside_calls]}}`);
const run = exported(capture);
const [kind] = csv(run, 'step_kinds');

const crumbs = (page) => page.locator('.crumbs li').allTextContents();

describe('the report of a model', () => {
  useBrowser();

  const hostBound = exported(simulate('{trial: {steps: 6, host_work: 100us}}'));
  it('opens with what a step takes, what to do first, and the gain', () => visit(hostBound, async (page) => {
    const graph = csv(hostBound, 'what_if').find((row) => row.Change === 'graph');
    const [now, then] = await page.locator('.answer .figure').allTextContents();
    assertTime(now, csv(hostBound, 'step_kinds')[0]['Median(us)']);
    assert.equal(await textOf(page, '.answer .action-text'), 'Replay the step as a graph');
    assertTime(then, graph['Predicted(us)']);
    const { y, height } = await page.locator('.answer').boundingBox();
    assert.ok(y + height < 400);
    assertTime(await page.locator('.predictions b').nth(1).textContent(), graph['Predicted(us)']);
  }));

  it('goes down by clicks to an operator in the timeline, and Back returns each time',
    () => visit(run, async (page) => {
    const steps = page.locator('#steps');
    const seen = [];
    async function click(link) {
      seen.push([await steps.textContent(), await inSight(page)]);
      await link.first().click();
      await assertMakesSense(page);
    }
    await click(page.getByRole('link', { name: 'Look inside a step' }));
    await click(steps.getByRole('table').getByRole('link', { name: 'Step 2', exact: true }));
    const layers = csv(run, 'layers').filter((row) => row.Step === '2');
    assertTime((await cells(page, 'Layers', 'Time'))[3], layers[3]['Time(us)']);
    await click(steps.getByRole('link', { name: /^Layer 3/ }));
    await click(steps.getByRole('link', { name: 'Attention' }));
    const { Name: name } = csv(run, 'block_operators').find((row) => row.Block === 'attention');
    await click(steps.getByRole('link', { name, exact: true }));
    assert.deepEqual((await crumbs(page)).slice(2), ['Step 2', 'Layer 3 (dense)', 'Attention', name]);
    await click(steps.getByRole('link', { name: 'Show this operator in the timeline' }));
    assertNear(await inSight(page), 1.5 * 1000 * layers[3]['Time(us)']);
    await page.keyboard.press('n');
    assert.equal(await textOf(page, '.selection strong'), name);

    await page.reload();
    assert.equal((await crumbs(page)).at(-1), name);
    while (seen.length > 0) {
      await page.goBack();
      assert.deepEqual([await steps.textContent(), await inSight(page)], seen.pop());
    }
  }));

  it('goes to the nearest call of an operator that the chosen layer does not run', () => visit(run, async (page) => {
    const { Name: name } = csv(run, 'block_operators').find((row) => row.Block === 'attention');
    await page.goto(`${page.url()}#overview?from=0&until=1000&on=0&what=Layer+0&name=${name}`);
    assert.equal(await textOf(page, '.selection strong'), name);
    assert.match(await textOf(page, '.search-result'), /None was found in layer 0, so the nearest is selected/);
  }));

  it('has a lane with each step', () => visit(run, async (page) => {
    await page.locator('canvas').press('ArrowUp');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('ArrowUp');
    await page.keyboard.press('n');
    const [first] = csv(run, 'steps');
    assert.equal(await textOf(page, '.selection strong'), `Step ${first.Step}`);
    assertTime(await textOf(page, '.selection > span'), first['Time(us)']);
  }));

  it('shows the top for an address that names nothing in the report', () => visit(run, async (page) => {
    await page.goto(`${page.url()}#steps?device=9&kind=x&step=-1&layer=<b>&block=y&operator=z&from=a&on=b`);
    assert.deepEqual(await crumbs(page), ['All steps']);
    await assertMakesSense(page);
  }));

  it('has a map of layers by blocks, whose cells lead inside', () => visit(run, async (page) => {
    const rows = csv(run, 'layer_blocks').filter((row) => row.Layer !== 'N/A' && row['Step Kind'] === kind.Kind);
    assert.equal(await page.locator('.map a').count(), rows.length);
    const cell = page.locator('.map tr', { hasText: 'Attention' }).locator('a').nth(2);
    const [time, layer] = await tipOf(page, cell);
    assertTime(time, rows.find((row) => row.Layer === '2' && row.Block === 'attention')['Time(us)']);
    await cell.click();
    assert.deepEqual((await crumbs(page)).slice(-2), [layer, 'Attention']);
  }));

  it('does not count a step that a filter cuts as a whole one', async () => {
    const whole = csv(run, 'steps');
    const middle = (i) => `${Math.round(whole[i]['Start(us)'] - whole[0]['Start(us)'] + whole[i]['Time(us)'] * 0.6)}us`;
    const part = exported(capture, '--from', middle(1), '--until', middle(5));
    await visit(part, async (page) => {
      assert.deepEqual((await cells(page, 'Steps', 'Note')).map((note) => note.startsWith('Cut')),
        [true, false, false, false, true]);
      assert.deepEqual(await cells(page, 'Kinds of step', 'Whole steps'), ['3']);
      assert.match(await textOf(page, '.answer'), /The median of 3 /);
    });
  });

  it('draws each operator on the roofline at its speed', () => visit(run, async (page) => {
    const [largest] = csv(run, 'operator_shapes').filter((row) => row['TFLOP/s'] > 0 && row['Peak(%)'] > 0);
    const dot = page.locator('#roofline .dot').first();
    await dot.dispatchEvent('pointermove');
    assert.equal(await textOf(page, '.tooltip strong'), largest.Name);
    const ticks = await page.locator('#roofline .y-tick')
      .evaluateAll((all) => all.slice(0, 2)
        .map((tick) => [Number(tick.textContent), parseFloat(tick.getAttribute('y'))]));
    const share = (parseFloat(await dot.getAttribute('cy')) - ticks[0][1]) / (ticks[1][1] - ticks[0][1]);
    assertNear(ticks[0][0] * (ticks[1][0] / ticks[0][0]) ** share, Number(largest['TFLOP/s']));
  }));

  it('draws memory over time, with its peak at the top of the curve', () => visit(run, async (page) => {
    const peak = Math.max(...csv(run, 'memory_peaks').map((row) => Number(row['Allocated(MB)'])));
    assertNear(Number(/[\d,.]+/.exec(await textOf(page, '#memory .label'))[0].replace(',', '')), peak);
    const [dot, area] = [await page.locator('#memory .peak').boundingBox(),
      await page.locator('#memory .area.is-accent').boundingBox()];
    assert.ok(Math.abs(dot.y + dot.height / 2 - area.y) < 1.5);
  }));
});
