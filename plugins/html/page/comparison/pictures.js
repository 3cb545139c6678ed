// Pictures of before against after.
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { bar, legend } from 'report/widgets.js';

const change = format.signed(format.duration);

export const pairLegend = () => legend([['before', 'Before'], ['accent', 'After']]);

/** Two bars for each {name, before_ns, after_ns, change_ns}, all on one scale. It draws `count` from `first` on. */
export function pairedBars(rows, first = 0, count = rows.length) {
  const most = rows.reduce((longest, row) => Math.max(longest, row.before_ns, row.after_ns), 0);
  const side = (colour, ns) => [bar([[colour, ns]], most), element('span.number', format.duration(ns))];
  return element('ul.paired', rows.slice(first, first + count).map((row) => element('li',
    element('span.name', { title: row.name }, row.name), element('b.number', change(row.change_ns)),
    side('before', row.before_ns), side('accent', row.after_ns))));
}

/** Returns a function that draws one of the changes: to the right if it adds time, to the left if it saves time. */
export function changeBars(changes) {
  const most = changes.reduce((largest, ns) => Math.max(largest, Math.abs(ns)), 0);
  return (ns) => element('span.both-ways', bar([['good', -ns]], most), bar([['bad', ns]], most));
}
