// Every table that has no section of its own, shown as its declaration says.
import { isDuration, moreTables, table, TYPES } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { column, dataTable, nameColumn } from 'report/table.js';
import { leftOut, note } from 'report/widgets.js';

function columnOf({ ids, columns, types, units, helps }, i) {
  const [id, type, unit, more] = [ids[i], types[i], units[i], { help: helps[i] }];
  if (type === TYPES.text) return nameColumn(id, columns[i], more);
  // These cells show their own unit.
  const label = columns[i].replace(`(${unit})`, '');
  if (type === TYPES.instant) return column(id, label, (ns) => format.offset(ns), more);
  if (isDuration(type, unit)) return column(id, label, format.duration, more);
  if (unit === '%') return column(id, label, format.percent, more);
  return column(id, columns[i], type === TYPES.integer ? format.count : format.real, more);
}

function part(name) {
  const all = table(name);
  const columns = all.ids.map((_, i) => columnOf(all, i));
  return element('details', { open: moreTables.length === 1 && '' },
    element('summary', name),
    note(all.help),
    all.rows.length > 0 && dataTable({ label: name, rows: all.rows, columns }).node,
    leftOut(all, 'the first rows', name));
}

export default { id: 'more', title: 'More tables', tab: 'More', render: () => moreTables.map(part) };
