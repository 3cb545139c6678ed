// The report of `npupipe diff`: the change of the whole, and the parts that explain it.
import { forChosenPair, pairs, rowsOf } from 'report/comparison/chosen.js';
import { changeBars, pairedBars, pairLegend } from 'report/comparison/pictures.js';
import { table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing } from 'report/missing.js';
import { link } from 'report/place.js';
import { column, countColumn, dataTable, nameColumn, textColumn, timeColumn } from 'report/table.js';
import { leftOut, note, pager, picker, searchBox, subheading } from 'report/widgets.js';

const GROUPS_PER_PAGE = 12;
const MOODS = {
  slower: 'bad', faster: 'good', failed: 'bad', passed: 'good', warning: 'doubt',
};
const NOTE_TAGS = {
  passed: 'Passed', failed: 'Failed', set_apart: 'Set apart', warning: 'Warning',
};

const tag = (kind, words = kind) => element(kind in MOODS ? `span.tag.${MOODS[kind]}` : 'span.tag', words);
const unique = (rows, key) => [...new Set(rows.map((row) => row[key]))];

const TIMES = [timeColumn('before_ns', 'Before'), timeColumn('after_ns', 'After')];
const CHANGE = column('change_ns', 'Change', format.signed(format.duration));
const PERCENT = column('change_percent', 'Change, %', format.signed(format.percent));
const OUTCOME = textColumn('outcome', 'Outcome', {
  show: (outcome, row) =>
    (row.regression === 'YES' ? tag('failed', `${outcome}: fails the gate`) : outcome && tag(outcome)),
});

function whole(row) {
  const counted = (count) => row.unit !== 'run' && count !== null && `From ${format.plural(count, row.unit)}.`;
  const part = (name, figure, detail, mood) => element('div',
    element('dt', name), element('dd.figure', { 'data-mood': mood }, figure), element('dd.detail', detail));
  // A warning may mean that the runs cannot be compared, so the gain is not painted green.
  const isDoubted = row.outcome === 'faster' && rowsOf('diff_notes', row.pair).some(({ kind }) => kind === 'warning');
  return element('dl.answer.even',
    part(`Before: ${format.unitOfWork(row.unit)}`, format.duration(row.before_ns), counted(row.before_count)),
    part(`After: ${format.unitOfWork(row.unit)}`, format.duration(row.after_ns), counted(row.after_count)),
    part('Change', format.signed(format.percent)(row.change_percent),
      `${format.capitalised(row.outcome)}: ${format.signed(format.duration)(row.change_ns)}`,
      !isDoubted && MOODS[row.outcome]));
}

/** In a note, names from a profile stand between backquotes. */
const withNames = (text) =>
  format.capitalised(text).split('`')
    .map((piece, i) => (i % 2 === 1 ? element('code', piece) : format.sentence(piece)));

function notes(rows) {
  const line = ({ kind, text }) => (kind === 'headline' ? element('li.claim', withNames(text))
    : element('li', tag(kind, NOTE_TAGS[kind] ?? 'Note'), withNames(text)));
  const isRepeated = (row) => row.kind === 'headline' && rows.some((each) => each !== row && each.text === row.text);
  return rows.length > 0 && element('section', element('ul.notes', rows.filter((row) => !isRepeated(row)).map(line)));
}

function pairList() {
  const columns = [
    textColumn('pair', 'Pair', { show: (pair) => link(pair, 'pair', { pair }) }),
    textColumn('unit', 'Time of', { show: format.unitOfWork }), ...TIMES, CHANGE, PERCENT, OUTCOME,
  ];
  return element('section',
    element('p.lead', 'Several pairs of runs were compared. Click one to see it below.'),
    dataTable({ label: 'Pairs', rows: table('diff_wholes').rows, columns, pageSize: 10 }).node,
    leftOut(table('diff_wholes'), 'the first pairs', 'diff_wholes'));
}

const paths = (pair) => rowsOf('diff_runs', pair).map((run) => element('p.subtitle',
  run.side === 'A' ? 'Before (A): ' : 'After (B): ', element('code', run.path),
  run.chip && ` · ${format.chip(run.chip)}`));

export const title = 'Before and after';

export const top = () => [
  pairs.length > 1 && [notes(rowsOf('diff_notes', null)), pairList()],
  element('div', { id: 'pair' }, forChosenPair((pair) => [
    pair !== null && element('h2.job-name', { tabindex: -1 }, format.capitalised(pair)),
    paths(pair),
    rowsOf('diff_wholes', pair).map(whole),
    notes(table('diff_notes').rows.filter((row) => row.pair === pair || (row.pair === null && pairs.length === 1))),
  ])),
  leftOut(table('diff_notes'), 'the first notes', 'diff_notes'),
];

