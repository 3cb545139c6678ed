// The sections of a cluster's report: its ranks, who comes last to collectives and why, and its links.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing } from 'report/missing.js';
import { column, dataTable, nameColumn, textColumn } from 'report/table.js';
import { leftOut, note } from 'report/widgets.js';

const id = (key, label) => column(key, label, (value) => String(value ?? format.ABSENT));
const time = (key, label, help) => column(key, label, format.duration, { help });

const verdict = textColumn('Verdict', 'Verdict', {
  show: (text, row) => text && element('span.tag.bad', row.Cause ? `${text}: ${row.Cause}` : text),
});

function listed(name, label, columns, kept, sortBy) {
  const all = table(name);
  const rows = all.rows.toSorted((a, b) => Boolean(b.Verdict) - Boolean(a.Verdict));
  return [dataTable({ label, rows, columns, sortBy, pageSize: 10 }).node, leftOut(all, kept, name)];
}

export const ranks = {
  id: 'ranks',
  title: 'Ranks',
  render: () => listed('ranks', 'Ranks', [
    id('Rank', 'Rank'),
    verdict,
    nameColumn('Host', 'Host'),
    textColumn('Status', 'Status', { isUseful: (rows) => rows.some((row) => row.Status !== 'ok') }),
    time('Computing(us)', 'Computing'),
    time('Communication(us)', 'Communication', 'It includes waiting, so a slow rank has the least'),
    time('Free(us)', 'Free'),
    column('Excess(%)', 'Excess', format.percent, { help: 'Its computing and free time over its peers\', of the run' }),
    column('Arrives Last(%)', 'Comes last', format.percent, { help: 'Of its sampled collectives' }),
    time('Clock Offset(us)', 'Clock offset'),
    time('Clock Error(us)', 'Clock error', 'Nine in ten collectives end within this, once aligned'),
  ], 'the slow ranks, and then the first'),
};

export const causes = {
  id: 'causes',
  title: 'Where slow ranks spend the time',
  tab: 'Causes',
  render: () => listed('rank_causes', 'Causes', [
    id('Rank', 'Rank'),
    textColumn('Kind', 'In', { show: (kind) => (kind === 'gap' ? 'Gaps before' : 'Operator') }),
    nameColumn('Name', 'Name'),
    time('Time(us)', 'Time'),
    time('Typical(us)', 'On other ranks'),
    time('Excess(us)', 'Excess'),
  ], 'the largest', 'Excess(us)'),
};

export const arrivals = {
  id: 'arrivals',
  title: 'Who comes last',
  tab: 'Arrivals',
  render: () => (table('arrivals').count === 0 ? missing('No collective was found on two ranks.') : [
    listed('arrivals', 'Arrivals', [
      nameColumn('Name', 'Collective'),
      nameColumn('Group', 'Group'),
      id('Step', 'Step'),
      id('Index', 'Index'),
      column('Ranks', 'Ranks', format.count),
      id('Last Rank', 'Last rank'),
      time('Wait(us)', 'Others wait', 'The median of the other ranks'),
      time('Transfer(us)', 'Transfer', 'Its duration on the last rank'),
    ], 'the longest waits', 'Wait(us)'),
    note('Of a long run, these are a sample that all ranks share.'),
  ]),
};

export const links = {
  id: 'links',
  title: 'Links',
  render: () => (table('links').count === 0 ? missing('No transfer of 64 KiB was described. That needs level 1.') :
    listed('links', 'Links', [
      id('Rank', 'Rank'),
      id('Remote Rank', 'Remote rank'),
      textColumn('Link', 'Link'),
      verdict,
      column('Transfers', 'Transfers', format.count),
      column('GB/s', 'GB/s', format.real),
      column('Typical GB/s', 'Its kind', format.real, { help: 'GB/s of other such links, at the same sizes' }),
      time('Excess(us)', 'Excess'),
    ], 'the links that cost the most', 'Excess(us)')),
};
