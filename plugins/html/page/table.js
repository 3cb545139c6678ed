// A table that sorts, searches and turns pages.
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { button, matcher, pager } from 'report/widgets.js';

const collator = new Intl.Collator('en', { numeric: true });

// A column has the `key` of its cells, a `label`, and `show(value, row)`. It may have a `help` text, the name of a
// `group` that it shares with its neighbours, a CSS `style`, and `isUseful(rows)`.

export const column = (key, label, show, more = {}) => ({ key, label, show, style: 'number', ...more });

export const textColumn = (key, label, more = {}) =>
  column(key, label, format.id, { style: 'text', isText: true, ...more });

/** For names, which may be too long for a line. */
export const nameColumn = (key, label, more = {}) =>
  textColumn(key, label, { show: (text) => element('span.name', { title: text }, text ?? format.ABSENT), ...more });

export const idColumn = (key, label, more) => column(key, label, format.id, more);
export const countColumn = (key, label, help) => column(key, label, format.count, { help });
export const timeColumn = (key, label, help) => column(key, label, format.duration, { help });

/** For whole sentences. */
export const proseColumn = (key, label) => textColumn(key, label, { show: format.sentence, style: 'prose' });

/** Leaves a column out if all of its cells are the same. */
export const ifItVaries = (wanted) =>
  ({ ...wanted, isUseful: (rows) => rows.some((row) => row[wanted.key] !== rows[0][wanted.key]) });

export const deviceColumn = ifItVaries(idColumn('device_id', 'Device'));

function compare({ key, isText }, direction) {
  return (a, b) => {
    // Empty cells come last in both directions.
    if (a[key] === null || b[key] === null) return (a[key] === null) - (b[key] === null);
    return direction * (isText ? collator.compare(a[key], b[key]) : a[key] - b[key]);
  };
}

function groupRow(columns) {
  const cells = [];
  columns.forEach(({ group }, i) => {
    if (i > 0 && group === columns[i - 1].group) cells.at(-1).colSpan += 1;
    else cells.push(group ? element('th.group', { scope: 'colgroup' }, group) : element('td'));
  });
  return cells.length > 1 && element('tr', cells);
}

/**
 * `sortBy` is the key whose greatest values come first; without it, the rows keep their order. With `details(row)`,
 * the first cell opens a row. Columns that are empty throughout are left out. Returns {node, search(query)}.
 */
export function dataTable({ label, rows, columns: wanted, sortBy, details, pageSize = 15 }) {
  const columns = wanted.filter(
    ({ key, isUseful }) => rows.some((row) => (row[key] ?? null) !== null) && (isUseful?.(rows) ?? true));
  const textOf = (row) => wanted.map(({ key, isText }) => (isText ? (row[key] ?? '') : '')).join('\n');
  let sorted = columns.find(({ key }) => key === sortBy);
  let direction = -1;
  let query = '';
  let shown = [];

  const body = element('tbody');
  const pages = pager(pageSize, 'row', showPage);
  const headers = columns.map((each) =>
    element(`th.${each.style}`, { scope: 'col' }, button(each.label, () => sort(each), { title: each.help })));

  function sort(by) {
    direction = by === sorted ? -direction : by.isText ? 1 : -1;
    sorted = by;
    refresh();
  }

  function refresh() {
    const matches = matcher(query);
    shown = rows.filter((row) => matches(textOf(row)));
    if (sorted) shown.sort(compare(sorted, direction));
    headers.forEach((header, i) => {
      header.ariaSort = columns[i] !== sorted ? null : direction > 0 ? 'ascending' : 'descending';
    });
    showPage(0);
  }

  function showPage(page) {
    const nothing = element('td.nothing', { colspan: columns.length }, `No row matches “${query}”.`);
    const lines = shown.slice(page * pageSize, (page + 1) * pageSize).map(line);
    fill(body, lines.length > 0 ? lines : element('tr', nothing));
    pages.show(page, shown.length);
  }

  function line(row) {
    const cells = columns.map(({ key, show, style }) => element(`td.${style}`, show(row[key], row)));
    const node = element('tr', cells);
    if (!details) return node;
    const toggle = ({ currentTarget: opener }) => {
      const opens = opener.ariaExpanded === 'false';
      opener.ariaExpanded = opens;
      if (!opens) node.nextSibling.remove();
      else node.after(element('tr.details', element('td', { colspan: columns.length }, element('div', details(row)))));
    };
    fill(cells[0], button([...cells[0].childNodes], toggle, { class: 'opener', 'aria-expanded': 'false' }));
    return node;
  }

  refresh();
  const head = element('thead', groupRow(columns), element('tr', headers));
  return {
    node: element('div', element('div.scroller', element('table', { 'aria-label': label }, head, body)), pages.node),
    search(text) {
      query = text;
      refresh();
    },
  };
}
