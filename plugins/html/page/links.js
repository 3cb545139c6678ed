// Links to a stretch or a name in the timeline, and to the reports in other files.
import { data, hasTimeline } from 'report/data.js';
import { element } from 'report/dom.js';
import * as format from 'report/format.js';
import { link, placeValue } from 'report/place.js';
import { column } from 'report/table.js';

/** The values that show a row's stretch of time. `what` says in words what the stretch is. */
export const stretchOf = (row, what) => ({
  from: row.start_ns, until: row.end_ns ?? row.start_ns + row.time_ns, on: row.device_id, stream: row.stream, what,
});

/** `values` may have those of `stretchOf`, and the `name` or `type` of the operator to highlight. */
export const timelineLink = (values, label = 'Show in the timeline') =>
  hasTimeline && link(label, 'overview', values, { class: 'action' });

/** A row's start, as a link to the row's stretch of the timeline. `describe(row)` says what the stretch is. */
export const startColumn = (describe) => column('start_ns', 'Start', (start, row) => {
  if (start === null || !hasTimeline) return format.offset(start);
  return link(format.offset(start), 'overview', stretchOf(row, describe(row)), { title: 'Show in the timeline' });
}, { help: 'The time since the capture began' });

/** The sections that show the tables to which advice points. */
const SECTIONS = new Map([
  ['idle_gaps', 'gaps'], ['idle_host_work', 'gaps'], ['steps', 'steps'], ['step_outliers', 'steps'],
  ['fusion_candidates', 'operators'], ['patterns', 'model'], ['avoidable_work', 'model'], ['memory_holders', 'memory'],
  ['memory_peaks', 'memory'], ['operators', 'operators'],
]);

/** A finding's advice, in which the name of a table is a link to its section. */
export const adviceOf = (text) => format.sentence(text).split(/(?<=\btable )(\w+)/)
  .map((piece) => (SECTIONS.has(piece) ? element('a', { href: `#${SECTIONS.get(piece)}` }, piece) : piece));

/** Whatever a path holds, its address names a file beside this one, and never a host or a script. */
const addressOfFile = (path) =>
  (path.startsWith('/') ? '/' : './') + path.split('/').filter(Boolean).map(encodeURIComponent).join('/');

/** A link to the report of a rank or a run. It tells that page the way back. Without a path, only the label. */
export function reportLink(label, path) {
  if (!path) return label;
  const back = new URLSearchParams({ parent: location.pathname });
  return element('a', { href: `${addressOfFile(path)}#?${back}` }, label);
}

/** The address may come from anyone. With only one slash at its start, it cannot name another host. */
const cameFrom = placeValue('parent')?.replace(/^[\s/\\]*/, '/');
const parent = cameFrom ?? (data.parent && addressOfFile(data.parent));

/** A link to the report of the job or sweep that this profile is a part of, if there is one. */
export const parentLink = () => Boolean(parent)
  && element('a', { href: parent }, Number.isInteger(data.capture?.rank) ? 'All ranks' : 'All profiles');
