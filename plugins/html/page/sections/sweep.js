// A sweep: runs that do not belong to one job, side by side.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { reportLink } from 'report/links.js';
import { column, countColumn, dataTable, ifItVaries, nameColumn, textColumn, timeColumn } from 'report/table.js';
import { bar, leftOut, legend, note, ranking, searchBox } from 'report/widgets.js';

const all = table('sweep_runs');
const reports = new Map(all.rows.map((row) => [row.variant, row.report]));
const runLink = (variant) => reportLink(variant, reports.get(variant));

function renderRuns() {
  // Each unit has its own scale: a call and a whole run cannot be compared.
  const longest = new Map();
  for (const row of all.rows.filter(({ unit }) => unit !== null)) {
    longest.set(row.unit, Math.max(longest.get(row.unit) ?? 0, row.unit_ns ?? row.unit_busy_ns));
  }
  const split = (row) =>
    bar([['accent', row.unit_busy_ns], ['idle', row.unit_ns - row.unit_busy_ns]], longest.get(row.unit));
  const columns = [
    textColumn('variant', 'Run', { show: (variant) => element('span.name', { title: variant }, runLink(variant)) }),
    timeColumn('unit_ns', 'Time'),
    textColumn('unit', 'Time of', { show: format.unitOfWork }),
    timeColumn('unit_busy_ns', 'Busy', 'The part of that time in which a kernel ran'),
    column('unit_busy_ns', 'Busy and idle', (_, row) => split(row), { style: 'wide' }),
    ifItVaries(textColumn('chip', 'Chip', { show: format.chip })),
    countColumn('operators', 'Operators'),
    countColumn('calls', 'Calls'),
    column('lost', 'Lost records',
      (lost) => (lost > 0 ? element('span.tag.bad', format.count(lost)) : format.count(lost)),
      { isUseful: (rows) => rows.some((row) => row.lost > 0) }),
  ];
  const shown = dataTable({ label: 'Runs', rows: all.rows, columns, pageSize: 40 });
  return [
    element('div.toolbar',
      element('p.lead', all.rows.some((row) => row.report) ? 'Click a run to open its own report.'
        : ['To get a report for each run, export with ', element('code', '--format html'), '.']),
      legend([['accent', 'Busy'], ['idle', 'Idle']]), searchBox('Search runs', shown.search)),
    shown.node,
    longest.size > 1
      && note('Compare only the bars that have the same words under “Time of”. The others have another scale.'),
    leftOut(all, 'the first runs', 'sweep_runs'),
  ];
}

/** A row for each operator, with its rows of the table `variants`, the fastest first. */
function byOperator(rows) {
  const groups = new Map(rows.map((row) => [row.name, []]));
  for (const row of rows.toSorted((a, b) => a.median_ns - b.median_ns)) groups.get(row.name).push(row);
  return [...groups].map(([name, variants]) => ({
    name,
    variants,
    runs: variants.length,
    fastest: variants[0].variant,
    least_ns: variants[0].median_ns,
    most_ns: variants.length > 1 ? variants.at(-1).median_ns : null,
    relative: variants.length > 1 ? variants.at(-1).relative : null,
  }));
}

const times = (relative) => (relative === null ? format.ABSENT : `${format.real(relative)}×`);

function renderOperators() {
  const variants = table('variants');
  const entry = (row) => ({ name: runLink(row.variant), time: row.median_ns, detail: times(row.relative) });
  const details = (row) => [
    element('p.full-name', row.name),
    note('The median time of a call in each run, and its ratio to that of the fastest run.'),
    ranking(row.variants.map(entry)),
  ];
  const columns = [
    nameColumn('name', 'Operator'),
    countColumn('runs', 'Runs'),
    nameColumn('fastest', 'Fastest run'),
    timeColumn('least_ns', 'Fastest', 'The median time of a call in the fastest run'),
    timeColumn('most_ns', 'Slowest', 'The median time of a call in the slowest run'),
    column('relative', 'Slowest ÷ fastest', times),
  ];
  const shown = dataTable({ label: 'Operators', rows: byOperator(variants.rows), columns, sortBy: 'runs', details });
  shown.node.querySelector('.opener')?.click();
  return [
    element('div.toolbar',
      element('p.lead', 'Click an operator to see it in every run. Its shapes may differ from run to run.'),
      searchBox('Search operators', shown.search)),
    shown.node,
    leftOut(variants, 'the operators with the most time', 'variants'),
  ];
}

export const title = `${format.plural(all.count, 'run')} side by side`;
export const top = () => table('findings').rows.map(({ finding, advice }) =>
  element('p.subtitle', format.sentence([finding, advice].filter(Boolean).join(' '))));
export const runs = { id: 'runs', title: 'Runs', render: renderRuns };
export const variants = {
  id: 'variants', title: 'Each operator in each run', tab: 'Operators', render: renderOperators,
};
