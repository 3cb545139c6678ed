// A heat map of ranks by steps: how much longer than its peers each rank took to come to the step's collectives.
import { table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { forChosenJob, rankLink, rowsOf } from 'report/job/chosen.js';
import { missing, OPTIONS } from 'report/missing.js';
import { tip } from 'report/tooltip.js';
import { leftOut, note } from 'report/widgets.js';

const MOST_RANKS = 64;
const MOST_STEPS = 256;
/** An excess of this share of a step gets the full colour, unless some step has more. So noise stays pale. */
const LEAST_SCALE = 0.05;

const excessOf = (row) => Math.max(row.excess_ns ?? 0, 0);
const shareOf = (row) => excessOf(row) / Math.max(row.time_ns, 1);

/** The values of a column that have the most excess, rising, and how many there are in all. */
function hottest(rows, key, most) {
  const sums = new Map();
  for (const row of rows) sums.set(row[key], (sums.get(row[key]) ?? 0) + excessOf(row));
  const values = [...sums].sort((a, b) => b[1] - a[1]).slice(0, most).map(([value]) => value);
  return { values: values.sort((a, b) => a - b), count: sums.size };
}

function comparison(excess) {
  if (excess === null) return 'It has no peers to compare with';
  if (excess === 0) return 'The same as its peers';
  return `${format.duration(Math.abs(excess))} ${excess > 0 ? 'more' : 'less'} than its peers`;
}

const describe = (row) => [
  `Rank ${row.rank}, step ${row.step}: ${format.duration(row.time_ns)}`,
  `Computing ${format.duration(row.computing_ns)}, idle ${format.duration(row.free_ns)}`,
  comparison(row.excess_ns),
];

function render(job) {
  const rows = rowsOf('rank_steps', job);
  const rest = leftOut(table('rank_steps'), 'the cells that differ most', 'rank_steps');
  if (rows.length === 0) return rest ?? missing('No rank has steps.', OPTIONS.steps);
  const ranks = hottest(rows, 'rank', MOST_RANKS);
  const steps = hottest(rows, 'step', MOST_STEPS);
  const cells = new Map(rows.map((row) => [`${row.rank} ${row.step}`, row]));
  const shares = rows.map(shareOf).sort((a, b) => a - b);
  const scale = Math.max(LEAST_SCALE, shares[Math.floor(0.995 * (shares.length - 1))]);
  const slow = new Set(rowsOf('ranks', job).filter((row) => row.verdict === 'slow').map((row) => row.rank));

  function cell(row) {
    if (!row) return element('span.absent');
    const style = { background: `rgb(var(--heat) / ${Math.min(1, 0.08 + shareOf(row) / scale)})` };
    return element('span', { style, ...tip(() => describe(row)) });
  }
  const line = (rank) => element(slow.has(rank) ? 'div.slow' : 'div',
    element('b', rankLink(`Rank ${rank}`, job, rank)), steps.values.map((step) => cell(cells.get(`${rank} ${step}`))));
  const shown = ({ values, count }, noun) =>
    count > values.length && ` It shows the ${values.length} of ${format.plural(count, noun)} that differ most.`;
  return [
    element('div.heat-map', { role: 'group', 'aria-label': 'A heat map of ranks by steps' }, ranks.values.map(line)),
    element('p.chart-axis',
      [...new Set([steps.values[0], steps.values.at(-1)])].map((step) => element('span', `Step ${step}`))),
    note('A stronger colour means that the rank computed or was idle for longer than its peers, the ranks that do the ',
      `same work. The colour is full at ${format.percent(100 * scale)} of the step.`,
      shown(ranks, 'rank'), shown(steps, 'step')),
    rest,
  ];
}

export default { id: 'heat', title: 'Ranks by steps', tab: 'Steps', render: () => forChosenJob(render) };
