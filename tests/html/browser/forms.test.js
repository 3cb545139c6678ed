// The report of profiles that are filtered, come from a GPU, or cannot tell everything.
import assert from 'node:assert/strict';
import { describe, it } from 'node:test';

import { assertMakesSense, cells, textOf, useBrowser, visit } from './browser.js';
import { exported, saved, scenario, simulate } from './reports.js';

const kernel = (name, ts, device) =>
  ({ ph: 'X', cat: 'kernel', name, pid: device, tid: 7, ts, dur: 20, args: { device, stream: 7, correlation: ts } });

describe('report.html of other forms', () => {
  useBrowser();

  it('says what a filter kept', async () => {
    await visit(exported(simulate(scenario('training')), '--devices', '1'), async (page) => {
      assert.match(await textOf(page, '.banner.filter'), /^Filtered to .*device.* 1/);
    });
  });

  it('does not send the owner of a table to that table, or invent a process', async () => {
    const table = saved('kernel_details.csv', 'Name,Start Time(us),Duration(us)\nadd,1.5,2\n');
    await visit(exported(table), async (page) => {
      assert.match(await textOf(page, 'main'), /no pipe counters in kernel_details.csv. To get them/);
      assert.doesNotMatch(await textOf(page, '.subtitle'), /process/);
    });
  });

  it('speaks of no NPU unit for a GPU', async () => {
    const traceEvents = [kernel('gemm', 100, 0), kernel('softmax', 200, 0), kernel('gemm', 300, 1)];
    await visit(exported(saved('trace.json', JSON.stringify({ traceEvents }))), async (page) => {
      await page.getByRole('radio', { name: 'Shape' }).check();
      assert.equal(await textOf(page, '#task-count'), '3');
      assert.doesNotMatch(await textOf(page, 'main'), /NPU|Ascend|AI Core|PMU|msprof|_npu|[Pp]ipe|[Ll]evel \d/);
      await assertMakesSense(page);
    });
  });

  it('has totals but no timeline for a table without start times', async () => {
    const table = saved('kernel_details.csv', 'Name,Type,Duration(us)\nAdd,Add,2\nAdd,Add,4\nMul,Mul,1\n');
    await visit(exported(table), async (page) => {
      assert.deepEqual(await cells(page, 'Operators', 'Count'), ['2', '1']);
      assert.equal(await page.locator('canvas').count(), 0);
      for (const section of ['time', 'steps', 'overview', 'gaps']) {
        assert.match(await textOf(page, `#${section} .missing`), /^Unknown/);
      }
      assert.doesNotMatch(await textOf(page, '#calls'), /profile with/);
      await assertMakesSense(page);
    });
  });

  it('does not ask for level 1 of a capture at level 1', async () => {
    await visit(exported(simulate('{tasks: 200, level: 1, pmu: none}')), async (page) => {
      assert.match(await textOf(page, '#operators .missing'), /PipeUtilization/);
      assert.doesNotMatch(await textOf(page, 'main'), /Level1|=l1/);
    });
  });
});
