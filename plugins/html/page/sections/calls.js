// The host's API calls, and the scopes of its own code.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missingTable, OPTIONS } from 'report/missing.js';
import { column, dataTable, nameColumn, textColumn } from 'report/table.js';
import { leftOut, searchBox } from 'report/widgets.js';

function calls() {
  const all = table('api_statistic');
  if (all.count === 0) return missingTable('api_statistic', 'The capture holds no API call.', OPTIONS.calls);
  const columns = [
    nameColumn('API Name', 'Call'),
    textColumn('Level', 'Level'),
    column('Count', 'Count', format.count),
    column('Time(us)', 'Total', format.duration),
    column('Avg(us)', 'Average', format.duration),
    column('Min(us)', 'Least', format.duration),
    column('Max(us)', 'Greatest', format.duration),
  ];
  const shown = dataTable({ label: 'API calls', rows: all.rows, columns, sortBy: 'Time(us)', pageSize: 10 });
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
    column('self(us)', 'Self', format.duration),
    column('total(us)', 'Total', format.duration),
    column('avg(us)', 'Average', format.duration),
    column('max(us)', 'Greatest', format.duration),
  ];
  return all.count > 0 && [
    element('div.toolbar', element('h3', 'Host scopes')),
    dataTable({ label: 'Host scopes', rows: all.rows, columns, sortBy: 'self(us)', pageSize: 10 }).node,
    leftOut(all, 'the scopes with the most self time', 'scope_summary'),
  ];
}

export default { id: 'calls', title: 'API calls', render: () => [calls(), scopes()] };
