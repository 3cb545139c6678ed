// Operators by name, type or shape, with percentiles, pipe ratios and verdict.
import { devicesOf, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { timelineLink } from 'report/links.js';
import { missingDetails, missingKernels, missingPipes } from 'report/missing.js';
import { hasPipes, operatorFigures, pipeColumns, verdictColumn } from 'report/operators/figures.js';
import { watch } from 'report/place.js';
import { column, countColumn, dataTable, deviceColumn, nameColumn, textColumn, timeColumn } from 'report/table.js';
import { bar, choice, devicePicker, folded, leftOut, searchBox } from 'report/widgets.js';

const NAME = nameColumn('name', 'Name');

const GROUPINGS = [
  { label: 'Name', table: 'operators', keys: [NAME] },
  { label: 'Type', table: 'operator_types', keys: [nameColumn('op_type', 'Type')] },
  { label: 'Shape', table: 'operator_shapes',
    keys: [NAME, nameColumn('input_shapes', 'Input shapes', { style: 'text.short' })] },
];

const TOTALS = [deviceColumn, countColumn('count', 'Count'), timeColumn('total_time_ns', 'Total')];
const SHARE = column('ratio_percent', 'Share', format.percent, { help: 'Of the time of all operators on its device' });
const MEDIAN = timeColumn('median_ns', 'Median');
const shareOfPeak = (share, row) => `${share !== null && row.upper_bound ? '≤ ' : ''}${format.percent(share)}`;
const PEAK = column('peak_percent', 'Of peak', shareOfPeak, {
  help: 'The share that it reaches of the hardware\'s peak for arithmetic or memory, whichever limits it',
});
const unlessTotal = (wanted) =>
  ({ ...wanted, isUseful: (rows) => rows.some((row) => row[wanted.key] !== row.total_time_ns) });

/** All columns do not fit side by side. A profile without pipe counters has only the second view. */
const VIEWS = [
  { label: 'Pipes', columns: [...TOTALS, SHARE, verdictColumn, ...pipeColumns] },
  {
    label: 'Times',
    columns: [
      ...TOTALS,
      { ...SHARE, show: (share) => element('span.share', format.percent(share), bar([['accent', share]], 100)) },
      unlessTotal(timeColumn('busy_ns', 'Busy',
        'The time in which any of its tasks ran. Overlapping tasks count once')),
      unlessTotal(timeColumn('non_overlapped_ns', 'Alone', 'The time in which nothing else ran beside it')),
      MEDIAN,
      timeColumn('p99_ns', 'P99', 'The 99th percentile'),
      timeColumn('max_ns', 'Max', 'Its longest call'),
      PEAK,
    ],
  },
];

/** The type is always searched, but it is shown only where there is room. */
const typeColumn = (isShown) => nameColumn('op_type', 'Type', { style: 'text.short', isUseful: () => isShown });

const details = (row) => [
  operatorFigures(row),
  timelineLink({ on: row.device_id, ...row.name ? { name: row.name } : { type: row.op_type } },
    'Highlight in the timeline'),
];

function fusionCandidates() {
  const all = table('fusion_candidates');
  const columns = [
    textColumn('kernels', 'Kernels', { style: 'prose' }),
    deviceColumn,
    column('length', 'Length', format.count),
    column('count', 'Count', format.count),
    column('time_ns', 'Time', format.duration),
    column('launches_saved', 'Launches saved', format.count),
  ];
  return all.count > 0 && folded(`${format.plural(all.count, 'sequence')} of kernels that could be fused`,
    dataTable({ label: 'Fusion candidates', rows: all.rows, columns, pageSize: 8 }).node,
    leftOut(all, 'the sequences with the most time', 'fusion_candidates'));
}

function render() {
  const { rows } = table('operators');
  if (rows.length === 0) return missingKernels('operators');
  const devices = devicesOf(rows);
  const body = element('div');
  const views = rows.some(hasPipes) ? VIEWS : VIEWS.slice(1);
  const chosen = { grouping: GROUPINGS[0], view: views[0], device: devices[0], query: '' };
  let shown = null;

  function choose(change) {
    const { grouping, view, device, query } = Object.assign(chosen, change);
    const all = table(grouping.table);
    shown = all.count === 0 ? null : dataTable({
      label: 'Operators',
      rows: all.rows.filter((row) => device === null || row.device_id === device),
      columns: [...grouping.keys, typeColumn(grouping.label === 'Name' && view.label === 'Times'), ...view.columns],
      sortBy: 'total_time_ns',
      details,
    });
    shown?.search(query);
    fill(body,
      shown?.node ?? missingDetails(`${grouping.label.toLowerCase()}s`),
      leftOut(all, 'those with the most time', grouping.table));
  }

  const search = searchBox('Search operators', (query) => {
    chosen.query = query;
    shown?.search(query);
  });
  const groupings = choice('Group operators by', GROUPINGS, (grouping) => choose({ grouping }));
  watch('operators', ['find', 'by'], ({ find, by }) => {
    const index = Math.max(0, GROUPINGS.findIndex(({ label }) => label === by));
    groupings.querySelectorAll('input')[index].checked = true;
    search.value = find ?? '';
    choose({ grouping: GROUPINGS[index], query: search.value });
    if (find !== null) body.querySelector('.opener')?.click();
  });
  return [
    element('div.toolbar',
      element('span.lead.controls',
        element('span', 'Group by', groupings),
        views.length > 1
          && element('span', 'Show', choice('Columns of the operators', views, (view) => choose({ view })))),
      devices.length > 1 && devicePicker('Device of the operators', [...devices, null], (device) => choose({ device })),
      search),
    body,
    rows.every((row) => !row.verdict) && missingPipes(),
    fusionCandidates(),
  ];
}

export default { id: 'operators', title: 'Operators', render };
