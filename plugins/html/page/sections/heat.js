// A heat map of ranks by steps: how much longer than its peers each rank took to come to the step's collectives.
import { table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing, OPTIONS } from 'report/missing.js';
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

const describe = (row) => [
  `Rank ${row.rank}, step ${row.step}: ${format.duration(row.time_ns)}`,
  `computing ${format.duration(row.computing_ns)}`,
  `free ${format.duration(row.free_ns)}`,
  `${format.duration(row.excess_ns)} more than its peers`,
].join(', ');

function render() {
  const all = table('rank_steps');
  if (all.count === 0) return missing('No rank has steps.', OPTIONS.steps);
  const ranks = hottest(all.rows, 'rank', MOST_RANKS);
  const steps = hottest(all.rows, 'step', MOST_STEPS);
  const cells = new Map(all.rows.map((row) => [`${row.rank} ${row.step}`, row]));
  const shares = all.rows.map(shareOf).sort((a, b) => a - b);
  const scale = Math.max(LEAST_SCALE, shares[Math.floor(0.995 * (shares.length - 1))]);
  const slow = new Set(table('ranks').rows.filter((row) => row.verdict).map((row) => row.rank));
  const selection = element('p.selection', 'Point at a cell for its figures.');

  function cell(row) {
    if (!row) return element('span.absent');
    const style = { background: `rgb(var(--heat) / ${Math.min(1, 0.04 + shareOf(row) / scale)})` };
    return element('span', { style, onpointerenter: () => fill(selection, describe(row)) });
  }
  const line = (rank) => element(slow.has(rank) ? 'div.slow' : 'div',
    element('b', String(rank)), steps.values.map((step) => cell(cells.get(`${rank} ${step}`))));
  const shown = ({ values, count }, noun) =>
    count > values.length && ` It shows the ${values.length} hottest of ${format.plural(count, noun)}.`;
  return [
    element('div.heat', { role: 'img', 'aria-label': 'A heat map of ranks by steps' }, ranks.values.map(line)),
    element('p.chart-axis', element('span', `Step ${steps.values[0]}`), element('span', `Step ${steps.values.at(-1)}`)),
    selection,
    note('The colour is a rank\'s computing and free time over its peers\'. ',
      `It is full at ${format.percent(100 * scale)} of the step.`, shown(ranks, 'rank'), shown(steps, 'step')),
    leftOut(all, 'the hottest cells', 'rank_steps'),
  ];
}

export default { id: 'heat', title: 'Ranks by steps', tab: 'Steps', render };
