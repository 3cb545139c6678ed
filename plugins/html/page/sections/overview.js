// The zoomable timeline of the streams, with its search, buttons and notes.
import { data, table } from 'report/data.js';
import { element, fill } from 'report/dom.js';
import * as format from 'report/format.js';
import { missing, noTasks, OPTIONS, withoutTimeline } from 'report/missing.js';
import { listen } from 'report/overview/input.js';
import { KINDS, labels, lanes, lostStretches, tracked, usedKinds } from 'report/overview/lanes.js';
import { Timeline } from 'report/overview/timeline.js';
import { watch } from 'report/place.js';
import { button, legend, matcher, note, searchBox } from 'report/widgets.js';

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

/** Says what a search found. Where bins or names were cut down, it says that there may be more. */
function searchResult({ matches, found }, query) {
  const { grain, names_left_out: namesLeftOut } = data.overview;
  const isTracked = matches.size > 0 ? [...matches].every((label) => tracked.includes(label))
    : data.overview.tracks_all;
  const mayMiss = (grain > 0 && !isTracked) || (matches.size === 0 && namesLeftOut > 0);
  const bins = found.filter(({ slice }) => slice.count > 1).length;
  const counts = [found.length > bins && format.plural(found.length - bins, 'task'),
    bins > 0 && `${format.plural(bins, 'bin')} of short tasks`].filter(Boolean).join(' and ');
  return [
    found.length > 0 ? `Highlighted for “${query}”: ${counts}. Press N in the timeline for the next one.`
      : `No task in this timeline matches “${query}”.`,
    mayMiss
      && [' This capture has too many tasks and names to record where each one ran. To see all, export a part with ',
      element('code', '--from'), ' and ', element('code', '--until'), '.'],
  ];
}

const numberOrNull = (text) => (text === null || !Number.isFinite(Number(text)) ? null : Number(text));

function render() {
  if (lanes.length === 0) return withoutTimeline() ?? missing(noTasks(), OPTIONS.tasks);
  const timeline = new Timeline();
  listen(timeline);
  const result = element('p.search-result', { role: 'status' });
  const search = searchBox('Highlight tasks', (query) => {
    const matches = matcher(query);
    highlight(query.trim(), ({ name, type }) => matches(`${name}\n${type ?? ''}`));
  });

  function highlight(query, isMatch, device) {
    timeline.highlight(query ? new Set(labels.filter(isMatch)) : null, device);
    fill(result, query ? searchResult(timeline, query) : null);
  }

  watch('overview', ['from', 'until', 'on', 'stream', 'what', 'name', 'type'], ({ what, name, type, ...numbers }) => {
    const [start, end, device, stream] = Object.values(numbers).map(numberOrNull);
    if (start === null) timeline.reset();
    else timeline.showTime({ start, end: end ?? start, device, stream, what });
    const ofType = table('operators').rows.filter((row) => type !== null && row.op_type === type);
    const names = new Set([name, ...ofType.map((row) => row.name)]);
    search.value = name ?? type ?? '';
    highlight(search.value, (label) => names.has(label.name), device ?? undefined);
    // A block's operators are those of all layers, so the chosen layer may not run this one.
    if (timeline.goToMatchOutside()) {
      result.append(` None was found in ${what?.toLowerCase() ?? 'the chosen stretch'}, so the nearest is selected.`);
    }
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
    result,
    timeline.details,
    timeline.canvas,
    timeline.pages.node,
    legend(colours),
    withoutTimeline(),
    notes(),
  ];
}

export default { id: 'overview', title: 'Timeline', render };
