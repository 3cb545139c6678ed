// The top of a job's report: the list of jobs if there are several, then the chosen job's answer and figures.
import { jobAnswer } from 'report/answer.js';
import { data, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { lossTile } from 'report/heading.js';
import { forChosenJob, jobs, nameOf, rankLink, rowsOf } from 'report/job/chosen.js';
import { link } from 'report/place.js';
import { countColumn, dataTable, proseColumn, textColumn, timeColumn } from 'report/table.js';
import { leftOut, tile } from 'report/widgets.js';

const GOOD = { 'data-mood': 'good' };
const BAD = { 'data-mood': 'bad' };

function verdictTile(job) {
  const slow = rowsOf('ranks', job).filter((row) => row.verdict === 'slow');
  const sure = job.confidence ? `; ${job.confidence} confidence` : '';
  if (slow.length > 0) {
    const named = slow.length === 1 ? rankLink(`Rank ${slow[0].rank}`, job, slow[0].rank)
      : format.plural(slow.length, 'rank');
    return tile('Slow rank', named, `cause: ${[...new Set(slow.map((row) => row.cause))].join(', ')}${sure}`, BAD);
  }
  if (job.verdict === 'healthy') return tile('Slow rank', 'None', 'no rank holds the others up', GOOD);
  if (job.verdict === 'imbalanced') return tile('Verdict', 'Uneven work', `some ranks have more to do${sure}`, BAD);
  if (job.verdict === 'slow') return tile('Verdict', 'Held up', `see the findings${sure}`, BAD);
  return tile('Slow rank', 'Unknown', job.missing > 0 ? 'a missing rank may be the slow one' : 'see the findings');
}

function recordsTile({ missing, incomplete, lost_records: lost }) {
  const ranks = (words) => element('a', { href: '#ranks' }, words);
  const absent = missing > 0 && `${format.plural(missing, 'rank')} missing`;
  if (incomplete > 0) {
    return tile('Records', lost > 0 ? `${format.count(lost)} lost` : 'Incomplete',
      ranks([`on ${format.plural(incomplete, 'rank')}`, absent].filter(Boolean).join('; ')), BAD);
  }
  if (absent) return tile('Records', 'Incomplete', ranks(absent), BAD);
  // The losses of a merge count ranks and files, and not records.
  return data.losses.lost === 0 ? lossTile()
    : tile('Records', 'Incomplete', element('a', { href: '#lost' }, 'see what is missing'), BAD);
}

const ranksTile = (job) => tile('Ranks',
  job.missing > 0 ? `${format.count(job.ranks)} of ${format.count(job.ranks + job.missing)}` : format.count(job.ranks),
  job.missing > 0 ? 'have a profile' : 'have a profile in this job');

function list() {
  const columns = [
    textColumn('name', 'Job', { show: (_, job) => link(nameOf(job), 'job', { job: job.job }) }),
    countColumn('ranks', 'Ranks'), timeColumn('step_ns', 'Step'), textColumn('verdict', 'Verdict'),
    proseColumn('finding', 'First finding'),
  ];
  const rows = jobs.map((job) => ({ ...job, name: nameOf(job) }));
  return element('section',
    element('p.lead', 'These profiles belong to several jobs or rounds. Click one to see it below.'),
    dataTable({ label: 'Jobs', rows, columns, pageSize: 8 }).node,
    leftOut(table('jobs'), 'the first jobs', 'jobs'));
}

export const title = jobs.length > 1 ? format.plural(table('jobs').count, 'job') : 'All ranks of the job';

export const top = () => [
  table('sweep_runs').count > 0 && element('p.subtitle',
    'There are also profiles that belong to no job. See ', element('a', { href: '#runs' }, 'Runs'), '.'),
  jobs.length > 1 && list(),
  element('div', { id: 'job' }, forChosenJob((job) => [
    jobs.length > 1 && element('h2.job-name', { tabindex: -1 }, nameOf(job)),
    jobAnswer(job, rowsOf('findings', job)),
    element('dl.tiles', ranksTile(job), verdictTile(job), recordsTile(job)),
  ])),
];
