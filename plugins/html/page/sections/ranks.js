// The sections of a cluster's report: its ranks, who comes last to collectives and why, and its links.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing } from 'report/missing.js';
import { column, dataTable, nameColumn, textColumn } from 'report/table.js';
import { leftOut, note } from 'report/widgets.js';

const id = (key, label) => column(key, label, (value) => String(value ?? format.ABSENT));
const time = (key, label, help) => column(key, label, format.duration, { help });

const verdict = textColumn('verdict', 'Verdict', {
  show: (text, row) => text && element('span.tag.bad', row.cause ? `${text}: ${row.cause}` : text),
});

function listed(name, label, columns, kept, sortBy) {
  const all = table(name);
  const rows = all.rows.toSorted((a, b) => Boolean(b.verdict) - Boolean(a.verdict));
  return [dataTable({ label, rows, columns, sortBy, pageSize: 10 }).node, leftOut(all, kept, name)];
}

export const ranks = {
  id: 'ranks',
  title: 'Ranks',
  render: () => listed('ranks', 'Ranks', [
    id('rank', 'Rank'),
    verdict,
    nameColumn('host', 'Host'),
    textColumn('status', 'Status', { isUseful: (rows) => rows.some((row) => row.status !== 'ok') }),
    time('computing_ns', 'Computing'),
    time('communication_ns', 'Communication', 'It includes waiting, so a slow rank has the least'),
    time('free_ns', 'Free'),
    column('excess_percent', 'Excess', format.percent,
      { help: 'Its computing and free time over its peers\', of the run' }),
    column('arrives_last_percent', 'Comes last', format.percent, { help: 'Of its sampled collectives' }),
    time('clock_offset_ns', 'Clock offset'),
    time('clock_error_ns', 'Clock error', 'Nine in ten collectives end within this, once aligned'),
  ], 'the slow ranks, and then the first'),
};

export const causes = {
  id: 'causes',
  title: 'Where slow ranks spend the time',
  tab: 'Causes',
  render: () => listed('rank_causes', 'Causes', [
    id('rank', 'Rank'),
    textColumn('kind', 'In', { show: (kind) => (kind === 'gap' ? 'Gaps before' : 'Operator') }),
    nameColumn('name', 'Name'),
    time('time_ns', 'Time'),
    time('typical_ns', 'On other ranks'),
    time('excess_ns', 'Excess'),
  ], 'the largest', 'excess_ns'),
};

export const arrivals = {
  id: 'arrivals',
  title: 'Who comes last',
  tab: 'Arrivals',
  render: () => (table('arrivals').count === 0 ? missing('No collective was found on two ranks.') : [
    listed('arrivals', 'Arrivals', [
      nameColumn('name', 'Collective'),
      nameColumn('group', 'Group'),
      id('step', 'Step'),
      id('index', 'Index'),
      column('ranks', 'Ranks', format.count),
      id('last_rank', 'Last rank'),
      time('wait_ns', 'Others wait', 'The median of the other ranks'),
      time('transfer_ns', 'Transfer', 'Its duration on the last rank'),
    ], 'the longest waits', 'wait_ns'),
    note('Of a long run, these are a sample that all ranks share.'),
  ]),
};

const NO_LINKS = 'The speed of the links is unknown. That needs raw captures, with transfers of 64 KiB or more.';

export const links = {
  id: 'links',
  title: 'Links',
  render: () => (table('links').count === 0 ? missing(NO_LINKS) :
    listed('links', 'Links', [
      id('rank', 'Rank'),
      id('remote_rank', 'Remote rank'),
      textColumn('link', 'Link'),
      verdict,
      column('transfers', 'Transfers', format.count),
      column('gb_per_s', 'GB/s', format.real),
      column('typical_gb_per_s', 'Its kind', format.real, { help: 'GB/s of other such links, at the same sizes' }),
      time('excess_ns', 'Excess'),
    ], 'the links that cost the most', 'excess_ns')),
};
