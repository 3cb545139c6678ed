// What the section of steps shows at each level of its path.
import { isCut, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { startColumn, stretchOf, timelineLink } from 'report/links.js';
import { missing } from 'report/missing.js';
import { operatorFigures } from 'report/operators/figures.js';
import { stepChart } from 'report/steps/chart.js';
import { down, exampleOf } from 'report/steps/path.js';
import { blockName, isLetter, kindName, layerName, OUTSIDE } from 'report/steps/words.js';
import { column, countColumn, dataTable, idColumn, ifItVaries, textColumn, timeColumn } from 'report/table.js';
import { bar, facts, leftOut, legend, note, ranking, subheading } from 'report/widgets.js';

const PAGE_SIZE = 8;

const SOURCES = {
  torch: 'marked by PyTorch',
  marks: 'marked on the device',
  inferred: 'inferred from the kernels that repeat',
};

const BUSY = timeColumn('busy_ns', 'Busy', 'The time in which a kernel was running');
const KERNELS = countColumn('kernels', 'Kernels');
const busyLegend = () => legend([['accent', 'Busy'], ['idle', 'Idle']]);

function splitColumn(key, rows) {
  const most = rows.reduce((longest, row) => Math.max(longest, row[key]), 0);
  const show = (time, row) => bar([['accent', row.busy_ns], ['idle', time - row.busy_ns]], most);
  return column(key, 'Busy and idle', show, { style: 'wide' });
}

function remarkOn(step) {
  if (isCut(step)) return 'Cut: only a part of it is here';
  const outlier = table('step_outliers').rows.find((row) => row.device_id === step.device_id && row.step === step.step);
  return outlier ? [format.capitalised(outlier.note), outlier.cause].filter(Boolean).join(': ') : null;
}

function stepList(path) {
  const kind = path.kind?.kind ?? null;
  const rows = path.steps.filter((row) => kind === null || row.kind === kind)
    .map((row) => ({ ...row, remark: remarkOn(row) }));
  const sources = [...new Set(rows.map((row) => SOURCES[row.source] ?? row.source))].join(' or ');
  const columns = [
    column('step', 'Step', (step) => down(path, `Step ${step}`, { step }), { style: 'text' }),
    ifItVaries(textColumn('kind', 'Kind')),
    startColumn((row) => `Step ${row.step}`),
    timeColumn('time_ns', 'Time'),
    splitColumn('time_ns', rows),
    BUSY,
    timeColumn('idle_ns', 'Idle'),
    timeColumn('late_launches_ns', 'Late launches', 'The idle time in which the device waited for the host'),
    KERNELS,
    textColumn('remark', 'Note', { style: 'remark', show: format.sentence }),
  ];
  return [
    element('div.toolbar.spaced', element('p.lead', `The steps are ${sources}. Click one to look inside.`),
      busyLegend()),
    path.steps.length > PAGE_SIZE && stepChart(path.steps, kind),
    rows.length > 0 && dataTable({ label: 'Steps', rows, columns, pageSize: PAGE_SIZE }).node,
    leftOut(table('steps'), 'the first steps of each kind, and the longest of each group of neighbours', 'steps'),
  ];
}

function allSteps(path) {
  const rows = table('step_kinds').rows.filter((row) => row.device_id === path.device);
  const columns = [
    textColumn('kind', 'Kind of step', { show: (kind) => down(path, kindName(kind), { kind }) }),
    countColumn('steps', 'Whole steps'),
    timeColumn('median_ns', 'Median'),
    BUSY,
    timeColumn('idle_ns', 'Idle'),
    timeColumn('max_ns', 'Slowest'),
    KERNELS,
    textColumn('layer_kinds', 'Layers'),
  ];
  return [
    rows.length > 0 && dataTable({ label: 'Kinds of step', rows, columns }).node,
    rows.some(({ kind }) => isLetter(kind))
      && note('Steps that are alike share a letter, if the profile does not show whether they are prefill or decode.'),
    stepList(path),
  ];
}

function oneKind(path) {
  const { kind } = path;
  const example = exampleOf(kind);
  return [
    facts([
      ['Whole steps', format.count(kind.steps)], ['Median', format.duration(kind.median_ns)],
      ['P99', format.duration(kind.p99_ns)], ['Slowest', format.duration(kind.max_ns)],
      ['Kernels in a step', format.count(kind.kernels)], ['Layers', kind.layer_kinds],
      ['An example', example && down(path, `Step ${example.step}`, { step: example.step })],
    ]),
    stepList(path),
  ];
}

const layerLink = (path, layer, kind, pass) =>
  down(path, layerName(layer, kind), { layer: layer ?? OUTSIDE, layer_kind: kind, pass });

function layerList(path) {
  const { runs: rows } = path;
  const columns = [
    column('layer', 'Layer', (layer, row) => layerLink(path, layer, row.kind, row.pass), { style: 'text' }),
    ifItVaries(idColumn('pass', 'Pass', { help: 'Which run through the layers this is in the step, from 0' })),
    startColumn((row) => layerName(row.layer, row.kind)),
    timeColumn('time_ns', 'Time'), splitColumn('time_ns', rows), BUSY, KERNELS,
  ];
  return [subheading('The layers of this step', busyLegend()),
    dataTable({ label: 'Layers', rows, columns, pageSize: 12 }).node];
}

/** For a step whose own layers the file has no room for. */
function layersOfTheKind(path) {
  const layers =
    new Map(path.cells.filter((row) => row.layer !== null).map((row) => [`${row.layer} ${row.layer_kind}`, row]));
  return [
    missing('This report does not have the layers of this step. To get them, export with '
      + `--steps ${path.step.step}. The links below lead to the averages of its kind.`),
    element('p.links', [...layers.values()].map((row) => layerLink(path, row.layer, row.layer_kind))),
  ];
}

function blockList(path, rows) {
  const entry = (row) =>
    ({ name: down(path, blockName(row.block), { block: row.block }), time: row.time_ns, detail: kernelsOf(row) });
  return [
    element('p.lead', 'The time of each block in a step, on average over the steps of this kind. ',
      path.runs.some((row) => row.pass > 0) && 'If the layer runs several times in a step, this is the sum. ',
      'Click a block.'),
    ranking(rows.toSorted((a, b) => b.time_ns - a.time_ns).map(entry)),
  ];
}

const meanCount = (count) => (Number.isInteger(count) ? format.count(count) : format.real(count));
const kernelsOf = ({ kernels }) => `${meanCount(kernels)} kernel${kernels === 1 ? '' : 's'}`;

const stretchFacts = (row) => [
  ['Time', format.duration(row.time_ns)], ['Busy', format.duration(row.busy_ns)],
  ['Idle', format.duration(row.idle_ns)],
  ['Kernels', format.count(row.kernels)],
];

/** A link to the smallest stretch of time on a path: the layer, or else the step, or else everything. */
function toTimeline({ device, step, layer }, name, label) {
  const row = layer?.run ?? step;
  const what = layer?.run ? `${layerName(layer.layer, layer.layer_kind)} of step ${step.step}` : `Step ${step?.step}`;
  return timelineLink({ ...row && row.start_ns !== null ? stretchOf(row, what) : { on: device }, name }, label);
}

function oneStep(path) {
  const hasLayers = path.cells.some((row) => row.layer !== null);
  const outside = path.cells.filter((row) => row.layer === null);
  const remark = remarkOn(path.step);
  return [
    facts([...stretchFacts(path.step), ['Note', remark && format.sentence(remark)]]),
    toTimeline(path),
    element('div.spaced', path.runs.length > 0 ? layerList(path) : hasLayers && layersOfTheKind(path)),
    !hasLayers && path.runs.length === 0 && note(path.kind?.layers > 0
      ? `This report has no room for the layers of this step. To get them, export with --steps ${path.step.step}.`
      : 'No layers were found in this step.'),
    outside.length > 0 && (hasLayers
      ? element('p.links', layerLink(path, null, outside[0].layer_kind)) : blockList(path, outside)),
  ];
}

function oneLayer(path) {
  const { run, blocks } = path.layer;
  return [
    run && [facts(stretchFacts(run)), toTimeline(path)],
    element('div.spaced', blocks.length > 0 ? blockList(path, blocks)
      : missing('This report has no blocks for this layer.')),
  ];
}

function oneBlock(path) {
  const own = path.layer?.blocks.find((row) => row.block === path.block);
  const entry = (row) =>
    ({ name: down(path, row.name, { operator: row.name }), time: row.time_ns, detail: kernelsOf(row) });
  return [
    own && facts([['Time here, on average', format.duration(own.time_ns)], ['Kernels', meanCount(own.kernels)]]),
    path.operators.length === 0 ? missing('This report has no operators for this block.') : [
      element('p.lead',
        'The largest operators of this block. Their times are for a whole step, with all of its layers.',
        path.layer && ' Some of them may run only in other layers.'),
      ranking(path.operators.map(entry)),
    ],
  ];
}

function oneOperator(path) {
  const { name, time_ns: time } = path.operator;
  const row = table('operators').rows.find((each) => each.device_id === path.device && each.name === name);
  return [
    facts([['In this block, in a whole step', format.duration(time)], ['Kernels', meanCount(path.operator.kernels)]]),
    toTimeline(path, name, 'Show this operator in the timeline'),
    row && element('div.spaced', subheading('In the whole profile'), operatorFigures(row)),
  ];
}

export function view(path) {
  const levels = [
    ['operator', oneOperator], ['block', oneBlock], ['layer', oneLayer], ['step', oneStep], ['kind', oneKind],
  ];
  return (levels.find(([key]) => path[key])?.[1] ?? allSteps)(path);
}
