// The model's structure: a map of layers by blocks, the blocks' totals, unfused patterns and PyTorch's modules.
import { devicesOf, hasSeveralDevices, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { link } from 'report/place.js';
import { exampleOf } from 'report/steps/path.js';
import { blockName, kindName, layerName } from 'report/steps/words.js';
import { column, countColumn, dataTable, deviceColumn, proseColumn, textColumn, timeColumn } from 'report/table.js';
import { tip } from 'report/tooltip.js';
import { devicePicker, folded, leftOut, note, picker, ranking, subheading } from 'report/widgets.js';

const MOST_LAYER_LABELS = 32;
/** With up to so many layers, a cell has room for its time. */
const MOST_SPELT = 12;
const WIDEST_CELL = 100;
const WORK = {
  repeated_mask: 'A mask that is built again', repeated_cos_sin: 'Cosines and sines that are computed again',
  layout: 'Changes of layout', cast: 'Changes of data type',
};

const unique = (values) => [...new Set(values)];

/** Layers of the backward pass, and of a draft model, have a map of their own. */
function passOf({ layer_kind: kind }) {
  if (kind?.includes('backward')) return 'Backward';
  return kind === 'draft' ? 'Draft model' : 'Forward';
}

function map(rows, most, addressOf) {
  const layers = unique(rows.map((row) => row.layer)).sort((a, b) => a - b);
  const every = layers.length > MOST_LAYER_LABELS ? 4 : 1;
  function cell(block, layer) {
    const row = rows.find((each) => each.block === block && each.layer === layer);
    if (!row) return element('td');
    const words = [`${blockName(block)}: ${format.duration(row.time_ns)}`, layerName(layer, row.layer_kind)];
    const strength = 0.08 + (0.92 * row.time_ns) / most;
    const style = { background: `rgb(var(--heat) / ${strength})`, color: strength > 0.7 ? '#fff' : 'var(--text)' };
    const label = layers.length <= MOST_SPELT && element('span', format.duration(row.time_ns));
    return element('td', link(label, 'steps', addressOf(row),
      { style, tabindex: -1, 'aria-label': words.join(', '), ...tip(() => words) }));
  }
  return element('div.scroller', element('table.map',
    { 'aria-label': 'Layers by blocks', style: { maxWidth: `${WIDEST_CELL * (layers.length + 1)}px` } },
    element('thead', element('tr', element('th', { scope: 'col' }, 'Layer'),
      layers.map((layer, i) => element('th', { scope: 'col' }, i % every === 0 && String(layer))))),
    element('tbody', unique(rows.map((row) => row.block)).sort().map((block) =>
      element('tr', element('th', { scope: 'row' }, blockName(block)), layers.map((layer) => cell(block, layer)))))));
}

function maps(kind, rows) {
  const most = rows.reduce((longest, row) => Math.max(longest, row.time_ns), 1);
  const step = exampleOf(kind)?.step;
  const addressOf = ({ layer, layer_kind: layerKind, block }) =>
    ({ device: kind.device_id, kind: kind.kind, step, layer, layer_kind: layerKind, block });
  const passes = unique(rows.map(passOf));
  return [
    passes.map((pass) => [
      passes.length > 1 && element('p.lead.map-title', pass),
      map(rows.filter((row) => passOf(row) === pass), most, addressOf),
    ]),
    element('p.note.scale', '0', element('span'),
      `${format.duration(most)} in a step, on average. `,
      'If a layer runs several times in a step, a cell has the sum. Click a cell to look inside.'),
  ];
}

function layerMap() {
  const rowsOf = (kind) => table('layer_blocks').rows
    .filter((row) => row.device_id === kind.device_id && row.step_kind === kind.kind && row.layer !== null);
  const kinds = table('step_kinds').rows.filter((kind) => rowsOf(kind).length > 0);
  const rest = leftOut(table('layer_blocks'), 'the largest kinds of step', 'layer_blocks');
  if (kinds.length === 0) return rest ?? note('No layers were found, so there is no map of layers.');
  const body = element('div');
  const show = (kind) => fill(body, maps(kind, rowsOf(kind)));
  show(kinds[0]);
  const spell = (kind) => `${hasSeveralDevices ? `Device ${kind.device_id}: ` : ''}${kindName(kind.kind)}`;
  return [
    subheading('The time of each block in each layer', picker('Steps of the map', kinds, spell, show)),
    body,
    rest,
  ];
}

function blockTotals() {
  const { rows } = table('blocks');
  const entry = (row) => ({ name: blockName(row.block), time: row.time_ns, detail: format.percent(row.ratio_percent) });
  const list = element('div');
  const show = (device) => fill(list,
    ranking(rows.filter((row) => row.device_id === device).sort((a, b) => b.time_ns - a.time_ns).map(entry)));
  show(devicesOf(rows)[0]);
  return element('div',
    subheading('Blocks, in the whole run', devicePicker('Device of the blocks', devicesOf(rows), show)), list);
}

function listed(name, label, columns, pageSize = 8) {
  const all = table(name);
  return all.count > 0 && [
    dataTable({ label, rows: all.rows, columns: [columns[0], deviceColumn, ...columns.slice(1)], pageSize }).node,
    leftOut(all, 'the first rows', name),
  ];
}

function render() {
  const patterns = listed('patterns', 'Patterns', [
    textColumn('pattern', 'Pattern'),
    textColumn('replacement', 'Replace it with', { style: 'remark', show: (call) => element('code', call) }),
    timeColumn('time_ns', 'Time'), countColumn('count', 'Count'), countColumn('kernels', 'Kernels'),
  ]);
  const avoidable = listed('avoidable_work', 'Avoidable work', [
    textColumn('work', 'Work', { show: (work) => WORK[work] ?? work }), countColumn('kernels', 'Kernels'),
    timeColumn('time_ns', 'Time'), column('ratio_percent', 'Share', format.percent),
    proseColumn('advice', 'What to try'),
  ]);
  const indented = (name, row) =>
    element('span.name', { title: row.path, style: { paddingLeft: `${Math.min(row.depth, 12)}em` } }, name);
  const modules = listed('modules', 'Modules', [
    textColumn('name', 'Module', { show: indented }), countColumn('count', 'Calls'), countColumn('kernels', 'Kernels'),
    timeColumn('time_ns', 'Device time'), timeColumn('self_ns', 'Own time', 'The part that is in none of its children'),
  ], 20);
  return [
    layerMap(),
    element('div.columns', blockTotals(),
      patterns && element('div', subheading('Kernels that one fused kernel could replace'), patterns)),
    avoidable && folded('Work that computes nothing new', avoidable),
    modules && folded('PyTorch modules and marked ranges', modules),
  ];
}

export default table('blocks').rows.length > 0 && { id: 'model', title: 'The model', tab: 'Model', render };
