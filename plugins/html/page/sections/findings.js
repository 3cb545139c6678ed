// The findings, largest first, each with its advice.
import { lacks, table, wasSent } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missingKernels, missingTable } from 'report/missing.js';
import { bar, leftOut } from 'report/widgets.js';

const SHOWN_AT_FIRST = 8;

/** A finding without a time is a remark. */
function cost({ time_ns: time, share_percent: share }) {
  if (!time) return element('div', element('span.tag', 'Note'));
  return element('div.cost',
    element('strong', format.duration(time)),
    share !== null && [element('span', format.percent(share)), bar([['accent', share]], 100)]);
}

function finding(row) {
  return element('li.finding',
    cost(row),
    element('div',
      element('p.claim', row.finding),
      row.advice && element('p.advice', row.advice)));
}

function render() {
  const findings = table('findings');
  if (findings.count === 0) {
    if (wasSent('operators') && table('operators').count === 0) return missingKernels('findings');
    const scope = ['launches', 'timeline'].some(lacks) ? 'what this profile can tell' : 'this capture';
    return missingTable('findings', `Nothing stands out in ${scope}.`);
  }
  const rest = findings.rows.slice(SHOWN_AT_FIRST);
  return [
    element('ol.findings', findings.rows.slice(0, SHOWN_AT_FIRST).map(finding)),
    rest.length > 0 && element('details',
      element('summary', format.plural(rest.length, 'more finding')), element('ol.findings', rest.map(finding))),
    leftOut(findings, 'the largest findings', 'findings'),
  ];
}

export default { id: 'findings', title: 'Findings', render };
