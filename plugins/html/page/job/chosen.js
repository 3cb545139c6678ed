// One report holds all jobs and rounds of a folder. Its sections show the job that the reader chose.
import { table } from 'report/data.js';
import { reportLink } from 'report/links.js';
import { chooser } from 'report/place.js';

export const jobs = table('jobs').rows;

/** Takes `render(job)`. */
export const forChosenJob = chooser('job', (wanted) => jobs.find((row) => String(row.job) === wanted) ?? jobs[0] ?? {});

/** A row without a job is about all of them. */
export const rowsOf = (name, { job }) => table(name).rows.filter((row) => (row.job ?? job) === job);

export const nameOf = (job) =>
  [`Job ${job.job}`, job.name, job.round !== null && `round ${job.round}`].filter(Boolean).join(', ');

const reports = new Map(table('rank_sources').rows
  .filter((row) => row.used === 'yes' && row.has_report === 'yes')
  .map((row) => [`${row.job} ${row.rank}`, `${row.folder}/report.html`]));

export const hasReports = reports.size > 0;

/** The label is a link if the rank has a report of its own. */
export const rankLink = (label, { job }, rank) => reportLink(label, reports.get(`${job} ${rank}`));
