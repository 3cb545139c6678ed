// The way down from all steps to one operator. Each part of it is a key in the page's address.
import { devicesOf, hasSeveralDevices, isCut, table } from 'report/data.js';
import { element } from 'report/dom.js';
import { parentLink } from 'report/links.js';
import { link } from 'report/place.js';
import { blockName, kindName, layerName, OUTSIDE } from 'report/steps/words.js';

export const KEYS = ['device', 'kind', 'step', 'layer', 'layer_kind', 'pass', 'block', 'operator'];

export const devices = devicesOf(table('steps').rows);

const onDevice = (name, device) => table(name).rows.filter((row) => row.device_id === device);
const matches = (value, text) => String(value) === text;

/** Finds the rows that the texts of an address stand for. A part that the report does not have is null. */
export function resolve(texts) {
  const device = devices.find((each) => matches(each, texts.device)) ?? devices[0];
  const steps = onDevice('steps', device);
  const step = steps.find((row) => matches(row.step, texts.step)) ?? null;
  const kind = onDevice('step_kinds', device).find((row) => row.kind === (step?.kind ?? texts.kind)) ?? null;
  const ofKind = (name) => onDevice(name, device).filter((row) => row.step_kind === kind?.kind);
  const isLayer = (layer, layerKind) => matches(layer ?? OUTSIDE, texts.layer) && layerKind === texts.layer_kind;

  const runs = onDevice('layers', device).filter((row) => row.step === step?.step);
  const run =
    runs.find((row) => isLayer(row.layer, row.kind) && (texts.pass === null || matches(row.pass, texts.pass)));
  const cells = ofKind('layer_blocks');
  const blocks = cells.filter((row) => isLayer(row.layer, row.layer_kind));
  const operators = ofKind('block_operators').filter((row) => row.block === texts.block);
  const hasBlock = cells.some((row) => row.block === texts.block) || operators.length > 0;
  return {
    device, steps, kind, step, runs, cells, operators,
    layer: run || blocks.length > 0
      ? { layer: texts.layer, layer_kind: texts.layer_kind, pass: run?.pass, run, blocks } : null,
    block: hasBlock ? texts.block : null,
    operator: operators.find((row) => row.name === texts.operator) ?? null,
  };
}

/** The levels that a path has, from the top: {name, values}. The values are those of the level's address. */
export function levelsOf({ device, kind, step, layer, block, operator }) {
  let values = {};
  const level = (name, own) => ({ name, values: (values = { ...values, ...own }) });
  return [
    level(hasSeveralDevices ? `Device ${device}` : 'All steps', { device }),
    kind && level(kindName(kind.kind), { kind: kind.kind }),
    step && level(`Step ${step.step}`, { step: step.step }),
    layer && level(layerName(layer.layer, layer.layer_kind),
      { layer: layer.layer, layer_kind: layer.layer_kind, pass: layer.pass }),
    block && level(blockName(block), { block }),
    operator && level(operator.name, { operator: operator.name }),
  ].filter(Boolean);
}

/** A link that goes down from a path. */
export const down = (path, label, values) => link(label, 'steps', { ...levelsOf(path).at(-1).values, ...values });

export function breadcrumbs(path) {
  const levels = levelsOf(path);
  const crumb = ({ name, values }, i) => element('li',
    i < levels.length - 1 ? link(name, 'steps', values) : element('strong', { 'aria-current': 'location' }, name));
  return element('ol.crumbs', { 'aria-label': 'Where you are' },
    parentLink() && element('li', parentLink()), levels.map(crumb));
}

/** A step to stand for a kind: the typical one, or else the nearest to the median whose layers the report kept. */
export function exampleOf(kind) {
  const withLayers = new Set(onDevice('layers', kind.device_id).map((row) => row.step));
  const distance = (row) => (row.step === kind.typical_step ? -1 : Math.abs(row.time_ns - kind.median_ns));
  return onDevice('steps', kind.device_id).filter((row) => row.kind === kind.kind && !isCut(row))
    .sort((a, b) => withLayers.has(b.step) - withLayers.has(a.step) || distance(a) - distance(b))[0] ?? null;
}
