// The top of one profile's report: what was profiled, the answer, and the headline figures.
import { profileAnswer } from 'report/answer.js';
import { data, hasOnlyCores, isGpu, lacks, table } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { tile } from 'report/widgets.js';

const { capture, tasks, xpu_tasks: xpuTasks, core_tasks: coreTasks, losses } = data;

const nameless = hasOnlyCores ? 'PyPTO operator' : 'Profile';
export const title = !capture ? nameless : [
  capture.device_name,
  capture.rank !== null && `rank ${capture.rank}`,
].filter(Boolean).join(', ');

function subtitle() {
  return [
    capture.start !== null && !lacks('timeline') && format.date(capture.start),
    capture.devices > 0 && format.plural(capture.devices, 'device'),
    capture.process > 0 && `process ${capture.process}`,
    capture.form ? `read from ${capture.form}` : `profiling level ${capture.level}`,
    !isGpu && (capture.metrics > 0 ? 'with PMU counters' : 'no PMU counters'),
  ].filter(Boolean).join(' · ');
}

function deviceTiles() {
  const devices = table('device_time').rows.filter((row) => row.window_ns > 0);
  if (devices.length === 0) return lacks('timeline') && tile('Device busy', 'Unknown', 'there are no start times');
  const share = (row) => (100 * row.busy_ns) / row.window_ns;
  const idlest = devices.reduce((least, row) => (share(row) < share(least) ? row : least));
  const which = devices.length > 1 ? `on device ${idlest.device_id}, the least busy` : null;
  return [
    tile('Whole run', format.duration(idlest.window_ns), which ?? 'from the first task to the last'),
    tile('Device busy', format.percent(share(idlest)), which ?? `idle for ${format.duration(idlest.idle_ns)}`),
  ];
}

export function lossTile() {
  const link = (words) => element('a', { href: '#lost' }, words);
  const doubts = losses.doubted > 0 && link(`${format.count(losses.doubted)} in doubt`);
  const harm = losses.lost > 0 ? `${format.count(losses.lost)} lost` : data.cut_short && 'Cut short';
  if (harm) return tile('Records', harm, link('see why'), { 'data-mood': 'bad' });
  return data.has_records && tile('Records', 'Complete', doubts || 'nothing was lost', { 'data-mood': 'good' });
}

function taskTiles() {
  if (lacks('tasks')) return tile('Tasks', 'Unknown', 'this profile lists no kernels');
  const besides = xpuTasks.count > 0 && `and ${format.plural(xpuTasks.count, 'XPU task')}`;
  const kinds = capture?.form ? 'that the profile lists' : 'kernels, copies and control tasks';
  return [
    tile('Tasks', format.count(tasks.count), besides || kinds, { id: 'task-count' }),
    tile('Task time', format.duration(tasks.time), 'the sum of their durations',
      { id: 'task-time', title: format.microseconds(tasks.time) }),
  ];
}

const coreTiles = () => [
  tile('Leaf tasks', format.count(coreTasks.count), `in ${format.plural(table('core_rounds').count, 'round')}`),
  tile('Leaf time', format.duration(coreTasks.time), 'the sum of their durations'),
];

export const top = () => [
  capture && element('p.subtitle', subtitle()),
  capture?.filter && element('p.banner.filter', `Filtered to ${capture.filter}.`),
  !hasOnlyCores && profileAnswer(),
  element('dl.tiles', hasOnlyCores ? coreTiles() : taskTiles(), deviceTiles(), lossTile()),
];
