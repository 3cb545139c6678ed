// The time of each step of one device, as columns.
import { isCut, stepGroups, stepsPerGroup } from 'report/data.js';
import { element, shape } from 'report/dom.js';
import * as format from 'report/format.js';
import { addressOf } from 'report/place.js';
import { across, linearScale, plot, up } from 'report/plot.js';
import { tip } from 'report/tooltip.js';
import { note } from 'report/widgets.js';

const MOST_COLUMNS = 200;

const longest = (rows) => rows.reduce((most, row) => (row.time_ns > most.time_ns ? row : most));

/** Returns [columns, steps in each]. A column shows the longest of its steps, so that no slow step is hidden. */
function columnsOf(rows) {
  const groups = stepGroups.filter((group) => group.device === rows[0].device_id);
  const share = Math.ceil(groups.length / MOST_COLUMNS);
  const columns = Array.from({ length: Math.ceil(groups.length / share) }, (_, i) => {
    const own = groups.slice(i * share, (i + 1) * share).flatMap(({ first, last }) => [first, last]);
    const [first, last] = [Math.min(...own), Math.max(...own)];
    return { first, last, rows: rows.filter(({ step }) => step >= first && step <= last) };
  });
  return [columns.filter((each) => each.rows.length > 0), share * stepsPerGroup];
}

/** `rows` are all kept steps of a device. With a `kind`, the steps of other kinds are pale. */
export function stepChart(rows, kind) {
  const [columns, size] = columnsOf(rows);
  const top = longest(rows);
  const x = linearScale(columns[0].first - 0.5, columns.at(-1).last + 0.5, format.count, 6);
  const y = linearScale(0, top.time_ns, format.offset, 3);

  function column({ first, last, rows: own }) {
    const row = longest(own);
    const width = x.at(last + 0.5) - x.at(first - 0.5);
    const box = (colour, from, to) => shape(`rect.is-${colour}`, {
      x: across(x.at(first - 0.5) + 0.05 * width), width: across(0.9 * width),
      y: up(y.at(to)), height: `${Math.max(0, y.at(to) - y.at(from))}%`,
    });
    const lines = () => [`Step ${row.step}: ${format.duration(row.time_ns)}`, isCut(row) && 'Only a part of it is here',
      row.kind && `Kind: ${row.kind}`, last > first && `The longest of steps ${first} to ${last}`];
    const isPale = isCut(row) || (kind !== null && row.kind !== kind);
    return shape(isPale ? 'a.pale' : 'a',
      { href: addressOf('steps', { device: row.device_id, step: row.step }), tabindex: -1, ...tip(lines) },
      box('accent', 0, row.busy_ns), box('idle', row.busy_ns, row.time_ns));
  }
  const steps = { ...x, ticks: x.ticks.filter(Number.isInteger), title: 'Step' };
  return element('div.step-chart',
    plot({ label: 'The time of each step', x: steps, y, height: 110 }, columns.map(column)),
    note(size > 1 && `Each column shows the longest of ${format.count(size)} steps in a row. `,
      `The longest of all is step ${top.step}, with ${format.duration(top.time_ns)}.`));
}
