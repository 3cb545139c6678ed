// The report of profiles that are filtered, come from a GPU, or cannot tell everything.
import assert from 'node:assert/strict';
import fs from 'node:fs';
import path from 'node:path';
import { after, before, describe, it } from 'node:test';

import { cells, launch, visit } from './browser.js';
import { exported, newFolder, scenario, simulate } from './reports.js';

const NONSENSE = /undefined|NaN|null|Infinity|\[object/;
const textOf = (page, selector) => page.locator(selector).textContent();

function saved(name, text) {
  const file = path.join(newFolder(), name);
  fs.writeFileSync(file, text);
  return file;
}

const kernel = (name, ts, device) =>
  ({ ph: 'X', cat: 'kernel', name, pid: device, tid: 7, ts, dur: 20, args: { device, stream: 7, correlation: ts } });

describe('report.html of other forms', () => {
  let browser;
  before(async () => (browser = await launch()));
  after(() => browser.close());

  it('says what a filter kept', async () => {
    await visit(browser, exported(simulate(scenario('training')), '--devices', '1'), async (page) => {
      assert.match(await textOf(page, '.banner.filter'), /^Filtered to .*device.* 1/);
    });
  });

  it('gives no all-clear on ranks that were not compared', async () => {
    const first = saved('a.csv', 'Name,Start Time(us),Duration(us)\nadd,1.5,2\n');
    fs.writeFileSync(path.join(path.dirname(first), 'b.csv'), 'Name,Start Time(us),Duration(us)\nmul,1.5,3\n');
    await visit(browser, exported(path.dirname(first)), async (page) => {
      assert.match(await textOf(page, '.tiles'), /SlowUnknown/);
    });
  });

  it('does not send the owner of a table to that table, or invent a process', async () => {
    const table = saved('kernel_details.csv', 'Name,Start Time(us),Duration(us)\nadd,1.5,2\n');
    await visit(browser, exported(table), async (page) => {
      assert.match(await textOf(page, 'main'), /no pipe counters in kernel_details.csv. To get them/);
      assert.doesNotMatch(await textOf(page, '.subtitle'), /process/);
    });
  });

  it('speaks of no NPU unit for a GPU', async () => {
    const traceEvents = [kernel('gemm', 100, 0), kernel('softmax', 200, 0), kernel('gemm', 300, 1)];
    await visit(browser, exported(saved('trace.json', JSON.stringify({ traceEvents }))), async (page) => {
      await page.getByRole('radio', { name: 'Shape' }).check();
      assert.equal(await textOf(page, '#task-count'), '3');
      assert.doesNotMatch(await textOf(page, 'main'), /NPU|Ascend|AI Core|PMU|msprof|_npu|[Pp]ipe|[Ll]evel \d/);
      assert.doesNotMatch(await textOf(page, 'main'), NONSENSE);
    });
  });

  it('has totals but no timeline for a table without start times', async () => {
    const table = saved('kernel_details.csv', 'Name,Type,Duration(us)\nAdd,Add,2\nAdd,Add,4\nMul,Mul,1\n');
    await visit(browser, exported(table), async (page) => {
      assert.deepEqual(await cells(page, 'Operators', 'Count'), ['2', '1']);
      assert.equal(await page.locator('canvas').count(), 0);
      for (const section of ['time', 'steps', 'overview', 'gaps']) {
        assert.match(await textOf(page, `#${section} .missing`), /^Unknown/);
      }
      assert.doesNotMatch(await textOf(page, '#calls'), /profile with/);
      assert.doesNotMatch(await textOf(page, 'main'), NONSENSE);
    });
  });

  it('does not ask for level 1 of a capture at level 1', async () => {
    await visit(browser, exported(simulate('{tasks: 200, level: 1, pmu: none}')), async (page) => {
      assert.match(await textOf(page, '#operators .missing'), /PipeUtilization/);
      assert.doesNotMatch(await textOf(page, 'main'), /Level1|=l1/);
    });
  });

  const profiles = process.env.NPUPIPE_TEST_PROFILES;
  const samples = [
    'gpu/qwen-h100', 'deepseek-v32-decode', 'two-ranks-2023/test_rank_0', 'pipeline-2x2/rank_1_ascend_pt',
  ];
  for (const name of samples) {
    it(`shows no nonsense for ${name}`, { skip: !profiles && 'NPUPIPE_TEST_PROFILES is not set' }, async () => {
      await visit(browser, exported(path.join(profiles, name)), async (page) => {
        assert.doesNotMatch(await textOf(page, 'main'), NONSENSE);
      });
    });
  }
});
