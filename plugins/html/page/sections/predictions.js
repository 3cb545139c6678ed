// What a step would take after each change, and what its critical path is made of.
import { hasSeveralDevices, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { blockName } from 'report/steps/words.js';
import { bar, leftOut, note, picker, ranking, subheading } from 'report/widgets.js';

const MOST_SHARES = 6;
const PARTS = { resource: 'By activity', block: 'By block', operator: 'By operator' };

export const rangeOf = (row) => `${format.duration(row.low_ns)} to ${format.duration(row.high_ns)}`;

function prediction(row, longest) {
  const hasRange = row.low_ns !== null && row.high_ns !== null && row.low_ns !== row.high_ns;
  const share = (ns) => `${(100 * ns) / longest}%`;
  const time = row.predicted_ns ?? row.low_ns;
  return element('li',
    element('p.claim', row.title ?? row.change),
    element('div.range-bar', bar([['accent', time]], longest),
      hasRange
        && element('span.range', { style: { left: share(row.low_ns), width: share(row.high_ns - row.low_ns) } })),
    element('p.number', row.predicted_ns !== null && element('b', format.duration(row.predicted_ns)),
      (hasRange || row.predicted_ns === null) && element('span.aside', rangeOf(row))),
    row.assumption && element('p.advice', format.sentence(row.assumption)));
}

function pathShares(rows, whole) {
  const names = { resource: format.capitalised, block: blockName, operator: format.id };
  const entry = (row) =>
    ({ name: names[row.part](row.name), time: row.time_ns, detail: format.percent(row.share_percent) });
  const list = ([part, title]) => {
    const own = rows.filter((row) => row.part === part && row.time_ns > 0).sort((a, b) => b.time_ns - a.time_ns);
    return own.length > 0 && element('div', element('p.lead', title),
      ranking(own.slice(0, MOST_SHARES).map(entry), format.duration, whole));
  };
  return rows.length > 0 && element('div.spaced',
    subheading('The critical path'),
    element('p.lead',
      'This chain of work decides how long a step takes. Speeding up other work gains nothing.'),
    element('div.columns', Object.entries(PARTS).map(list)));
}

function render() {
  const all = table('what_if');
  const isOf = (step) => (row) => row.device_id === step.device_id && row.step_kind === step.step_kind;
  const steps = all.rows.filter((row, i) => all.rows.findIndex(isOf(row)) === i);
  const body = element('div');
  function show(step) {
    const rows = all.rows.filter((row) => isOf(step)(row) && row.change !== 'none');
    const longest = Math.max(step.measured_ns, ...rows.map((row) => row.high_ns));
    const now = element('li', element('p.claim', 'As measured'), bar([['before', step.measured_ns]], longest),
      element('p.number', element('b', format.duration(step.measured_ns))));
    fill(body,
      element('ul.predictions', now, rows.map((row) => prediction(row, longest))),
      note(rows.length === 0 && 'None of the usual changes applies here. ', 'To try a change of your own, export with ',
        element('code', '--what-if "speedup:MatMul*=2"'), '.'),
      pathShares(table('step_path_shares').rows.filter(isOf(step)), step.measured_ns));
  }
  show(steps[0]);
  const spell = (step) => [hasSeveralDevices && `Device ${step.device_id}`, step.step_kind ?? 'whole run']
    .filter(Boolean).join(', ');
  return [
    element('div.toolbar',
      element('p.lead', `The time of ${steps[0].step_kind === null ? 'the run' : 'a step'} after each change. `,
        'These are predictions, not measurements. A thin line shows the range.'),
      picker('Step of the predictions', steps, spell, show)),
    body,
    leftOut(all, 'the first predictions', 'what_if'),
  ];
}

export default { id: 'predictions', title: 'What a change would gain', tab: 'Predictions', render };
