// An operator's pipes and verdict, as columns and as the text of an opened row.
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { column, textColumn } from 'report/table.js';
import { facts, ranking, swatch } from 'report/widgets.js';

const PIPES = {
  mac: 'matrix arithmetic',
  vec: 'vector arithmetic',
  scalar: 'scalar instructions',
  mte1: 'moves from L1 to L0',
  mte2: 'loads from global memory',
  mte3: 'stores to global memory',
  fixpipe: 'moves out of L0C',
};

const CORES = [
  ['aic', 'AI Core', ['mac', 'vec', 'scalar', 'mte1', 'mte2', 'mte3', 'fixpipe']],
  ['aiv', 'Vector core', ['vec', 'scalar', 'mte2', 'mte3']],
];
const ALL_PIPES = CORES.flatMap(([prefix, core, pipes]) =>
  pipes.map((pipe) => ({ key: `${prefix}_${pipe}_ratio`, core, pipe })));

const VERDICT_COLOURS = {
  'cube-bound': 'cube', 'vector-bound': 'vector', 'memory-bound': 'copy', 'scalar-bound': 'cpu',
};

function heat(ratio) {
  if (ratio === null) return format.ABSENT;
  const style = { backgroundColor: `rgb(var(--heat) / ${0.05 + 0.55 * Math.min(ratio, 1)})` };
  return element('span.heat', { style }, format.count(100 * ratio));
}

export const pipeColumns = ALL_PIPES.map(({ key, core, pipe }) => column(key, pipe === 'fixpipe' ? 'fix' : pipe, heat, {
  group: `${core} pipes, %`,
  style: 'pipe',
  help: `${key}: the share of cycles with ${PIPES[pipe]}`,
  isUseful: (rows) => rows.some((row) => row[key] > 0),
}));

export const hasPipes = (row) => ALL_PIPES.some(({ key }) => row[key] > 0);

export const verdictColumn = textColumn('verdict', 'Verdict', {
  show: (verdict) => (verdict ? [swatch(VERDICT_COLOURS[verdict] ?? 'wait'), verdict] : format.ABSENT),
});

function explanation(row) {
  const entry = ({ key, core, pipe }) => ({ name: `${core}: ${PIPES[pipe]} (${pipe})`, time: 100 * row[key] });
  const pipes = ALL_PIPES.filter(({ key }) => row[key] > 0).map(entry).sort((a, b) => b.time - a.time);
  return [
    row.verdict && element('p.verdict', element('strong', `${format.capitalised(row.verdict)}. `),
      format.sentence(row.verdict_reason)),
    pipes.length > 0 && element('div.pipes',
      element('p.lead', 'The share of the time in which each pipe works'), ranking(pipes, format.percent, 100)),
  ];
}

/** Null if the share is unknown. */
export function peakShare({ peak_percent: share, peak_limit: limit, upper_bound: bound, peak_note: remark }) {
  if (!Number.isFinite(share)) return null;
  const reason = remark ? ` ${format.sentence(remark)}` : '';
  return `It reaches ${bound ? 'at most ' : ''}${format.percent(share)} of the peak for ${limit}.${reason}`;
}

/** Everything that is known about a row of the tables of operators. */
export function operatorFigures(row) {
  const interval = [row.median_low_ns, row.median_high_ns];
  return [
    element('p.full-name', [row.name, row.op_type, row.input_shapes].filter(Boolean).join(' · ')),
    facts([
      ['Calls', format.count(row.count)],
      ['Total', format.microseconds(row.total_time_ns)],
      ['Not overlapped', format.duration(row.non_overlapped_ns)],
      ['Average', format.duration(row.avg_time_ns)],
      ['Median', format.duration(row.median_ns)],
      ['Likely range of the median', interval.every(Number.isFinite) && interval.map(format.duration).join(' to ')],
      ['P99', format.duration(row.p99_ns)],
      ['Longest', format.duration(row.max_ns)],
      ['Cycles', format.count(row.cycles)],
      ['Block imbalance', format.percent(row.block_imbalance_percent)],
      ['GB/s', format.real(row.gb_per_s)],
      ['TFLOP/s', format.real(row.tflop_per_s)],
    ]),
    peakShare(row) && element('p.peak-share', peakShare(row)),
    explanation(row),
  ];
}
