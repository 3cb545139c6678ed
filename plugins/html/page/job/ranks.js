// The sections of a job's report: its ranks, who comes last to collectives and why, and its links.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { forChosenJob, hasReports, rankLink, rowsOf } from 'report/job/chosen.js';
import { missing } from 'report/missing.js';
import {
  column, countColumn, dataTable, idColumn, ifItVaries, nameColumn, textColumn, timeColumn as time,
} from 'report/table.js';
import { leftOut, note } from 'report/widgets.js';

const rankColumn = (key, label, help) => idColumn(key, label, {
  help, show: (rank, row) => (rank === null ? format.ABSENT : rankLink(`Rank ${rank}`, row, rank)),
});
const RANK = { ...rankColumn('rank', 'Rank'), style: 'text' };

const VERDICT = textColumn('verdict', 'Verdict', {
  show: (text, row) => text && element('span.tag.bad', row.cause ? `${text}: ${row.cause}` : text),
});

/** A section with one table. `none` says why a job has no rows. */
function section({ name, label, columns, kept, sortBy, none, remark, ...frame }) {
  function render(job) {
    const rows = rowsOf(name, job).toSorted((a, b) => Boolean(b.verdict) - Boolean(a.verdict));
    const rest = leftOut(table(name), kept, name);
    if (rows.length === 0) return rest ?? missing(none);
    return [dataTable({ label, rows, columns, sortBy, pageSize: 10 }).node, remark?.(), rest];
  }
  return { ...frame, render: () => forChosenJob(render) };
}

export const ranks = section({
  id: 'ranks', title: 'Ranks', name: 'ranks', label: 'Ranks', kept: 'the slow ranks, and then the first',
  none: 'This job has no ranks.',
  columns: [
    RANK,
    VERDICT,
    idColumn('stage', 'Stage'),
    ifItVaries(nameColumn('host', 'Host')),
    textColumn('status', 'Status', { isUseful: (rows) => rows.some((row) => row.status !== 'ok') }),
    { ...countColumn('lost_records', 'Lost records'), isUseful: (rows) => rows.some((row) => row.lost_records > 0) },
    time('computing_ns', 'Computing'),
    time('communication_ns', 'Communication', 'It includes waiting, so a slow rank has the least'),
    time('wait_ns', 'Waiting', 'The part of its communication in which it waited for other ranks'),
    time('free_ns', 'Idle'),
    column('excess_percent', 'Over its peers', format.signed(format.percent),
      { help: 'How much longer it computes or is idle than the ranks that do the same work' }),
    column('arrives_last_percent', 'Comes last', format.percent,
      { help: 'The share of its collectives that it starts last' }),
    rankColumn('waits_for', 'Waits for', 'The rank at which most of its waits begin'),
  ],
  remark: () => (hasReports ? note('Click a rank to open its own report.')
    : note('To get a report for each rank, export the profiles with ', element('code', '--format html'), '.')),
});

export const causes = section({
  id: 'causes', title: 'Where slow ranks spend the time', tab: 'Causes', name: 'rank_causes', label: 'Causes',
  kept: 'the largest', sortBy: 'excess_ns', none: 'No rank of this job was found to be slow.',
  columns: [
    RANK,
    textColumn('kind', 'In', { show: (kind) => (kind === 'gap' ? 'Gaps before' : 'Operator') }),
    nameColumn('name', 'Name'),
    time('time_ns', 'Time'),
    time('typical_ns', 'On other ranks'),
    time('excess_ns', 'Difference'),
  ],
});

export const arrivals = section({
  id: 'arrivals', title: 'Who comes last', tab: 'Arrivals', name: 'arrivals', label: 'Arrivals',
  kept: 'the longest waits', sortBy: 'wait_ns', none: 'No collective was found on two ranks.',
  columns: [
    nameColumn('name', 'Collective'),
    nameColumn('group', 'Group'),
    idColumn('step', 'Step'),
    idColumn('index', 'Index'),
    countColumn('ranks', 'Ranks'),
    rankColumn('last_rank', 'Last'),
    rankColumn('source_rank', 'Delay began at', 'The last rank may itself have waited. This is where that wait began'),
    time('wait_ns', 'Others wait', 'The median of the other ranks'),
    time('transfer_ns', 'Transfer', 'Its duration on the last rank'),
  ],
  remark: () => note('For a long run, this table holds only a sample of the collectives.'),
});

export const links = section({
  id: 'links', title: 'Links', name: 'links', label: 'Links', kept: 'the links that cost the most', sortBy: 'excess_ns',
  none: 'The speed of the links is unknown. That needs raw captures, with transfers of 64 KiB or more.',
  columns: [
    RANK,
    rankColumn('remote_rank', 'Other end'),
    textColumn('link', 'Link'),
    VERDICT,
    countColumn('transfers', 'Transfers'),
    column('gb_per_s', 'GB/s', format.real),
    column('typical_gb_per_s', 'Typical GB/s', format.real, { help: 'Of other links of its kind, at the same sizes' }),
    time('excess_ns', 'Extra time'),
  ],
});

export const clocks = section({
  id: 'clocks', title: 'Clocks', name: 'ranks', label: 'Clocks', kept: 'the slow ranks, and then the first',
  none: 'This job has no ranks.',
  columns: [
    RANK,
    time('clock_offset_ns', 'Clock offset', 'How far its clock is ahead of the reference rank\'s'),
    time('clock_error_ns', 'Clock error', 'Nine in ten collectives end within this time, once the clocks are aligned'),
  ],
});
