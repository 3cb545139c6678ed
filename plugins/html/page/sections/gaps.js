// The longest idle gaps with their causes, and the operators that most often end one.
import { table, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { missingKernels, missingTable, withoutTimeline } from 'report/missing.js';
import { column, dataTable, deviceColumn, idColumn, nameColumn, textColumn } from 'report/table.js';
import { leftOut, searchBox } from 'report/widgets.js';

const CAUSE = textColumn('cause', 'Cause', { show: (cause) => format.capitalised(cause) });

function followers() {
  const all = table('idle_followers');
  const columns = [
    nameColumn('name', 'Operator'),
    deviceColumn,
    column('count', 'Gaps', format.count),
    column('time_ns', 'Idle before it', format.duration),
    { ...CAUSE, label: 'Main cause' },
  ];
  return all.count > 0 && element('details',
    element('summary', 'The operators that the device waited for'),
    dataTable({ label: 'Operators after gaps', rows: all.rows, columns, sortBy: 'time_ns', pageSize: 10 }).node,
    leftOut(all, 'the operators with the most idle time', 'idle_followers'));
}

function hostWork() {
  const all = table('idle_host_work');
  const kinds = { operator: 'PyTorch operator', python: 'Python function', gc: 'Garbage collection' };
  const columns = [
    nameColumn('name', 'Name'),
    textColumn('kind', 'Kind', { show: (kind) => kinds[kind] ?? kind }),
    deviceColumn,
    column('count', 'Gaps', format.count),
    column('time_ns', 'Device idle', format.duration),
  ];
  return all.count > 0 && element('details',
    element('summary', 'What the host was doing while the device waited'),
    dataTable({ label: 'Host work in gaps', rows: all.rows, columns, sortBy: 'time_ns', pageSize: 10 }).node,
    leftOut(all, 'the work with the most idle time', 'idle_host_work'));
}

function render() {
  const all = table('idle_gaps');
  if (all.count === 0) {
    if (withoutTimeline()) return withoutTimeline();
    if (wasSent('operators') && table('operators').count === 0) return missingKernels('idle_gaps');
    return missingTable('idle_gaps', 'The device was never idle between two tasks.');
  }
  const columns = [
    column('time_ns', 'Idle', format.duration),
    startColumn((gap) => `Idle gap. Cause: ${gap.cause ?? 'unknown'}`),
    deviceColumn,
    CAUSE,
    nameColumn('previous', 'Task before'),
    nameColumn('next', 'Task after'),
    idColumn('stream', 'Stream'),
    nameColumn('call', 'Host call'),
  ];
  const gaps = dataTable({ label: 'Idle gaps', rows: all.rows, columns, sortBy: 'time_ns', pageSize: 10 });
  return [
    element('div.toolbar',
      element('p.lead', 'Click a start time to see the gap in the timeline.'), searchBox('Search gaps', gaps.search)),
    gaps.node,
    leftOut(all, 'the longest gaps', 'idle_gaps'),
    followers(),
    hostWork(),
  ];
}

export default { id: 'gaps', title: 'Longest idle gaps', tab: 'Idle gaps', render };
