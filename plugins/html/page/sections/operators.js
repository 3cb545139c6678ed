// Operators by name, type or shape, with percentiles, pipe ratios and verdict.
import { devicesOf, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { showName } from 'report/links.js';
import { missingDetails, missingKernels, missingPipes } from 'report/missing.js';
import { column, dataTable, deviceColumn, nameColumn, textColumn } from 'report/table.js';
import { bar, button, choice, devicePicker, facts, leftOut, searchBox, swatch } from 'report/widgets.js';

const NAME = nameColumn('name', 'Name');
const TYPE = nameColumn('op_type', 'Type', { style: 'text.short' });

const GROUPINGS = [
  { label: 'Name', table: 'operators', keys: [NAME, TYPE] },
  { label: 'Type', table: 'operator_types', keys: [nameColumn('op_type', 'Type')] },
  { label: 'Shape', table: 'operator_shapes', keys: [NAME, nameColumn('input_shapes', 'Input shapes')] },
];

const PIPES = {
  mac: 'matrix arithmetic',
  vec: 'vector arithmetic',
  scalar: 'scalar instructions',
  mte1: 'moves from L1 to L0',
  mte2: 'loads from global memory',
  mte3: 'stores to global memory',
  fixpipe: 'moves out of L0C',
};

const CORES = [
  ['aic', 'AI Core pipes, %', ['mac', 'vec', 'scalar', 'mte1', 'mte2', 'mte3', 'fixpipe']],
  ['aiv', 'Vector core pipes, %', ['vec', 'scalar', 'mte2', 'mte3']],
];

const VERDICT_COLOURS = {
  'cube-bound': 'cube', 'vector-bound': 'vector', 'memory-bound': 'copy', 'scalar-bound': 'cpu',
};

function heat(ratio) {
  if (ratio === null) return format.ABSENT;
  const style = { backgroundColor: `rgb(var(--heat) / ${0.05 + 0.55 * Math.min(ratio, 1)})` };
  return element('span.heat', { style }, format.count(100 * ratio));
}

const pipeColumns = CORES.flatMap(([core, group, pipes]) => pipes.map((pipe) => {
  const key = `${core}_${pipe}_ratio`;
  return column(key, pipe === 'fixpipe' ? 'fix' : pipe, heat, {
    group,
    style: 'pipe',
    help: `${key}: the share of cycles with ${PIPES[pipe]}`,
    isUseful: (rows) => rows.some((row) => row[key] > 0),
  });
}));

const FIGURES = [
  deviceColumn,
  column('count', 'Count', format.count),
  column('total_time_ns', 'Total', format.duration),
  column('ratio_percent', 'Share',
    (share) => element('span.share', format.percent(share), bar([['accent', share]], 100)),
    { help: 'Of the time of all operators on its device' }),
  column('busy_ns', 'Busy', format.duration, {
    help: 'The time in which any of its tasks ran. Tasks that run side by side count once',
    isUseful: (rows) => rows.some((row) => row.busy_ns !== row.total_time_ns),
  }),
  column('non_overlapped_ns', 'Alone', format.duration, {
    help: 'The time in which nothing else ran beside it',
    isUseful: (rows) => rows.some((row) => row.non_overlapped_ns !== row.total_time_ns),
  }),
  column('median_ns', 'Median', format.duration),
  column('p99_ns', 'P99', format.duration, { help: 'The 99th percentile' }),
  column('max_ns', 'Max', format.duration, { help: 'Its longest call' }),
  textColumn('verdict', 'Verdict', {
    show: (verdict) => (verdict ? [swatch(VERDICT_COLOURS[verdict] ?? 'wait'), verdict] : format.ABSENT),
  }),
  ...pipeColumns,
];

function details(row) {
  const cell = (key) => row[key] ?? null;
  const interval = [cell('median_low_ns'), cell('median_high_ns')];
  return [
    element('p.full-name', [row.name, row.op_type, row.input_shapes].filter(Boolean).join(' · ')),
    facts([
      ['Total', format.microseconds(row.total_time_ns)],
      ['Not overlapped', format.duration(cell('non_overlapped_ns'))],
      ['Average', format.duration(cell('avg_time_ns'))],
      ['Interval of the median', interval.includes(null) ? null : interval.map(format.duration).join(' to ')],
      ['Cycles', format.count(cell('cycles'))],
      ['Block imbalance', format.percent(cell('block_imbalance_percent'))],
      ['GB/s', format.real(cell('gb_per_s'))],
      ['TFLOP/s', format.real(cell('tflop_per_s'))],
    ]),
    row.name && button('Highlight in the overview', () => showName(row.name)),
  ];
}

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
  return all.count > 0 && element('details',
    element('summary', `${format.plural(all.count, 'sequence')} of kernels that could be fused`),
    dataTable({ label: 'Fusion candidates', rows: all.rows, columns, pageSize: 8 }).node,
    leftOut(all, 'the sequences with the most time', 'fusion_candidates'));
}

function render() {
  const { rows } = table('operators');
  if (rows.length === 0) return missingKernels('operators');
  const devices = devicesOf(rows);
  const body = element('div');
  const chosen = { grouping: GROUPINGS[0], device: devices[0], query: '' };
  let shown = null;

  function choose(change) {
    const { grouping, device, query } = Object.assign(chosen, change);
    const all = table(grouping.table);
    shown = all.count === 0 ? null : dataTable({
      label: 'Operators',
      rows: all.rows.filter((row) => device === null || row.device_id === device),
      columns: [...grouping.keys, ...FIGURES],
      sortBy: 'total_time_ns',
      details,
    });
    shown?.search(query);
    fill(body,
      shown?.node ?? missingDetails(`${grouping.label.toLowerCase()}s`),
      leftOut(all, 'those with the most time', grouping.table));
  }

  function search(query) {
    chosen.query = query;
    shown?.search(query);
  }

  choose({});
  return [
    element('div.toolbar',
      element('span.lead', 'Group by', choice('Group operators by', GROUPINGS, (grouping) => choose({ grouping }))),
      devices.length > 1 && devicePicker('Device of the operators', [...devices, null], (device) => choose({ device })),
      searchBox('Search operators', search)),
    body,
    rows.every((row) => !row.verdict) && missingPipes(),
    fusionCandidates(),
  ];
}

export default { id: 'operators', title: 'Operators', render };
