// Memory over time, with its peak and what was alive then.
import { hasSeveralDevices, table } from 'report/data.js';
import { element, fill, shape } from 'report/dom.js';
import * as format from 'report/format.js';
import { timelineLink } from 'report/links.js';
import { across, linearScale, path, plot, up } from 'report/plot.js';
import { hideTip, showTip } from 'report/tooltip.js';
import { facts, leftOut, legend, picker, ranking, subheading } from 'report/widgets.js';

const MOST_HOLDERS = 6;
const GROUPINGS = {
  operator: 'In use at the peak, by operator',
  module: 'In use at the peak, by module',
  cann_module: 'Reserved by each module of CANN',
};
const COMPONENTS = {
  PTA: 'PyTorch\'s tensors', GE: 'the graph engine', 'PTA+GE': 'PyTorch and the graph engine', WORKSPACE: 'workspaces',
  APP: 'the whole process', Device: 'the whole device',
};
const SERIES = [['reserved_mb', 'before', 'Reserved'], ['allocated_mb', 'accent', 'Allocated']];

function peakMark(peak, x, y) {
  const size = peak.allocated_mb ?? peak.reserved_mb;
  const place = { x: across(x.at(peak.at_ns)), y: up(y.at(size)) };
  const side = x.at(peak.at_ns) > 50 ? 'end' : 'start';
  return [
    shape('circle.peak', { cx: place.x, cy: place.y, r: 5 }),
    shape('text.label', { ...place, dy: -10, 'text-anchor': side }, `Peak: ${format.megabytes(size)}`),
  ];
}

function picture(peak, rows) {
  const series = SERIES.filter(([key]) => rows.some((row) => row[key] !== null));
  const times = [rows[0].at_ns, rows.at(-1).at_ns, peak.at_ns ?? rows[0].at_ns];
  const x = {
    ...linearScale(Math.min(...times), Math.max(...times), format.offset), title: 'Time since the capture began',
  };
  const most = Math.max(...rows.map((row) => Math.max(row.reserved_mb, row.allocated_mb)));
  const spell = (size) => size.toLocaleString('en-US', { maximumSignificantDigits: 6 });
  const y = { ...linearScale(0, 1.15 * most, spell), title: 'MB' };

  /** A size holds until the next row. */
  function area([key, colour]) {
    const known = rows.filter((row) => row[key] !== null);
    const stairs = known.flatMap((row, i) =>
      [[x.at(row.at_ns), y.at(row[key])], [known[i + 1] ? x.at(known[i + 1].at_ns) : 100, y.at(row[key])]]);
    return path(`polygon.area.is-${colour}`, [[stairs[0][0], 0], ...stairs, [100, 0]]);
  }
  function onpointermove(event) {
    const { left, width } = event.currentTarget.getBoundingClientRect();
    const row = rows.findLast((each) => x.at(each.at_ns) <= (100 * (event.clientX - left)) / width) ?? rows[0];
    showTip(event,
      [`At ${format.offset(row.at_ns)}`, ...series.map(([key, , name]) => `${name} ${format.megabytes(row[key])}`)]);
  }
  const meanings = { Reserved: 'Reserved: taken from the device', Allocated: 'Allocated: in use' };
  return [
    legend(series.map(([, colour, name]) => [colour, meanings[name]])),
    plot({ label: 'Memory over time', x, y, height: 220 },
      [series.map(area), peak.at_ns !== null && peakMark(peak, x, y)], { onpointermove, onpointerleave: hideTip }),
  ];
}

function holders(device) {
  const entry = (row) =>
    ({ name: row.name ?? 'Unknown', time: row.size_mb, detail: format.percent(row.ratio_percent) });
  return Object.entries(GROUPINGS).map(([grouping, words]) => {
    const rows = table('memory_holders').rows.filter((row) => row.device_id === device && row.grouping === grouping);
    return rows.length > 0 && element('div', subheading(words),
      ranking(rows.slice(0, MOST_HOLDERS).map(entry), format.megabytes));
  });
}

function ofComponent(peak) {
  const rows = table('memory_timeline').rows
    .filter((row) => row.device_id === peak.device_id && row.component === peak.component);
  const moment = { from: peak.at_ns, until: peak.at_ns, on: peak.device_id, what: 'The peak of memory' };
  const isMain = table('memory_peaks').rows.find((row) => row.device_id === peak.device_id) === peak;
  const when = format.offset(peak.at_ns);
  return [
    facts([
      ['Most allocated', format.megabytes(peak.allocated_mb)],
      ['Most reserved', format.megabytes(peak.reserved_mb)],
      ['Time of the peak', peak.at_ns !== null && (timelineLink(moment, when) || when)],
      ['In step', format.id(peak.step)],
      ['Growth with each step', format.signed(format.megabytes)(peak.growth_mb)],
    ]),
    rows.length > 1 && picture(peak, rows),
    isMain && element('div.columns', holders(peak.device_id)),
  ];
}

function render() {
  const peaks = table('memory_peaks').rows;
  const body = element('div');
  const show = (peak) => fill(body, ofComponent(peak));
  show(peaks[0]);
  const spell = ({ component, device_id: device }) => [
    component in COMPONENTS ? `${COMPONENTS[component]} (${component})` : component,
    hasSeveralDevices && `on device ${device}`,
  ].filter(Boolean).join(' ');
  return [
    element('p.lead', 'Memory of ', picker('Component of the memory', peaks, spell, show) || spell(peaks[0])),
    body,
    leftOut(table('memory_timeline'), 'the curves of the first components', 'memory_timeline'),
  ];
}

export default table('memory_peaks').rows.length > 0 && { id: 'memory', title: 'Memory', render };