function partsOf(unit) {
  const rows = rowsOf('diff_parts', unit.pair).filter((row) => row.unit === unit.unit);
  const columns = [
    nameColumn('name', 'Part'),
    CHANGE,
    column('change_ns', 'Saves or adds time', changeBars(rows.map((row) => row.change_ns)), { style: 'wide.centred' }),
    textColumn('kind', 'What changed', { show: (kind) => (kind === 'idle' ? 'idle time' : kind) }),
    ...TIMES,
  ];
  return [
    subheading(format.capitalised(format.unitOfWork(unit.unit)), pairLegend()),
    pairedBars([{ ...unit, name: 'Total' }]),
    rows.length > 0 && [
      element('div.spaced',
        dataTable({ label: `Parts of ${format.unitOfWork(unit.unit)}`, rows, columns, pageSize: 10 }).node),
      note('The changes of the parts add up to the total change.'),
    ],
  ];
}

function groups(pair) {
  const all = rowsOf('diff_groups', pair);
  if (all.length === 0) return missing('These runs have no blocks, layers or modules that can be compared.');
  const body = element('div');
  const pages = pager(GROUPS_PER_PAGE, 'row', (page) => show({ page }));
  const views = unique(all, 'unit').flatMap((unit) =>
    unique(all.filter((row) => row.unit === unit), 'grouping').map((grouping) => ({ unit, grouping })));
  const chosen = { ...views[0], page: 0 };
  function show(change) {
    const { unit, grouping, page } = Object.assign(chosen, change);
    const rows = all.filter((row) => row.unit === unit && row.grouping === grouping);
    fill(body, pairedBars(rows, page * GROUPS_PER_PAGE, GROUPS_PER_PAGE));
    pages.show(page, rows.length);
  }
  show({});
  const spell = ({ unit, grouping }) => `By ${grouping}, for ${format.unitOfWork(unit)}`;
  return [
    element('div.toolbar',
      element('span.lead', picker('Group by', views, spell, (view) => show({ ...view, page: 0 })) || spell(views[0])),
      pairLegend()),
    body,
    pages.node,
  ];
}

function operators(pair) {
  const rows = rowsOf('diff_operators', pair);
  if (rows.length === 0) return missing('There are no operators to compare.');
  const columns = [
    nameColumn('name', 'Operator'),
    textColumn('input_shapes', 'Input shapes', {
      style: 'text.short', show: (shapes) => element('span.name', { title: shapes }, shapes ?? 'all'),
    }),
    OUTCOME,
    { ...countColumn('before_count', 'Before'), group: 'Calls' },
    { ...countColumn('after_count', 'After'), group: 'Calls' },
    { ...timeColumn('before_median_ns', 'Before'), group: 'Median of a call' },
    { ...timeColumn('after_median_ns', 'After'), group: 'Median of a call' },
    { ...PERCENT, label: 'Change', group: 'Median of a call' },
    { ...CHANGE, label: 'Impact', help: 'The time that the change adds or saves over all calls' },
  ];
  const shown = dataTable({ label: 'Operators', rows, columns });
  return [
    element('div.toolbar', element('p.lead', '“Within spread” means that the change may be noise.'),
      searchBox('Search operators', shown.search)),
    shown.node,
  ];
}

function memory(pair) {
  const rows = rowsOf('diff_memory', pair);
  const size = (key, label, group) => column(key, label, format.megabytes, { group });
  const columns = [
    textColumn('component', 'Component'), size('before_mb', 'Before', 'Allocated'),
    size('after_mb', 'After', 'Allocated'),
    size('before_reserved_mb', 'Before', 'Reserved'), size('after_reserved_mb', 'After', 'Reserved'),
  ];
  return rows.length === 0 ? missing('These runs recorded no memory.')
    : dataTable({ label: 'Memory peaks', rows, columns }).node;
}

function section(id, heading, tab, name, render) {
  const rest = () => leftOut(table(name), 'the first rows', name);
  const ofPair = (pair) => (rest() && rowsOf(name, pair).length === 0 ? rest() : [render(pair), rest()]);
  return table(name).count > 0 && { id, title: heading, tab, render: () => forChosenPair(ofPair) };
}

export const sections = [
  section('parts', 'What explains the change', 'Parts', 'diff_parts',
    (pair) => rowsOf('diff_wholes', pair).map(partsOf)),
  section('groups', 'By part of the model', 'Model', 'diff_groups', groups),
  section('operators', 'Operators', 'Operators', 'diff_operators', operators),
  section('memory', 'Memory peaks', 'Memory', 'diff_memory', memory),
];
