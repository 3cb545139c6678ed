// The host's API calls, and the scopes of its own code.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missingCalls } from 'report/missing.js';
import { column, dataTable, nameColumn, textColumn } from 'report/table.js';
import { leftOut, searchBox } from 'report/widgets.js';

function calls() {
  const all = table('api_statistic');
  if (all.count === 0) return missingCalls();
  const columns = [
    nameColumn('api_name', 'Call'),
    textColumn('level', 'Level'),
    column('count', 'Count', format.count),
    column('time_ns', 'Total', format.duration),
    column('avg_ns', 'Average', format.duration),
    column('min_ns', 'Least', format.duration),
    column('max_ns', 'Greatest', format.duration),
  ];
  const shown = dataTable({ label: 'API calls', rows: all.rows, columns, sortBy: 'time_ns', pageSize: 10 });
  return [
    element('div.toolbar',
      element('p.lead', 'Time on the host. A call includes the calls that it makes.'),
      searchBox('Search calls', shown.search)),
    shown.node,
    leftOut(all, 'the calls with the most time', 'api_statistic'),
  ];
}

function scopes() {
  const all = table('scope_summary');
  const columns = [
    nameColumn('event', 'Scope'),
    column('count', 'Count', format.count),
    column('self_ns', 'Self', format.duration),
    column('total_ns', 'Total', format.duration),
    column('avg_us', 'Average', format.duration),
    column('max_ns', 'Greatest', format.duration),
  ];
  return all.count > 0 && [
    element('div.toolbar', element('h3', 'Host scopes')),
    dataTable({ label: 'Host scopes', rows: all.rows, columns, sortBy: 'self_ns', pageSize: 10 }).node,
    leftOut(all, 'the scopes with the most self time', 'scope_summary'),
  ];
}

export default { id: 'calls', title: 'API calls', render: () => [calls(), scopes()] };
