// The findings, in the order in which to act on them, each with its advice.
import { lacks, table, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { forChosenJob, jobs, rowsOf } from 'report/job/chosen.js';
import { adviceOf } from 'report/links.js';
import { missingKernels, missingTable } from 'report/missing.js';
import { link } from 'report/place.js';
import { bar, folded, leftOut } from 'report/widgets.js';

const SHOWN_AT_FIRST = 5;

/** A finding without a time is a remark. */
function cost({ time_ns: time, share_percent: share, gain_ns: gain, kind }) {
  const isChange = ['graph', 'fuse', 'overlap', 'what_if'].includes(kind);
  if (gain > 0 && (isChange || !time)) {
    return element('div.cost', element('strong', { 'data-mood': 'good' }, `Saves ${format.duration(gain)}`),
      element('span', 'a prediction'));
  }
  if (!time) return element('div', element('span.tag', 'Note'));
  return element('div.cost',
    element('strong', format.duration(time)),
    share !== null && [element('span', format.percent(share)), bar([['accent', share]], 100)]);
}

const isOperator = (name) => table('operators').rows.some((row) => row.name === name || row.op_type === name);

function finding(row) {
  return element('li.finding',
    cost(row),
    element('div',
      element('p.claim', format.sentence(row.finding)),
      element('p.advice', row.advice && [adviceOf(row.advice), ' '],
        row.subject && isOperator(row.subject) && link('See the operator', 'operators', { find: row.subject }))));
}

function list(rows) {
  const rest = rows.slice(SHOWN_AT_FIRST);
  return [
    element('ol.findings', rows.slice(0, SHOWN_AT_FIRST).map(finding)),
    rest.length > 0 && folded(format.plural(rest.length, 'more finding'), element('ol.findings', rest.map(finding))),
  ];
}

function render() {
  const findings = table('findings');
  if (findings.count === 0) {
    if (wasSent('operators') && table('operators').count === 0) return missingKernels('findings');
    const scope = ['launches', 'timeline'].some(lacks) ? 'what this profile can tell' : 'this capture';
    return missingTable('findings', `Nothing stands out in ${scope}.`);
  }
  return [
    jobs.length > 0 ? forChosenJob((job) => list(rowsOf('findings', job))) : list(findings.rows),
    leftOut(findings, 'the first findings', 'findings'),
  ];
}

export default { id: 'findings', title: 'Findings', render };
