// The steps, as a chart and a table, and the ranges that the application marked.
import { devicesOf, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { missingSteps } from 'report/missing.js';
import { column, dataTable, deviceColumn, nameColumn } from 'report/table.js';
import { bar, devicePicker, leftOut, legend, note } from 'report/widgets.js';

const PAGE_SIZE = 8;
const MOST_COLUMNS = 200;

const SOURCES = {
  torch: 'marked by PyTorch',
  marks: 'marked on the device',
  inferred: 'inferred from the kernels that repeat',
};

const longest = (rows) => rows.reduce((most, row) => (row.time_ns > most.time_ns ? row : most));
const split = (row) => [['accent', row.busy_ns], ['idle', row.idle_ns]];

/** Where several steps share a column, it shows the longest, so that no slow step is hidden. */
function chart(rows) {
  const share = Math.ceil(rows.length / MOST_COLUMNS);
  const shown = Array.from({ length: Math.ceil(rows.length / share) },
    (_, i) => longest(rows.slice(i * share, (i + 1) * share)));
  const top = longest(shown);
  const part = ([colour, time]) =>
    element(`span.is-${colour}`, { style: { height: `${(100 * time) / top.time_ns}%` } });
  const stack = (row) =>
    element('div', { title: `Step ${row.step}: ${format.duration(row.time_ns)}` }, split(row).map(part));
  const summary = `Longest: step ${top.step}, ${format.duration(top.time_ns)}`;
  return [
    element('div.chart', { role: 'img', 'aria-label': `The time of each step. ${summary}` }, shown.map(stack)),
    element('p.chart-axis',
      element('span', `Step ${rows[0].step}`),
      element('span', summary, share > 1 && `. A column is the longest of ${share} steps`),
      element('span', `Step ${rows.at(-1).step}`)),
  ];
}

function stepTable(rows) {
  const most = longest(rows).time_ns;
  const columns = [
    column('step', 'Step', format.count),
    startColumn,
    column('time_ns', 'Time', format.duration),
    column('time_ns', 'Busy and idle', (_, row) => bar(split(row), most), { style: 'wide' }),
    column('busy_ns', 'Busy', format.duration),
    column('idle_ns', 'Idle', format.duration),
    column('late_launches_ns', 'Late launches', format.duration, { help: 'Idle time spent waiting for the host' }),
    column('kernels', 'Kernels', format.count),
  ];
  return dataTable({ label: 'Steps', rows, columns, pageSize: PAGE_SIZE }).node;
}

function steps() {
  const all = table('steps');
  if (all.count === 0) return missingSteps();
  const source = element('p.lead');
  const body = element('div');
  function show(device) {
    const rows = all.rows.filter((row) => row.device_id === device);
    const sources = new Set(rows.map((row) => SOURCES[row.source] ?? row.source));
    const kept = all.count > all.rows.length ? ' kept' : '';
    fill(source, `${format.plural(rows.length, 'step')}${kept}, ${[...sources].join(' or ')}.`);
    fill(body, rows.length > PAGE_SIZE && chart(rows), stepTable(rows));
  }
  const devices = devicesOf(all.rows);
  show(devices[0]);
  return [
    element('div.toolbar', source, legend([['accent', 'Busy'], ['idle', 'Idle']]),
      devicePicker('Device of the steps', devices, show)),
    body,
    leftOut(all, 'the first steps, and the longest of the later ones', 'steps'),
  ];
}

function ranges() {
  const all = table('ranges');
  const columns = [
    nameColumn('name', 'Range'),
    nameColumn('item', 'Item'),
    deviceColumn,
    column('thread', 'Thread', (thread) => String(thread ?? format.ABSENT)),
    startColumn,
    column('time_ns', 'Host time', format.duration),
    column('device_time_ns', 'Device time', format.duration),
    column('kernels', 'Kernels', format.count),
  ];
  return all.count > 0 && element('details',
    element('summary', format.plural(all.count, 'marked range')),
    note('Ranges on the host, with the kernels that each launched.'),
    dataTable({ label: 'Ranges', rows: all.rows, columns, sortBy: 'time_ns', pageSize: PAGE_SIZE }).node,
    leftOut(all, 'the longest ranges', 'ranges'));
}

export default { id: 'steps', title: 'Steps', render: () => [steps(), ranges()] };
