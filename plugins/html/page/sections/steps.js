// The steps, as a chart and a table, and the ranges that the application marked.
import { devicesOf, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { missingTable, OPTIONS } from 'report/missing.js';
import { column, dataTable, deviceColumn, nameColumn } from 'report/table.js';
import { bar, devicePicker, leftOut, legend, note } from 'report/widgets.js';

const PAGE_SIZE = 8;
const MOST_COLUMNS = 200;

const SOURCES = {
  torch: 'marked by PyTorch',
  marks: 'marked on the device',
  inferred: 'inferred from the kernels that repeat',
};

const longest = (rows) => rows.reduce((most, row) => (row['Time(us)'] > most['Time(us)'] ? row : most));
const split = (row) => [['accent', row['Busy(us)']], ['idle', row['Idle(us)']]];

/** Where several steps share a column, it shows the longest, so that no slow step is hidden. */
function chart(rows) {
  const share = Math.ceil(rows.length / MOST_COLUMNS);
  const shown = Array.from({ length: Math.ceil(rows.length / share) },
    (_, i) => longest(rows.slice(i * share, (i + 1) * share)));
  const top = longest(shown);
  const part = ([colour, time]) =>
    element(`span.is-${colour}`, { style: { height: `${(100 * time) / top['Time(us)']}%` } });
  const stack = (row) =>
    element('div', { title: `Step ${row.Step}: ${format.duration(row['Time(us)'])}` }, split(row).map(part));
  const summary = `Longest: step ${top.Step}, ${format.duration(top['Time(us)'])}`;
  return [
    element('div.chart', { role: 'img', 'aria-label': `The time of each step. ${summary}` }, shown.map(stack)),
    element('p.chart-axis',
      element('span', `Step ${rows[0].Step}`),
      element('span', summary, share > 1 && `. A column is the longest of ${share} steps`),
      element('span', `Step ${rows.at(-1).Step}`)),
  ];
}

function stepTable(rows) {
  const most = longest(rows)['Time(us)'];
  const columns = [
    column('Step', 'Step', format.count),
    startColumn,
    column('Time(us)', 'Time', format.duration),
    column('Time(us)', 'Busy and idle', (_, row) => bar(split(row), most), { style: 'wide' }),
    column('Busy(us)', 'Busy', format.duration),
    column('Idle(us)', 'Idle', format.duration),
    column('Late Launches(us)', 'Late launches', format.duration, { help: 'Idle time spent waiting for the host' }),
    column('Kernels', 'Kernels', format.count),
  ];
  return dataTable({ label: 'Steps', rows, columns, pageSize: PAGE_SIZE }).node;
}

function steps() {
  const all = table('steps');
  if (all.count === 0) {
    return missingTable('steps', 'No step was marked, and none could be inferred.', OPTIONS.steps);
  }
  const source = element('p.lead');
  const body = element('div');
  function show(device) {
    const rows = all.rows.filter((row) => row.Device_id === device);
    const sources = new Set(rows.map((row) => SOURCES[row.Source] ?? row.Source));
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
    nameColumn('Name', 'Range'),
    nameColumn('Item', 'Item'),
    deviceColumn,
    column('Thread', 'Thread', (thread) => String(thread ?? format.ABSENT)),
    startColumn,
    column('Time(us)', 'Host time', format.duration),
    column('Device Time(us)', 'Device time', format.duration),
    column('Kernels', 'Kernels', format.count),
  ];
  return all.count > 0 && element('details',
    element('summary', format.plural(all.count, 'marked range')),
    note('Ranges on the host, with the kernels that each launched.'),
    dataTable({ label: 'Ranges', rows: all.rows, columns, sortBy: 'Time(us)', pageSize: PAGE_SIZE }).node,
    leftOut(all, 'the longest ranges', 'ranges'));
}

export default { id: 'steps', title: 'Steps', render: () => [steps(), ranges()] };
