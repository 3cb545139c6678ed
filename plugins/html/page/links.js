// Lets any section point the overview at a stretch of time or at a name.
import { button } from 'report/widgets.js';
import * as format from 'report/format.js';
import { column } from 'report/table.js';

const ask = (type, detail) => document.dispatchEvent(new CustomEvent(type, { detail }));

export const showTime = (start, end, device) => ask('showtime', { start, end, device });
export const showName = (name) => ask('showname', { name });

/** A row's start, as a link to the row's stretch of the overview. */
export const startColumn = column('start_ns', 'Start', (start, row) => {
  if (start === null) return format.ABSENT;
  const show = () => showTime(start, row.end_ns ?? start + row.time_ns, row.device_id);
  return button(format.offset(start), show, { class: 'link', title: 'Show in the overview' });
}, { help: 'Since the capture began' });
