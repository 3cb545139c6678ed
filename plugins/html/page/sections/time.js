// Where the time went: each device's window, the operators that filled it, and the causes of its idle time.
import { devicesOf, hasSeveralDevices, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { missingKernels, withoutTimeline } from 'report/missing.js';
import { bar, devicePicker, leftOut, legend, ranking, subheading } from 'report/widgets.js';

const TOP_OPERATORS = 6;

/** The words give the figures of the table, which count the overlap twice. The bar draws it once. */
function deviceSplit(row) {
  const whole = row.window_ns;
  const both = row.overlapped_ns;
  const parts = [
    ['accent', row.computing_ns - both], ['both', both], ['communication', row.communication_ns - both],
    ['idle', row.idle_ns],
  ];
  const figures = [
    ['accent', row.computing_ns, 'Computing'],
    ['communication', row.communication_ns, 'Communication'],
    ['both', both, 'Overlapped', ' (a part of both)'],
    ['idle', row.idle_ns, 'Idle'],
  ].filter(([, time]) => time > 0);
  const words = ([colour, time, name, remark]) =>
    [colour, [`${name} `, element('b', format.duration(time)), ` ${format.percent((100 * time) / whole)}`, remark]];
  return element('div.split',
    element('p', element('strong', `Device ${row.device_id}`), element('span', format.duration(whole))),
    element('div', bar(parts, whole), legend(figures.map(words))));
}

function busiest() {
  const byType = table('operator_types').count > 0;
  const { rows } = table(byType ? 'operator_types' : 'operators');
  if (rows.length === 0) return null;
  const entry = (row) =>
    ({ name: row[byType ? 'op_type' : 'name'], time: row.total_time_ns, detail: format.percent(row.ratio_percent) });
  const list = element('div');
  const show = (device) =>
    fill(list, ranking(rows.filter((row) => row.device_id === device).slice(0, TOP_OPERATORS).map(entry)));
  const devices = devicesOf(rows);
  show(devices[0]);
  return element('div',
    subheading(byType ? 'Top operator types' : 'Top operators',
      devicePicker('Device of the top operators', devices, show)),
    list);
}

function idleCauses() {
  const entry = (row) =>
    ({ name: format.capitalised(row.cause), time: row.time_ns, detail: format.plural(row.count, 'gap'),
      colour: 'idle' });
  const entries = table('idle_causes').rows
    .filter((row) => row.time_ns > 0)
    .map(entry)
    .sort((a, b) => b.time - a.time);
  const title = hasSeveralDevices ? 'Idle time by cause, on all devices' : 'Idle time by cause';
  return entries.length > 0 && element('div', subheading(title), ranking(entries));
}

function render() {
  const devices = table('device_time');
  const used = devices.rows.filter((row) => row.window_ns > 0);
  return [
    used.length === 0 && (withoutTimeline() ?? missingKernels('device_time')),
    used.map(deviceSplit),
    leftOut(devices, 'the first devices', 'device_time'),
    element('div.columns', busiest(), idleCauses()),
  ];
}

export default { id: 'time', title: 'Where the time went', tab: 'Time', render };
