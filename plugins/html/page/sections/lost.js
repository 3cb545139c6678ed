// What was lost or is in doubt, with the ledger's advice.
import { data, losses } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn } from 'report/links.js';
import { note } from 'report/widgets.js';

function entry(row) {
  const isPlaced = row['Start(us)'] !== null && data.overview.origin !== null;
  return element('li.finding',
    element('div', element(`span.tag.${row.Lost ? 'bad' : 'doubt'}`, row.Lost ? 'Lost' : 'In doubt')),
    element('div',
      element('p.claim', `${format.count(row.Count)} ${row.Summary}`),
      row.Advice && element('p.advice', row.Advice),
      note(
        element('code', row.Reason),
        row.Device_id !== null && ` · device ${row.Device_id}`,
        isPlaced && [' · from ', startColumn.show(row['Start(us)'], row)],
        row.Detail && ` · ${row.Detail}`)));
}

function verdict() {
  if (data.cut_short) return element('p.banner', 'The run was interrupted or failed: the rest of its input is unread.');
  if (data.losses.lost > 0) return element('p.lead', 'The figures above lack these. One fault can count twice.');
  if (data.has_records) return element('p.all-clear', 'Nothing was lost.');
  return element('p.lead', 'Unknown: losses travel with tasks and calls. Add their source to the inputs of this sink.');
}

function render() {
  const hidden = losses.count - losses.rows.length;
  return [
    verdict(),
    losses.count > 0 && element('ul.findings', losses.rows.map(entry)),
    hidden > 0 && element('p.note.left-out', `${format.count(hidden)} more are left out; stats.json counts them all.`),
  ];
}

export default { id: 'lost', title: 'What was lost', tab: 'Losses', render };
