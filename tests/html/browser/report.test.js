// The report's page, as a reader uses it. Expected values come from the CSV files of the same run.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { describe, it } from 'node:test';
import { pathToFileURL } from 'node:url';

import {
  assertMakesSense, assertNear, assertTime, assertTotalsAreThoseOfTheCsv, cells, drawn, inSight, picture, textOf,
  useBrowser, visit,
} from './browser.js';
import { csv, durationOf, exported, newFolder, npupipe, nsOf, scenario, simulate } from './reports.js';

const small = exported(simulate('{tasks: 2000, streams: 1}'));
const training = exported(simulate(scenario('training')));

const header = (page, name) => page.locator('#operators th').getByRole('button', { name: new RegExp(`^${name}`) });

describe('report.html', () => {
  useBrowser();
  const check = (name, folder, use, options) => it(name, () => visit(folder, use, options));

  check('has its sections in order, all filled by a training job', training, async (page) => {
    assert.deepEqual(await page.locator('h2').allTextContents(), ['Findings', 'What a change would gain',
      'Where the time went', 'Steps', 'The model', 'Timeline', 'Operators', 'Distance from the hardware\'s peak',
      'Memory', 'Longest idle gaps', 'API calls', 'More tables', 'What was lost']);
    await assertMakesSense(page);
    assert.equal(await page.locator('.missing').count(), 0);
    await assertTotalsAreThoseOfTheCsv(page, training);
    const [finding] = csv(training, 'findings');
    assert.ok((await textOf(page, '#findings')).includes(finding.Finding.split(/\d/)[0]));
    await page.getByLabel('Device of the steps').selectOption('Device 1');
    const step = csv(training, 'steps').find((row) => row.Device_id === '1');
    assertNear(durationOf((await cells(page, 'Steps', 'Busy'))[0]), 1000 * step['Busy(us)']);
  });

  const operator = newFolder();
  npupipe('sim', '--pypto', '-o', operator, '--tasks', '500');
  const leaves = exported(operator);
  check('shows the cores of an operator', leaves, async (page) => {
    assert.deepEqual(await page.locator('h2').allTextContents(), ['Findings', 'Inside the kernel', 'What was lost']);
    await assertMakesSense(page);
    const [round] = csv(leaves, 'core_rounds');
    assertNear(durationOf((await cells(page, 'Rounds', 'Critical path'))[0]), 1000 * round['Critical Path(us)']);
    await page.getByText('Each core', { exact: true }).click();
    assert.deepEqual(await cells(page, 'Each core', 'Tasks'),
      csv(leaves, 'core_summary').slice(0, 12).map((core) => core.Tasks));
  });

  check('gives the start of bubbles and of the critical path, round by round', leaves, async (page) => {
    for (const [label, name] of [['Longest bubbles', 'core_bubbles'], ['Critical path', 'critical_path']]) {
      const rows = csv(leaves, name);
      const { Round: round } = rows.find((row) => row.Round !== '0');
      await page.locator('summary', { hasText: label }).click();
      await page.getByLabel(`${label}: round`).selectOption(`Round ${round}`);
      assert.deepEqual(new Set(await cells(page, label, 'Round')), new Set([round]));
      const own = rows.filter((row) => row.Round === round);
      const roundStart = nsOf(csv(leaves, 'core_rounds')[round]['Start(us)']);
      (await cells(page, label, 'Start')).forEach((start, i) =>
        assertNear(durationOf(start), Number(nsOf(own[i]['Start(us)']) - roundStart)));
    }
    for (const label of await page.locator('#cores .split > p').all()) {
      const [name, count] = [await label.locator('strong').boundingBox(), await label.locator('span').boundingBox()];
      assert.ok(name.y + name.height <= count.y, 'two labels touch');
    }
  });

  check('fits the pipes beside the verdict, and explains the verdict in an opened row', small, async (page) => {
    const overflow = () => page.locator('#operators .scroller').first()
      .evaluate((node) => node.scrollWidth - node.clientWidth);
    for (const name of ['Shape', 'Times', 'Name', 'Pipes']) {
      await page.getByRole('radio', { name }).check();
      assert.equal(await overflow(), 0, `after choosing ${name}`);
    }
    const [first] = csv(small, 'operators');
    assert.equal((await cells(page, 'Operators', 'Verdict'))[0], 'cube-bound');
    await page.locator('#operators .opener').first().click();
    assert.match(await textOf(page, '#operators .verdict'), /^Cube-bound\. \w+ \w+/);
    const [, share] = /matrix arithmetic \(mac\)([\d.]+)%/.exec(await textOf(page, '#operators .pipes'));
    assertNear(Number(share), 100 * first.aic_mac_ratio);
  });

  check('explains an upper bound, and names each pipe in full, in a narrow opened row', small, async (page) => {
    const row = csv(small, 'operators').find((each) => each.Name.includes('FlashAttention'));
    await page.locator('#operators .opener', { hasText: row.Name }).click();
    assert.equal(await textOf(page, '#operators .peak-share'),
      `It reaches at most ${Number(row['Peak(%)']).toFixed(1)}% of the peak for ${row['Peak Limit']}. `
      + row['Peak Note']);
    assert.deepEqual(await page.locator('#operators .pipes .name')
      .evaluateAll((all) => [...new Set(all.map((node) => node.scrollWidth - node.clientWidth))]), [0]);
  }, { width: 390 });

  check('keeps an operator\'s name in sight while a narrow table scrolls', small, async (page) => {
    const name = page.locator('#operators .opener').first();
    const { x } = await name.boundingBox();
    assert.ok(await page.locator('#operators .scroller').first().evaluate((node) => {
      node.scrollLeft = 300;
      return node.scrollLeft > 0;
    }));
    assert.equal((await name.boundingBox()).x, x);
  }, { width: 390 });

  check('sorts operators by number and by name, both ways', small, async (page) => {
    const operators = csv(small, 'operators');
    const names = operators.map((row) => row.Name);
    assert.deepEqual(await cells(page, 'Operators', 'Name'), names.slice(0, 15));

    const counts = operators.map((row) => row.Count).sort((a, b) => b - a);
    await header(page, 'Count').click();
    assert.deepEqual(await cells(page, 'Operators', 'Count'), counts.slice(0, 15));
    await header(page, 'Count').click();
    assert.deepEqual(await cells(page, 'Operators', 'Count'), counts.reverse().slice(0, 15));
    assert.equal(await textOf(page, '#operators [aria-sort=ascending]'), 'Count');

    await header(page, 'Name').click();
    assert.deepEqual(await cells(page, 'Operators', 'Name'), names.sort((a, b) => a.localeCompare(b)).slice(0, 15));
  });

  check('searches operators, in each grouping', small, async (page) => {
    const matching = (table, column) =>
      csv(small, table).filter((row) => row['OP Type'] === 'MatMulV2').map((row) => row[column]);
    await page.getByLabel('Search operators').fill('v2 MATMUL');
    assert.deepEqual(await cells(page, 'Operators', 'Name'), matching('operators', 'Name'));
    await page.getByRole('radio', { name: 'Type' }).check();
    assert.deepEqual(await cells(page, 'Operators', 'Type'), ['MatMulV2']);
    assert.deepEqual(await cells(page, 'Operators', 'Verdict'), matching('operator_types', 'Verdict'));
    const [mac] = await cells(page, 'Operators', 'mac');
    assertNear(Number(mac), 100 * matching('operator_types', 'aic_mac_ratio')[0]);
    await page.getByRole('radio', { name: 'Times' }).check();
    assertTime((await cells(page, 'Operators', 'P99'))[0], matching('operator_types', 'P99(us)')[0]);
    await page.getByRole('radio', { name: 'Shape' }).check();
    assert.deepEqual(await cells(page, 'Operators', 'Input shapes'), matching('operator_shapes', 'Input Shapes'));
    await page.getByLabel('Search operators').fill('no such thing');
    assert.match(await textOf(page, '#operators'), /No row matches “no such thing”/);
  });

  check('zooms and pans by button, wheel and drag', small, async (page) => {
    const whole = await inSight(page);
    const first = await picture(page);
    await page.getByLabel('Zoom in').click();
    assertNear(await inSight(page), whole / 2);
    assert.notEqual(await picture(page), first);
    await page.getByRole('button', { name: 'Reset' }).click();
    assert.equal(await picture(page), first);

    await page.locator('canvas').scrollIntoViewIfNeeded();
    const { x, y } = await page.locator('canvas').boundingBox();
    async function drag(from, to) {
      await page.mouse.move(x + from, y + 50);
      await page.mouse.down();
      await page.mouse.move(x + to, y + 50);
      await page.mouse.up();
    }
    await page.keyboard.down('Shift');
    await drag(500, 600);
    await page.keyboard.up('Shift');
    const part = await inSight(page);
    assert.ok(part < whole / 10 && part > whole / 12);

    const from = async () => durationOf((await page.getByLabel('Time in sight').textContent()).split('from')[1]);
    const earlier = await from();
    await drag(900, 300);
    assert.equal(await inSight(page), part);
    assert.ok(await from() > earlier + part / 3);

    await page.keyboard.down('Control');
    await page.mouse.wheel(0, -100);
    await drawn(page);
    await page.keyboard.up('Control');
    assert.ok(await inSight(page) < part);
  });

  check('works by keyboard alone', small, async (page) => {
    async function tabTo(locator) {
      const target = await locator.elementHandle();
      for (let presses = 0; !await target.evaluate((node) => node === document.activeElement); presses++) {
        assert.ok(presses < 60, `Tab does not reach ${locator}`);
        await page.keyboard.press('Tab');
      }
    }
    await tabTo(page.getByRole('link', { name: 'Timeline', exact: true }));
    await page.keyboard.press('Enter');
    await tabTo(page.getByLabel('Highlight tasks'));
    await page.keyboard.type('aclnnAdd_');
    await tabTo(page.locator('canvas'));
    const whole = await inSight(page);
    await page.keyboard.press('+');
    assert.ok(await inSight(page) < whole);
    await page.keyboard.press('0');
    assert.equal(await inSight(page), whole);

    const adds = csv(small, 'op_summary').filter((row) => row['Op Name'].startsWith('aclnnAdd_'));
    for (const [key, index] of [['n', 0], ['n', 1], ['n', 2], ['p', 1]]) {
      await page.keyboard.press(key);
      assert.equal(await textOf(page, '.selection strong'), adds[index]['Op Name']);
      assertNear(durationOf(await textOf(page, '.selection > span')), 1000 * adds[index]['Task Duration(us)']);
    }
    await page.keyboard.press('Enter');
    assertNear(await inSight(page), 3000 * adds[1]['Task Duration(us)']);
    await page.keyboard.press('ArrowUp');
    assert.match(await textOf(page, '.selection strong'), /^Stream \d+$/);

    await tabTo(page.getByRole('radio', { name: 'Name' }));
    await page.keyboard.press('ArrowRight');
    assert.equal((await cells(page, 'Operators', 'Type'))[0], csv(small, 'operator_types')[0]['OP Type']);
    await tabTo(header(page, 'Count'));
    await page.keyboard.press('Space');
    assert.equal(await textOf(page, '#operators table[aria-label=Operators] [aria-sort=descending]'), 'Count');
    await tabTo(page.locator('#operators .opener').first());
    await page.keyboard.press('Enter');
    assert.match(await textOf(page, '#operators tr.details'), /Average/);
    await page.getByRole('link', { name: 'Idle gaps' }).press('Enter');
    await tabTo(page.locator('#gaps').getByRole('button', { name: 'Next' }).first());
    await page.keyboard.press('Enter');
    assert.match(await page.locator('#gaps .pager').first().textContent(), /^11–20 of/);
  });

  check('follows a dark system, until the reader chooses light, and keeps that choice', small, async (page) => {
    const red = () => page.evaluate(() => Number(/\d+/.exec(getComputedStyle(document.body).backgroundColor)));
    assert.ok(await red() < 50);
    const dark = await picture(page);
    await page.getByLabel('Light theme').click();
    assert.ok(await red() > 200);
    assert.notEqual(await picture(page), dark);
    await page.reload();
    assert.ok(await red() > 200);
  }, { colorScheme: 'dark' });

  check('writes no sign before a zero, and one spelling of µs', small, async (page) => {
    assert.deepEqual(await page.evaluate(async () => {
      const format = await import('report/format.js');
      return [format.percent(-0.004), format.signed(format.percent)(-0.004), format.sentence('A bus: 5 us -> 4 us.')];
    }), ['0.0%', '<0.1%', 'A bus: 5\u00a0µs → 4\u00a0µs.']);
    assert.match(csv(small, 'findings').map((row) => row.Finding).join(), /\d us\b/);
    await assertMakesSense(page);
  });

  check('does not take a capture for a 910B that may be of a 910_93', small, async (page) => {
    assert.equal(await textOf(page, 'h1'), 'Ascend 910B or 910_93');
  });

  check('works in a notebook\'s frame, which has no address and no storage', small, async (page) => {
    await page.goto('about:blank');
    await page.setContent('<iframe sandbox="allow-scripts" width="1200" height="700"></iframe>');
    await page.locator('iframe').evaluate((frame, text) => (frame.srcdoc = text),
      fs.readFileSync(path.join(small, 'report.html'), 'utf8'));
    const frame = page.frameLocator('iframe');
    await frame.getByLabel('Dark theme').click();
    await frame.getByRole('link', { name: 'Look inside a step' }).click();
    assert.equal(await frame.locator('.crumbs li').count(), 2);
    await page.goto(pathToFileURL(path.join(small, 'report.html')).href);
  });

  check('fits a narrow window', training, async (page) => {
    assert.equal(await page.evaluate(() => document.documentElement.scrollWidth), 380);
  }, { width: 380 });

  it('shows a kernel named with a script tag as text', async () => {
    const attack = '</script><script>window.ran=1</script><img src=x onerror=window.ran=1><!--';
    const capture = simulate('tasks: 500');
    const dictionary = path.join(capture, 'host/data/unaging.additional.hash_dic.slice_0');
    fs.writeFileSync(dictionary, fs.readFileSync(dictionary, 'utf8').replaceAll('\n', `${attack}\n`));
    await visit(exported(capture), async (page) => {
      await page.getByLabel('Search operators').fill('aclnnAdd_');
      assert.deepEqual(await cells(page, 'Operators', 'Name'), [`aclnnAdd_AddAiCore_Add${attack}`]);
      await page.locator('#operators .opener').click();
      await page.getByRole('link', { name: 'Highlight in the timeline' }).click();
      await page.keyboard.press('n');
      assert.equal(await textOf(page, '.selection strong'), `aclnnAdd_AddAiCore_Add${attack}`);
      assert.equal(await page.locator('img, main script').count(), 0);
      assert.equal(await page.evaluate(() => window.ran), undefined);
    });
  });

  it('names the options that would fill what is empty', async () => {
    await visit(exported(simulate('{tasks: 20, level: 0, pmu: none}')), async (page) => {
      assert.match(await textOf(page, '#steps .missing'), /prof\.step\(\)/);
      assert.match(await textOf(page, '#operators .missing'), /--aic-metrics=PipeUtilization/);
      await page.getByRole('radio', { name: 'Shape' }).check();
      assert.match(await page.locator('#operators .missing').first().textContent(), /--task-time=l1/);
    });
  });

  it('asks for summarize if it gets no tables', async () => {
    const folder = newFolder();
    fs.writeFileSync(path.join(folder, 'pipeline.yaml'), JSON.stringify({
      sources: { npu: { type: 'device_sim', tasks: 100 } },
      transforms: { tasks: { type: 'correlate', inputs: ['npu'] }, timed: { type: 'clock', inputs: ['tasks'] } },
      sinks: { report: { type: 'html', inputs: ['timed'], dir: folder } },
    }));
    npupipe('run', path.join(folder, 'pipeline.yaml'));
    await visit(folder, async (page) => {
      assert.equal(await textOf(page, '#task-count'), '100');
      assert.equal(await page.getByText('Add a summarize transform').count(), 6);
    });
  });

  it('lists each reason of a loss', async () => {
    const folder = exported(simulate(scenario('faulty')));
    const reasons = Object.keys(JSON.parse(fs.readFileSync(path.join(folder, 'stats.json'))).lost);
    await visit(folder, async (page) => {
      const listed = await page.locator('#lost li:has(.bad) code').allTextContents();
      assert.deepEqual(new Set(listed), new Set(reasons));
      assert.ok(reasons.includes('end_missing'));
    });
  });
});
