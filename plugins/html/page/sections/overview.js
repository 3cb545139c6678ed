// The zoomable overview of the streams, with its buttons and notes.
import { data, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing, noTasks, OPTIONS, withoutTimeline } from 'report/missing.js';
import { listen } from 'report/overview/input.js';
import { KINDS, lanes, lostStretches, usedKinds } from 'report/overview/lanes.js';
import { Timeline } from 'report/overview/timeline.js';
import { button, legend, note, searchBox } from 'report/widgets.js';

const KEYS = [
  [['+', '−'], 'zoom'],
  [['←', '→'], 'pan'],
  [['↑', '↓'], 'lane'],
  [['N', 'P'], 'next, previous task'],
  [['Enter'], 'zoom to it'],
  [['0'], 'reset'],
];

function notes() {
  const { grain, names_left_out: namesLeftOut } = data.overview;
  const offsets = table('clock_offsets').rows
    .filter((row) => row.offset_ns)
    .map((row) => `device ${row.device_id} by ${format.duration(-row.offset_ns)}`);
  return [
    note('Drag to pan, Shift+drag to zoom to a stretch, Ctrl+wheel to zoom. ',
      element('span.keys', { id: 'overview-keys' },
        KEYS.map(([keys, action]) => element('span', keys.map((key) => element('kbd', key)), ` ${action} `)))),
    grain > 0 && element('p.note.left-out',
      `There are too many tasks to keep each one. Those shorter than ${format.duration(grain)} are merged into `,
      'bins of about that width, each as high as it was busy and coloured by its longest task. ',
      'Longer tasks and gaps are exact. ',
      element('code', '--format perfetto'), ' keeps every task, and ', element('code', '--from'), ' with ',
      element('code', '--until'), ' gives a finer report of a part.'),
    namesLeftOut > 0 && element('p.note.left-out',
      `The ${format.plural(namesLeftOut, 'name')} with the least time are left out; those tasks show their type.`),
    data.capture?.filter && note('A stretch that is empty here may hold tasks that the filter left out.'),
    offsets.length > 0 && note(`Times are on the host's clock, which shifts ${offsets.join(', ')}.`),
  ];
}

function render() {
  if (lanes.length === 0) return withoutTimeline() ?? missing(noTasks(), OPTIONS.tasks);
  const timeline = new Timeline();
  listen(timeline);
  const search = searchBox('Highlight tasks', (query) => timeline.highlight(query));

  function reveal() {
    document.getElementById('overview').scrollIntoView();
    timeline.canvas.focus({ preventScroll: true });
  }
  document.addEventListener('showtime', ({ detail }) => {
    timeline.showTime(detail);
    reveal();
  });
  document.addEventListener('showname', ({ detail }) => {
    search.value = detail.name;
    timeline.highlight(detail.name);
    timeline.reset();
    reveal();
  });

  const colours = usedKinds.map((kind) => [kind, KINDS[kind]]);
  if (lostStretches.length > 0) colours.push(['bad', 'Records lost']);
  return [
    element('div.toolbar',
      element('div.buttons',
        button('+', () => timeline.zoom(1 / 2), { 'aria-label': 'Zoom in' }),
        button('−', () => timeline.zoom(2), { 'aria-label': 'Zoom out' }),
        button('Reset', () => timeline.reset())),
      timeline.range, search),
    timeline.canvas,
    timeline.pages.node,
    timeline.details,
    legend(colours),
    withoutTimeline(),
    notes(),
  ];
}

export default { id: 'overview', title: 'Overview of the streams', tab: 'Overview', render };
