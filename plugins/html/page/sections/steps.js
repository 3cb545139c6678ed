// The steps, with the way down to one operator, and the ranges that the application marked.
import { table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { missingSteps } from 'report/missing.js';
import { addressOf, go, watch } from 'report/place.js';
import { breadcrumbs, devices, KEYS, resolve } from 'report/steps/path.js';
import { view } from 'report/steps/views.js';
import { column, dataTable, deviceColumn, idColumn, nameColumn } from 'report/table.js';
import { devicePicker, leftOut, note } from 'report/widgets.js';

function steps() {
  if (table('steps').rows.length === 0) return missingSteps();
  const [crumbs, body] = [element('div.lead'), element('div')];
  const picker = devicePicker('Device of the steps', devices, (device) => go(addressOf('steps', { device })));
  watch('steps', KEYS, (texts) => {
    const path = resolve(texts);
    if (picker) picker.selectedIndex = devices.indexOf(path.device);
    fill(crumbs, breadcrumbs(path));
    fill(body, view(path));
  });
  return [element('div.toolbar', crumbs, picker), body];
}

function ranges() {
  const all = table('ranges');
  const columns = [
    nameColumn('name', 'Range'),
    nameColumn('item', 'Item'),
    deviceColumn,
    idColumn('thread', 'Thread'),
    startColumn((range) => range.name),
    column('time_ns', 'Host time', format.duration),
    column('device_time_ns', 'Device time', format.duration),
    column('kernels', 'Kernels', format.count),
  ];
  return all.count > 0 && element('details',
    element('summary', format.plural(all.count, 'marked range')),
    note('Ranges on the host, with the kernels that each launched.'),
    dataTable({ label: 'Ranges', rows: all.rows, columns, sortBy: 'time_ns', pageSize: 8 }).node,
    leftOut(all, 'the longest ranges', 'ranges'));
}

export default { id: 'steps', title: 'Steps', render: () => [steps(), ranges()] };
