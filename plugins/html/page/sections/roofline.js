// The roofline: how close each operator comes to the hardware's peak for arithmetic or for memory.
import { devicesOf, table } from 'report/data.js';
import { element, fill, shape } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing, missingDetails } from 'report/missing.js';
import { peakShare } from 'report/operators/figures.js';
import { link } from 'report/place.js';
import { across, logScale, path, plot, up } from 'report/plot.js';
import { tip } from 'report/tooltip.js';
import { devicePicker, facts, legend, note, ranking } from 'report/widgets.js';

const MOST_DOTS = 150;
const MOST_LISTED = 8;
const LIMITS = { arithmetic: ['cube', 'Limited by arithmetic'], memory: ['vector', 'Limited by memory'] };

const colourOf = (row) => LIMITS[row.peak_limit]?.[0] ?? 'accent';

const isDot = (row) => row.tflop_per_s > 0 && row.flop_per_byte > 0;
const isRated = (row) => Number.isFinite(row.peak_percent);
const counted = table('operator_shapes').rows.filter((row) => isDot(row) || isRated(row));

const describe = (row) => [
  row.name, row.input_shapes, peakShare(row),
  `${format.real(row.tflop_per_s)} TFLOP/s, ${format.real(row.gb_per_s)} GB/s`,
  `${format.duration(row.total_time_ns)} in ${format.plural(row.count, 'call')}`,
];

/** `peak` is null if the hardware's rates are unknown. */
function picture(peak, dots) {
  const ridge = peak && (1000 * peak.tflop_per_s) / peak.gb_per_s;
  const x = logScale([...dots.map((row) => row.flop_per_byte), ...peak ? [ridge / 10, ridge * 2] : []]);
  const y = logScale([...dots.map((row) => row.tflop_per_s), ...peak ? [peak.tflop_per_s * 1.3] : []]);
  function roof() {
    const start = Math.max(x.start, (y.start * ridge) / peak.tflop_per_s);
    const rateAt = (intensity) => peak.tflop_per_s * Math.min(1, intensity / ridge);
    return path('polyline.roof', [start, ridge, x.end].map((each) => [x.at(each), y.at(rateAt(each))]));
  }
  const most = Math.max(...dots.map((row) => row.total_time_ns), 1);
  const dot = (row) => shape(`circle.dot.is-${colourOf(row)}`, {
    cx: across(x.at(row.flop_per_byte)), cy: up(y.at(row.tflop_per_s)), r: 4 + 10 * Math.sqrt(row.total_time_ns / most),
    ...tip(() => describe(row)),
  });
  return element('div',
    peak && legend([['text', 'The hardware\'s peak'], ...Object.values(LIMITS)]),
    plot({
      label: 'Roofline', height: 300,
      x: { ...x, title: 'Arithmetic for each byte moved (FLOP/byte)' }, y: { ...y, title: 'Speed (TFLOP/s)' },
    }, [peak && roof(), dots.map(dot)]),
    note('A dot is an operator with one set of shapes, and a larger dot takes more time. ',
      peak && 'A dot far below the line could run faster. ', 'Operators whose arithmetic is not counted have no dot.'));
}

function largest(rows) {
  const entry = (row) => ({
    name: link([row.op_type ?? row.name, ' ', element('span.aside', row.input_shapes)], 'operators',
      { find: row.name, by: 'Shape' }),
    time: row.peak_percent, detail: format.duration(row.total_time_ns), colour: colourOf(row),
    isBound: Boolean(row.upper_bound),
  });
  return rows.length > 0 && element('div',
    element('p.lead', 'The share of the peak that the largest operators reach, and their time'),
    ranking(rows.slice(0, MOST_LISTED).map(entry), format.percent, 100));
}

function ofDevice(device) {
  const rowsOf = (rows) => rows.filter((row) => row.device_id === device);
  const rows = rowsOf(counted).sort((a, b) => b.total_time_ns - a.total_time_ns);
  const dots = rows.filter(isDot).slice(0, MOST_DOTS);
  const [peak] = rowsOf(table('peaks').rows);
  const [totals] = rowsOf(table('device_time').rows);
  return [
    facts([
      ['MFU: the share of the peak arithmetic that the run uses', format.percent(totals?.mfu_percent)],
      ['Peak arithmetic', peak?.tflop_per_s && `${format.real(peak.tflop_per_s)} TFLOP/s`],
      ['Peak memory bandwidth', peak?.gb_per_s && `${format.real(peak.gb_per_s)} GB/s`],
    ]),
    peak ? note(format.sentence(totals?.mfu_note ?? `The peaks come from ${peak.source}.`))
      : missing('The peak of this chip is unknown. To see it in the picture, name the chip with --chip.'),
    element('div.columns',
      dots.length > 0 && picture(peak?.tflop_per_s > 0 && peak.gb_per_s > 0 ? peak : null, dots),
      largest(rows.filter(isRated))),
  ];
}

function render() {
  if (table('operator_shapes').count === 0) return missingDetails('shapes');
  if (counted.length === 0) return missing('Unknown: npupipe cannot count the arithmetic of any of these operators.');
  const body = element('div');
  const devices = devicesOf(counted);
  const show = (device) => fill(body, ofDevice(device));
  show(devices[0]);
  return [devicePicker('Device of the roofline', devices, show), body];
}

export default { id: 'roofline', title: 'Distance from the hardware\'s peak', tab: 'Roofline', render };
