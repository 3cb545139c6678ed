// What was lost or is in doubt, with the ledger's advice.
import { data, losses, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { column, dataTable, proseColumn } from 'report/table.js';

const PLACE_COLUMNS = [
  column('count', 'Count', format.count),
  column('device_id', 'Device', format.count),
  { ...startColumn((row) => `${row.lost ? 'Lost' : 'In doubt'}: ${row.reason}`), label: 'From' },
  column('end_ns', 'To', (end) => format.offset(end)),
  proseColumn('detail', 'Detail'),
];

function entry({ lost: isLost, reason, count, summary, advice }) {
  const rows = losses.places.rows.filter((place) => place.reason === reason);
  const tellsMore = rows.some((row) => row.detail || row.device_id !== null || row.start_ns !== null);
  return element('li.finding.loss',
    element('div', element(`span.tag.${isLost ? 'bad' : 'doubt'}`, isLost ? 'Lost' : 'In doubt')),
    element('div',
      element('p.claim', `${format.count(count)} ${summary}`, element('code', reason)),
      advice && element('p.advice', format.sentence(advice)),
      tellsMore && element('details',
        element('summary', 'Where'),
        dataTable({ label: `Places of ${reason}`, rows, columns: PLACE_COLUMNS, pageSize: 5 }).node)));
}

function verdict() {
  if (data.cut_short) return element('p.banner', 'The run was interrupted or failed: the rest of its input is unread.');
  if (data.losses.lost > 0) return element('p.lead', 'These records are missing from the figures above.');
  if (table('jobs').rows.some((job) => job.missing > 0)) {
    return element('p.lead', 'Unknown for the ranks that are missing. The other ranks lost nothing.');
  }
  if (data.has_records) return element('p.all-clear', 'Nothing was lost.');
  return element('p.lead', 'Unknown: losses travel with tasks and calls. Add their source to the inputs of this sink.');
}

const leftOut = ({ count, rows }, noun) => count > rows.length && element('p.note.left-out',
  `This report lists ${format.count(rows.length)} of ${format.plural(count, noun)}; its totals cover them all.`);

function render() {
  const { reasons, places } = losses;
  return [
    verdict(),
    reasons.count > 0 && element('ul', reasons.rows.map(entry)),
    leftOut(reasons, 'reason'),
    leftOut(places, 'place'),
  ];
}

export default { id: 'lost', title: 'What was lost', tab: 'Losses', render };
